"""The pelvis, twist and valgus, against bodies that are built from known rotations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import limbwise as lw
import scenes
from limbwise.body import mannequin
from limbwise.body.angles import SEGMENT_ANGLES, angle_status
from limbwise.measures.comparing.recording import mirror_image

SIDES = {"left": 1, "right": -1}


def turn(order, *degrees):
    return Rotation.from_euler(order, degrees, degrees=True).as_matrix()


def body(pelvis=(0, 0, 0), hip=(0, 0, 0), knee=0, shoulder=(0, 0), elbow=0, measured=None):
    """Pelvis: rotation, obliquity, tilt. Hip: flexion, abduction, rotation. Shoulder: those two."""
    joints = dict(zip(lw.JOINTS, mannequin.pose(np.zeros(1), {}).positions[0], strict=True))
    middle, axes = np.array([0, 0.91, 0]), {"pelvis": turn("YZX", *pelvis)}
    marks = {"sacrum": middle + axes["pelvis"] @ [0, 0.08, -0.12]}
    for side, out in SIDES.items():
        thigh = axes["pelvis"] @ turn("XZY", -hip[0], out * hip[1], -out * hip[2])
        arm = turn("ZY", out * shoulder[0], out * shoulder[1])
        axes |= {f"{side}_thigh": thigh, f"{side}_upper_arm": arm}
        own = {"hip": middle + axes["pelvis"] @ [out * 0.09, 0, 0]}
        own["knee"] = own["hip"] + thigh @ [0, -0.42, 0]
        own["ankle"] = own["knee"] + thigh @ turn("XY", knee, 0) @ [0, -0.42, 0]
        own["toe"] = own["ankle"] + [0, -0.05, 0.13]
        own["elbow"] = joints[f"{side}_shoulder"] + arm @ [0, -0.3, 0]
        own["wrist"] = own["elbow"] + arm @ turn("XY", -elbow, 0) @ [0, -0.26, 0]
        joints |= {f"{side}_{name}": point for name, point in own.items()}
        marks[f"{side}_asis"] = middle + axes["pelvis"] @ [out * 0.12, 0.08, 0.05]
        marks[f"{side}_lateral_knee"] = own["knee"] + thigh @ [out * 0.05, 0, 0]
    given = {"rotations": axes, "landmarks": marks}
    extra = {measured: {name: [a] for name, a in given[measured].items()}} if measured else {}
    return lw.Motion([list(joints.values())], lw.JOINTS, [0], **extra)


def read(motion, *names):
    angles = lw.clinical_angles(motion)
    return [angles[name][0] for name in names]


def both(motion, kind):
    return read(motion, f"left_{kind}", f"right_{kind}")


@pytest.mark.parametrize("measured", ["rotations", "landmarks"])
@pytest.mark.parametrize("hip", [(0, 0, 0), (40, 15, 25), (-15, -10, -30), (110, 30, 10)])
def test_pelvis_and_hips_read_what_was_set(measured, hip):
    motion = body((12, -7, 18), hip, measured=measured)
    assert_allclose(
        read(motion, "pelvis_rotation", "pelvis_obliquity", "pelvis_tilt"), [12, -7, 18]
    )
    assert_allclose(both(motion, "hip_flexion_pelvis"), hip[0], atol=1e-9)
    assert_allclose(both(motion, "hip_rotation"), hip[2], atol=1e-9)
    image = mirror_image(motion)
    assert_allclose(read(image, "pelvis_rotation", "pelvis_obliquity", "pelvis_tilt"), [-12, 7, 18])
    assert_allclose(both(image, "hip_rotation"), hip[2], atol=1e-9)


def test_positive_is_the_way_that_the_manual_says():
    turned, tilted = body((20, 0, 0)), body((0, 10, 15), measured="landmarks")
    assert turned.joint("right_hip")[0, 2] > turned.joint("left_hip")[0, 2]
    assert tilted.joint("left_hip")[0, 1] > tilted.joint("right_hip")[0, 1]
    assert tilted.landmarks["right_asis"][0, 1] < tilted.landmarks["sacrum"][0, 1]
    # Sitting, a hip that turns inwards swings its foot outwards.
    seated = body(hip=(90, 0, 30), knee=90, shoulder=(0, 30), elbow=90)
    assert seated.joint("left_ankle")[0, 0] > seated.joint("left_knee")[0, 0]
    assert seated.joint("left_wrist")[0, 0] > seated.joint("left_elbow")[0, 0]
    assert_allclose(both(seated, "hip_rotation") + both(seated, "shoulder_rotation"), 30)


@pytest.mark.parametrize("shoulder", [(0, -70), (45, 20), (90, 90), (90, -60)])
def test_shoulder_rotation_by_a_bent_elbow_or_by_measurement(shoulder):
    for motion in (
        body(shoulder=shoulder, elbow=70),
        body(shoulder=shoulder, measured="rotations"),
    ):
        assert_allclose(both(motion, "shoulder_rotation"), shoulder[1])


def in_turn(bodies):
    positions = np.concatenate([one.positions for one in bodies])
    rotations = {name: [one.rotations[name][0] for one in bodies] for name in bodies[0].rotations}
    return lw.Motion(positions, lw.JOINTS, np.arange(len(bodies)) / 30, rotations=rotations)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_twist_is_followed_past_a_half_turn_but_not_round_and_round(sign):
    twists = sign * np.arange(100.0, 400, 10)
    motion = in_turn([body(hip=(0, 0, t), knee=70, shoulder=(80, t), elbow=70) for t in twists])
    expected = np.r_[twists[:13], np.nan, twists[14:] - sign * 360]
    for name in ("left_shoulder_rotation", "right_shoulder_rotation", "left_hip_rotation"):
        assert_allclose(lw.clinical_angles(motion)[name], expected, atol=1e-6)
        assert_allclose(lw.angular_velocities(motion)[name], sign * 300 + 0 * expected)


def test_a_velocity_counts_no_wrap_in_a_somersault():
    motion = in_turn([body((0, 0, tilt), measured="rotations") for tilt in range(5, 400, 10)])
    assert_allclose(lw.angular_velocities(motion)["pelvis_tilt"], 300)


def test_what_joint_centres_cannot_show_is_missing():
    motion = body((0, 0, 20), (10, 0, 25), knee=20, shoulder=(0, 40), elbow=20)
    angles, status = lw.clinical_angles(motion), angle_status(motion)
    known = {name for name in SEGMENT_ANGLES if not np.isnan(angles[name][0])}
    assert known == {"pelvis_obliquity", "pelvis_rotation", "left_knee_valgus", "right_knee_valgus"}
    assert known == {name for name in SEGMENT_ANGLES if status[name][0]}
    assert np.isnan(both(body(shoulder=(160, 0), elbow=90), "shoulder_rotation")).all()
    assert np.isnan(both(body(hip=(90, 0, 0), knee=90), "knee_valgus")).all()


@pytest.mark.parametrize("heading", [0, 125])
def test_valgus_is_the_angle_that_a_camera_in_front_sees(heading):
    motion = body(hip=(40, 0, 0), knee=70)
    motion.positions[0, 8:10, 0] -= [0.04, -0.04]
    drops = -np.diff(motion.positions[0, [6, 8, 10], 1])
    motion.positions[:] = motion.positions @ turn("YX", heading, 0).T
    assert_allclose(both(motion, "knee_valgus"), np.degrees(np.arctan(0.04 / drops).sum()))


def test_a_walker_s_pelvis_turns_from_the_line_of_travel_and_else_from_the_feet():
    times = scenes.clock(4)
    crabwise = np.tile(body((10, 0, 0)).positions, (len(times), 1, 1))
    crabwise[:, 12:14, 0] += 0.13 * np.tan(np.radians(4))
    for velocity, expected in (((0, 0, 1.2), 10), ((0, 0, -1), 10), ((1, 0, 0), 6), ((0, 0, 0), 6)):
        positions = (crabwise + times[:, None, None] * velocity) @ turn("YX", 70, 0).T
        angles = lw.clinical_angles(lw.Motion(positions, lw.JOINTS, times))
        assert_allclose(angles["pelvis_rotation"], expected)


def test_frames_follow_what_was_measured_and_bones_still_reach_their_joints():
    truth = body((12, -7, 18), (40, 15, 25), measured="rotations").rotations
    frames = lw.segment_frames(body((12, -7, 18), (40, 15, 25), measured="landmarks"))
    for name in ("pelvis", "left_thigh", "right_thigh"):
        assert_allclose(frames[name], truth[name], atol=1e-9)
    assert_allclose(frames["left_shank"], truth["left_thigh"], atol=1e-9)


def test_margins_hold_the_error_of_a_lifted_motion_and_exist_only_with_a_value():
    truth = scenes.squat()
    motion = lw.lift(scenes.film(truth, jitter=2), height=1.7)
    angles, margins, true = (
        lw.clinical_angles(motion),
        lw.angle_margins(motion),
        lw.clinical_angles(truth),
    )
    assert list(margins) == list(angles)
    shares = []
    for name in SEGMENT_ANGLES:
        np.testing.assert_array_equal(np.isnan(margins[name]), np.isnan(angles[name]))
        shares += list(abs(angles[name] - true[name]) / margins[name])
    assert 0.2 < np.nanpercentile(shares, 85) < 1


@pytest.mark.parametrize("rate", [24, 60, 240])
def test_angular_velocities_at_any_rate_and_beside_a_gap(rate):
    times = np.cumsum(np.random.default_rng(0).uniform(0.9, 1.1, 2 * rate)) / rate
    motion = mannequin.pose(times, {"knee_flexion": 50 + 40 * np.sin(3 * times)})
    motion.positions[rate : rate + 3] = np.nan
    expected = 120 * np.cos(3 * times)
    expected[rate : rate + 3] = np.nan
    assert_allclose(lw.angular_velocities(motion)["left_knee_flexion"], expected, atol=8)
    assert np.isnan(lw.angular_velocities(motion.between(0, times[0]))["left_knee_flexion"])


def test_the_centre_of_mass_rises_with_the_arms_and_needs_most_of_the_body():
    motion = mannequin.pose(np.arange(4.0), {"shoulder_abduction": np.array([0, 180, 0, 0])})
    motion.positions[2, 12:14] = motion.positions[3, 0] = np.nan
    hanging, raised, toeless, shoulderless = lw.centre_of_mass(motion)
    assert_allclose(hanging, [0, 0.57 * 1.7, 0], atol=0.04)
    assert 0.04 < raised[1] - hanging[1] < 0.08
    assert_allclose(toeless, hanging, atol=0.02)
    assert np.isnan(shoulderless).all()


def test_angles_do_not_depend_on_vector_level_threads_or_place_in_a_batch():
    rng, times = np.random.default_rng(0), np.arange(2503) / 30
    positions = rng.normal(mannequin.pose(times, {}).positions, 0.2)
    positions[rng.random(positions.shape[:2]) < 0.05] = np.nan
    motion = lw.Motion(positions, lw.JOINTS, times)
    expected = lw.clinical_angles(motion)
    for threads, level in enumerate(lw.vector_levels(), 1):
        lw.set_threads(threads)
        lw.set_vector_level(level)
        np.testing.assert_equal(lw.clinical_angles(motion), expected)
    later = lw.clinical_angles(motion.between(times[1], times[-1]))
    for name in ("left_knee_flexion", "right_knee_valgus", "pelvis_obliquity"):
        np.testing.assert_array_equal(later[name], expected[name][1:])


def test_an_angle_is_exact_all_round():
    turns = np.radians(np.r_[np.arange(0, 180.1, 0.25), 1e-7])
    positions = mannequin.pose(np.arange(len(turns)), {}).positions
    positions[:, [0, 2]] = [[0, 1, 0], [0, 0, 0]]
    positions[:, 4] = np.c_[0 * turns, -np.cos(turns), np.sin(turns)]
    found = lw.clinical_angles(lw.Motion(positions, lw.JOINTS, np.arange(len(turns))))
    assert_allclose(found["left_elbow_flexion"], np.degrees(turns), rtol=1e-14)
