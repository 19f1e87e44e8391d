"""What a file measured beyond joint centres: landmarks and rotations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import limbwise as lw
import scenes
from limbwise.body.rescaling import at_height
from recordings import TURNS, bvh, plug_in_gait, saved, trc


def read_markers(tmp_path, markers, motion, up="y", drop=0.0):
    points = (np.stack(list(markers.values()), axis=1) - [0, drop, 0]) @ TURNS[up].T * 1000
    text = trc(list(markers), points, motion.times, units="mm")
    return lw.read_motion(saved(tmp_path / "trial.trc", text), up=up)


@pytest.mark.parametrize(("up", "drop"), [("y", 0), ("z", 0), ("z", 2.0)])
def test_landmarks_follow_the_units_axes_and_floor_of_the_joints(tmp_path, up, drop):
    truth = scenes.walk()
    markers = plug_in_gait(truth)
    markers |= {
        "LHEE": truth.joint("left_ankle") - [0, 0.04, 0.05],
        "LKJC": truth.joint("left_knee"),
    }
    motion = read_markers(tmp_path, markers, truth, up, drop)
    kept = {"left_heel": "LHEE", "left_asis": "LASI", "left_lateral_knee": "LKNE"}
    assert set(motion.landmarks) == {*kept, "right_asis", "sacrum"}
    for name, label in kept.items():
        apart = motion.landmarks[name] - motion.joint("left_toe")
        assert_allclose(apart, markers[label] - markers["LTOE"], atol=1e-4)
    # The right knee's centre is estimated from its marker, which so shows no axis.
    angles = lw.clinical_angles(motion)
    assert_allclose(angles["left_hip_rotation"], 0, atol=0.5)
    assert np.isnan(angles["right_hip_rotation"][angles["right_knee_flexion"] < 25]).all()


def test_markers_that_end_at_the_pelvis_give_hip_angles(tmp_path):
    truth = scenes.walk()
    lower = ("ASI", "PSI", "KNE", "ANK", "TOE")
    markers = {label: at for label, at in plug_in_gait(truth).items() if label.endswith(lower)}
    motion = read_markers(tmp_path, markers, truth)
    angles, true = lw.clinical_angles(motion), lw.clinical_angles(truth)
    assert_allclose(angles["left_hip_flexion_pelvis"], true["left_hip_flexion"], atol=2)
    assert_allclose(angles["right_hip_abduction"], true["right_hip_abduction"], atol=2)
    assert np.isnan(angles["left_hip_flexion"]).all()
    lw.analyze(tmp_path / "trial.trc", tmp_path / "results")
    assert "Hip flexion against the pelvis" in (tmp_path / "results/report.html").read_text()
    assert "hip_flexion_pelvis" in {entry.angle for entry in lw.measure(motion).symmetry}


def kicking(up="y", mirrored=False):
    """A rig whose left knee straightens, with that hip turned in by 20° and a tilt of 15°."""
    head = bvh(up=up)[0].partition("MOTION")[0]
    names = [line.split()[1] for line in head.splitlines() if line.startswith(("ROOT", "JOINT"))]
    lines = head.splitlines()
    left, upward = (TURNS[up] @ axis for axis in np.eye(3)[:2])
    order = " ".join(f"{'XYZ'[abs(TURNS[up][:, i]).argmax()]}rotation" for i in range(3))
    for i, line in enumerate(lines):
        if line.startswith("CHANNELS"):
            lines[i] = f"{line.rsplit(' ', 3)[0]} {order}"
        elif mirrored and line.startswith("OFFSET"):
            lines[i] = "OFFSET {} {} {}".format(*np.array(line.split()[1:], float) * [-1, 1, 1])
    turns = np.zeros((30, len(names), 3))
    turns[:, names.index("Hips"), 0] = 15
    turns[:, names.index("LeftUpLeg"), 1] = 20 if mirrored else -20
    turns[:, names.index("LeftLeg"), 0] = np.linspace(60, 0, 30)
    turns[..., :2] *= [left.sum(), upward.sum()]
    rows = [" ".join(map(str, [*91 * upward, *row.ravel()])) for row in turns]
    return "\n".join([*lines, "MOTION", "Frames: 30", "Frame Time: 0.04", *rows, ""])


@pytest.mark.parametrize(("up", "mirrored"), [("y", False), ("z", False), ("y", True)])
def test_a_rig_shows_tilt_and_the_twist_of_a_straight_leg(tmp_path, up, mirrored, vector_level):
    motion = lw.read_motion(saved(tmp_path / "kick.bvh", kicking(up, mirrored)))
    angles = lw.clinical_angles(motion)
    assert_allclose(angles["pelvis_tilt"], 15, atol=1e-4)
    assert_allclose(angles["left_hip_rotation"], 20, atol=1e-4)
    # The other hinges never bend, so nothing says which way their bones face.
    assert set(motion.rotations) == {"pelvis", "left_thigh", "left_foot", "right_foot", "head"}
    frames = lw.segment_frames(motion.between(0, 2))
    for name, axes in motion.rotations.items():
        assert_allclose(frames[name], axes, atol=1e-6)


def test_rotations_lose_the_rest_pose_with_the_joints(tmp_path):
    motion = lw.read_motion(saved(tmp_path / "take.bvh", bvh(rest=True)[0]))
    hips = motion.joint("left_hip") - motion.joint("right_hip")
    assert len(motion) == 8
    assert_allclose(0.18 * motion.rotations["pelvis"][..., 0], hips, atol=1e-6)


def test_they_survive_storing_cutting_and_rescaling(tmp_path):
    motion = lw.read_motion(saved(tmp_path / "kick.bvh", kicking()))
    heel, contacts = motion.joint("left_ankle") - 0.05, np.arange(120).reshape(30, 4) % 3 == 0
    motion = motion._with(landmarks={"left_heel": heel}, contacts=contacts, assumed_height=1.7)
    lw.write_motion(at_height(motion.between(0.2, 2), 1.7 * 1.1), tmp_path / "kick.npz")
    stored = lw.read_motion(tmp_path / "kick.npz")
    assert_array_equal(stored.contacts, contacts[5:])
    assert_allclose(stored.landmarks["left_heel"], 1.1 * heel[5:])
    assert_array_equal(stored.rotations["left_thigh"], motion.rotations["left_thigh"][5:])


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"contacts": [[0, 1, 2, 0]]}, "true or false"),
        ({"landmarks": {"sacrum": [0, 0, 0]}}, "sacrum.*shape"),
        ({"landmarks": [[0, 0, 0]]}, "map each name"),
        ({"rotations": {"tail": [np.eye(3)]}}, "no segment"),
        ({"rotations": {"pelvis": [-np.eye(3)]}}, "no rotation"),
        ({"rotations": {"pelvis": [2 * np.eye(3)]}}, "no rotation"),
        ({"foot_slopes": [20, 200]}, "degrees"),
    ],
)
def test_bad_fields_are_refused(fields, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.Motion(np.zeros((1, 18, 3)), lw.JOINTS, [0], **fields)
