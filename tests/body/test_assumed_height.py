"""A motion remembers that its lengths rest on a height."""

import pytest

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


def test_half_a_body_does_not_show_its_height(tmp_path):
    keypoints = scenes.film(scenes.squat())
    keypoints.xy[:, 8:14] = float("nan")
    lw.write_motion(lw.lift(keypoints, height=1.6), tmp_path / "a.npz")
    with pytest.raises(lw.InputError, match="never whole"):
        lw.read_motion(tmp_path / "a.npz", height=1.8)
