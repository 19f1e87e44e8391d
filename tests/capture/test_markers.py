import cv2
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import limbwise as lw
import scenes
from clips import decode, encode
from limbwise.capture.markers import render
from limbwise.capture.markers.assignment import linear_assignment


def misses(keypoints, motion, camera):
    truth = camera.project(np.stack([motion.joint(name) for name in keypoints.names], axis=1))
    return np.linalg.norm(keypoints.xy - truth, axis=-1)


def assert_tracked(keypoints, motion, camera):
    errors = misses(keypoints, motion, camera)
    assert np.isnan(errors).mean() < 0.2 and not np.isnan(errors[-1]).any()
    assert np.nanmedian(errors) < 0.3
    assert np.nanmax(errors) < 8


def test_markers_are_named_and_followed_to_a_fraction_of_a_pixel(marker_video):
    path, motion, camera = marker_video
    keypoints = lw.detect(path, lw.MarkerOptions())
    assert_tracked(keypoints, motion, camera)
    assert not keypoints.from_detector and not keypoints.camera_moves


def test_a_rotated_recording_gives_the_upright_keypoints(marker_video, tmp_path):
    path, motion, camera = marker_video
    turned = encode(tmp_path / "a.mp4", [np.rot90(image) for image in decode(path)], rotation=-90)
    assert_tracked(lw.detect(turned, lw.MarkerOptions()), motion, camera)


def test_coloured_clutter_is_passed_over(marker_video, tmp_path):
    path, motion, camera = marker_video
    images = decode(path)
    for image in images:
        cv2.rectangle(image, (10, 10), (90, 150), (235, 45, 45), -1)
        for place in ((30, 300), (450, 80), (440, 560), (60, 600)):
            cv2.circle(image, place, 5, (40, 90, 240), -1)
    assert_tracked(
        lw.detect(encode(tmp_path / "a.mp4", images), lw.MarkerOptions()), motion, camera
    )


def test_markers_of_one_named_colour(tmp_path, monkeypatch):
    monkeypatch.setattr(render, "_COLOURS", [(255, 128, 0)] * 4)
    motion, camera = (
        scenes.walk(scenes.clock(1), 0),
        scenes.camera((0, 1, 5), size=(480, 640), focal=900),
    )
    path = encode(tmp_path / "a.mp4", [image for _, image in render.render(motion, camera)])
    assert_tracked(lw.detect(path, lw.MarkerOptions(colours=("#ff8000",))), motion, camera)
    with pytest.raises(lw.InputError, match="no person wearing 14 markers"):
        lw.detect(path, lw.MarkerOptions(colours=("#0000ff",)))


def test_markers_are_found_again_after_a_blackout(marker_video, tmp_path):
    path, motion, camera = marker_video
    images = decode(path)
    images[55:63] = [np.zeros_like(images[0])] * 8
    keypoints = lw.detect(encode(tmp_path / "a.mp4", images), lw.MarkerOptions())
    errors = misses(keypoints, motion, camera)
    assert np.isnan(errors[55:63]).all() and errors[-5:].max() < 8


@pytest.mark.parametrize("seed", range(4))
def test_assignments_cost_as_little_as_scipys(seed):
    rng = np.random.default_rng(seed)
    for rows in range(1, 25):
        costs = rng.random((rows, rows + rng.integers(4))) ** 3
        costs = costs.round(1) if seed % 2 else costs + 1e6 * (rng.random(costs.shape) < 0.5)
        columns = linear_assignment(costs)
        assert len(set(columns)) == rows
        least = costs[linear_sum_assignment(costs)].sum()
        assert costs[np.arange(rows), columns].sum() == pytest.approx(least, abs=1e-6, rel=0)
