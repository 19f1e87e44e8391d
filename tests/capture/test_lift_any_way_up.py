"""People who lie, crawl or hang, and margins that follow the error."""

import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise.body import mannequin


def heel_slide(heading):
    times = scenes.clock(8)
    bend = 55 * (1 - np.cos(2 * np.pi * (times - 2).clip(0, 4) / 4))
    angles = {"left_hip_flexion": bend / 2, "left_knee_flexion": bend, "shoulder_abduction": 12}
    motion = mannequin.pose(times, angles | {"trunk_forward_lean": -90, "heading": heading})
    positions = motion.positions - motion.positions[:, 6:7] + [0, 0.09, 0]
    return lw.Motion(positions, lw.JOINTS, times)


def detected(motion, view, jitter=2):
    keypoints = scenes.film(motion, view, jitter)
    return scenes.changed(keypoints, names=[*lw.JOINTS[:14], "head"], from_detector=True)


@pytest.mark.parametrize("heading", [90, -90, 50, 140])
def test_someone_on_their_back_stays_on_their_back(heading):
    truth = heel_slide(heading)
    motion = lw.lift(detected(truth, scenes.camera((0, 0.9, 3), (0, 0.1, 0))))
    angles, true = lw.clinical_angles(motion), lw.clinical_angles(truth)
    assert np.abs(angles["trunk_forward_lean"] + 90).max() < 15
    assert np.abs(angles["left_knee_flexion"] - true["left_knee_flexion"]).mean() < 8


@pytest.mark.parametrize("degrees", [90, 180])
def test_joint_angles_do_not_depend_on_which_way_up_the_body_is(degrees):
    truth = scenes.squat(heading=70)
    keypoints = scenes.film(truth, scenes.camera(size=(1600, 1600)))
    turned = (keypoints.xy - 800) @ [1, 1j] * np.exp(1j * np.radians(degrees))
    motion = lw.lift(scenes.changed(keypoints, xy=np.dstack([turned.real, turned.imag]) + 800))
    assert scenes.angle_error(motion, truth) < 9


def test_margins_widen_for_a_small_person():
    near, far = (
        lw.lift(
            detected(
                scenes.squat(),
                scenes.camera(focal=140 * scale, size=(192 * scale, 108 * scale)),
                0.3,
            )
        )
        for scale in (10, 1)
    )
    assert np.nanmean(far.margins) > 1.1 * np.nanmean(near.margins)


def test_margins_widen_for_a_knee_that_bends_towards_the_camera():
    front, side = (
        lw.angle_margins(lw.lift(detected(scenes.squat(heading=heading), scenes.camera())))
        for heading in (0, 80)
    )
    assert front["right_knee_flexion"].mean() > 1.15 * side["right_knee_flexion"].mean()
