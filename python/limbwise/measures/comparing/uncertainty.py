"""Whether a difference is more than the error of measuring it and the scatter between cycles."""

import numpy as np
from numpy.typing import ArrayLike

from limbwise.measures.comparing.results import Change
from limbwise.support.statistics import student_quantile

# An angle has four figures, so each is held to 96% and the angle as a whole to about 90%.
_QUANTILE = 0.98


def change_of(before: ArrayLike, after: ArrayLike, error: float) -> Change:
    """From a value for each cycle, and the margin that measuring gives the difference.

    Errors of measuring last for a whole recording, so `error` does not shrink with more cycles.
    The scatter does, as in Welch's test. A lone cycle is taken to vary as the other side's do.
    """
    sides = np.atleast_1d(before).astype(float), np.atleast_1d(after).astype(float)
    counts = np.array([len(side) for side in sides])
    scatter = 0.0
    if counts.max() > 1:
        several = [side if len(side) > 1 else sides[counts.argmax()] for side in sides]
        parts = np.array([side.var(ddof=1) for side in several]) / counts + 1e-30
        freedom = parts.sum() ** 2 / (parts**2 / [len(side) - 1 for side in several]).sum()
        scatter = student_quantile(_QUANTILE, min(freedom, counts.sum() - 2)) * np.sqrt(parts.sum())
    first, second = (float(side.mean()) for side in sides)
    if np.isnan(margin := float(np.hypot(error, scatter))):
        return Change(first, second, second - first, None, None)
    return Change(first, second, second - first, margin, abs(second - first) > margin)
