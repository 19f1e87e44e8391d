"""The closed-form learner and the comparison with examples, against plain NumPy."""

import numpy as np
import pytest

from limbwise import reference
from limbwise._core import gestures


@pytest.mark.parametrize("shape", [(5, 16), (37, 96), (96, 96), (300, 48)])
def test_ridge_regression_with_few_or_many_samples(shape, vector_level):
    rng = np.random.default_rng(0)
    samples, outputs = rng.normal(size=shape) + rng.normal(size=shape[1]), rng.random((3, shape[0]))
    expected = reference.fit_ridge(samples, 0.05, outputs)
    found = np.reshape(gestures.fit_ridge(samples, 0.05, outputs), expected.shape)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_ridge_regression_on_samples_of_zero_gives_zero():
    assert not np.any(gestures.fit_ridge(np.zeros((40, 16)), 0.05, np.ones((2, 40))))


def test_the_warped_distance():
    rng = np.random.default_rng(1)
    for size in (0.003, 0.03, 0.3) * 4:
        first, second = size * rng.normal(size=(2, 12, 9)).cumsum(axis=1)
        expected = reference.warped_distance(first, second)
        assert gestures.warped_distance(first, second) == pytest.approx(expected, rel=1e-3)


def test_a_pause_costs_nothing_and_stillness_matches_no_movement():
    brisk = np.array([0, 0, 0, 0, 1, 2, 2, 1, 0, 0, 0, 0.0])[:, None]
    held = np.array([0, 0, 1, 2, 2, 2, 2, 2, 2, 1, 0, 0.0])[:, None]
    assert gestures.warped_distance(brisk, held) < 0.05
    assert gestures.warped_distance(brisk, np.zeros((12, 1))) > 0.95
