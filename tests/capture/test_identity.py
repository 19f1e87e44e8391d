"""One person is one person."""

import numpy as np
import pytest

import limbwise as lw
import recordings
import scenes
from clips import decode, encode
from limbwise._core.capture import Detection, Tracker, lies_on

TIMES = scenes.clock(4)
SIZE = (1920, 1080)


def poses(motion, across=0):
    xy = scenes.film(motion).xy + np.array([across, 0])
    return np.dstack([xy, np.ones(xy.shape[:2])])


SQUATS = poses(scenes.squat(TIMES))


def followed(*parts, cut=None):
    """Each part is its rows, its poses and its look. Returns each person's rows."""
    tracker = Tracker()
    for row, time in enumerate(TIMES):
        if row == cut:
            tracker.cut()
        seen = [(body[row], np.full((3, 3), look)) for rows, body, look in parts if row in rows]
        tracker.update(time, [Detection(pose, appearance=look) for pose, look in seen])
    return [TIMES.searchsorted(track.arrays()[0]).tolist() for track in tracker.people(0.4)]


def test_a_second_reading_that_takes_over_is_the_same_person():
    other = SQUATS + np.array([12, 0, 0])
    assert followed((range(70), SQUATS, 0), (range(50, 121), other, 0.3)) == [list(range(121))]


def test_a_body_read_into_a_shoe_is_nobody_and_fills_no_gap():
    shoe = SQUATS[:, 10:11] + (SQUATS - SQUATS[:, 6:7]) * [0.06, 0.06, 0]
    assert followed((range(100), SQUATS, 0), (range(20, 121), shoe, 0.5)) == [list(range(100))]


def test_a_fade_does_not_make_a_second_person():
    assert followed((range(105), SQUATS, 0), (range(105, 121), SQUATS, 3)) == [list(range(121))]


def test_people_dressed_alike_are_two_if_seen_apart():
    beside = poses(scenes.squat(TIMES), 220)
    assert len(followed((range(80), SQUATS, 0), (range(60, 121), beside, 0))) == 2


@pytest.mark.parametrize(
    ("across", "look", "count"), [(600, 0.8, 1), (600, np.nan, 1), (0, 1.2, 2)]
)
def test_after_a_cut_the_look_tells_and_the_place_does_not(across, look, count):
    later = (range(60, 121), poses(scenes.squat(TIMES), across), look)
    assert len(followed((range(60), SQUATS, 0), later, cut=60)) == count


@pytest.mark.parametrize("seed", range(10))
def test_however_a_track_is_broken_and_doubled_it_is_one_person(seed):
    rng = np.random.default_rng(seed)
    parts = [
        (range(start, start + rng.integers(16, 60)), SQUATS + rng.normal(0, [4, 4, 0]), look)
        for start, look in zip(rng.integers(0, 100, 5), rng.normal(0, 0.15, 5), strict=True)
    ]
    (rows,) = followed(*parts)
    assert rows == sorted({row for part in parts for row in part[0] if row < len(TIMES)})


def test_a_neighbour_does_not_lie_on_someone():
    one = Detection(SQUATS[0])
    assert lies_on(Detection(SQUATS[3]), one)
    assert not lies_on(Detection(SQUATS[0] + [150, 0, 0]), one)


@pytest.mark.parametrize("pan", [0, 60])
def test_a_poster_does_not_outrank_someone_who_moves(pan):
    rng = np.random.default_rng(0)
    poster = (SQUATS[:1] - [960, 540, 0]) * [1.8, 1.8, 1] + [400, 540, 0]
    crowd = np.stack([np.broadcast_to(poster, SQUATS.shape), SQUATS], axis=1)
    crowd[..., :2] += (
        rng.normal(0, 3, crowd[..., :2].shape) + pan * np.sin(TIMES)[:, None, None, None]
    )
    first, second = lw.track_people(crowd, lw.JOINTS, TIMES, SIZE)
    assert first.xy[0, 6, 0] > 800 > second.xy[0, 6, 0]


def test_unsure_dots_on_an_empty_scene_are_no_body(tmp_path):
    points = SQUATS * [1, 1, 0.95]
    points[:30] = np.random.default_rng(0).uniform([0, 0, 0.1], [1920, 1080, 0.33], (30, 18, 3))
    path = recordings.saved(
        tmp_path / "a.csv", recordings.wide(lw.JOINTS, points, TIMES, channels="xyc")
    )
    found = lw.read_keypoints(path, image_size=SIZE)
    assert np.isnan(found.xy[:30]).all() and np.isfinite(found.xy[30:]).all()
    recordings.saved(path, recordings.wide(lw.JOINTS, points[:30], TIMES[:30], channels="xyc"))
    with pytest.raises(lw.InputError, match="shows no person"):
        lw.read_keypoints(path, image_size=SIZE)


def test_joints_in_a_black_bar_are_missing(models, marker_video, tmp_path):
    path, motion, camera = marker_video
    edge = int(camera.project(motion.joint("left_ankle"))[:, 1].min() - 25)
    images = np.array(decode(path))
    images[40:, edge:] = 0
    found = lw.detect(encode(tmp_path / "a.mp4", images))
    assert np.nanmax(found.xy[:40, :, 1]) > edge + 10 and np.nanmax(found.xy[45:, :, 1]) <= edge + 1


def test_a_person_is_known_again_after_a_cut(models, marker_video, tmp_path):
    images = decode(marker_video[0])
    wide = [np.pad(image, ((0, 0), (0, 480), (0, 0)), "edge") for image in images[:40]]
    shots = wide[:20] + [np.roll(image, 480, axis=1) * 0.85 for image in wide[20:]]
    (found,) = lw.detect_people(encode(tmp_path / "a.mp4", np.uint8(shots)))
    hips = found.xy[:, found.names.index("left_hip"), 0]
    assert np.nanmax(hips[:20]) < 400 and np.nanmin(hips[20:]) > 560


@pytest.mark.parametrize(("name", "end"), [("jump_squats", 3), ("bridges_mixed", 7)])
def test_real_lone_people_are_counted_once(models, shared, name, end):
    assert len(lw.detect_people(shared / f"everyday/{name}.mp4", end=end)) == 1
