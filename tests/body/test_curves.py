"""The core's moving mean, beside its definition. curves_test.cpp has the other curves."""

import numpy as np
import pytest

from limbwise._core.body import smoothed


@pytest.fixture(params=range(4))
def curve(request):
    rng = np.random.default_rng(request.param)
    values = rng.normal(size=200).cumsum()
    values[rng.random(200) < 0.04 * request.param] = np.nan
    return values


def test_a_mean_is_over_the_widest_whole_window(curve):
    padded = np.pad(curve, 3, constant_values=np.nan)
    expected = curve
    for half in (1, 2, 3):
        wider = np.array([padded[row - half : row + half + 1].mean() for row in range(3, 203)])
        expected = np.where(np.isnan(wider), expected, wider)
    np.testing.assert_allclose(smoothed(curve, 3), expected, atol=1e-12)
