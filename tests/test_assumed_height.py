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
    assert (lw.read_motion(tmp_path / "a.npz", height=1.5).positions == tall.positions).all()
