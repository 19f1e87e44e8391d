"""Points that were measured, as a file has them, and a few frames of them to judge the rest by."""

from collections.abc import Collection

import numpy as np

from limbwise.support.arrays import Floats

_ONES = np.ones(3)
_FRAMES_AT_ONCE = 1024  # They stay in the cache, and Ctrl-C is heard between them.
_SAMPLE_FRAMES, _SAMPLE_POINTS = 48, 200_000
#: A sample is drawn again if under this share of its frames show a person.
_FILLED_ENOUGH = 0.25
_FEWEST_POINTS = 3


def _stride(count: int, wanted: int = _SAMPLE_FRAMES) -> slice:
    return slice(None, None, 1 + max(count - 1, 0) // wanted)


def _shows_someone(points: Floats) -> np.typing.NDArray[np.bool_]:
    shown: np.typing.NDArray[np.bool_] = (~np.isnan(points[..., 0])).sum(axis=1) >= _FEWEST_POINTS
    return shown


def some_frames(points: Floats) -> Floats:
    """Evenly spread ones. The person may be in view for only a moment."""
    some = points[_stride(len(points))]
    if _shows_someone(some).sum() < _FILLED_ENOUGH * len(some):
        rows = np.flatnonzero(_shows_someone(points))
        return points[rows[_stride(len(rows))]] if len(rows) else some
    return some


class Recorded:
    """A `Locate` for points of shape (time, label, 3). Many programs write a gap as 0, 0, 0.

    A negative residual, (time, label), marks one too.
    """

    def __init__(
        self, points: Floats, residuals: Floats | None = None, zero_is_gap: bool = True
    ) -> None:
        self._points, self._residuals, self._zero_is_gap = points, residuals, zero_is_gap
        self._last_sample: tuple[Collection[int], Floats] | None = None

    def __call__(self, places: list[int], frames: slice = slice(None)) -> Floats:
        points = self._points[frames]
        residuals = None if self._residuals is None else self._residuals[frames]
        chosen = np.empty((len(points), len(places), 3))
        columns = slice(None) if places == list(range(points.shape[1])) else np.array(places, int)
        is_absent = np.array(places) < 0
        with np.errstate(invalid="ignore", over="ignore"):  # Damage may have made any number.
            for first in range(0, len(points), _FRAMES_AT_ONCE):
                part = chosen[rows := slice(first, first + _FRAMES_AT_ONCE)]
                part[:] = points[rows, columns]
                size = (np.abs(part).reshape(-1, 3) @ _ONES).reshape(part.shape[:2])
                is_gap = ~(size < 1e30) | is_absent
                if self._zero_is_gap:
                    is_gap |= size == 0
                if residuals is not None:
                    is_gap |= residuals[rows, columns] < 0
                if is_gap.any():
                    part[is_gap] = np.nan
        return chosen

    def sample(self, places: Collection[int]) -> Floats:
        """Some frames of every label, of which only those at these places are not NaN."""
        if self._last_sample is None or self._last_sample[0] != places:
            count, width = self._points.shape[:2]
            some = self(columns := sorted(places), _stride(count))
            if _shows_someone(some).sum() < _FILLED_ENOUGH * len(some):
                some = some_frames(self(columns))
            some = some[_stride(len(some), 1 + _SAMPLE_POINTS // max(width, 1))]
            sample = np.full((len(some), width, 3), np.nan)
            sample[:, columns] = some
            self._last_sample = places, sample
        return self._last_sample[1]
