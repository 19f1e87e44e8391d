"""Preparing BlazePose's models, and reading what they put out."""

import shutil

import numpy as np
import pytest

import limbwise as lw
from clips import encode
from limbwise._core.capture import Detection, mean_of, read_pose
from limbwise.body.keypoints import twin_columns
from limbwise.capture.markerless import follower, litert, searching
from limbwise.capture.markerless.blazepose import NAMES
from limbwise.formats.video.reader import Video
from limbwise.reference import blazepose as reference

CONTENT = np.array([[0.0, 0], [256, 256]])


def outputs_of(seed, heights=None):
    """A crop and the model's outputs, with heatmap peaks of these logits near the points."""
    rng = np.random.default_rng(seed)
    points = np.column_stack([rng.uniform(-8, 264, (39, 2)), rng.normal(3, 2, (39, 3))])
    if heights is not None:
        points[:, :2], points[:, 3] = points[:, :2].clip(20, 236), 6
    peaks = points[:, :2] / 4 + rng.normal(0, 0.7, (39, 2))
    rows, columns = np.mgrid[:64, :64][..., None]
    heatmaps = rng.normal(0.5, 1.5, 39) if heights is None else heights
    heatmaps = heatmaps - ((columns - peaks[:, 0]) ** 2 + (rows - peaks[:, 1]) ** 2) / 4
    singles = (np.float32(one) for one in (points.ravel(), [0.9], heatmaps, rng.normal(size=117)))
    return rng.integers(0, 256, (256, 256, 3), np.uint8), *singles


def detection_of(outputs, window=None):
    crop, *rest = outputs
    return read_pose(crop, np.eye(3) if window is None else window, *rest, CONTENT)[2]


@pytest.mark.parametrize("seed", range(5))
def test_reading_agrees_with_the_reference(seed):
    _, points, _, heatmaps, _ = outputs = outputs_of(seed)
    points = points.reshape(39, 5)[:33].astype(float)
    cells, peaks = reference.refined(points[:, :2] / 4, heatmaps)
    inside = ((cells >= 0) & (cells <= 64)).all(axis=1)
    confidence, _ = reference.confidence_of(reference.sigmoid(points[:, 3]) * inside, peaks)
    found = detection_of(outputs)
    np.testing.assert_allclose(found.confidence, confidence, atol=1e-5)
    np.testing.assert_allclose(found.xy[inside], 4 * cells[inside], atol=1e-3)


def test_a_mirrored_crop_exchanges_left_and_right():
    outputs = outputs_of(0, np.full(39, 2.0))
    plain = detection_of(outputs).xy
    mirrored = detection_of(outputs, np.array([[-1.0, 0, 256], [0, 1, 0], [0, 0, 1]])).xy
    np.testing.assert_allclose(mirrored, [256, 0] + plain[twin_columns(NAMES)] * [-1, 1])


def test_joints_without_a_heatmap_peak_are_not_seen():
    heights = np.full(39, 2.0)
    assert detection_of(outputs_of(0, heights)).confidence.min() > 0.99
    heights[11:13] = -1.1
    confidence = detection_of(outputs_of(0, heights)).confidence
    assert np.flatnonzero(confidence < 0.5).tolist() == [11, 12]
    assert detection_of(outputs_of(0, np.full(39, -0.4))).confidence.max() < 0.5


def test_the_mean_of_two_readings_misses_what_either_misses():
    one, other = [[0, 0, 1], [10, 10, 1], [5, 5, 0]], [[2, 4, 0.5], [10, 10, 0], [5, 5, 1]]
    mean = mean_of(Detection(np.array(one, float)), Detection(np.array(other, float)))
    assert mean.xy[0].tolist() == [1, 2] and mean.confidence.tolist() == [0.75, 0, 0]


def test_eight_bits_and_the_best_quality_move_the_joints_little(models, person_video, monkeypatch):
    monkeypatch.setattr(litert, "_opened", litert._opened.__wrapped__)
    monkeypatch.setattr(litert, "has_fast_integer_vectors", lambda: True)
    every_frame = lw.DetectOptions(longest_skip=0)
    fast = lw.detect(person_video[0], every_frame, end=1)
    best = lw.detect(person_video[0], lw.DetectOptions(quality="best"), end=1)
    monkeypatch.setattr(litert, "_QUANTIZABLE", "")
    exact = lw.detect(person_video[0], every_frame, end=1)
    size = np.nanmax(np.ptp(exact.xy[0], axis=0))
    for other in (fast, best):
        assert 0 < np.nanmedian(np.linalg.norm(other.xy - exact.xy, axis=-1)) < 0.03 * size


def test_a_processor_with_slow_integers_keeps_to_floats(models, person_video, monkeypatch):
    monkeypatch.setattr(litert, "_opened", litert._opened.__wrapped__)
    monkeypatch.setattr(litert, "has_fast_integer_vectors", lambda: False)
    found = lw.detect(person_video[0], end=0.5)
    monkeypatch.setattr(litert, "_QUANTIZABLE", "")
    np.testing.assert_array_equal(found.xy, lw.detect(person_video[0], end=0.5).xy)


def test_threads_do_not_change_the_keypoints(models, person_video):
    results = []
    for count in (1, 2, 5):
        lw.set_threads(count)
        results.append(lw.detect(person_video[0]).xy)
    lw.set_threads(None)
    np.testing.assert_array_equal(results[0], results[1])
    np.testing.assert_array_equal(results[0], results[2])


def test_a_prepared_model_that_is_damaged_or_cannot_be_kept_is_made_again(
    models, person_video, tmp_path, monkeypatch
):
    monkeypatch.setattr(litert, "_opened", litert._opened.__wrapped__)
    monkeypatch.setattr(litert, "has_fast_integer_vectors", lambda: True)
    monkeypatch.setattr(litert, "cache_folder", lambda: tmp_path / "cache")
    expected = lw.detect(person_video[0], end=0.2).xy
    prepared = list((tmp_path / "cache").iterdir())
    assert len(prepared) == 3
    for path in prepared:
        path.write_bytes(path.read_bytes()[:-100] + bytes(100 * [7]))
    np.testing.assert_array_equal(lw.detect(person_video[0], end=0.2).xy, expected)
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").write_text("a file in the folder's place")
    np.testing.assert_array_equal(lw.detect(person_video[0], end=0.2).xy, expected)


def test_the_best_quality_takes_the_largest_model_in_the_folder(models, tmp_path):
    for name in ("detection", "landmark_full", "landmark_heavy"):
        (tmp_path / f"pose_{name}.tflite").touch()
    assert follower.model_files(tmp_path)[1].name == "pose_landmark_full.tflite"
    assert follower.model_files(tmp_path, largest=True)[1].name == "pose_landmark_heavy.tflite"


def test_a_view_is_searched_again_only_if_something_new_shows_in_it(tmp_path):
    frames = np.full((13, 180, 320, 3), 120, np.uint8)
    for index, frame in enumerate(frames):
        frame[40:150, 30 + index : 50 + index] = 20
    frames[9:, 100:170, 280:300] = 220
    person = [np.array([[30.0, 40], [62, 40], [62, 150], [30, 150]])]
    plan, empty_plan = searching.SearchPlan(), searching.SearchPlan()
    with Video.open(encode(tmp_path / "a.mp4", frames, np.arange(13) * 0.3)) as video:
        pictures = list(video.pictures())
    counts = [len(plan.next_views(picture, person, turned=False)) for picture in pictures]
    # The whole picture and two tiles take turns. The newcomer is in the first and the last.
    assert counts == [3, *8 * [0], 1, 0, 1, 0]
    assert all(empty_plan.next_views(picture, [], turned=False) for picture in pictures)
