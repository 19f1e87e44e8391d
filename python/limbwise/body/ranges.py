"""An angle's range over a recording, as the summary and the report both give it."""

import numpy as np
from numpy.typing import NDArray

from limbwise.body.skeleton import Status
from limbwise.support.arrays import Floats

#: Degrees. An angle whose usual margin is wider than this is called unsure.
WIDE_MARGIN = 15
# A detector is sure of a hidden limb for a stray frame now and then.
_LEAST_SEEN = 0.02


def usual_margin(values: Floats, margins: Floats | None) -> float:
    """The median over the frames that have a value; 0 if there are no margins."""
    return 0 if margins is None else float(np.median(np.nan_to_num(margins)[~np.isnan(values)]))


def extreme_rows(
    values: Floats, margins: Floats | None, status: NDArray[np.uint8]
) -> tuple[int, int] | None:
    """The frames of the lowest and highest value, or None for an angle that was never seen."""
    if np.sum(status == Status.SEEN) <= _LEAST_SEEN * np.sum(status != Status.MISSING):
        return None
    if margins is not None:
        # A few wild frames, as when someone steps into the picture, must not set the range.
        values = np.where(
            margins > 2 * max(usual_margin(values, margins), WIDE_MARGIN), np.nan, values
        )
    return int(np.nanargmin(values)), int(np.nanargmax(values))
