"""Arm repetitions that only their beat gives away."""

import numpy as np
import pytest

import limbwise as lw
from exercises import figure, pulses, without
from limbwise.measures import measure
from scenes import camera, clock, film

TIMES = clock(22)
SWING, NUMBER = pulses(TIMES, 10)


def counts(motion):
    return [found.count for found in measure(motion).sets]


def extensions(swing=SWING):
    """Backwards and a little outwards, which is all that a camera in front sees well."""
    arm = {"left_shoulder_flexion": -45 * swing, "left_shoulder_abduction": 8 + 15 * swing}
    return figure(TIMES, heading=0, **arm)


def with_depth(motion, factors):
    """As if filmed from the front, and the arm's depth were lifted too large by these factors."""
    positions, shoulder = motion.positions.copy(), motion.joint("left_shoulder")[:, 2]
    for joint in ("left_elbow", "left_wrist"):
        depths = positions[:, lw.JOINTS.index(joint), 2]
        depths[:] = shoulder + factors * (depths - shoulder)
    return lw.Motion(positions, lw.JOINTS, TIMES, camera=camera([0, 1.1, 5], [0, 0.9, 0]))


@pytest.mark.parametrize("factor", [-1, 0])
@pytest.mark.parametrize("wrong", [[3], [0, 1], [2, 5, 6]])
def test_swings_flipped_or_flattened_in_depth_still_count(wrong, factor):
    motion = with_depth(extensions(), np.where(np.isin(NUMBER, wrong), factor, 1))
    (found,) = measure(motion).sets
    middles = [(one.start + one.end) / 2 for one in found.repetitions]
    assert middles == pytest.approx(np.arange(2, 22, 2), abs=0.3)


@pytest.mark.parametrize("skipped", [2, 6, 9])
def test_a_skipped_beat_is_not_counted(skipped):
    assert counts(with_depth(extensions(SWING * (skipped != NUMBER)), 1)) == [9]


@pytest.mark.parametrize("seed", range(3))
def test_a_pause_on_the_beat_is_not_counted_when_lifted(seed):
    raises = figure(TIMES, left_shoulder_abduction=10 + 120 * SWING * (NUMBER != 5))
    assert counts(lw.lift(film(raises, jitter=3, seed=seed))) == [9]


def test_the_beat_does_not_bridge_a_gap():
    assert counts(without(extensions(), [""], 7.5, 8.5)) == [3, 6]


@pytest.mark.parametrize("name", ["cmu_13_15", "cmu_14_26", "cmu_29_05", "cmu_29_23"])
def test_lively_gestures_make_no_long_set(shared, name):
    positions = np.load(shared / "mocap" / "clips" / f"{name}.npy")
    assert (
        max(counts(lw.Motion(positions, lw.JOINTS, np.arange(len(positions)) / 30)), default=0) < 6
    )
