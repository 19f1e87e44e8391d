"""Dynamic time warping that returns its path, in time and memory linear in the length.

A long pair is warped at a coarser rate first, and then only near that path (Salvador and Chan's
FastDTW). The core's search gives no path, and allows no pause.
"""

import numpy as np

from limbwise.body.curves import Rows
from limbwise.support.arrays import Floats

#: What a step costs in which only one side advances, for curves of variance 1.
PAUSE_COST = 0.03
_MAX_CELLS = 2_000_000
_COARSER = 4
_REACH = 6  # coarse rows either side of the coarse path


def warp(a: Floats, b: Floats, within: bool = False) -> Rows:
    """(step, 2): the cheapest path through the rows of both, from their first to their last.

    With `within`, all of `a` is matched to any stretch of `b`.
    """
    firsts, ends = np.zeros(len(a), np.intp), np.full(len(a), len(b))
    if len(a) * len(b) > _MAX_CELLS:
        coarse = warp(_coarse(a), _coarse(b), within)
        rows = np.arange(len(a)) // _COARSER
        low = np.searchsorted(coarse[:, 0], rows - _REACH)
        high = np.searchsorted(coarse[:, 0], rows + _REACH, side="right") - 1
        firsts = np.maximum(_COARSER * (coarse[low, 1] - _REACH), 0)
        ends = np.minimum(_COARSER * (coarse[high, 1] + _REACH + 1), len(b))
    return _warp_in_band(a, b, firsts.tolist(), ends.tolist(), within)


def _coarse(values: Floats) -> Floats:
    firsts = np.arange(0, len(values), _COARSER)
    return np.add.reduceat(values, firsts) / np.diff(firsts, append=len(values))[:, None]


def _warp_in_band(a: Floats, b: Floats, firsts: list[int], ends: list[int], within: bool) -> Rows:
    a_squares, b_squares = (a * a).sum(axis=1), (b * b).sum(axis=1)
    # Entry j + 1 is the cheapest way to column j of the row before.
    above = np.full(len(b) + 1, 0.0 if within else np.inf)
    above[0] = 0
    choices = []
    for row, (first, end) in enumerate(zip(firsts, ends, strict=True)):
        costs = b_squares[first:end] + a_squares[row] - 2 * (b[first:end] @ a[row])
        both, down = above[first:end], above[first + 1 : end + 1] + PAUSE_COST
        # Less the running cost of the row, steps along it become a running minimum.
        along = (costs + PAUSE_COST).cumsum()
        entering = np.minimum(both, down) + costs - along
        best = np.minimum.accumulate(entering)
        choices.append((best < entering, down < both))
        above[firsts[row - 1] if row else 0 : ends[row - 1] + 1 if row else None] = np.inf
        above[first + 1 : end + 1] = best + along

    row, column = len(a) - 1, int(above.argmin()) - 1 if within else len(b) - 1
    path = []
    while row >= 0:
        path.append((row, column))
        sideways, straight_down = choices[row]
        if sideways[column - firsts[row]]:
            column -= 1
        else:
            row, column = row - 1, column - (not straight_down[column - firsts[row]])
    return np.array(path[::-1], np.intp)
