import csv
import io
from itertools import pairwise

import numpy as np
import pytest

import limbwise as lw
import scenes
from clips import decode
from limbwise.cli import main
from limbwise.formats import text_writer as rows
from limbwise.formats.csv import writer as tables
from limbwise.formats.motion_file import SUFFIXES

FILES = [suffix for suffix in SUFFIXES if suffix not in (".mp4", ".npz", ".opensim")]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lw.write_motion(scenes.walk(scenes.clock(0.3)), "walk.npz")
    return tmp_path


@pytest.mark.parametrize("decimals", range(10))
def test_numbers_are_written_as_python_writes_them(decimals):
    rng = np.random.default_rng(decimals)
    halves = (rng.integers(-(10**6), 10**6, 3000) + 0.5) / 10**decimals
    values = np.concatenate(
        [
            *(halves, np.nextafter(halves, 0), np.nextafter(halves, np.inf)),
            rng.normal(size=3000) * 10.0 ** rng.integers(-12, 20, 3000),
            rng.integers(-4000, 4000, 3000) / 2.0 ** rng.integers(0, 12, 3000),
            [0, -0.0, -1e-30, 5e-324, 999.9999999999, np.inf, -np.inf, np.nan, 1e15],
            [-1.7e308] * 9000,
        ]
    )[::-1].reshape(-1, 3)
    file = io.BytesIO()
    rows.write_rows(file, [(values, decimals)], ";", missing="nan")
    lines = [";".join(f"{value:.{decimals}f}" for value in row) for row in values.tolist()]
    assert file.getvalue().decode().split("\n") == [*lines, ""]


def test_a_table_is_what_the_csv_module_writes(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "_CELLS_AT_ONCE", 20)
    rng = np.random.default_rng(0)
    positions, status = rng.normal(size=(50, 1, 3)), rng.integers(0, 3, (50, 1))
    positions[status == 0] = np.nan
    tables.write_joints(
        lw.Motion(positions, ["=a,b"], range(50), status=status), tmp_path / "t.csv"
    )
    expected = io.StringIO()
    writer = csv.writer(expected)
    writer.writerow(["time", *(f"'=a,b_{channel}" for channel in ("x", "y", "z", "status"))])
    for time, ((point,), (code,)) in enumerate(zip(positions, status, strict=True)):
        cells = [f"{value:.4f}" if code else "" for value in point]
        writer.writerow([f"{time:.6f}", *cells, lw.Status(code).name.lower()])
    assert (tmp_path / "t.csv").read_bytes() == expected.getvalue().encode()


@pytest.mark.parametrize("suffix", FILES)
def test_the_command_writes_what_the_function_does_on_any_threads(folder, suffix):
    lw.write_motion(scenes.walk(scenes.clock(40)), "long.npz")
    assert main(["convert", "long.npz", f"new/a{suffix.upper()}", "--threads", "1"]) == 0
    lw.set_threads(3)
    lw.write_motion(lw.read_motion("long.npz"), f"b{suffix}")
    assert (folder / f"new/a{suffix.upper()}").read_bytes() == (folder / f"b{suffix}").read_bytes()


def test_a_chain_of_conversions_keeps_the_motion(folder):
    names = ["walk.npz", "a.bvh", "b.c3d", "c.csv", "d.trc", "e.npz"]
    for source, target in pairwise(names):
        assert main(["convert", source, target]) == 0
    first, last = lw.read_motion(names[0]), lw.read_motion(names[-1])
    np.testing.assert_allclose(last.positions, first.positions, atol=2e-4)
    np.testing.assert_allclose(last.times, first.times, atol=1e-6)


def test_a_video_gets_its_skeleton_drawn_over_it(folder, marker_video):
    video = str(marker_video[0])
    assert main(["convert", video, "over.mp4", "--markers"]) == 0
    footage, over = decode(video), decode("over.mp4")
    changed = np.abs(over[30].astype(int) - footage[30]).max(axis=2) > 40
    # The angles and the count stand in the upper half.
    assert len(over) == len(footage) and 0.002 < changed[len(changed) // 2 :].mean() < 0.1


def test_a_motion_stands_alone_unless_footage_is_named(folder, marker_video):
    video, truth, camera = marker_video
    lw.write_motion(lw.lift(scenes.film(truth.between(0, 0.1), camera)), "lifted.npz")
    assert main(["convert", "lifted.npz", "alone.mp4"]) == 0
    assert decode("alone.mp4")[0].shape == (720, 720, 3)
    assert main(["convert", "lifted.npz", "alone.mp4", "--footage", str(video), "--replace"]) == 0
    assert [image.shape for image in decode("alone.mp4")] == [(640, 480, 3)] * 4


def test_trc_says_that_it_cannot_mark_inferred_positions(folder, capsys):
    walk = scenes.walk()
    status = np.tile([2] * 9 + [1] * 9, (len(walk), 1))
    lw.write_motion(lw.Motion(walk.positions, lw.JOINTS, walk.times, status=status), "half.npz")
    assert main(["convert", "half.npz", "a.trc"]) == 0
    assert "50% of all" in capsys.readouterr().err
    assert main(["convert", "half.npz", "a.trc", "--seen-only", "--replace"]) == 0
    assert not capsys.readouterr().err
    assert np.isnan(lw.read_motion("a.trc").positions[:, 9:]).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("walk.npz walk.npz", "is an input"),
        ("walk.npz link.bvh", "is an input"),
        ("result result/motion.npz", "is an input"),
        ("clip.mp4 clip.mp4 --replace", "is an input"),
        ("walk.npz clip.mp4 --footage clip.mp4 --replace", "is an input"),
        ("walk.npz clip.mp4", "may be footage"),
        ("walk.npz result/motion.npz", "may be a recording"),
        ("clip.mp4 a.fbx", "can be written as .bvh"),
        ("clip.mp4 folder.trc", "is a folder"),
        ("clip.mp4 a.bvh --rate 0", "rate"),
        ("clip.mp4 a.trc --rigid", "rigid"),
        ("walk.npz a.bvh --footage clip.mp4", "only .mp4"),
        ("walk.npz a.mp4 --footage gone.mp4", "does not exist"),
        ("figure.glb a.bvh --animation run", "no animation 'run'"),
        ("gone.bvh a.trc", "does not exist"),
    ],
)
def test_mistakes_get_one_line_and_change_nothing(folder, capsys, arguments, cause):
    (folder / "link.bvh").symlink_to("walk.npz")
    (folder / "folder.trc").mkdir()
    lw.write_motion(lw.read_motion("walk.npz"), "figure.glb")
    (folder / "clip.mp4").write_bytes(b"footage")
    lw.write_motion(lw.read_motion("walk.npz"), "result/motion.npz")
    (folder / "result" / "summary.json").write_text("{}")
    before = {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
    assert main(["convert", *arguments.split()]) == 1
    error = capsys.readouterr().err
    assert cause in error and error.count("\n") == 1
    assert {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")} == before


@pytest.mark.parametrize(
    ("suffix", "positions", "times", "cause"),
    [
        (".bvh", np.nan, [0, 0.1, 0.2], "ever known"),
        (".glb", np.nan, [0, 0.1, 0.2], "ever known"),
        (".mot", np.nan, [0, 0.1, 0.2], "too few joints"),
        (".c3d", 1e4, [0, 0.1, 0.2], "from the origin"),
        (".bvh", -1e300, [0, 0.1, 0.2], "from the origin"),
        (".c3d", 1, [0, 0.01, 1e9], "too long to resample"),
        (".glb", 1, [0, 1000, 1000.00001], "cannot tell frames"),
    ],
)
def test_a_refusal_keeps_the_old_file(tmp_path, suffix, positions, times, cause):
    path = tmp_path / f"old{suffix}"
    path.write_bytes(b"old")
    with pytest.raises(lw.InputError, match=cause):
        lw.write_motion(lw.Motion(np.full((3, 18, 3), positions), lw.JOINTS, times), path)
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]
