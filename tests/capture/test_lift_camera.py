"""Lifting from a camera that moves, and across cuts."""

import numpy as np
import pytest

import hand_held
import limbwise as lw
import scenes
from exercises import jump, squats
from limbwise.body.camera import pixels_over_time
from limbwise.body.rescaling import at_height
from limbwise.formats.resampling import resampled
from scenes import FOCAL, clock

TIMES = clock(4)


def hips(motion):
    return motion.body()[:, 6:8].mean(axis=1)


def drawn(motion):
    return pixels_over_time(motion.positions, motion.times, motion.camera)


def jumping(motion):
    return [posture for posture in lw.find_postures(motion) if posture.name == "jumping"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("zoom", [1, 1.5])
def test_a_known_path_gives_the_fixed_cameras_motion(seed, zoom):
    truth = squats(TIMES, 1)
    fixed = lw.lift(scenes.film(truth, scenes.camera()), FOCAL)
    zooms = np.linspace(1, zoom, len(TIMES))
    moved = lw.lift(hand_held.film(truth, hand_held.shake(TIMES, seed), zooms), FOCAL)
    assert moved.camera.moves and np.mean(moved.contacts == fixed.contacts) > 0.95
    assert np.abs(hips(moved) - hips(fixed))[:, 1].max() < 0.015
    assert scenes.angle_error(moved, fixed) < 0.7


def test_a_pan_after_a_walker_keeps_the_feet_planted():
    truth = scenes.walk(TIMES, heading=90)
    middle = hips(truth).mean(axis=0)
    view = scenes.camera(middle + np.array([0, 0.2, 4]), middle)
    pans = -np.arctan2(*view.view(hips(truth))[:, ::2].T)
    motion = lw.lift(hand_held.film(truth, np.outer(pans, [0, 1, 0]), view=view), FOCAL)
    assert motion.contacts.any(axis=1).mean() > 0.8
    assert np.ptp(hips(motion)[:, 0]) == pytest.approx(np.ptp(hips(truth)[:, 0]), rel=0.1)


def test_a_camera_that_goes_along_is_not_taken_for_one_that_turns():
    truth = scenes.walk(TIMES, heading=90)
    alongside = lw.Motion(truth.positions - hips(truth)[:, None] * [1, 0, 1], lw.JOINTS, TIMES)
    keypoints = scenes.film(alongside, scenes.camera())
    # A far wall slides by, as if the camera turned.
    path = np.column_stack([-150 * TIMES, 0 * TIMES, 0 * TIMES, 1 + 0 * TIMES])
    motion = lw.lift(scenes.changed(keypoints, camera_path=path), FOCAL)
    assert motion.contacts is None and scenes.angle_error(motion, truth) < 5


@pytest.mark.parametrize("path", [[np.nan] * 4, [0, 0, 0, 9.0], [4e3, 0, 0, 1], [1e300] * 4])
def test_a_path_that_cannot_be_followed_is_a_camera_that_moves(path):
    keypoints = scenes.film(squats(TIMES, 1))
    path = np.outer(TIMES / 2, path) + np.array([0, 0, 0, 1])
    followed = lw.lift(scenes.changed(keypoints, camera_path=path), FOCAL)
    held = lw.lift(scenes.changed(keypoints, camera_moves=True), FOCAL)
    np.testing.assert_allclose(followed.positions, held.positions, atol=1e-4)


@pytest.mark.parametrize("focal", [FOCAL, None])
@pytest.mark.parametrize("told", ["path", "moves"])
def test_the_figure_lies_on_the_person(told, focal):
    zooms = np.linspace(1, 1.3, len(TIMES))
    keypoints = hand_held.film(squats(TIMES, 1), hand_held.shake(TIMES), zooms, told=told)
    motion = lw.lift(keypoints, focal)
    assert np.abs(drawn(motion) - keypoints.xy).mean() < 5
    np.testing.assert_allclose(drawn(at_height(motion, 1.2)), drawn(motion), atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("told", ["path", "moves", "nothing"])
def test_shake_is_no_jump(told, seed):
    motion = lw.lift(hand_held.film(squats(TIMES, 1), hand_held.shake(TIMES, seed), told=told))
    assert not lw.measure(motion).jumps and not jumping(motion)
    if told != "nothing":
        assert motion.positions[..., 1].min(axis=1).max() < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_a_jump_is_found_through_the_shake(seed):
    keypoints = hand_held.film(jump(TIMES, 0.3), hand_held.shake(TIMES, seed))
    (found,) = lw.measure(lw.lift(keypoints, FOCAL)).jumps
    assert found.height == pytest.approx(0.3, abs=0.06)


@pytest.fixture(scope="module")
def shots():
    """The same squat from a level camera and from a high one, with a cut between."""
    truth = squats(TIMES, 1)
    views = scenes.camera(), scenes.camera((2, 2.6, 3))
    return [scenes.film(truth, view) for view in views]


def joined(shots):
    xy = np.concatenate([shot.xy for shot in shots])
    times = np.arange(len(xy)) / 30
    return lw.Keypoints(xy, lw.JOINTS, times, (1920, 1080), cuts=[times[len(shots[0])]])


def test_each_shot_has_its_own_floor_and_the_same_bones(shots):
    keypoints = joined(shots)
    motion = lw.lift(keypoints, FOCAL)
    for part, shot in zip(motion.shots(), shots, strict=True):
        alone = lw.lift(shot, FOCAL)
        assert np.abs(part.positions - alone.positions)[..., 1].max() < 0.03
    thighs = np.linalg.norm(motion.joint("left_hip") - motion.joint("left_knee"), axis=1)
    assert np.ptp(thighs) < 1e-4
    assert np.abs(drawn(motion) - keypoints.xy).mean() < 4


@pytest.mark.parametrize("method", ["learnt", "paper"])
def test_shots_may_be_empty_or_one_frame_long(shots, method):
    keypoints = joined(shots)
    keypoints.xy[:10] = keypoints.xy[50:60] = np.nan
    cut_up = scenes.changed(keypoints, cuts=keypoints.times[[10, 11, 50, 60, -1]])
    motion = lw.lift(cut_up, method=method)
    assert (np.isnan(motion.positions[:, 6, 0]) == np.isnan(keypoints.xy[:, 6, 0])).all()


def test_cuts_and_viewpoints_are_saved_and_follow_an_excerpt(shots, tmp_path):
    motion = lw.lift(joined(shots), FOCAL)
    lw.write_motion(motion, tmp_path / "a.npz")
    read = lw.read_motion(tmp_path / "a.npz")
    np.testing.assert_array_equal(read.cuts, motion.cuts)
    np.testing.assert_array_equal(drawn(read), drawn(motion))
    assert len(read.between(3, 5).cuts) == 1 and not len(read.between(5, 6).cuts)
    np.testing.assert_array_equal(drawn(read.between(5, 9)), drawn(motion)[150:])


def test_one_fixed_shot_is_saved_with_no_more_than_before(shots, tmp_path):
    lw.write_motion(lw.lift(shots[0]), tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as arrays:
        assert not {"cuts", "camera_times"} & set(arrays)


def test_resampling_blends_no_two_shots(shots):
    motion = lw.lift(joined(shots), FOCAL)
    first, second = resampled(motion, 100).shots()
    np.testing.assert_allclose(first.positions[-1], motion.shots()[0].positions[-1], atol=1e-6)
    assert np.abs(second.positions[0] - motion.shots()[1].positions[0]).max() < 0.01


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"cuts": [np.nan]}, "cuts must be times"),
        ({"camera_path": np.ones((3, 4))}, "camera_path has shape"),
        ({"camera_path": np.zeros((len(TIMES), 4))}, "zoom"),
    ],
)
def test_bad_cuts_and_paths_are_refused(shots, given, cause):
    with pytest.raises(lw.InputError, match=cause):
        scenes.changed(shots[0], **given)
