"""The axes of a small chart in plain SVG, which needs no script."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import isnan

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import ArrayLike

from limbwise.support.arrays import Floats
from limbwise.support.formatting import degrees, percent

_LEFT, _TOP, _RIGHT, _BOTTOM = 36, 6, 16, 22  # the room around the plot
_MIN_DEGREES = 20  # so that noise does not look like movement
_DEGREE_STEPS, _MOST_TICKS = (5, 10, 20, 30, 60, 90, 180), 6


@dataclass(frozen=True)
class Axes:
    """Places across are shares from 0 to 1."""

    low: float
    high: float
    width: int = 320
    height: int = 170

    def x(self, share: float) -> float:
        return round(_LEFT + share * (self.width - _LEFT - _RIGHT), 1)

    def y(self, values: ArrayLike) -> Floats:
        ends = [self.low, self.high], [self.height - _BOTTOM, _TOP]
        return np.interp(np.asarray(values, float), *ends).round(1)

    def points(self, values: Floats) -> list[str]:
        """Evenly across, without those that are NaN."""
        places = np.linspace(self.x(0), self.x(1), len(values)), self.y(values)
        return [f"{x:.1f},{y:.1f}" for x, y in np.transpose(places).tolist() if not isnan(y)]

    def band(self, below: Floats, above: Floats, look: str) -> str:
        outline = " ".join(self.points(above) + self.points(below)[::-1])
        return f'<polygon class="{look}" points="{outline}"/>'

    def level(self, value: float, look: str) -> str:
        return f'<path class="{look}" d="M{self.x(0)} {self.y(value)}H{self.x(1)}"/>'

    def upright(self, share: float, look: str) -> str:
        return f'<path class="{look}" d="M{self.x(share)} {_TOP}V{self.height - _BOTTOM}"/>'

    def grid(self, step: float, written: Callable[[float], str]) -> list[str]:
        return [
            self.level(tick, "grid")
            + f'<text x="{_LEFT - 4}" y="{self.y(tick) + 4:.1f}" text-anchor="end">'
            f"{written(tick)}</text>"
            for tick in np.arange(np.ceil(self.low / step) * step, self.high, step).tolist()
        ]

    def label(self, share: float, text: str) -> str:
        place = f'x="{self.x(share)}" y="{self.height - 6}"'
        return f'<text {place} text-anchor="middle">{escape(text)}</text>'

    def drawn(self, label: str, marks: Iterable[str]) -> Markup:
        return Markup(
            f'<svg viewBox="0 0 {self.width} {self.height}" role="img"'
            f' aria-label="{escape(label)}">{"".join(marks)}</svg>'
        )


def around(values: ArrayLike, least_span: float) -> tuple[float, float]:
    """The ends of an axis that has room for these."""
    low, high = float(np.nanmin(np.asarray(values))), float(np.nanmax(np.asarray(values)))
    room = max((least_span - (high - low)) / 2, 0.05 * (high - low))
    return low - room, high + room


def cycle_axes(angles: ArrayLike) -> tuple[Axes, list[str]]:
    """For these degrees over a cycle, with its grid and labels."""
    axes = Axes(*around(angles, _MIN_DEGREES))
    step = next((s for s in _DEGREE_STEPS if (axes.high - axes.low) / s <= _MOST_TICKS), 360)
    shares = (0, 0.25, 0.5, 0.75, 1)
    return axes, axes.grid(step, degrees) + [axes.label(share, percent(share)) for share in shares]
