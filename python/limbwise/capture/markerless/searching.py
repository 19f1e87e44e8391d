"""Where the person detector looks next. It costs twice what the joint model does."""

from typing import NamedTuple

import numpy as np

from limbwise.capture.camera_motion import background_mask
from limbwise.formats.video.picture import Picture, Pixels
from limbwise.support.arrays import Floats

_QUARTER_TURN = np.array([[0, -1, 1], [1, 0, 0], [0, 0, 1]])  # of the unit square
_THUMBNAIL = 64
#: Grey levels, and pixels of the thumbnail. The smallest person who can be found covers about 20.
_CHANGE, _FEWEST_CHANGED = 20, 8
_LONGEST_REST = 5.0  # seconds for which a view that does not change goes unsearched


class _Searched(NamedTuple):
    time: float
    grey: Pixels
    background: Pixels


def _views(picture: Picture) -> list[Floats]:
    """Squares to search: the whole picture, then tiles in which far people are larger."""
    corner, extent = picture.content[0], np.ptp(picture.content, axis=0)
    squares = [(extent / 2, extent.max())]
    side = max(extent.min(), extent.max() / 4)
    if extent.max() > 1.25 * side:
        first, count = np.minimum(side, extent) / 2, int(np.ceil(1.1 * extent.max() / side))
        squares += [(centre, side) for centre in np.linspace(first, extent - first, count)]
    squares = [(corner + centre - side / 2, side) for centre, side in squares]
    return [np.array([[side, 0, x], [0, side, y], [0, 0, 1]]) for (x, y), side in squares]


def _is_unchanged(before: _Searched, now: _Searched, view: Floats) -> bool:
    """Apart from the people who are followed. `view` is in the thumbnail's pixels."""
    if now.time - before.time > _LONGEST_REST or now.grey.shape != before.grey.shape:
        return False
    change = np.abs(now.grey.astype(int) - before.grey) * (now.background & before.background > 0)
    (left, top), (right, bottom) = ([[0, 0, 1], [1, 1, 1]] @ view[:2].T).clip(0).astype(int)
    return int(np.sum(change[top:bottom, left:right] > _CHANGE)) < _FEWEST_CHANGED


class SearchPlan:
    """For one shot. All views are searched in its first picture, and then they take turns."""

    def __init__(self) -> None:
        self._turn = 0
        self._searched: dict[int, _Searched] = {}

    def next_views(self, picture: Picture, people: list[Floats], turned: bool) -> list[Floats]:
        """Matrices from the unit square to the picture.

        A view in which nothing but the `people` has changed is left out. Without any, none is.
        With `turned`, the whole picture is now and then searched on its side or upside down.
        """
        views, turn = _views(picture), self._turn
        self._turn += 1
        window, size = picture.overview(_THUMBNAIL)
        scale = window[0, 0]
        mask = background_mask(size[::-1], [points / scale for points in people])
        now = _Searched(picture.time, picture.grey(window, size), mask)
        chosen = []
        for number in [turn % len(views)] if turn else range(len(views)):
            before = self._searched.get(number)
            if not (people and before and _is_unchanged(before, now, views[number] / scale)):
                self._searched[number] = now
                chosen.append(views[number])
        if turned and turn % 4 == 3:
            chosen.append(views[0] @ np.linalg.matrix_power(_QUARTER_TURN, 1 + turn // 4 % 3))
        return chosen
