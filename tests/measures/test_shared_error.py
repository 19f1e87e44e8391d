"""What two recordings from one viewpoint gain, and what others must not."""

from dataclasses import replace

import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise.body import mannequin
from limbwise.body.views import View

KNEE = "left_knee_flexion"


def squats(knee=100, heading=45, thighs=1.0):
    times = scenes.clock(10)
    motion = mannequin.pose(times, mannequin.squatting(times, 2.5, knee) | {"heading": heading})
    joints = motion.positions.copy()
    joints[:, 8:14] += (thighs - 1) * np.tile(joints[:, 8:10] - joints[:, 6:8], (1, 3, 1))
    return lw.Motion(joints, lw.JOINTS, times)


def camera_at(degrees):
    """Level with the trunk, and so far off that its line of sight is the same throughout."""
    turn = np.radians(degrees)
    return scenes.camera((1e4 * np.sin(turn), 1, 1e4 * np.cos(turn)))


def as_lifted(motion, *degrees):
    """Exact joints that claim to be lifted, by cameras so far round."""
    cameras = [camera_at(own) for own in degrees]
    views = [View(camera, start=0, end=motion.duration) for camera in cameras] * (len(cameras) > 1)
    spreads = np.full((len(motion), 17, 2), 0.03)
    return motion._with(camera=cameras[0], link_spreads=spreads, views=views)


def shared(before, after, **options):
    return lw.compare(before, after, **options).movements[0].shared_error


def test_ten_degrees_show_from_the_same_place_and_not_from_another(tmp_path):
    before, after, unchanged, turned = (
        lw.lift(scenes.film(motion, jitter=2, seed=seed), height=1.7)
        for seed, motion in enumerate([squats(), squats(90), squats(), squats(90, -45)])
    )
    same, other = lw.compare(before, after), lw.compare(before, turned)
    assert KNEE in same.changed and not lw.compare(before, unchanged).changed
    assert same.angles[KNEE].peak.margin < 0.6 * other.angles[KNEE].peak.margin
    for found, told in ((same, "the same viewpoint"), (other, "film from the same place")):
        page = found.write(tmp_path)
        for text in (
            str(found),
            page.read_text("utf-8"),
            page.with_suffix(".json").read_text("utf-8"),
        ):
            assert told in text
    assert "film from the same place" not in str(same) and "cancels" not in str(other)
    assert "% less of that error" in str(same)
    assert same.to_dict()["movements"][0]["shared_error"]["view"] < 5


def test_the_margin_is_that_of_a_difference_of_correlated_errors():
    before, after = as_lifted(squats(), 0), as_lifted(squats(90), 10)
    after.link_spreads *= 1.5
    (movement,) = lw.compare(before, after).movements
    a, b = (0.9 * side.margins[KNEE].mean() for side in (movement.before, movement.after))
    expected = np.sqrt(a**2 + b**2 - 2 * movement.shared_error.correlation * a * b)
    assert movement.angles[KNEE].mean.margin == pytest.approx(expected, rel=0.03)


def test_less_is_shared_the_further_round_the_camera_stands():
    turns = np.arange(0, 181, 10)
    found = [shared(as_lifted(squats(), 0), as_lifted(squats(), turn)) for turn in turns]
    np.testing.assert_allclose([own.view for own in found[:5]], turns[:5], atol=4)
    correlations = np.array([own.correlation for own in found])
    assert 0.9 < correlations[0] < 1 and (correlations[turns >= 70] < 0.05).all()
    assert ((np.diff(correlations) > -0.25) & (np.diff(correlations) < 1e-3)).all()


def test_the_viewpoint_is_taken_from_the_person_and_size_does_not_count():
    after = as_lifted(squats(heading=135), 90)
    after.positions *= 0.7
    found = shared(as_lifted(squats(), 0), after)
    assert found.view < 1 and found.build < 1e-3 and found.correlation > 0.9


def test_another_build_or_posture_shares_less():
    before = as_lifted(squats(), 0)
    found = lw.compare(before, as_lifted(squats(thighs=1.2), 0))
    assert found.movements[0].shared_error.correlation < 0.1 and "build differ" in str(found)
    near, far = (shared(before, as_lifted(squats(knee), 0)).correlation for knee in (95, 50))
    assert far < near - 0.05


def test_several_cameras_count_in_any_order():
    both = as_lifted(squats(), 0, 90)
    assert shared(both, as_lifted(squats(), 90, 0)).view < 1
    assert shared(both, as_lifted(squats(), 0)).correlation == pytest.approx(0.7, abs=0.05)
    assert shared(both, as_lifted(squats(), 180, 270)).correlation < 0.05


def test_nothing_is_shared_without_a_known_camera_or_with_a_mirror():
    filmed = as_lifted(squats(heading=0), 0)
    adrift = filmed._with(camera=replace(filmed.camera, moves=True))
    assert shared(filmed, adrift) is shared(filmed, squats()) is None
    assert shared(filmed, filmed, mirror=True) is None
    assert "camera still" in str(lw.compare(filmed, adrift))
    assert "viewpoint" not in str(lw.compare(filmed, squats()))
