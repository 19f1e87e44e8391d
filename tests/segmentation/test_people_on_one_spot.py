"""People who never uncover the background, and so need their skeletons."""

import json
import pickle
import sys
from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import limbwise as lw
import my_detector
from clips import decode, encode
from limbwise.capture.markerless import model_files
from limbwise.cli import main
from stages import crossing, figure, film, painted, room, walk

SHAPE = (480, 360)
PLAIN = lw.SegmentOptions(skeletons=False)
TIMES = np.arange(38) / 25
JOINTS = np.array([my_detector.detect(None, time)[0][0] for time in TIMES])
SKIN, SHIRT, TROUSERS = (205, 150, 120), (40, 60, 170), (50, 50, 55)
#: Ends, width in pixels and colour. He is stouter than the capsules, and wears wide trousers.
LIMBS = [
    ("{}_hip", "{}_knee", 34, TROUSERS),
    ("{}_knee", "{}_ankle", 26, TROUSERS),
    ("{}_hip", "{}_shoulder", 34, SHIRT),
    ("waist", "neck", 46, SHIRT),
    ("{}_shoulder", "{}_elbow", 20, SHIRT),
    ("{}_elbow", "{}_wrist", 14, SKIN),
    ("neck", "head", 16, SKIN),
    ("head", "head", 36, SKIN),
]


@cache
def rising():
    """Frames and masks of a man who sits down and rises, while the floor beside him flickers."""
    scene, pictures, truths = room(0, *SHAPE), [], []
    for number, joints in enumerate(JOINTS):
        picture, truth = scene.copy(), np.zeros(SHAPE, np.uint8)
        x, y = joints[lw.JOINTS.index("right_ankle")].astype(int)
        picture[y + 20 : y + 40, x - 40 : x + 10] += (0, -50, 60) if number % 12 < 4 else 0
        for start, end, width, colour in LIMBS:
            for side in ("left", "right"):
                ends = [joints[lw.JOINTS.index(n.format(side))].astype(int) for n in (start, end)]
                cv2.line(picture, *ends, colour, width)
                cv2.line(truth, *ends, 1, width)
        pictures.append(picture)
        truths.append(truth > 0)
    return film(pictures), np.array(truths)


def scores(results, truths):
    return lw.score_masks([result.mask for result in results], truths)


def numbers(results):
    return {number for result in results for number in result.people}


def masks(frames, *options, **more):
    return np.array(list(lw.segment(frames, *options, **more)))


@pytest.mark.parametrize("causal", [False, True])
def test_a_man_who_rises_is_one_track_with_his_legs_and_without_the_floor(causal):
    frames, truths = rising()
    sole = int(JOINTS[..., 1].max()) + 18
    shanks = np.s_[:, sole - 60 : sole]
    without = masks(frames, PLAIN, causal=causal)
    assert lw.score_masks(without[shanks], truths[shanks]).recall < 0.5 and without[:, sole:].any()

    results = list(lw.segment_people(frames, causal=causal, detector=my_detector))
    found = np.array([result.mask for result in results])
    assert all(list(result.people) == [1] for result in results)
    assert lw.score_masks(found[shanks], truths[shanks]).recall > 0.95
    assert not found[:, sole:].any()
    assert scores(results, truths).f_measure > 0.97
    assert_array_equal(masks(frames, causal=causal, detector=my_detector), found)


def test_the_outline_is_the_pictures_though_the_skeleton_is_off():
    def detect(frame, time):
        xy, confidence = my_detector.detect(frame, time)
        return xy + rng.normal(0, 3, xy.shape), confidence

    (frames, truths), rng = rising(), np.random.default_rng(0)
    found = masks(frames, detector=SimpleNamespace(names=lw.JOINTS, detect=detect))
    assert lw.score_masks(found, truths).f_measure > 0.96


def test_someone_who_is_lost_for_a_moment_keeps_their_mask_and_number():
    def detect(frame, time):
        return ([], []) if 0.62 < time < 0.9 else my_detector.detect(frame, time)

    frames, truths = rising()
    detector = SimpleNamespace(names=lw.JOINTS, detect=detect)
    results = list(lw.segment_people(frames, detector=detector))
    assert numbers(results) == {1} and scores(results[16:23], truths[16:23]).f_measure > 0.93


def test_a_body_that_leaves_the_picture_reaches_its_edge():
    frames, truths = (array[:8, :200] for array in rising())
    assert lw.score_masks(masks(frames, detector=my_detector), truths).f_measure > 0.93


def test_a_passer_by_without_a_skeleton_is_still_someone():
    frames, _ = rising()
    passing = np.array([figure(x, 45, shape=SHAPE) for x in np.linspace(-20, 380, len(frames))])
    frames = np.array([painted(*pair, (190, 30, 30)) for pair in zip(frames, passing, strict=True)])
    results = list(lw.segment_people(frames.astype(np.uint8), detector=my_detector))
    assert numbers(results) == {1, 2} and scores(results, passing).recall > 0.9


def test_the_detector_only_glances_at_people_who_show_the_background():
    def detect(frame, time):
        looks.append(time)
        columns = np.flatnonzero((frame[60, :, 0] < 60) & (frame[60, :, 2] > 150))
        if len(columns) < 20:
            return [], []
        xy = (JOINTS[0] - JOINTS[0].mean(axis=0)) / 6 + (columns.mean(), 55)
        return [xy], np.ones((1, len(xy)))

    frames, looks = walk(crossing())[0], []
    found = masks(frames, detector=SimpleNamespace(names=lw.JOINTS, detect=detect))
    assert len(looks) == 10
    assert_array_equal(found, masks(frames, PLAIN))


def test_a_live_segmenter_has_him_from_the_first_frame():
    frames, truths = rising()
    segmenter = lw.LiveSegmenter(detector=my_detector)
    results = [segmenter.push(frames[0])]
    with pytest.raises(lw.InputError, match="the first was 360x480"):
        segmenter.push(frames[1, :100])
    results += map(segmenter.push, frames[1:4])
    assert scores(results, truths[:4]).f_measure > 0.97
    assert pickle.loads(pickle.dumps(lw.LiveSegmenter())).background is None


def test_the_command_takes_a_detector_and_refuses_one_that_has_no_use(tmp_path, capsys):
    clip = encode(tmp_path / "a.mp4", rising()[0][:12], TIMES[:12])
    command = ["segment", str(clip), "-o", str(tmp_path / "out"), "--no-overlay"]
    command += ["--detector", my_detector.__file__]
    assert main(command) == 0
    assert json.loads((tmp_path / "out/summary.json").read_text())["tracks"] == 1
    (tmp_path / "plain.toml").write_text("segment.skeletons = false")
    assert main([*command, "--config", str(tmp_path / "plain.toml")]) != 0
    assert main([*command, "--models", str(tmp_path)]) != 0
    errors = capsys.readouterr().err
    assert "skeletons is false" in errors and "--models" in errors


def test_without_the_models_or_the_extra_the_background_alone_is_used(tmp_path, monkeypatch):
    def offline(_):
        raise OSError("pip could not fetch them")

    frames = rising()[0][:6]
    monkeypatch.setattr(model_files, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(model_files, "_fetch", offline)
    with pytest.warns(UserWarning, match="stay on one spot.*could not fetch"):
        assert_array_equal(masks(frames), masks(frames, PLAIN))
    monkeypatch.setitem(sys.modules, "limbwise.formats.video", None)
    assert_array_equal(masks(frames), masks(frames, PLAIN))
    with pytest.raises(ImportError):
        masks(frames, detector=my_detector)


def test_by_default_blazepose_finds_a_squatting_figures_legs(models, marker_video):
    path, motion, camera = marker_video
    results = list(lw.segment_people(path))
    shin = camera.project((motion.joint("right_knee") + 2 * motion.joint("right_ankle")) / 3)
    hits = [result.mask[y, x] for result, (x, y) in zip(results, shin.astype(int), strict=True)]
    assert numbers(results) == {1} and np.mean(hits) > 0.8


def test_the_command_finds_a_real_man_who_holds_a_plank(models, shared, tmp_path, capsys):
    clip = shared / "everyday/plank.mp4"
    assert main(["segment", str(clip), "-o", str(tmp_path), "--no-overlay"]) == 0
    assert " 1 tracks" in capsys.readouterr().out
    mask = cv2.imread(str(tmp_path / "masks/000030.png"), cv2.IMREAD_GRAYSCALE) > 0
    man = np.ptp(decode(clip)[30], axis=2) > 30  # The wall is white.
    assert mask[man].mean() > 0.95 and mask.mean() < 0.15
