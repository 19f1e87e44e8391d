"""Values between the frames of a recording."""

import numpy as np

from limbwise.arrays import Floats

#: Seconds. Nothing is made up across a longer step between two frames.
LONGEST_STEP = 0.5
_SAME_TIME = 1e-4


def values_at(times: Floats, values: Floats, at: Floats) -> Floats:
    """Rows of `values` blended linearly; NaN outside `times`, within long steps and beside NaN."""
    first = np.maximum(np.searchsorted(times, at + _SAME_TIME, side="right") - 1, 0)
    late = at - times[first]
    exact = np.abs(late) <= _SAME_TIME
    second = np.where(exact, first, np.minimum(first + 1, len(times) - 1))
    step = times[second] - times[first]
    between = (late > 0) & (step > 0) & (step <= LONGEST_STEP + _SAME_TIME)
    share = np.divide(late, step, out=np.where(exact, 0, np.nan), where=between)
    share = share.reshape(at.shape + (1,) * (values.ndim - 1))
    return (1 - share) * values[first] + share * values[second]
