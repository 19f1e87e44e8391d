"""A user's own pose model in `detect`, `analyze` and `live`, and their own frames."""

import json
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import limbwise as lw
import my_detector
import scenes
from clips import decode, encode
from limbwise.cli import main

BLANK = np.full((480, 360, 3), 90, np.uint8)
(POSE,), (SURE,) = my_detector.detect(BLANK, 0)
TIMES = scenes.clock(1.5, fps=10)


def answering(detect, names=lw.JOINTS):
    return SimpleNamespace(names=names, detect=detect)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return encode(tmp_path_factory.mktemp("own") / "clip.mp4", [BLANK] * len(TIMES), TIMES)


def test_its_points_come_back_at_the_videos_times(clip):
    keypoints = lw.detect(clip, my_detector)
    truth = my_detector.CAMERA.project(my_detector.squat(TIMES).positions)
    np.testing.assert_allclose(keypoints.times, TIMES, atol=1e-4)
    np.testing.assert_allclose(keypoints.xy, truth, atol=0.01)


def test_it_is_given_upright_rgb_frames_that_it_may_draw_on(tmp_path):
    upright, seen = BLANK.copy(), []
    upright[:100, :100] = (220, 30, 30)

    def detect(frame, time):
        seen.append(frame.copy())
        frame[:] = 0
        return [POSE], [SURE]

    lw.detect(encode(tmp_path / "a.mp4", [np.rot90(upright)] * 3, rotation=-90), answering(detect))
    assert np.abs(np.array(seen, float) - upright).mean() < 2


def test_people_in_any_order_are_told_apart(clip):
    rng, other = np.random.default_rng(0), POSE / 2 + [190, 0]

    def detect(frame, time):
        return rng.permutation([POSE, other]), [SURE, SURE]

    first, second = lw.detect_people(clip, answering(detect))
    assert np.abs(first.xy - POSE).max() < 0.01 and np.abs(second.xy - other).max() < 0.01


def test_invented_points_and_people_are_left_out(clip):
    pose = POSE.copy()
    pose[:3] = [[0, 0], [100, 500], [np.nan, np.nan]]
    found = lw.detect_people(clip, answering(lambda *_: ([pose, POSE / 2], [SURE, SURE / 5])))
    assert len(found) == 1
    assert np.isnan(found[0].xy[:, :3]).all() and np.isfinite(found[0].xy[:, 3:]).all()


@pytest.mark.parametrize(
    ("detector", "cause"),
    [
        ("rtmpose", "is not a detector"),
        (answering(print, ["nose", "tail"]), "tail"),
        (answering(lambda *_: None), "must return a pair"),
        (answering(lambda *_: (POSE, SURE)), "xy has shape"),
        (answering(lambda *_: ([POSE / 480], [SURE])), "looks like fractions"),
        (answering(lambda *_: ([POSE], [100 * SURE])), "from 0 to 1"),
        (answering(lambda _, time: ([POSE], [SURE / (time < 0.5 or {}[0])])), "0.50 s: KeyError"),
        (answering(lambda *_: ([], [])), "no person was found"),
    ],
)
def test_a_fault_is_named(clip, detector, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.detect(clip, detector)


def test_analyze_does_the_rest_alike_from_python_and_the_command(clip, tmp_path):
    (result,) = lw.analyze(clip, tmp_path / "python", detector=my_detector)
    assert scenes.angle_error(result.motion, my_detector.squat(TIMES)) < 8
    assert result.summary["settings"]["detector"] == "my_detector"
    command = ["analyze", clip, "-o", tmp_path / "command", "--detector", my_detector.__file__]
    assert main(list(map(str, command))) == 0
    first, second = (path.read_text() for path in tmp_path.glob("*/summary.json"))
    assert first == second


def test_the_command_refuses_what_it_cannot_use(clip, tmp_path, capsys):
    (tmp_path / "broken.py").write_text("import no_such_model")
    (tmp_path / "other.py").write_text("size = 1")
    lw.write_motion(scenes.squat(), tmp_path / "squat.npz")
    for source, file, more, cause in [
        (clip, "broken.py", [], "no_such_model"),
        (clip, "other.py", [], "other is not a detector"),
        (clip, "absent.py", [], "absent.py"),
        (clip, my_detector.__file__, ["--markers"], "markers"),
        (clip, my_detector.__file__, ["--quality", "best"], "quality"),
        (tmp_path / "squat.npz", my_detector.__file__, [], "detector"),
    ]:
        command = ["analyze", source, "-o", tmp_path / "out", "--detector", tmp_path / file, *more]
        assert main(list(map(str, command))) != 0
        assert cause in capsys.readouterr().err
        assert not (tmp_path / "out").exists()


def test_live_takes_it_too(clip, capsys):
    assert main(["live", str(clip), "--detector", my_detector.__file__]) == 0
    lines = map(json.loads, capsys.readouterr().out.splitlines())
    assert 90 < max(line["angles"]["left_knee_flexion"]["value"] for line in lines) < 120


def test_the_example_fits_rtmlibs_calls(clip, monkeypatch):
    points = np.random.default_rng(0).uniform(50, 300, (1, 26, 2))
    boxes = iter([np.array([])] + [np.array([[50, 50, 300, 300]])] * len(TIMES))
    models = SimpleNamespace(
        det_model=lambda image: next(boxes),
        pose_model=lambda image, bboxes: (points, np.ones((1, 26))),
    )
    monkeypatch.setitem(sys.modules, "rtmlib", SimpleNamespace(BodyWithFeet=lambda mode: models))
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/rtmpose.py"))
    keypoints = lw.detect(clip, SimpleNamespace(**example), rotate=0)
    assert np.isnan(keypoints.xy[0]).all()
    assert np.abs(keypoints.xy[1:] - points).max() < 0.01


def test_pushed_frames_follow_one_person_and_then_the_next():
    small = POSE / 2 + [190, 0]

    def detect(frame, time):
        poses = [] if time < 0.15 else [small, POSE] if time < 0.5 else [small]
        return poses, [SURE] * len(poses)

    detector = lw.LiveDetector(answering(detect))
    found = [detector.push(BLANK, 1.8e9 + time) for time in np.arange(16) * 0.11]
    assert [one.person for one in found] == [0] * 2 + [1] * 9 + [2] * 5
    for one, pose in zip(
        found, [np.nan] * 2 + [POSE] * 3 + [np.nan] * 6 + [small] * 5, strict=True
    ):
        np.testing.assert_allclose(one.xy, np.broadcast_to(pose, POSE.shape), atol=0.01)


@pytest.mark.parametrize(
    ("frame", "time", "cause"),
    [
        (BLANK, 1, "times must rise"),
        (BLANK, np.nan, "time"),
        (BLANK / 255, 2, "uint8"),
        (BLANK[:99], 2, "360x99 pixels|the first had 360x480"),
        (BLANK[:4], 2, "height"),
    ],
)
def test_a_bad_frame_is_refused_and_the_stream_goes_on(frame, time, cause):
    detector = lw.LiveDetector(my_detector)
    detector.push(BLANK, 1)
    with pytest.raises(lw.InputError, match=cause):
        detector.push(frame, time)
    assert detector.push(BLANK[..., 0], 1.1).person == 1


def test_blazepose_finds_the_figure_in_one_buffer_of_odd_size(models, marker_video):
    path, motion, camera = marker_video
    detector = lw.LiveDetector(lw.DetectOptions(longest_skip=0))
    buffer, found = np.zeros((639, 479, 3), np.uint8), []
    knees = [detector.names.index(name) for name in ("left_knee", "right_knee")]
    for frame, time in zip(decode(path)[::3], motion.times[::3], strict=True):
        buffer[:] = frame[:-1, :-1, ::-1]
        found.append(detector.push(buffer[..., ::-1], time).xy[knees].mean(axis=0))
    truth = camera.project((motion.joint("left_knee") + motion.joint("right_knee")) / 2)[::3]
    assert (np.linalg.norm(found - truth, axis=1) < 30).mean() > 0.5
