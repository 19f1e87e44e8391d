"""Values between the frames of a recording."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise.support.arrays import Floats

#: Seconds. Nothing is made up across a longer step between two frames.
LONGEST_STEP = 0.5
_SAME_TIME = 1e-4


def _around(
    times: Floats, at: Floats, longest: float
) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """The frames on either side of each moment, and how far along it is: NaN if unknown."""
    first = np.maximum(np.searchsorted(times, at + _SAME_TIME, side="right") - 1, 0)
    late = at - times[first]
    exact = np.abs(late) <= _SAME_TIME
    second = np.where(exact, first, np.minimum(first + 1, len(times) - 1))
    step = times[second] - times[first]
    bridged = (late > 0) & (step > 0) & (step <= longest + _SAME_TIME)
    return first, second, np.divide(late, step, out=np.where(exact, 0, np.nan), where=bridged)


def values_at(times: Floats, values: Floats, at: Floats, longest: float = LONGEST_STEP) -> Floats:
    """Rows of `values` blended linearly; NaN outside `times`, within long steps and beside NaN."""
    first, second, share = _around(times, at, longest)
    share = share.reshape(at.shape + (1,) * (values.ndim - 1))
    return (1 - share) * values[first] + share * values[second]


def status_at(times: Floats, status: NDArray[np.uint8], at: Floats) -> NDArray[np.uint8]:
    """(moment, joint). Between two frames, a joint is known as well as in the worse of them."""
    first, second, share = _around(times, at, LONGEST_STEP)
    return np.minimum(status[first], status[second]) * ~np.isnan(share)[..., None]


def breaks(times: Floats, cuts: ArrayLike = ()) -> NDArray[np.bool_]:
    """For each frame, whether the recording was interrupted or cut just before it."""
    steps = np.diff(times)
    found = np.r_[False, steps > max(LONGEST_STEP, 3 * np.median(steps) if len(steps) else 0)]
    return np.asarray(found | np.isin(times, cuts))


def even_rate(times: Floats, tolerance: float = 0.001) -> float | None:
    """Frames a second, if the steps are even to within `tolerance` seconds."""
    if len(times) < 2:
        return None
    step = (times[-1] - times[0]) / (len(times) - 1)
    drift = np.abs(times - times[0] - step * np.arange(len(times))).max()
    return round(float(1 / step), 6) if drift <= min(tolerance, step / 4) else None
