"""A lens and pose that are given as arrays."""

import numpy as np
import pytest

import limbwise as lw

MATRIX, SIZE = [[1500, 0, 950], [0, 1510, 545], [0, 0, 1]], (1920, 1080)


@pytest.mark.parametrize("shape", [(5,), (1, 5), (5, 1)])
def test_distortion_comes_in_opencvs_shapes(shape):
    terms = [0.1, 0.2, 0.01, 0.02, 0.3]
    assert lw.Calibration(MATRIX, SIZE, np.reshape(terms, shape)).distortion.tolist() == terms


def test_a_pose_is_optional_and_its_translation_may_be_a_column():
    assert lw.Calibration(MATRIX, SIZE).pose is None
    rotation, translation = lw.Calibration(MATRIX, SIZE, pose=(np.eye(3), [[1], [2], [3]])).pose
    assert rotation.tolist() == np.eye(3).tolist() and translation.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"distortion": np.zeros((2, 5))}, r"distortion has shape \(2, 5\)"),
        ({"distortion": [[1], [1, 2]]}, "distortion is not an array"),
        ({"pose": np.eye(4)}, "pose must be a pair"),
        ({"pose": ([0, 0, 1], [0, 0, 1])}, r"rotation has shape \(3,\)"),
        ({"pose": (2 * np.eye(3), [0, 0, 1])}, "not a rotation matrix"),
        ({"pose": (-np.eye(3), [0, 0, 1])}, "not a rotation matrix"),
        ({"pose": (np.full((3, 3), np.nan), [0, 0, 1])}, "not a rotation matrix"),
        ({"pose": (np.eye(3), [0, np.nan, 1])}, "three finite numbers"),
    ],
)
def test_what_is_no_lens_or_pose_is_refused(given, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.Calibration(MATRIX, SIZE, **given)
