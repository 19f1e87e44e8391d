"""Every command replaces or removes only what the same command wrote."""

import json
import shutil
from pathlib import Path

import pytest

import gesturing
import heads
import limbwise as lw
import scenes
from limbwise.cli import main
from limbwise.formats.video.writer import write_video
from limbwise.support.outputs import MANIFEST
from stages import crossing, walk

RELEASED = Path(__file__).parents[1] / "data" / "results-1"
ANALYSIS = "motion.npz summary.json report.html joints.csv angles.csv scores.csv repetitions.csv"
#: Each command's line, and what it writes in `out`. {} is the folder of inputs.
COMMANDS = {
    "analyze {}/squat.npz -o out": ANALYSIS,
    "compare {0}/squat.npz {0}/squat.npz -o out": "comparison.html comparison.json",
    "segment {}/walk.mp4 -o out": "summary.json people.csv overlay.mp4 masks/000001.png",
    "face {}/head.ply --cleaned out/a.xyz --picture out/a.png": "a.xyz a.png",
    "search {0}/takes {0}/squat.npz -k 1 --picture out/a.svg": "a.svg",
    "retrieve {0}/takes {0}/squat.npz --picture out/a.jpg": "a.jpg",
    "train form {}/takes -o out/form.npz": "form.npz",
    "train gestures {}/gestures -o out/g --effort 0.05 --folds 2": "g g-confusion.png",
}
FOREIGN = COMMANDS | {
    "demo --markers -o out": f"mannequin.mp4 {ANALYSIS}",
    "convert {}/squat.npz out/a.trc": "a.trc",
    "analyze {0}/squat.npz {0}/takes/1.npz -o out": "1/angles.csv squat/report.html",
    "analyze {}/walk.mp4 --person all -o out": "person_1/angles.csv person_12/report.html",
    "segment {}/walk.mp4 --no-overlay -o out": "masks masks/123456.png",
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    lw.write_motion(scenes.squat(), folder / "squat.npz")
    for number in (1, 2):
        lw.write_motion(scenes.squat(heading=20 * number), folder / f"takes/{number}.npz")
    for number, (motion, label) in enumerate(
        zip(*gesturing.examples(2, seed=0, names=["bow", "squat"]), strict=True)
    ):
        lw.write_motion(motion, folder / f"gestures/{label}/{number}.npz")
    write_video(folder / "walk.mp4", zip((0, 0.1), walk(crossing(2))[0], strict=True))
    lw.write_scan(heads.head()[0], folder / "head.ply")
    return folder


@pytest.fixture
def run(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: main(line.format(inputs).split())


def contents(folder="out"):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def put(name, content=b"the user's own"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)


@pytest.mark.parametrize(
    ("line", "name"), [(line, name) for line, names in FOREIGN.items() for name in names.split()]
)
def test_a_users_file_is_named_before_any_work(run, line, name, capsys, monkeypatch):
    def work(*_, **__):
        pytest.fail("the work began")

    for start in ("Motion.__init__", "Scan.__init__", "formats.video.reader.Video.__init__"):
        if not (line.startswith("demo") and start.startswith("Motion")):  # its mannequin
            monkeypatch.setattr(f"limbwise.{start}", work)
    put(f"out/{name}")
    assert run(line) == 1
    assert f"out/{name}" in capsys.readouterr().err
    assert contents() == {name: b"the user's own"}


@pytest.mark.parametrize(("line", "names"), COMMANDS.items())
def test_a_second_run_replaces_the_first_unless_it_was_edited(run, line, names, capsys):
    put("out/notes.txt")
    assert run(line) == 0
    first, last = contents(), names.split()[-1]
    assert first.keys() >= set(names.split())
    shutil.move("out", "moved")
    shutil.copytree("moved", "out")
    assert run(line) == 0
    assert contents().keys() == first.keys() and contents()["notes.txt"] == b"the user's own"
    put(f"out/{last}", first[last][:-30] + b"edited")
    before = contents()
    assert run(line) == 1
    assert f"out/{last}" in capsys.readouterr().err and contents() == before


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize(("first", "second"), [(0, 2), (2, 0)])
def test_one_command_keeps_the_summary_of_another(run, first, second, is_released, capsys):
    lines = list(COMMANDS)
    if is_released:
        shutil.copytree(RELEASED / lines[first].split()[0], "out")
    else:
        assert run(lines[first]) == 0
    before = contents()
    assert run(lines[second]) == 1
    assert "summary.json" in capsys.readouterr().err and contents() == before
    assert run(lines[1]) == 0
    assert run(lines[first]) == 0


@pytest.mark.parametrize("line", list(COMMANDS)[:3])
def test_results_of_the_first_release_are_ours(run, line, capsys):
    shutil.copytree(RELEASED / line.split()[0], "out")
    released = contents()
    for name, content in released.items():
        put(f"out/{name}")
        assert run(line) == 1 and "out/" in capsys.readouterr().err
        put(f"out/{name}", content)
    assert contents() == released
    assert run(line) == 0
    assert MANIFEST in contents() and "masks/000002.png" not in contents()


def test_released_results_open_whole():
    summary = json.loads((RELEASED / "analyze/summary.json").read_text())
    motion = lw.read_motion(RELEASED / "analyze")
    knee = lw.clinical_angles(motion)["left_knee_flexion"]
    assert len(motion) == summary["frames"] and motion.camera and motion.margins is not None
    assert knee.max() == pytest.approx(summary["angles"]["left_knee_flexion"]["max"], abs=0.06)
    kept = json.loads((RELEASED / "compare/comparison.json").read_text())
    assert lw.compare(motion, motion).to_dict().keys() >= kept.keys()


def test_a_mask_added_to_released_results_is_not_ours(run):
    shutil.copytree(RELEASED / "segment", "out")
    shutil.copy("out/masks/000001.png", "out/masks/000009.png")
    assert run("segment {}/walk.mp4 -o out") == 1


def test_a_motion_that_the_user_saved_is_no_result(run):
    lw.write_motion(scenes.walk(), "out/motion.npz")
    assert run("analyze {}/squat.npz -o out") == 1


def test_a_link_is_not_written_through(run, inputs):
    assert run("analyze {}/squat.npz -o kept") == 0
    Path("out").mkdir()
    Path("out/report.html").symlink_to(Path("kept/report.html").absolute())
    assert run("analyze {}/squat.npz -o out") == 1


def test_no_overlay_removes_only_our_own(run, inputs):
    assert run("segment {}/walk.mp4 -o out") == 0
    assert run("segment {}/walk.mp4 -o out --no-overlay") == 0 and "overlay.mp4" not in contents()
    put("out/overlay.mp4")
    put("out/masks/cat.png")
    assert run("segment {}/walk.mp4 -o out --no-overlay") == 0
    assert contents().keys() >= {"overlay.mp4", "masks/cat.png"}
    assert not any(str(inputs).encode() in content for content in contents().values())


def test_everyone_replaces_everyone_of_the_last_run(run, monkeypatch):
    from limbwise.capture.detection import Person

    def people(count):
        keypoints = scenes.film(scenes.squat(scenes.clock(1)))
        found = [Person(number + 1, count, keypoints) for number in range(count)]
        monkeypatch.setattr("limbwise.capture.inputs.find_people", lambda *_, **__: found)

    for count in (3, 2):
        people(count)
        assert run("analyze {}/walk.mp4 --person all -o out") == 0
    assert sorted(path.name for path in Path("out").iterdir()) == [MANIFEST, "person_1", "person_2"]


@pytest.mark.parametrize("below", ["", "earlier/"])
def test_sharing_clears_footage_that_a_killed_run_left(run, below):
    for scratch in (".limbwise-ab_3defg", ".limbwise-0123456789abcdef/new"):
        put(f"out/{below}{scratch}/report.html", b"footage")
    put("out/.limbwise-settings/mine.txt")
    assert run("analyze {}/squat.npz -o out --no-video") == 0
    assert b"footage" not in contents().values() and ".limbwise-settings/mine.txt" in contents()


@pytest.mark.parametrize("content", [b"", b"[]", b'{"files": {}}', b"\xff"])
def test_a_file_in_the_manifests_place_stays(run, content, capsys):
    put(f"out/{MANIFEST}", content)
    assert run("analyze {}/squat.npz -o out") == 1
    assert MANIFEST in capsys.readouterr().err and contents() == {MANIFEST: content}


@pytest.mark.parametrize("name", ["out/squat/joints.csv", "link.csv"])
def test_a_batch_keeps_every_one_of_its_inputs(run, name, capsys):
    assert run("analyze {}/takes/1.npz -o out/squat") == 0
    Path("link.csv").symlink_to("out/squat/joints.csv")
    before = contents()
    assert run(f"analyze {{}}/squat.npz {name} -o out") == 1
    assert "joints.csv is an input" in capsys.readouterr().err and contents() == before


@pytest.mark.parametrize("below", ["a", "a/person_2", "day/1/a"])
@pytest.mark.parametrize("more", ["", "{0}/takes/1.npz"])
def test_sharing_refuses_footage_anywhere_below(run, marker_video, below, more, capsys):
    assert run(f"analyze {marker_video[0]} --markers --end 0.3 -o out/{below}") == 0
    assert run(f"analyze {{0}}/squat.npz {more} -o out --no-video") == 1
    assert f"{below}/report.html holds footage" in capsys.readouterr().err


def test_results_of_a_single_input_and_of_a_batch_point_out_each_other(run, capsys):
    def earlier(line):
        assert run(f"analyze {line} -o out") == 0
        return [row.split()[0] for row in capsys.readouterr().out.splitlines() if "earlier" in row]

    assert earlier("{}/squat.npz") == []
    assert earlier("{0}/takes/1.npz {0}/takes/2.npz") == ["out/report.html"]
    assert earlier("{}/squat.npz") == ["out/1/report.html", "out/2/report.html"]


@pytest.mark.parametrize("line", [*list(COMMANDS)[:3], "convert {}/squat.npz out/a.trc"])
def test_the_first_releases_scratch_is_cleared_too(run, line):
    for name in (".limbwise-x1y2z3_4/overlay.mp4", "masks/000000.png", "people.csv"):
        put(f"out/.limbwise-ab_3defg/{name}")
    kept = {".limbwise-settings/report.html", ".limbwise-settings/below/mine.txt"}
    for name in kept:
        put(f"out/{name}")
    assert run(line) == 0
    assert {name for name in contents() if name.startswith(".limbwise-")} == kept


@pytest.mark.parametrize("name", ["angles.csv", "joints.csv", "scores.csv"])
def test_a_row_added_to_a_released_table_is_kept(run, name, capsys):
    shutil.copytree(RELEASED / "analyze", "out")
    put(f"out/{name}", contents()[name] + b"mean,1")
    assert run("analyze {}/squat.npz -o out") == 1 and name in capsys.readouterr().err


def test_tables_without_a_manifest_are_known_by_their_rows(run):
    lw.write_motion(scenes.squat(scenes.clock(10)), "long.npz")
    for row, status in ((b"", 0), (b"mean,1\r\n", 1)):
        assert run("analyze long.npz -o out") == 0
        Path("out", MANIFEST).unlink()
        put("out/repetitions.csv", contents()["repetitions.csv"] + row)
        assert run("analyze long.npz -o out") == status
