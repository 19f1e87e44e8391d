import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise._core.capture import Detection, Tracker
from limbwise.capture.tracking import keypoints_of

TIMES = scenes.clock(4)
SIZE = (1920, 1080)


def walker(heading, start):
    """(time, joint, 3): x, y and confidence."""
    xy = scenes.camera((0, 1.2, 7)).project(scenes.walk(TIMES, heading).positions + start)
    return np.concatenate([xy, np.ones((*xy.shape[:2], 1))], axis=-1)


CROWD = [walker(90, [-2.4, 0, 1]), walker(-90, [2.4, 0, 0.5]), walker(0, [-3.5, 0, -7])]


def test_shuffled_people_keep_their_tracks_through_a_crossing_and_changing_counts():
    rng = np.random.default_rng(0)
    present = np.ones((len(TIMES), 3), bool)
    present[30:, 2] = present[40:48] = False  # 3, 2, 0 and 2 people
    frames = [rng.permutation(np.array(CROWD)[there, t]) for t, there in enumerate(present)]
    people = lw.track_people(frames, lw.JOINTS, TIMES, SIZE)
    assert len(people) == 3
    for found, true, there in zip(people, CROWD, present.T, strict=True):
        np.testing.assert_allclose(found.xy[there], true[there, :, :2], atol=1e-3)
        assert np.isnan(found.xy[~there]).all()


def test_nobody_and_bad_frames():
    assert lw.track_people([[], []], lw.JOINTS, [0, 1], SIZE) == []
    with pytest.raises(lw.InputError, match="frame 1 has shape"):
        lw.track_people([[], np.ones((1, 17, 3))], lw.JOINTS, [0, 1], SIZE)


@pytest.mark.parametrize("time", [1.0, 0.5, np.nan])
def test_a_trackers_times_must_rise(time):
    tracker, someone = Tracker(), [Detection(CROWD[0][0])]
    tracker.update(1.0, someone)
    with pytest.raises(lw.InputError, match="rise"):
        tracker.update(time, someone)


def test_someone_who_returns_is_known_by_their_look():
    tracker = Tracker()
    for arrival, look in ((0, 0.0), (10, 2.0), (20, 0.1)):
        for time, pose in zip(TIMES, CROWD[0], strict=True):
            tracker.update(arrival + time, [Detection(pose, appearance=np.full((3, 3), look))])
    assert [(t.arrays()[0][0], t.end) for t in tracker.people(0.4)] == [(0, 24), (10, 14)]


def test_skipped_frames_are_interpolated_but_not_across_exchanged_sides():
    tracker, poses = Tracker(), walker(0, [0, 0, 0])
    poses[6:, :2] = poses[6:, [1, 0]]
    for t in (0, 2, 4, 6, 10):
        (track,) = tracker.update(TIMES[t], [Detection(poses[t])])
        if 0 < t < 10:
            track.bridge()
    found = keypoints_of(track, lw.JOINTS, TIMES[:12], SIZE).xy
    np.testing.assert_allclose(found[1], poses[[0, 2], :, :2].mean(axis=0), atol=1e-3)
    assert np.isnan(found[:, 0, 0]).nonzero()[0].tolist() == [5, 7, 8, 9, 11]
    assert np.isfinite(found[5, 2:8]).all()


def test_a_brief_second_reading_of_someone_is_no_second_person():
    person = CROWD[0]
    frames = [
        [pose, pose + np.array([25, 0, 0]), CROWD[1][t]] if 20 <= t < 50 else [pose]
        for t, pose in enumerate(person)
    ]
    people = lw.track_people(frames, lw.JOINTS, TIMES, SIZE)
    assert len(people) == 2
    np.testing.assert_allclose(people[1].xy[20:50], CROWD[1][20:50, :, :2], atol=1e-3)


def test_looking_back_does_not_make_a_false_detection_last():
    tracker, ghost = Tracker(), Detection(CROWD[0][0])
    (track,) = tracker.update(1.0, [ghost])
    for time in (0.7, 0.4, 0.1):
        track.precede(time, ghost)
    assert tracker.people(0.4) == []


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_people_in_a_frame_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    crowd = np.array(CROWD) + rng.normal(0, [2, 2, 0.1], np.shape(CROWD))
    crowd[rng.random(crowd.shape[:3]) < 0.1] = np.nan
    frames = crowd.transpose(1, 0, 2, 3)
    ordered = lw.track_people(frames, lw.JOINTS, TIMES, SIZE)
    shuffled = lw.track_people(map(rng.permutation, frames), lw.JOINTS, TIMES, SIZE)
    assert len(ordered) == 3
    np.testing.assert_array_equal([one.xy for one in shuffled], [one.xy for one in ordered])
