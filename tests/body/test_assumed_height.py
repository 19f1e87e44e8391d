"""A motion remembers that its lengths rest on a height."""

import json
from functools import cache

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import limbwise as lw
import recordings
import scenes


@pytest.mark.parametrize(
    ("scale", "given", "assumed"),
    [(1, {}, None), (5000, {}, 1.7), (1, {"height": 1.9}, 1.9), (5000, {"units": 2e-4}, None)],
)
def test_a_reader_says_when_it_scaled_the_body(tmp_path, scale, given, assumed):
    walk = scenes.walk()
    text = recordings.wide(lw.JOINTS, scale * walk.positions, walk.times)
    recordings.saved(tmp_path / "a.csv", text)
    assert lw.read_motion(tmp_path / "a.csv", **given).assumed_height == assumed


@pytest.mark.parametrize(("height", "assumed"), [(None, 1.7), (1.8, None)])
def test_it_survives_cutting_and_storing(tmp_path, height, assumed):
    motion = lw.lift(scenes.film(scenes.squat()), height=height).between(0, 1)
    lw.Library(tmp_path / "library").add(motion, "a")
    assert lw.Library(tmp_path / "library").motion("a").assumed_height == assumed


@pytest.mark.parametrize("height", [0, float("nan"), "tall", [1, 2]])
def test_a_bad_one_is_refused(height):
    walk = scenes.walk()
    with pytest.raises(lw.InputError, match="assumed_height"):
        lw.Motion(walk.positions, lw.JOINTS, walk.times, assumed_height=height)


def test_a_saved_motion_follows_the_true_height(tmp_path):
    motion = lw.lift(scenes.film(scenes.squat()))
    lw.write_motion(motion, tmp_path / "a.npz")
    tall = lw.read_motion(tmp_path / "a.npz", height=2.04)
    assert tall.assumed_height is None and tall.positions == pytest.approx(1.2 * motion.positions)
    assert tall.camera.project(tall.positions) == pytest.approx(
        motion.camera.project(motion.positions)
    )
    margins = [lw.angle_margins(own)["left_knee_flexion"] for own in (motion, tall)]
    assert margins[1] == pytest.approx(margins[0], rel=0.01)
    lw.write_motion(tall, tmp_path / "a.npz")
    short = lw.read_motion(tmp_path / "a.npz", height=1.36)
    assert short.positions == pytest.approx(0.8 * motion.positions, rel=0.003, abs=1e-9)


@pytest.mark.parametrize("suffix", [".bvh", ".c3d", ".csv", ".trc"])
def test_a_lifted_export_follows_it_too(tmp_path, suffix):
    motion = lw.lift(scenes.film(scenes.walk()), height=1.5)
    lw.write_motion(motion, path := tmp_path / f"a{suffix}")
    tall = lw.read_motion(path, height=1.8)
    assert tall.positions == pytest.approx(1.2 * motion.positions, rel=0.003, abs=0.002)


@cache
def lifted(kind):
    keypoints = scenes.film(scenes.squat(), jitter=2)
    if kind == "half":
        keypoints.xy[:, 8:14] = float("nan")
    return lw.lift(keypoints, height=1.6, method="paper" if kind == "paper" else None)


@pytest.mark.parametrize("suffix", [".npz", ".trc", ".c3d"])
@pytest.mark.parametrize("kind", ["paper", "half"])
def test_it_is_rescaled_by_the_height_that_it_was_lifted_with(tmp_path, kind, suffix):
    lw.write_motion(lifted(kind), path := tmp_path / f"a{suffix}", seen_only=True)
    saved = lw.read_motion(path)
    assert (saved.lifted_height, saved.assumed_height) == (1.6, None)
    assert_array_equal(lw.read_motion(path, height=1.6).positions, saved.positions)
    assert_allclose(lw.read_motion(path, height=2).positions, 1.25 * saved.positions)


@pytest.mark.parametrize("name", ["motion.npz", "joints.csv"])
@pytest.mark.parametrize(("kind", "cause"), [("paper", "--method paper"), ("half", "never whole")])
def test_an_older_result_tells_it_in_its_summary(tmp_path, kind, cause, name):
    motion = lifted(kind)._with(lifted_height=None)
    for file in ("motion.npz", "joints.csv"):
        lw.write_motion(motion, tmp_path / file)
    summary = {
        "frames": len(motion),
        "camera": {"focal": round(motion.camera.focal, 1)},
        "person": {"number": 1, "among": 1},
        "settings": {"lift": {"height": 1.6}},
    }
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    tall = lw.read_motion(tmp_path / name, height=2)
    assert_allclose(tall.positions, 1.25 * motion.positions, atol=1e-4)
    for untelling in ({"person": None}, {"frames": 1}, {"settings": []}):
        (tmp_path / "summary.json").write_text(json.dumps(summary | untelling))
        with pytest.raises(lw.InputError, match="does not note the height"):
            lw.read_motion(tmp_path / name, height=2)
    with pytest.raises(lw.InputError, match=cause):
        lw.read_motion(tmp_path / "motion.npz", height=2)
