"""The data of a page's charts. `scripts/charts.js` draws them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from limbwise.report.packing import rounded
from limbwise.support.arrays import Floats

_ENOUGH_ROWS, _MAX_ROWS = 20_000, 60_000
_MIN_RATE = 14.5  # rows a second, which still show the shape of a step
_MIN_SPAN = 30  # degrees, so that noise does not look like movement


class Curve(NamedTuple):
    """Degrees, with a row for each of the page's times."""

    label: str
    #: A class in `styles/base.css`: left, right, trunk, before or after.
    colour: str
    values: Floats
    #: Half the width of the band around it.
    margins: Floats | None
    status: NDArray[np.uint8]


def stride_of(times: Floats) -> int:
    """A page holds every row of a short recording, and one in this many of a long one."""
    rate = (len(times) - 1) / max(times[-1] - times[0], 1e-6)
    wanted = min(np.ceil(len(times) / _ENOUGH_ROWS), rate // _MIN_RATE)
    return int(max(wanted, np.ceil(len(times) / _MAX_ROWS)))


def worst_status(status: NDArray[np.uint8], stride: int) -> NDArray[np.uint8]:
    """A row stands for those left out after it, so that no inferred stretch passes as seen."""
    return np.minimum.reduceat(status, np.arange(0, len(status), stride))


def chart(
    curves: Sequence[Curve], stride: int = 1, shaded: Sequence[tuple[float, float]] = ()
) -> dict[str, Any] | None:
    """One chart, or None if no curve has a value. `shaded` are stretches of time to tint."""
    known = [curve for curve in curves if not np.isnan(curve.values).all()]
    if not known:
        return None
    low = min(float(np.nanmin(curve.values)) for curve in known)
    high = max(float(np.nanmax(curve.values)) for curve in known)
    bands = [np.nan_to_num(c.margins[~np.isnan(c.values)]) for c in known if c.margins is not None]
    band = max((float(margins.mean()) for margins in bands), default=0)
    room = max((_MIN_SPAN - (high - low)) / 2, 0.06 * (high - low) + band)
    return {
        "range": [low - room, high + room],
        "shaded": list(shaded),
        "curves": [
            {
                "label": curve.label,
                "colour": curve.colour,
                "values": rounded(curve.values[::stride], 0.1),
                "margins": None if curve.margins is None else rounded(curve.margins[::stride], 0.1),
                "status": worst_status(curve.status, stride),
            }
            for curve in known
        ],
    }
