"""Spans, ranges and means of curves in which NaN is a gap. `_core.body` has the rest."""

import numpy as np
from numpy.typing import NDArray

from limbwise.support.arrays import Floats

Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]


def spans(flags: Flags) -> Rows:
    """(span, 2): the first row of each run of true flags, and the row after its last."""
    padded = np.concatenate([[False], flags, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def mean_known(values: Floats) -> Floats:
    """Over the first axis, leaving NaN out. NaN where nothing is left."""
    counts = (~np.isnan(values)).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(counts > 0, counts, np.nan)
