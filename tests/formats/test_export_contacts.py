"""Contact flags, landmarks and rotations on their way through the exports."""

import ezc3d
import numpy as np
import pandas as pd
import pybvh
import pytest
from scipy.spatial.transform import Rotation

import limbwise as lw
import scenes
from export_readers import READERS, Gltf, bvh_bones, mot_by_pandas
from limbwise.cli import main

COLUMNS = [f"{side}_{end}_contact" for end in ("heel", "toe") for side in ("left", "right")]


def stepping(frames=90, start=2.0):
    """A stride takes 30 frames: the left heel is down in 5 to 16, and its toe in 8 to 22."""
    walk = scenes.walk()
    phase = (np.arange(frames)[:, None] + [0, 15, 0, 15]) % 30
    contacts = (phase >= [5, 5, 8, 8]) & (phase <= [16, 16, 22, 22])
    positions = walk.positions[np.arange(frames) % len(walk)]
    return lw.Motion(positions, lw.JOINTS, start + np.arange(frames) / 30, contacts=contacts)


@pytest.fixture
def written(tmp_path):
    def write(motion, suffix, **options):
        lw.write_motion(motion, tmp_path / f"m{suffix}", **options)
        return tmp_path / f"m{suffix}"

    return write


@pytest.mark.parametrize("suffix", [".bvh", ".c3d", ".csv", ".npz"])
def test_contacts_read_back_and_are_no_points(written, suffix):
    motion = stepping()
    back = lw.read_motion(written(motion, suffix))
    assert back.names == lw.JOINTS and (back.status == lw.Status.SEEN).all()
    np.testing.assert_array_equal(back.contacts, motion.contacts)
    np.testing.assert_allclose(back.positions, motion.positions, atol=0.001)
    assert lw.read_motion(written(scenes.walk(), suffix)).contacts is None


@pytest.mark.parametrize("reader", READERS)
def test_other_libraries_still_find_the_joints(written, reader):
    motion, (suffix, read) = stepping(), READERS[reader]
    points = read(written(motion, suffix))[1]
    for name in lw.JOINTS:
        np.testing.assert_allclose(points[name], motion.joint(name), atol=0.001)


def test_tables_have_a_column_for_each(written):
    motion = stepping()
    for table in (pd.read_csv(written(motion, ".csv")), mot_by_pandas(written(motion, ".mot"))):
        np.testing.assert_array_equal(table[COLUMNS], motion.contacts)


def test_a_result_folder_and_a_data_frame_have_them_too(tmp_path):
    motion = stepping()
    lw.write_motion(motion, tmp_path / "m.npz")
    assert main(["analyze", str(tmp_path / "m.npz"), "-o", str(tmp_path / "out")]) == 0
    back = lw.read_motion(tmp_path / "out/joints.csv")
    assert back.names == lw.JOINTS
    np.testing.assert_array_equal(back.contacts, motion.contacts)
    np.testing.assert_array_equal(motion.to_pandas()[COLUMNS], motion.contacts)


def test_a_lifted_motion_keeps_everything_when_resampled_and_rescaled(written):
    walk = stepping()
    turns = Rotation.from_rotvec(np.outer(walk.times, [0, 0.3, 0])).as_matrix()
    motion = walk._with(
        margins=np.full(walk.status.shape, 0.05),
        lifted_height=1.6,
        landmarks={"left_heel": walk.joint("left_ankle") - [0, 0.05, 0.05]},
        rotations={"pelvis": turns},
        foot_slopes=[18, 22],
    )
    back = lw.read_motion(written(motion, ".npz", rate=60), height=2.0)
    assert back.lifted_height == 2 and len(back) == 2 * len(motion) - 1
    np.testing.assert_array_equal(back.contacts[::2], motion.contacts)
    np.testing.assert_array_equal(back.foot_slopes, motion.foot_slopes)
    np.testing.assert_allclose(back.positions[::2], 1.25 * motion.positions, atol=1e-5)
    heel = 1.25 * motion.landmarks["left_heel"]
    np.testing.assert_allclose(back.landmarks["left_heel"][::2], heel, atol=1e-5)
    np.testing.assert_allclose(back.rotations["pelvis"][::2], turns, atol=1e-5)


def test_a_sorted_and_trimmed_table_keeps_them(written):
    path = written(motion := stepping(), ".csv")
    pd.read_csv(path).sort_index(axis=1)[10:].to_csv(path, sep=";")
    np.testing.assert_array_equal(lw.read_motion(path).contacts, motion.contacts[10:])


def test_animators_get_a_curve_for_each(written):
    motion = stepping()
    weights, names = Gltf(written(motion, ".glb")).weights()
    assert names == [f"{end} planted" for end in ("LeftHeel", "RightHeel", "LeftToe", "RightToe")]
    np.testing.assert_array_equal(weights, motion.contacts)
    bones = bvh_bones(path := written(motion, ".bvh"))[1]
    for letters, is_planted in zip(("LH", "RH", "LT", "RT"), motion.contacts.T, strict=True):
        turns = bones[f"LimbwiseContact{letters}"][2].as_rotvec(degrees=True)
        np.testing.assert_allclose(turns, np.outer(is_planted, [0, 0, 1]), atol=1e-9)
    assert "LimbwiseContactLH" in pybvh.read_bvh_file(path, world_up="+y").joint_names


def left_events(path):
    events = ezc3d.c3d(str(path))["parameters"]["EVENT"]
    frames = np.rint(30 * ([60, 1] @ events["TIMES"]["value"]))
    found = zip(events["CONTEXTS"]["value"], events["LABELS"]["value"], frames, strict=True)
    return [(label, frame) for side, label, frame in found if side == "Left"]


def test_c3d_has_foot_switches_and_gait_events(written):
    path = written(motion := stepping(60, start=100), ".c3d")
    np.testing.assert_array_equal(ezc3d.c3d(str(path))["data"]["analogs"][0].T, motion.contacts)
    assert left_events(path) == [
        *(("Foot Strike", 3005), ("Foot Off", 3023), ("Foot Strike", 3035), ("Foot Off", 3053))
    ]


def test_a_gap_is_neither_a_contact_nor_an_event(written):
    motion = stepping(30, start=0)
    motion.positions[10:14, [10, 12]] = np.nan
    path = written(motion, ".c3d")
    assert left_events(path) == [("Foot Strike", 5), ("Foot Off", 23)]
    assert not lw.read_motion(path).contacts[10:14, ::2].any()


def test_more_steps_than_c3d_has_events_for_keep_their_switches(written):
    path = written(motion := stepping(2100), ".c3d")
    assert "EVENT" not in ezc3d.c3d(str(path))["parameters"]
    np.testing.assert_array_equal(lw.read_motion(path).contacts, motion.contacts)


def test_resampling_carries_contacts_landmarks_and_rotations(written):
    def turns(times):
        return Rotation.from_rotvec(np.outer(times, [1, 2, 0.5])).as_matrix()

    motion = stepping()
    motion.landmarks["sacrum"] = np.outer(motion.times, [1, 0, 2])
    motion.rotations["head"] = turns(motion.times)
    back = lw.read_motion(written(motion, ".npz", rate=90))
    thirds = motion.contacts.repeat(3, axis=0)
    np.testing.assert_array_equal(back.contacts, thirds[:-2] & thirds[2:])
    np.testing.assert_allclose(back.landmarks["sacrum"], np.outer(back.times, [1, 0, 2]))
    np.testing.assert_allclose(back.rotations["head"], turns(back.times), atol=0.001)


@pytest.mark.parametrize("suffix", [".bvh", ".c3d"])
@pytest.mark.parametrize("rate", [None, 1, 2, 5, 24, 120])
def test_planted_feet_stay_still_when_resampled(written, suffix, rate):
    motion = stepping(150)
    motion.times[1:] += np.random.default_rng(0).uniform(-0.01, 0.01, 149)
    is_free = ~motion.contacts
    strides = np.cumsum(is_free | np.roll(is_free, 1, axis=0), axis=0)
    motion.positions[:, 10:14] = motion.positions[0, 10:14] + strides[..., None] * [0, 0, 0.04]
    back = lw.read_motion(written(motion, suffix, rate=rate))
    steps = np.linalg.norm(np.diff(back.positions[:, 10:14], axis=0), axis=2)
    assert back.contacts.any()
    assert steps[back.contacts[1:] & back.contacts[:-1]].max(initial=0) < 0.001


def test_nothing_is_planted_through_a_pause(written):
    motion = stepping(20)
    motion.times[10:] += 5
    weights, names = Gltf(written(motion, ".glb")).weights()
    assert weights[9:13, names.index("LeftHeel planted")].tolist() == [1, 0, 0, 1]
