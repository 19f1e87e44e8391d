import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import gesturing
import limbwise as lw
import scenes
from limbwise.capture.markerless import live
from limbwise.cli import main
from limbwise.gestures.folder import find_examples

SCRIPT = ["bow", "squat", "left arm"]


def run(*arguments):
    return main([str(argument) for argument in arguments])


def fill(folder, names, files):
    motions, labels = gesturing.examples(len(files), seed=0, names=list(names))
    for motion, label, file in zip(motions, labels, files * len(names), strict=True):
        lw.write_motion(motion, folder / names[label] / file)
    return folder


def printed(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.fixture
def model(tmp_path):
    gesturing.trained().save(tmp_path / "model")
    return tmp_path / "model"


def test_training_reports_accuracy_and_draws_it(tmp_path, capsys):
    names = {"bow": r"$\bow{$ 挥手", "squat": "squat\x1b[2J"}
    folder = fill(tmp_path / "in", names, ["ann/1.npz", "ann/2.npz", "bo/1.npz"])
    (folder / names["bow"] / "notes.doc").write_text("not a clip")
    (folder / ".hidden").mkdir()
    assert (
        run("train", "gestures", folder, "-o", tmp_path / "out" / "my.model", "--effort", 0.2) == 0
    )
    text = capsys.readouterr().out
    assert "6 clips of 2 gestures" in text and "100.0% on unseen people" in text
    assert "notes.doc" in text and "\x1b" not in text
    assert (tmp_path / "out" / "my-confusion.png").read_bytes().startswith(b"\x89PNG")
    assert list(lw.GestureModel.load(tmp_path / "out" / "my.model").classes) == [*names.values()]


@pytest.mark.parametrize(
    ("results", "groups"), [(["t1", "t2"], None), (["ann/t1", "bo/t1"], ["ann", "bo"] * 2)]
)
def test_a_result_folder_is_one_clip_and_no_person(tmp_path, results, groups):
    fill(tmp_path, {"bow": "a", "squat": "b"}, [f"{result}/motion.npz" for result in results])
    motions = sorted(tmp_path.rglob("motion.npz"))
    for motion in motions:
        motion.with_name("summary.json").write_text("{}")
    examples = find_examples(tmp_path)
    assert (examples.paths, examples.groups, examples.ignored) == (motions, groups, [])


def test_one_clip_a_gesture_gives_a_model_but_no_accuracy(tmp_path, capsys):
    folder = fill(tmp_path / "in", {"bow": "a", "squat": "b"}, ["1.npz"])
    assert run("train", "gestures", folder, "-o", tmp_path / "model", "--effort", 0.05) == 0
    assert "No accuracy" in capsys.readouterr().out
    assert {path.name for path in tmp_path.iterdir()} == {"in", "model"}


def test_a_bad_folder_is_explained_and_nothing_is_written(tmp_path, capsys):
    def complaint(*more):
        assert run("train", "gestures", tmp_path / "in", "-o", tmp_path / "model", *more) == 1
        assert not (tmp_path / "model").exists()
        return capsys.readouterr().err

    assert "not a folder" in complaint()
    folder = fill(tmp_path / "in", {"bow": "a"}, ["1.npz"])
    assert "at least two gestures" in complaint()
    (folder / "b").mkdir()
    assert "holds no video or motion file" in complaint()
    nobody = lw.Motion(np.full((5, 18, 3), np.nan), lw.JOINTS, range(5))
    lw.write_motion(nobody, folder / "b" / "nobody.npz")
    assert "nobody.npz: it shows no body" in complaint()
    assert "--folds" in complaint("--folds", 1)


def test_a_model_replaces_only_a_gesture_model(model, tmp_path, capsys):
    folder = fill(tmp_path / "in", {"bow": "a", "squat": "b"}, ["1.npz"])
    (tmp_path / "keep.mp4").write_bytes(b"footage")
    shutil.copy(Path(__file__).parents[1] / "data" / "form-1.npz", tmp_path / "form")
    for file in (tmp_path / "keep.mp4", tmp_path / "form", folder / "a" / "1.npz"):
        before = file.read_bytes()
        assert run("train", "gestures", folder, "-o", file) == 1
        output = capsys.readouterr()
        assert "was not written by" in output.err and not output.out
        assert file.read_bytes() == before
    assert run("train", "gestures", folder, "-o", model, "--effort", 0.05) == 0
    assert list(lw.GestureModel.load(model).classes) == ["a", "b"]


def test_recognize_lists_events_and_goes_on_after_a_bad_input(model, tmp_path, capsys):
    motion, truth = gesturing.perform(SCRIPT, np.random.default_rng(0), rest=1)
    lw.write_motion(motion, tmp_path / "take.npz")
    assert run("recognize", model, tmp_path / "absent.npz", tmp_path / "take.npz", "--json") == 1
    events = printed(capsys)
    assert [event["name"] for event in events] == SCRIPT
    assert [event["end"] for event in events] == pytest.approx([t[2] for t in truth], abs=0.4)
    assert run("recognize", model, tmp_path / "take.npz", "--min-familiarity", 1) == 0
    assert "no gesture found" in capsys.readouterr().out


def test_recognize_names_whole_clips(model, tmp_path, capsys):
    folder = fill(tmp_path, {"bow": "a", "kick": "b"}, ["1.npz"])
    assert run("recognize", model, folder / "a/1.npz", folder / "b/1.npz", "--whole") == 0
    first, second = capsys.readouterr().out.splitlines()
    assert "s: bow (" in first and second.endswith("s: unknown")


def test_recognize_finds_a_squat_in_a_video(model, marker_video, capsys):
    assert (
        run("recognize", model, marker_video[0], "--markers", "--min-familiarity", 0, "--json") == 0
    )
    assert [event["name"] for event in printed(capsys)] == ["squat"]


def test_recognize_follows_a_live_lifter(model, monkeypatch, capsys):
    keypoints = scenes.film(gesturing.perform(SCRIPT, np.random.default_rng(0), rest=1)[0])
    lifter = lw.LiveLifter(keypoints.names, keypoints.image_size, scenes.FOCAL)
    poses = filter(None, map(lifter.push, keypoints.xy, keypoints.times))
    monkeypatch.setattr(live, "live_poses", lambda *_: poses)
    assert run("recognize", model, "0", "--live", "--json") == 0
    assert [event["name"] for event in printed(capsys)] == SCRIPT
