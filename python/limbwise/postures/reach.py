"""How far each angle moves in each swing of an exercise. Rest between swings plays no part."""

from itertools import pairwise

import numpy as np

from limbwise.arrays import Floats
from limbwise.curves import turning_points


def swing_ranges(angles: Floats, lead: int, usual: float) -> Floats:
    """(swing, angle): ranges between the turning points of the angle that leads the exercise.

    `usual` is that angle's range in a good swing. Without a swing, the whole take counts as one.
    """
    rows = np.flatnonzero(~np.isnan(angles[:, lead]))
    turns = rows[turning_points(angles[rows, lead], max(usual / 4, 1))]
    if len(turns) > 4:  # The first and last swing may be cut short by the recording.
        turns = turns[1:-1]
    swings = [angles[first : last + 1] for first, last in pairwise(turns)] or [angles]
    # NaN where an angle was out of view, since its extreme may have been missed.
    return np.array([np.ptp(swing, axis=0) for swing in swings])
