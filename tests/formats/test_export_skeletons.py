"""What an animator gets from BVH and glTF, besides the positions."""

import re

import numpy as np
import pybvh
import pytest
from scipy.spatial.transform import Rotation

import limbwise as lw
import scenes
from export_readers import BONES, Gltf, bvh_bones, by_bvh
from limbwise.body import mannequin


@pytest.fixture
def bvh(tmp_path):
    def write(motion, **options):
        lw.write_motion(motion, tmp_path / "m.bvh", **options)
        return tmp_path / "m.bvh"

    return write


def sliding(path):
    return set(re.findall(r"JOINT (\S+)\s+\{\s+OFFSET.*\s+CHANNELS 6", path.read_text()))


def channels(path):
    return np.loadtxt(path.read_text().partition("Frame Time:")[2].splitlines()[1:], ndmin=2)


def steps(turns):
    return np.degrees((turns[:-1].inv() * turns[1:]).magnitude())


def test_a_t_pose_has_no_rotation(bvh):
    motion = mannequin.pose(np.zeros(1), {"shoulder_abduction": 90})
    for name, (_, _, own) in bvh_bones(bvh(motion))[1].items():
        assert np.degrees(own.magnitude()) < (0.5 if name == "LimbwiseStatus" else 0.05), name


def test_only_bones_that_stretch_have_position_channels(bvh):
    motion = scenes.walk()
    assert sliding(bvh(motion)) == set()
    forearm = motion.joint("left_wrist") - motion.joint("left_elbow")
    motion.joint("left_wrist")[:] += 0.02 * np.sin(9 * motion.times)[:, None] * forearm
    assert sliding(bvh(motion)) == {"LeftHand"}
    lifted = lw.lift(scenes.film(scenes.squat(), jitter=2))
    assert sliding(bvh(lifted)) == set()


def test_a_lifted_motion_stays_rigid_when_it_is_resampled(bvh):
    walk = scenes.walk(np.cumsum(np.random.default_rng(0).uniform(0.06, 0.1, 30)))
    lifted = lw.Motion(walk.positions, lw.JOINTS, walk.times, margins=np.zeros((30, 18)))
    assert sliding(bvh(lifted)) == sliding(bvh(lifted, rate=50)) == set()
    truth = scenes.walk(walk.times[0] + np.arange(len(channels(path := bvh(lifted, rate=50)))) / 50)
    ours, true = (
        ankle - hip
        for ankle, hip in (
            map(by_bvh(path)[1].get, ("left_ankle", "left_hip")),
            map(truth.joint, ("left_ankle", "left_hip")),
        )
    )
    assert np.linalg.norm(ours - true, axis=1).mean() < 0.01


def test_a_body_of_rigid_segments_needs_no_sliding_bones(bvh):
    motion = scenes.walk()
    waist, neck = motion.joint("waist").copy(), motion.joint("neck")
    for side, rate in ((0, 40), (1, -25)):  # Each shoulder shrugs about the neck.
        arm = motion.positions[:, side:6:2]
        shrug = Rotation.from_euler("zy", rate * np.sin(np.outer(motion.times, [3, 5])) / 2, True)
        arm += (neck + shrug.apply(arm[:, 0] - neck) - arm[:, 0])[:, None]
    bend = Rotation.from_euler("xyz", 25 * np.sin(np.outer(motion.times, [2, 3, 4])), True)
    for joint in (*range(6), 15, 16, 17):
        motion.positions[:, joint] = waist + bend.apply(motion.positions[:, joint] - waist)
    path = bvh(motion)
    assert sliding(path) == set()
    for joint, places in by_bvh(path)[1].items():
        assert joint not in lw.JOINTS or np.abs(places - motion.joint(joint)).max() < 1e-4


@pytest.mark.parametrize("rate", [50, 2000])
def test_measured_twists_are_kept_however_fast(bvh, tmp_path, rate):
    times = scenes.clock(0.5)
    motion = mannequin.pose(times, {"elbow_flexion": 0})
    twist = Rotation.from_rotvec(np.outer(rate * times, [0, 1, 0]), degrees=True)
    motion.rotations |= dict.fromkeys(("head", "left_forearm", "right_thigh"), twist.as_matrix())
    bones = bvh_bones(bvh(motion))[1]
    lw.write_motion(motion, tmp_path / "m.glb")
    gltf = Gltf(tmp_path / "m.glb")
    nodes = {gltf.scene.nodes[node].name: turns for node, (_, turns) in gltf.bones().items()}
    for name in ("Head", "LeftForeArm", "RightUpLeg"):
        for turns in (bones[name][1], nodes[name]):
            assert np.degrees((turns * turns[0].inv() * twist.inv()).magnitude()).max() < 0.05


def test_a_bust_faces_the_way_of_its_shoulders(bvh):
    motion = mannequin.pose(np.zeros(1), {"shoulder_abduction": 90, "heading": 130})
    motion.positions[:, 6:15] = np.nan
    bones = bvh_bones(bvh(motion))[1]
    for name in ("Head", "LeftArm", "RightForeArm"):
        np.testing.assert_allclose(bones[name][1].as_rotvec(degrees=True), [[0, 130, 0]], atol=0.1)


def test_rigid_bones_suit_programs_that_take_rotations_alone(bvh):
    lifted = lw.lift(scenes.film(scenes.squat(), jitter=2))
    for motion, tolerance in ((scenes.walk(), 0.001), (lifted, 0.04)):
        read = pybvh.read_bvh_file(bvh(motion, rigid=True), world_up="+y")
        places = [read.joint_names.index(BONES[joint]) for joint in lw.JOINTS]
        errors = np.linalg.norm(read.joint_positions()[:, places] / 100 - motion.positions, axis=2)
        assert errors.max() < tolerance and errors[:, 6:14].max() < 0.001


def test_bent_knees_and_elbows_are_pure_hinges(bvh):
    times = scenes.clock(1)
    angles = {"knee_flexion": 40 + 110 * times, "elbow_flexion": 140 - 100 * times, "heading": 70}
    angles |= {"hip_flexion": 100 * times, "hip_abduction": 20, "shoulder_flexion": 120 * times}
    bones = bvh_bones(bvh(mannequin.pose(times, angles | {"shoulder_abduction": 30})))[1]
    for name, angle, axis in (
        ("LeftLeg", "knee", [1, 0, 0]),
        ("RightLeg", "knee", [1, 0, 0]),
        ("LeftForeArm", "elbow", [0, -1, 0]),
        ("RightForeArm", "elbow", [0, 1, 0]),
    ):
        expected = np.outer(angles[f"{angle}_flexion"], axis)
        np.testing.assert_allclose(bones[name][2].as_rotvec(degrees=True), expected, atol=0.05)


def test_a_knee_that_overstretches_does_not_turn_the_leg(bvh):
    times = scenes.clock(2)
    motion = mannequin.pose(times, {"knee_flexion": 15 * np.sin(6 * times), "elbow_flexion": 0})
    motion.positions += np.random.default_rng(0).normal(0, 0.001, motion.positions.shape)
    bones = bvh_bones(bvh(motion))[1]
    assert np.degrees(bones["LeftUpLeg"][1].magnitude()).max() < 4
    assert steps(bones["LeftArm"][1]).max() < 3


@pytest.mark.parametrize("plane", ["shoulder_flexion", "shoulder_abduction"])
@pytest.mark.parametrize("elbow", [0, 60])
def test_circling_arms_and_a_spin_never_flip(bvh, tmp_path, plane, elbow):
    times = scenes.clock(4)
    angles = {"shoulder_abduction": 10, plane: 180 * times, "heading": 200 * times}
    motion = mannequin.pose(times, angles | {"elbow_flexion": elbow})
    path = bvh(motion)
    assert max(steps(own).max() for _, _, own in bvh_bones(path)[1].values()) < 25
    assert np.abs(np.diff(channels(path), axis=0)).max() < 60
    lw.write_motion(motion, tmp_path / "m.glb")
    for (_, what), (_, turns) in Gltf(tmp_path / "m.glb").tracks.items():
        assert what != "rotation" or (turns[1:] * turns[:-1]).sum(axis=1).min() > 0.97


def test_a_somersault_has_smooth_curves(bvh):
    motion = scenes.squat(heading=0)
    turns = Rotation.from_euler(
        "xy", np.add(np.outer(motion.times, [290, 0]), [0, 35]), degrees=True
    )
    positions = np.einsum("fab,fjb->fja", turns.as_matrix(), motion.positions)
    curves = channels(bvh(lw.Motion(positions, lw.JOINTS, motion.times)))
    assert np.abs(np.diff(curves[:, 3:], axis=0)).max() < 25


def test_a_limb_waits_through_a_gap_and_the_status_bone_says_so(bvh):
    motion = scenes.walk()
    motion.joint("left_wrist")[20:40] = np.nan
    path = bvh(motion)
    assert steps(bvh_bones(path)[1]["LeftForeArm"][2])[19:39].max() < 1e-3 and not sliding(path)
    assert channels(path)[19:21, -3].tolist() == [0.222222, 0.222202]


def test_what_was_never_seen_has_no_bones(bvh):
    motion = scenes.walk()
    motion.positions[:, 8:14] = np.nan
    bones = bvh_bones(bvh(motion))[1]
    assert "LeftUpLeg" in bones and not {"LeftLeg", "RightFoot"} & bones.keys()


def test_an_extra_point_rides_on_the_bone_that_carries_it(bvh):
    walk = scenes.walk()
    racket = 2 * walk.positions[:, 5:6] - walk.positions[:, 3:4]
    path = bvh(lw.Motion(np.hstack([walk.positions, racket]), [*lw.JOINTS, "racket"], walk.times))
    read = pybvh.read_bvh_file(path, world_up="+y")
    assert next(node for node in read.nodes if node.name == "racket").parent.name == "RightHand"


def test_the_figure_clothes_the_joints_and_faces_outwards(tmp_path):
    motion = scenes.squat()
    lw.write_motion(motion, tmp_path / "m.glb")
    vertices, triangles = Gltf(tmp_path / "m.glb").surface(37)
    distances = np.linalg.norm(vertices[:, None] - motion.positions[37], axis=2)
    assert distances.min(axis=0).max() < 0.1 and distances.min(axis=1).max() < 0.25
    assert 0.03 < np.linalg.det(vertices[triangles]).sum() / 6 < 0.1  # cubic metres


def test_the_figure_thins_where_inferred_and_vanishes_where_missing(tmp_path):
    motion = scenes.squat(np.zeros(1))
    status = np.array([2, 1, 0])[:, None].repeat(18, axis=1)
    still = lw.Motion(motion.positions.repeat(3, axis=0), lw.JOINTS, [0, 0.1, 0.2], status=status)
    lw.write_motion(still, tmp_path / "m.gltf")
    surfaces = map(Gltf(tmp_path / "m.gltf").surface, range(3))
    seen, inferred, missing = (np.linalg.det(v[triangles]).sum() for v, triangles in surfaces)
    assert inferred / seen == pytest.approx(0.25, abs=0.01) and abs(missing) < 1e-6


@pytest.mark.parametrize("start", [-3, 1.7e9])
def test_gltf_starts_at_zero_where_its_clock_must(tmp_path, start):
    motion = scenes.walk()
    lw.write_motion(
        lw.Motion(motion.positions, lw.JOINTS, motion.times + start), tmp_path / "m.glb"
    )
    gltf = Gltf(tmp_path / "m.glb")
    np.testing.assert_allclose(gltf.times, motion.times, atol=1e-6)
    assert gltf.scene.animations[0].extras["start"] == start
