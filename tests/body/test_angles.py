import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise.body import mannequin
from limbwise.body.angles import ANGLE_JOINTS, BASIC_ANGLES
from scenes import clock


def measured(times, **angles):
    found = lw.clinical_angles(mannequin.pose(times, angles))
    return {name: found[name] for name in BASIC_ANGLES}


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("hip_flexion", -25, 125),
        ("hip_abduction", -20, 80),
        ("knee_flexion", -12, 150),
        ("ankle_flexion", -45, 30),
        ("shoulder_flexion", -55, 185),
        ("shoulder_abduction", -25, 185),
        ("elbow_flexion", 0, 150),
    ],
)
@pytest.mark.parametrize("side", ["left", "right"])
def test_each_angle_reads_what_was_set_and_disturbs_no_other(name, low, high, side):
    values = np.linspace(low, high, 60)
    angles = measured(np.arange(60.0), **{f"{side}_{name}": values, "heading": 130})
    np.testing.assert_allclose(angles.pop(f"{side}_{name}"), values, atol=1e-5)
    np.testing.assert_allclose(list(angles.values()), 0, atol=1e-5)


@pytest.mark.parametrize("outwards", [20, 35, 50])
def test_a_deep_squat_with_the_knees_wide_is_flexion(outwards):
    flexion, abduction = np.radians(np.linspace(0, [135, outwards], 80)).T
    body = mannequin.pose(np.arange(80.0), {}).positions
    thigh = [np.tan(abduction), -np.cos(flexion), np.sin(flexion)] * np.cos(abduction)
    body[:, 8] = body[:, 6] + 0.42 * thigh.T
    angles = lw.clinical_angles(lw.Motion(body, lw.JOINTS, np.arange(80)))
    np.testing.assert_allclose(angles["left_hip_flexion"], np.degrees(flexion), atol=0.5)
    np.testing.assert_allclose(angles["left_hip_abduction"], np.degrees(abduction), atol=1.5)


def test_trunk_lean_is_signed():
    values = np.linspace(-30, 120, 50)
    angles = measured(np.arange(50.0), trunk_forward_lean=values, heading=200)
    np.testing.assert_allclose(angles["trunk_forward_lean"], values, atol=1e-6)
    body = mannequin.pose(np.zeros(1), {}).positions
    body[:, [0, 1], 0] -= 0.5 * np.tan(np.radians(10))  # facing +Z, the right is -X
    lean = lw.clinical_angles(lw.Motion(body, lw.JOINTS, [0]))["trunk_side_lean"]
    assert lean == pytest.approx(10)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("turns", [2, -2])
def test_an_arm_that_circles_twice_counts_both_turns(side, turns):
    values = np.linspace(0, 360 * turns, 200)
    angles = measured(
        np.arange(200.0), **{f"{side}_shoulder_flexion": values, "shoulder_abduction": 15}
    )
    np.testing.assert_allclose(angles[f"{side}_shoulder_flexion"], values, atol=0.6)
    np.testing.assert_allclose(angles[f"{side}_shoulder_abduction"], 15, atol=0.6)


def arm_along(directions):
    """Directions are (outward, up, forward) for the left arm."""
    body = mannequin.pose(np.arange(float(len(directions))), {}).positions
    body[:, 2] = body[:, 0] + 0.3 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    angles = lw.clinical_angles(lw.Motion(body, lw.JOINTS, np.arange(len(body))))
    return np.array([angles["left_shoulder_flexion"], angles["left_shoulder_abduction"]]).T


def through(corners, steps):
    places = np.linspace(0, len(corners) - 1, steps)
    return np.array(
        [np.interp(places, np.arange(len(corners)), axis) for axis in np.transpose(corners)]
    ).T


def test_up_in_front_and_down_at_the_side_ends_at_zero():
    path = [(0, -1, 0), (0, 0, 1), (0.05, 1, -0.1), (1, 0, -0.1), (0, -1, 0)]
    angles = arm_along(through(path, 400))
    assert np.abs(np.diff(angles, axis=0)).max() < 12
    np.testing.assert_allclose(angles[-1], 0, atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_any_smooth_path_gives_curves_without_jumps(seed):
    path = through(np.random.default_rng(seed).normal(size=(12, 3)), 6000)
    path /= np.linalg.norm(path, axis=1, keepdims=True)
    travel = np.degrees(np.linalg.norm(np.diff(path, axis=0), axis=1))
    assert (np.abs(np.diff(arm_along(path), axis=0)).max(axis=1) < 25 * travel + 1e-6).all()


def test_a_sprint_and_its_mirror_image_share_one_convention():
    times = clock(2, 120)
    sprint = {name: 1.9 * value for name, value in mannequin.walking(times, period=0.45).items()}
    motion = mannequin.pose(times, sprint | {"heading": 180 * times})._with(foot_slopes=None)
    angles, mirror = lw.clinical_angles(motion), lw.clinical_angles(scenes.mirrored(motion))
    for name, values in angles.items():
        assert not (np.abs(np.diff(values)) > 15).any()
        if name.startswith("left"):
            np.testing.assert_allclose(mirror[name.replace("left", "right")], values, atol=1e-6)


def test_limb_angles_are_the_inner_angles():
    motion = mannequin.pose(np.zeros(1), {"left_elbow_flexion": 70, "right_knee_flexion": 40})
    angles = dict(zip(lw.LIMB_ANGLES, lw.limb_angles(motion)[0], strict=True))
    assert [angles[n] for n in ("left_elbow", "right_elbow", "right_knee")] == pytest.approx(
        [110, 180, 140]
    )


def test_an_angle_is_missing_exactly_where_a_joint_that_it_rests_on_is():
    from limbwise.body.angles import angle_status

    motion = scenes.squat(clock(17 / 30))
    motion.positions[np.arange(18), np.arange(18)] = np.nan
    statuses, angles = angle_status(motion), lw.clinical_angles(motion)
    for name, values in angles.items():
        np.testing.assert_array_equal(np.isnan(values), statuses[name] == lw.Status.MISSING, name)
    for name in BASIC_ANGLES:
        assert {lw.JOINTS[j] for j in np.flatnonzero(np.isnan(angles[name]))} == {
            *ANGLE_JOINTS[name]
        }
