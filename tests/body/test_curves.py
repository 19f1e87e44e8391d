"""The core's curves, beside their definitions."""

import numpy as np
import pytest

import limbwise as lw
from limbwise._core.body import crossings, local_range, smoothed, turning_points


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


def test_a_local_range_passes_over_gaps(curve):
    curve[60:120] = np.nan
    windows = [curve[max(row // 7 - 2, 0) * 7 : (row // 7 + 3) * 7] for row in range(200)]
    expected = [np.fmax.reduce(window) - np.fmin.reduce(window) for window in windows]
    np.testing.assert_array_equal(local_range(curve, 7, 2), expected)


def test_a_crossing_is_the_first_on_the_way(curve):
    origins, goals = np.random.default_rng(0).integers(0, 200, (2, 50))
    levels = (curve[origins] + curve[goals]) / 2
    found = crossings(curve, origins, goals, levels)
    assert not np.isnan(found).all()
    for origin, goal, level, row in zip(origins, goals, levels, found, strict=True):
        way = 1 if goal > origin else -1
        sides = np.sign(curve[np.arange(origin, goal + way, way)] - level)
        changes = np.flatnonzero(sides != sides[0])
        if not len(changes) or np.isnan(sides[changes[0]]):
            assert np.isnan(row)
        else:
            assert np.ceil(abs(row - origin)) == changes[0]
            assert np.interp(row, np.arange(200), curve) == pytest.approx(level)


def test_turning_points_alternate(curve):
    curve = curve[~np.isnan(curve)]
    swings = np.diff(curve[turning_points(curve, 2)])
    assert len(swings) > 5 and (abs(swings) >= 2).all() and (swings[1:] * swings[:-1] < 0).all()


def test_a_row_outside_the_curve_is_refused():
    with pytest.raises(lw.InputError, match="outside the curve"):
        crossings(np.zeros(5), [0], [5], 1)
