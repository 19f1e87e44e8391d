import numpy as np
import pytest

import limbwise as lw
import scenes
from scenes import FOCAL, clock, film


def stream(keypoints):
    lifter = lw.LiveLifter(keypoints.names, keypoints.image_size, FOCAL)
    return [lifter.push(xy, time) for xy, time in zip(keypoints.xy, keypoints.times, strict=True)]


def as_motion(poses):
    poses = [pose for pose in poses if pose]
    return lw.Motion([p.positions for p in poses], lw.JOINTS, [p.time for p in poses])


@pytest.mark.parametrize("fps", [12, 29.97, 30, 60, 240])
def test_poses_trail_by_a_fixed_lag_and_are_right(fps):
    keypoints = film(scenes.squat(clock(4, fps)), jitter=1.5)
    poses = stream(keypoints)
    assert lw.LiveLifter.LAG <= 0.1
    for time, pose in zip(keypoints.times, poses, strict=True):
        assert pose.time == pytest.approx(time - 0.1) if time > 0.101 else time > 0.099 or not pose
    motion = as_motion(poses)
    assert scenes.angle_error(motion, scenes.squat(motion.times)) < 4.5
    assert np.abs(motion.positions[len(motion) // 2 :, 10, 1] - 0.07).max() < 0.05


def test_travel_is_followed():
    truth = scenes.walk(clock(3))
    path, true = scenes.pelvis(as_motion(stream(film(truth, jitter=1)))), scenes.pelvis(truth)[:-3]
    assert np.linalg.norm(path[-1] - path[0]) == pytest.approx(
        np.linalg.norm(true[-1] - true[0]), rel=0.08
    )


def test_exchanged_legs_are_repaired():
    keypoints = film(scenes.walk(heading=30), jitter=1)
    clean = as_motion(stream(keypoints))
    keypoints.xy[30:35, 8:14] = keypoints.xy[30:35, np.arange(8, 14) ^ 1]
    assert scenes.angle_error(as_motion(stream(keypoints)), clean) < 0.5


def test_absences_and_hidden_joints():
    keypoints = film(scenes.squat(clock(8)))
    keypoints.xy[:15] = keypoints.xy[60:150] = keypoints.xy[:, 12] = keypoints.xy[200:210, 4] = (
        np.nan
    )
    poses = stream(keypoints)
    assert not any(poses[:18]) and not any(poses[91:153]) and all(poses[153:])
    assert poses[208].status[[4, 5, 12]].tolist() == [
        lw.Status.INFERRED,
        lw.Status.SEEN,
        lw.Status.MISSING,
    ]
    assert np.isnan(poses[208].positions[12]).all() and np.isnan(
        poses[208].angles["left_ankle_flexion"]
    )
    assert 1 < poses[-1].angle_margins()["left_knee_flexion"] < 20
    assert list(poses[-1].angle_margins()) == list(poses[-1].angles)


def test_a_bad_frame_is_refused_and_the_stream_goes_on():
    keypoints = film(scenes.squat())
    lifter = lw.LiveLifter(lw.JOINTS, (1920, 1080), FOCAL)
    for xy, time in zip(keypoints.xy, keypoints.times, strict=True):
        pose = lifter.push(xy, time)
        with pytest.raises(lw.InputError, match="later than"):
            lifter.push(xy, time)
        with pytest.raises(lw.InputError, match="shape"):
            lifter.push(xy[:5], time + 0.01)
    np.testing.assert_array_equal(pose.positions, stream(keypoints)[-1].positions)
