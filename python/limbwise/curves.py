"""Turning points, crossings and means of curves in which NaN is a gap."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import posture
from limbwise.arrays import Floats

Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]


def spans(flags: Flags) -> Rows:
    """(span, 2): the first row of each run of true flags, and the row after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def turning_points(values: Floats, least: ArrayLike) -> Rows:
    """Alternate lows and highs, each at least `least` from the one before.

    `least` may differ from row to row. After a gap the search starts afresh.
    """
    return np.array(posture.turning_points(values, np.broadcast_to(least, values.shape)), np.intp)


def any_between(flags: Flags, firsts: Rows, lasts: Rows) -> Flags:
    """Whether a flag is set from each first row to its last, both included."""
    counts = np.r_[0, np.cumsum(flags)]
    return np.asarray(counts[lasts + 1] > counts[firsts])


def crossings(values: Floats, origins: Rows, goals: Rows, levels: ArrayLike) -> Floats:
    """The fractional row at which the curve first meets each level, going from origin to goal.

    A goal may lie before its origin. NaN where the level is not met, or a gap comes first.
    """
    levels = np.broadcast_to(levels, origins.shape)
    counts, ways = np.abs(goals - origins), np.sign(goals - origins)
    owners = np.repeat(np.arange(len(origins)), counts)
    steps = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
    rows = origins[owners] + ways[owners] * steps
    here, there = values[rows] - levels[owners], values[rows + ways[owners]] - levels[owners]
    met = np.flatnonzero(~(here * there > 0) & (here != there))
    met = met[np.diff(owners[met], prepend=-1) > 0]
    found = np.full(len(origins), np.nan)
    found[owners[met]] = rows[met] + ways[owners[met]] * here[met] / (here[met] - there[met])
    return found


def smoothed(values: Floats, reach: int) -> Floats:
    """Means over `reach` rows each way. The window narrows at gaps and ends, to stay centred."""
    rows = np.arange(len(values))
    gaps = np.isnan(values)
    before = np.maximum.accumulate(np.where(gaps, rows, -1))
    after = np.minimum.accumulate(np.where(gaps, rows, len(rows))[::-1])[::-1]
    half = np.clip(np.minimum(rows - before, after - rows) - 1, 0, reach)
    sums = np.r_[0, np.cumsum(np.where(gaps, 0, values))]
    return np.where(gaps, np.nan, (sums[rows + half + 1] - sums[rows - half]) / (2 * half + 1))


def local_range(values: Floats, block: int, reach: int) -> Floats:
    """Highest minus lowest, over each row's block of rows and `reach` blocks each way."""
    firsts = np.arange(0, len(values), block)
    total = np.zeros(len(firsts))
    for sign in (1, -1):
        highs = np.pad(np.fmax.reduceat(sign * values, firsts), reach, constant_values=np.nan)
        total += np.fmax.reduce(np.lib.stride_tricks.sliding_window_view(highs, 2 * reach + 1), 1)
    return np.repeat(total, block)[: len(values)]


def mean_known(values: Floats) -> Floats:
    """Over the first axis, leaving NaN out. NaN where nothing is left."""
    counts = (~np.isnan(values)).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(counts > 0, counts, np.nan)


def ranges(values: Floats, firsts: Rows, lasts: Rows) -> Floats:
    """Highest minus lowest from each first row to its last. NaN where there is a gap."""
    near = np.append(values[firsts.min() : lasts.max() + 1], np.nan)
    bounds = np.column_stack([firsts, lasts + 1]).ravel() - firsts.min()
    return np.asarray(np.maximum.reduceat(near, bounds) - np.minimum.reduceat(near, bounds))[::2]


def between(values: Floats, rows: Floats) -> Floats:
    """The values at fractional rows; NaN at a row that is NaN."""
    whole = np.nan_to_num(rows).astype(int).clip(0, len(values) - 2)
    share = (rows - whole).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[whole] + share * (values[whole + 1] - values[whole]))
