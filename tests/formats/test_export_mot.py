import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import limbwise as lw
import scenes
from export_readers import mot_by_pandas
from limbwise.body import mannequin


@pytest.fixture
def mot(tmp_path):
    def write(motion):
        lw.write_motion(motion, tmp_path / "m.mot")
        return mot_by_pandas(tmp_path / "m.mot")

    return write


def ball(values, names, side="r"):
    angles = np.column_stack([values[name] for name in names])
    return Rotation.from_euler("ZXY", angles * ([1, 1, 1] if side == "r" else [1, -1, -1]), True)


def model(values, times):
    """Joint centres of a body that is jointed as OpenSim's: X forward, Y up, Z to the right."""
    pelvis = ball(values, ["pelvis_tilt", "pelvis_list", "pelvis_rotation"])
    torso = pelvis * ball(values, ["lumbar_extension", "lumbar_bending", "lumbar_rotation"])
    origin = np.column_stack([values[f"pelvis_t{axis}"] for axis in "xyz"])
    middle, joints = origin + pelvis.apply([-0.0563, -0.0785, 0]), {}
    for side, name, right in (("l", "left", -1), ("r", "right", 1)):

        def hinge(coordinate, sign, side=side):
            return Rotation.from_rotvec(
                np.outer(values[f"{coordinate}_{side}"], [0, 0, sign]), True
            )

        thigh = pelvis * ball(values, [f"hip_{n}_{side}" for n in HIP], side)
        arm = torso * ball(values, [f"arm_{n}_{side}" for n in ARM], side)
        shank = thigh * hinge("knee_angle", -1)
        hip = middle + pelvis.apply([0, 0, 0.08 * right])
        knee = hip + thigh.apply([0, -0.41, 0])
        ankle = knee + shank.apply([0, -0.4, 0])
        toe = ankle + (shank * hinge("ankle_angle", 1)).apply([0.13, -0.04732, 0])
        shoulder = middle + torso.apply([0, 0.5, 0.17 * right])
        elbow = shoulder + arm.apply([0, -0.29, 0])
        wrist = elbow + (arm * hinge("elbow_flex", 1)).apply([0, -0.25, 0])
        found = {"hip": hip, "knee": knee, "ankle": ankle, "toe": toe}
        found |= {"shoulder": shoulder, "elbow": elbow, "wrist": wrist}
        joints |= {f"{name}_{joint}": place for joint, place in found.items()}
    return lw.Motion(np.stack([*joints.values()], axis=1), joints, times, foot_slopes=[20, 20])


HIP, ARM = ("flexion", "adduction", "rotation"), ("flex", "add", "rot")
RANGES = {"pelvis_tilt": (-60, 30), "pelvis_list": (-30, 30), "pelvis_rotation": (-170, 170)}
RANGES |= {"lumbar_extension": (0, 0), "lumbar_bending": (-25, 25), "lumbar_rotation": (-40, 40)}
RANGES |= {f"pelvis_t{axis}": (0.5, 2) for axis in "xyz"}
for _name, _range in {
    **{"hip_flexion": (-25, 110), "hip_adduction": (-45, 20), "hip_rotation": (-35, 35)},
    **{"knee_angle": (36, 140), "ankle_angle": (-40, 30), "elbow_flex": (31, 145)},
    **{"arm_flex": (-50, 120), "arm_add": (-70, 20), "arm_rot": (-50, 60)},
}.items():
    RANGES |= {f"{_name}_l": _range, f"{_name}_r": _range}


@pytest.mark.parametrize("seed", range(10))
def test_a_models_coordinates_come_back(mot, seed):
    rng = np.random.default_rng(seed)
    times = np.cumsum(rng.uniform(0.02, 0.05, 40)) + 7
    truth = {name: np.linspace(*rng.uniform(*ends, 2), 40) for name, ends in RANGES.items()}
    table = mot(motion := model(truth, times))
    np.testing.assert_allclose(table.time, times, atol=1e-7, rtol=0)
    for name, values in truth.items():
        if not name.startswith("pelvis"):
            np.testing.assert_allclose(table[name], values, atol=0.005, err_msg=name)
    assert not [heading for heading in table if heading.startswith("hip") and "status" in heading]
    # The whole path is the same, but for one turn about the vertical and one shift.
    ours, found = (m.positions.reshape(-1, 3) for m in (motion, model(table, times)))
    np.testing.assert_allclose(found[:, 1], ours[:, 1], atol=1e-4)
    turn, error = Rotation.align_vectors(ours - ours.mean(axis=0), found - found.mean(axis=0))
    assert error < 0.003 and np.abs(turn.as_rotvec()[::2]).max() < 1e-4


@pytest.mark.parametrize("heading", [0, 52, 90, 180, 247])
def test_a_forward_lean_is_pure_tilt_whatever_the_heading(mot, heading):
    times = scenes.clock(1)
    motion = mannequin.pose(times, {"trunk_forward_lean": 39 * times, "heading": heading})
    motion.positions[..., ::2] += 8
    table = mot(motion)
    np.testing.assert_allclose(table.pelvis_tilt, -39 * times, atol=0.01)
    np.testing.assert_allclose(table[["pelvis_list", "pelvis_rotation", "pelvis_tz"]], 0, atol=0.01)
    assert table.pelvis_tx.abs().max() < 0.5


def test_a_walk_there_and_back_sets_out_along_x(mot):
    times = scenes.clock(6)
    heading = np.interp(times, [2.6, 3.2], [70, 250])
    table = mot(mannequin.pose(times, mannequin.walking(times) | {"heading": heading}))
    np.testing.assert_allclose(table.pelvis_rotation.iloc[[0, -1]], [0, 180], atol=1)


def test_a_measured_pelvis_gives_tilt_hip_flexion_and_lumbar_extension(mot):
    times = scenes.clock(1)
    motion = mannequin.pose(times, {"trunk_forward_lean": 40, "hip_flexion": 60, "heading": 33})
    tilt = 10 + 5 * times
    turns = Rotation.from_euler("YX", np.column_stack([33 + 0 * times, tilt]), degrees=True)
    motion.rotations["pelvis"] = turns.as_matrix()
    motion.rotations["pelvis"][10:14] = np.nan
    table, shown = mot(motion), np.r_[:10, 14 : len(times)]
    tilt[10:14] = tilt[9]
    np.testing.assert_allclose(table.pelvis_tilt, -tilt, atol=0.01)
    np.testing.assert_allclose(table.hip_flexion_r, 20 + tilt, atol=0.01)
    np.testing.assert_allclose(table.lumbar_extension, tilt - 40, atol=0.01)
    assert np.flatnonzero(table.pelvis_tilt_status == 2).tolist() == shown.tolist()
    np.testing.assert_allclose(table.clinical_pelvis_tilt[shown], tilt[shown], atol=0.01)
    np.testing.assert_allclose(table.left_hip_flexion_pelvis[shown], 20 + tilt[shown], atol=0.01)


def test_the_clinical_angles_are_there_under_their_own_names(mot):
    motion = scenes.walk()
    table = mot(motion)
    for name, values in lw.clinical_angles(motion).items():
        heading = f"clinical_{name}" if name.startswith("pelvis") else name
        np.testing.assert_allclose(table.get(heading, np.nan), values, atol=0.001)
    is_shown = table.left_hip_rotation.notna()
    np.testing.assert_allclose(
        table.hip_rotation_l[is_shown], table.left_hip_rotation[is_shown], atol=0.002
    )
    np.testing.assert_allclose(table.hip_flexion_l, table.left_hip_flexion, atol=0.01)


def test_gaps_and_guesses_are_marked(mot):
    motion = scenes.squat()
    status = motion.status
    status[:, 12] = status[5:8, 5] = lw.Status.MISSING
    status[30:33, 9] = lw.Status.INFERRED
    table = mot(lw.Motion(motion.positions, lw.JOINTS, motion.times, status=status))
    assert "ankle_angle_l" not in table and "ankle_angle_r" in table
    for name in ("elbow_flex_r", "arm_rot_r"):
        assert np.flatnonzero(table[name].isna()).tolist() == [5, 6, 7]
    assert table.arm_flex_r.notna().all()
    assert np.flatnonzero(table.knee_angle_r_status == 1).tolist() == [30, 31, 32]
    np.testing.assert_array_equal(table.hip_rotation_l_status, 1 + (table.knee_angle_l >= 30))


@pytest.mark.parametrize(
    ("angle", "coordinate", "sign"),
    [("shoulder_flexion", "arm_flex", 1), ("shoulder_abduction", "arm_add", -1)],
)
def test_a_raised_arm_keeps_its_plane(mot, angle, coordinate, sign):
    times = scenes.clock(3)
    rise = 170 * np.sin(np.pi * times / 3)
    table = mot(mannequin.pose(times, {angle: rise, "elbow_flexion": 40, "heading": 200 * times}))
    for side in "lr":
        np.testing.assert_allclose(table[f"{coordinate}_{side}"], sign * rise, atol=0.01)
    np.testing.assert_allclose(
        table.pelvis_rotation - table.pelvis_rotation[0], 200 * times, atol=0.01
    )


def test_an_arm_that_passes_gimbal_lock_comes_down_with_usual_angles(mot):
    times = scenes.clock(4)
    angles = {
        "shoulder_abduction": np.interp(times, [0, 1.5, 3], [0, 180, 180]),
        "elbow_flexion": 0,
    }
    angles["shoulder_flexion"] = np.interp(times, [1.5, 3.5], [0, -180])
    last = mot(mannequin.pose(times, angles)).iloc[-1]
    assert abs(last.arm_flex_l) < 0.01 and abs(last.arm_add_l) < 0.01


@pytest.mark.parametrize("returns_by_flexion", [False, True])
def test_a_hip_past_gimbal_lock_is_anatomical_unless_that_adds_a_jump(mot, returns_by_flexion):
    times = scenes.clock(4)
    truth = {name: 0 * times + 40 * name.startswith(("knee", "elbow")) for name in RANGES}
    curves = {"adduction": [0, -105, -105, 0], "flexion": [0] * 4, "rotation": [0] * 4}
    if returns_by_flexion:
        curves = {"adduction": [0, -105, -120, -180], "flexion": [0, 0, -70, -180]}
        curves["rotation"] = [0, 0, -150, -180]
    truth |= {
        f"hip_{name}_{side}": np.interp(times, [0, 1, 2, 4], curve)
        for name, curve in curves.items()
        for side in "lr"
    }
    table = mot(model(truth, times))
    for side in "lr":
        names = [f"hip_{name}_{side}" for name in HIP]
        errors = ball(table, names, side).inv() * ball(truth, names, side)
        assert errors.magnitude().max() < 1e-3
        assert (table[names].diff().abs().max(axis=1) > 10).sum() == returns_by_flexion
        assert (table[names[1]].abs().max() <= 90) == returns_by_flexion
