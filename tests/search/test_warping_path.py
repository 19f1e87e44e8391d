import numpy as np
import pytest

import limbwise as lw
from limbwise._core.search import PAUSE_COST, warping_path
from limbwise.reference.dtw import warping_cost


def cost_of(a, b, path):
    pauses = (np.diff(path, axis=0) == 0).sum()
    return np.square(a[path[:, 0]] - b[path[:, 1]]).sum() + PAUSE_COST * pauses


@pytest.mark.parametrize("within", [False, True])
def test_the_path_is_the_cheapest(within):
    rng = np.random.default_rng(1)
    for _ in range(30):
        a, b = (rng.normal(0, 0.3, (rng.integers(1, 14), 2)) for _ in "ab")
        path = warping_path(a, b, within)
        assert path[[0, -1], 0].tolist() == [0, len(a) - 1]
        assert cost_of(a, b, path) == pytest.approx(warping_cost(a, b, within))


@pytest.mark.parametrize("within", [False, True])
def test_a_coarsened_path_is_whole_even_in_noise_or_stillness(within):
    rng = np.random.default_rng(2)
    for noise in [0, 1] * 10:
        a, b = (rng.normal(0, noise, (rng.integers(60, 900), 2)) for _ in "ab")
        path = warping_path(a, b, within)
        assert {*map(tuple, np.diff(path, axis=0))} <= {(0, 1), (1, 0), (1, 1)}
        assert path[[0, -1], 0].tolist() == [0, len(a) - 1]
        assert path[0, 1] >= 0 and path[-1, 1] < len(b)
        assert within or path[[0, -1], 1].tolist() == [0, len(b) - 1]


@pytest.mark.parametrize("part", [slice(None), slice(50_000, 52_000)])
def test_series_too_long_for_a_square_table_are_warped_rightly(part):
    rows = np.arange(200_000)
    curve = np.random.default_rng(0).normal(0, 0.2, (len(rows), 3)).cumsum(axis=0)
    source = np.rint(rows + 300 * np.sin(rows / rows[-1] * 100 * np.pi)).astype(int)[part]
    path = warping_path(curve[source], curve, len(source) < len(rows))
    assert np.abs(source[path[:, 0]] - path[:, 1]).max() <= 3


def test_bad_series_are_refused():
    good = np.zeros((3, 2))
    for bad, cause in ((good[:0], "whole row"), (good + np.nan, "missing"), (good.T, "shape")):
        with pytest.raises(lw.InputError, match=cause):
            warping_path(good, bad, False)
