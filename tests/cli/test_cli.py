import csv
import json
import re
import subprocess
import sys

import numpy as np
import pytest

import limbwise as lw
import scenes
from clips import encode, noise
from limbwise.cli import main

FILES = {"report.html", "summary.json", "motion.npz", "joints.csv", "angles.csv", "scores.csv"}
FILES |= {".limbwise.json"}


def run(*arguments):
    return main([str(argument) for argument in arguments])


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.mark.parametrize("markers", [[], ["--markers"]])
def test_demo(markers, tmp_path, capsys, request, monkeypatch):
    if markers:
        monkeypatch.setattr("limbwise.capture.markerless.follower.model_files", None)
    else:
        request.getfixturevalue("models")
    assert run("demo", "-o", tmp_path, *markers) == 0
    assert {path.name for path in tmp_path.iterdir()} == FILES | {
        "mannequin.mp4",
        "repetitions.csv",
    }
    measures = summary(tmp_path)["measures"]
    done = [(found["exercise"], found["count"]) for found in measures["sets"]]
    assert done == [("squat", 4), ("shoulder abduction", 3), ("knee lift", 4)]
    assert not measures["walks"]
    assert "squat" in [match["name"] for match in summary(tmp_path)["matches"]]
    millimetres, degrees = re.search(
        r"joints (\d+) mm, angles ([\d.]+)", capsys.readouterr().out
    ).groups()
    assert int(millimetres) < 60 and float(degrees) < 5


def test_analyze_writes_results_that_agree_with_each_other(marker_video, tmp_path):
    path, truth, _ = marker_video
    (tmp_path / "config.toml").write_text("[lift]\nheight = 1.5\nfocal = 900\n")
    out = tmp_path / "a" / "b"
    assert (
        run(
            "analyze",
            path,
            "--markers",
            "-o",
            out,
            "--config",
            tmp_path / "config.toml",
            "--height",
            1.7,
        )
        == 0
    )
    assert {file.name for file in out.iterdir()} == FILES | {"repetitions.csv"}
    motion, facts = lw.read_motion(out / "motion.npz"), summary(out)
    assert (facts["settings"]["lift"]["height"], facts["camera"]["focal"]) == (1.7, 900)
    assert [match["name"] for match in facts["matches"]] == ["squat"]
    knee = [float(row["left_knee_flexion"]) for row in table(out / "angles.csv")]
    np.testing.assert_allclose(knee, lw.clinical_angles(motion)["left_knee_flexion"], atol=0.006)
    assert np.abs(knee - lw.clinical_angles(truth)["left_knee_flexion"]).mean() < 5
    heights = [float(row["head_y"]) for row in table(out / "joints.csv")]
    np.testing.assert_allclose(heights, motion.joint("head")[:, 1], atol=1e-4)


def test_gaps_and_true_times_reach_every_export(tmp_path):
    keypoints = scenes.film(scenes.squat(scenes.clock(4, 29.97)))
    keypoints.xy[30:60, 4] = keypoints.xy[:, 8:14] = np.nan
    lw.write_motion(lw.lift(keypoints), tmp_path / "m.npz")
    assert run("analyze", tmp_path / "m.npz", "-o", tmp_path) == 0
    joints, angles = table(tmp_path / "joints.csv"), table(tmp_path / "angles.csv")
    np.testing.assert_allclose([float(row["time"]) for row in joints], keypoints.times, atol=1e-6)
    assert [joints[40][f"{j}_status"] for j in ("left_wrist", "right_wrist", "left_knee")] == [
        "inferred",
        "seen",
        "missing",
    ]
    assert joints[40]["left_knee_x"] == angles[40]["left_knee_flexion"] == ""
    assert angles[40]["left_elbow_flexion_status"] == "inferred"
    assert summary(tmp_path)["angles"]["left_knee_flexion"] is None
    assert "Never seen: left knee" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_moving_camera_gives_no_travel(tmp_path):
    for moves in (False, True):
        lw.write_motion(
            lw.lift(scenes.changed(scenes.film(scenes.walk()), camera_moves=moves)),
            tmp_path / "m.npz",
        )
        run("analyze", tmp_path / "m.npz", "-o", tmp_path)
        assert summary(tmp_path)["travel"] == (None if moves else pytest.approx(2.6, abs=0.2))


def test_a_users_library_and_text(tmp_path):
    squat, attack = scenes.squat(), "<img src=x onerror=alert(1)>"
    lw.write_motion(squat, tmp_path / "library" / attack / "motion.npz")
    lw.write_motion(scenes.walk(), tmp_path / "library" / "walk.npz")
    renamed = lw.Motion(squat.positions, [*lw.JOINTS[:17], "=1+1"], squat.times)
    lw.write_motion(renamed, tmp_path / f"{attack}.npz")
    out = tmp_path / "out"
    assert (
        run("analyze", tmp_path / f"{attack}.npz", "--library", tmp_path / "library", "-o", out)
        == 0
    )
    assert [match["name"] for match in summary(out)["matches"]] == [attack]
    page = (out / "report.html").read_text(encoding="utf-8")
    assert attack not in page and 'id="input">&lt;img' in page and "<b>&lt;img" in page
    assert "'=1+1_x" in table(out / "joints.csv")[0]


def test_several_inputs_get_a_folder_each_and_a_bad_one_stops_no_other(tmp_path, capsys):
    for name in ("a", "b"):
        lw.write_motion(scenes.walk(), tmp_path / f"{name}.npz")
    out = tmp_path / "out"
    assert (
        run("analyze", tmp_path / "a.npz", tmp_path / "gone.mp4", tmp_path / "b.npz", "-o", out)
        == 1
    )
    assert sorted(path.name for path in out.iterdir()) == ["a", "b"]
    assert run("analyze", tmp_path / "a.npz", tmp_path / "a.npz", "-o", out) == 1
    assert "collide" in capsys.readouterr().err


def cut_off(path):
    content = encode(path, noise(40), muxing={"movflags": "faststart"}).read_bytes()
    path.write_bytes(content[: len(content) // 2])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: path.write_text("hello"), "not a video"),
        (cut_off, "cut off"),
        (lambda path: encode(path, noise(10)), "no person"),
    ],
)
def test_a_bad_video_gives_one_line_and_no_output(tmp_path, make, cause, request):
    if cause == "no person":
        request.getfixturevalue("models")
    make(tmp_path / "clip.mp4")
    command = [sys.executable, "-m", "limbwise", "analyze", "clip.mp4", "-o", "new/out"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1 and result.stdout == ""
    assert re.fullmatch(f"limbwise: .*{cause}.*\n", result.stderr) and "clip.mp4" in result.stderr
    assert not (tmp_path / "new").exists()


def test_a_failure_keeps_earlier_results(tmp_path, monkeypatch):
    lw.write_motion(scenes.walk(), tmp_path / "a.npz")
    lw.write_motion(scenes.squat(), tmp_path / "b.npz")
    run("analyze", tmp_path / "a.npz", "-o", tmp_path / "out")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("limbwise.analysis.pipeline.write_report", full_disk)
    assert run("analyze", tmp_path / "b.npz", "-o", tmp_path / "out") == 1
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_everyone_gets_a_folder(models, shared, tmp_path):
    assert run("analyze", shared / "video/two_people.mp4", "--person", "all", "-o", tmp_path) == 0
    assert summary(tmp_path / "person_2")["person"]["number"] == 2


def test_live_plays_a_file_as_a_stream(models, marker_video, capsys):
    assert run("live", marker_video[0], "--focal", 900) == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(lines) >= 5
    assert np.all(np.diff([line["time"] for line in lines]) > 0)
    assert max(line["angles"]["left_knee_flexion"]["value"] or 0 for line in lines) > 60


def test_importing_needs_no_video_package():
    check = "import sys, limbwise; sys.exit(bool({'av', 'cv2', 'jinja2'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_analyze_keeps_its_input_and_points_out_earlier_results(tmp_path, capsys):
    lw.write_motion(scenes.squat(scenes.clock(10)), tmp_path / "motion.npz")
    assert run("analyze", tmp_path / "motion.npz", "-o", tmp_path) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["motion.npz"]
    for folder in ("out/person_2", "out"):
        assert run("analyze", tmp_path / "motion.npz", "-o", tmp_path / folder) == 0
    assert "person_2/report.html is from an earlier run" in capsys.readouterr().out
    assert summary(tmp_path / "out")["travel"] == 0
