"""The geometry of the report's charts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limbwise.arrays import Floats
from limbwise.motion import Status
from limbwise.summary import seconds_in

FRAME = {"width": 480, "height": 200, "left": 42, "right": 468, "top": 8, "bottom": 176}
_MOST_POINTS = 1200
_LEAST_SPAN = 30  # degrees, so that noise does not look like movement


@dataclass(frozen=True)
class Curve:
    values: Floats
    margins: Floats | None
    status: NDArray[np.uint8]


def _ticks(low: float, high: float, most: int) -> Floats:
    rough = (high - low) / most
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
    step = steps[steps >= rough * 0.999][0]
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step + 0.0


def _thinned(values: Floats) -> NDArray[np.intp]:
    """Rows to draw. In a long curve: each bucket's lowest and highest, so that peaks survive."""
    size = -(-2 * len(values) // _MOST_POINTS)
    buckets = np.pad(values, (0, -len(values) % size), mode="edge").reshape(-1, size)
    low = np.nan_to_num(buckets, nan=np.inf).argmin(axis=1)
    high = np.nan_to_num(buckets, nan=-np.inf).argmax(axis=1)
    return np.unique(np.array([low, high]) + size * np.arange(len(buckets))).clip(
        max=len(values) - 1
    )


def _runs(mask: NDArray[np.bool_]) -> list[slice]:
    return [slice(*pair) for pair in np.flatnonzero(np.diff(np.r_[0, mask, 0])).reshape(-1, 2)]


def _line(x: Floats, y: Floats) -> str:
    return "M" + " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x, y, strict=True)) + "h0"


def plot(times: Floats, curves: Mapping[str, Curve]) -> dict[str, Any] | None:
    """Ticks, and each curve's paths; None if no curve has a value."""
    values = np.concatenate([curve.values for curve in curves.values()])
    if np.isnan(values).all():
        return None
    low, high = np.nanmin(values), np.nanmax(values)
    pad = max((_LEAST_SPAN - (high - low)) / 2, 0.06 * (high - low) + 8)
    degrees, seconds = (low - pad, high + pad), (times[0], max(times[-1], times[0] + 0.01))

    def across(time: Floats) -> Floats:
        return np.interp(time, seconds, (FRAME["left"], FRAME["right"]))

    def down(angle: Floats) -> Floats:
        return np.interp(angle, degrees, (FRAME["bottom"], FRAME["top"]))

    paths = {}
    for side, curve in curves.items():
        rows = _thinned(curve.values)
        x, y = across(times[rows]), curve.values[rows]
        known, band = _runs(~np.isnan(y)), ""
        if curve.margins is not None:
            upper, lower = (down(y + sign * np.nan_to_num(curve.margins[rows])) for sign in (1, -1))
            band = "".join(
                _line(np.r_[x[r], x[r][::-1]], np.r_[upper[r], lower[r][::-1]]) for r in known
            )
        seen = _runs((curve.status[rows] == Status.SEEN) & ~np.isnan(y))
        paths[side] = {
            "band": band,
            "known": "".join(_line(x[run], down(y[run])) for run in known),
            "seen": "".join(_line(x[run], down(y[run])) for run in seen),
        }
    x_ticks, y_ticks = _ticks(*seconds, 8), _ticks(*degrees, 6)
    return {
        "paths": paths,
        "x_ticks": list(zip(x_ticks, across(x_ticks).round(1), strict=True)),
        "y_ticks": list(zip(y_ticks, down(y_ticks).round(1), strict=True)),
    }


def timeline(times: Floats, stretches: list[dict[str, Any]]) -> dict[str, Any] | None:
    """A row of bars for each name. Places are percentages of the width."""
    if not stretches:
        return None
    seconds = (times[0], max(times[-1], times[0] + 0.01))
    rows: dict[str, Any] = {n: {"seconds": s, "bars": []} for n, s in seconds_in(stretches).items()}
    for stretch in stretches:
        left, right = np.interp([stretch["start"], stretch["end"]], seconds, (0, 100)).round(3)
        rows[stretch["name"]]["bars"].append(
            stretch | {"left": left, "width": round(right - left, 3)}
        )
    ticks = _ticks(*seconds, 8)
    return {
        "rows": rows,
        "ticks": list(zip(ticks, np.interp(ticks, seconds, (0, 100)), strict=True)),
    }
