"""Cuts, which part a recording into shots."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError
from limbwise.support.arrays import Floats, floats

_SAME_TIME = 1e-6


def cut_rows(times: Floats, cuts: Floats) -> NDArray[np.intp]:
    """The first frame after each cut."""
    return np.searchsorted(times, cuts - _SAME_TIME)


def checked_cuts(cuts: ArrayLike, times: Floats) -> Floats:
    """The time of each later shot's first frame. Cuts outside the recording part nothing."""
    given = floats(cuts, "cuts", ("cuts",))
    if not len(given):
        return given
    if not np.isfinite(given).all():
        raise InputError("cuts must be times in seconds")
    rows = np.unique(cut_rows(times, given))
    return times[rows[(rows > 0) & (rows < len(times))]]


def shot_rows(times: Floats, cuts: Floats) -> list[slice]:
    edges = [0, *cut_rows(times, cuts).tolist(), len(times)]
    return [slice(first, end) for first, end in pairwise(edges)]


def held_at_cuts(times: Floats, firsts: NDArray[np.intp], at: Floats) -> Floats:
    """Moments between two shots go back to the earlier one's last frame, so that none is a blend.

    `firsts` are the `cut_rows`.
    """
    after = np.searchsorted(times, at - _SAME_TIME).clip(max=len(times) - 1)
    between = np.isin(after, firsts) & (at < times[after] - _SAME_TIME)
    return np.where(between, times[after - 1], at)
