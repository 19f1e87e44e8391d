"""The cameras of a motion that was lifted from several at once."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import isnan
from typing import Literal, get_args

from numpy.typing import ArrayLike

from limbwise._core import InputError
from limbwise.body.camera import Camera, rescaled

Standing = Literal["joined", "too close", "moved", "unsteady"]
STANDINGS: tuple[Standing, ...] = get_args(Standing)


@dataclass(frozen=True, eq=False)
class View:
    """One of several recordings of a take."""

    #: Where it stood in the motion's world. `camera.at` takes the view's own clock. None if the
    #: view is "unsteady".
    camera: Camera | None
    #: Seconds to add to its own clock to give the motion's, when its own reads 0.
    offset: float = 0.0
    #: The first and last moment at which it counts, on the motion's clock; NaN if it never does.
    start: float = float("nan")
    end: float = float("nan")
    #: Degrees between its line of sight to the person and the first view's.
    angle: float = 0.0
    #: "joined"; "too close", in line with the others, so that it adds little; "moved", so that it
    #: counts only while it stood in one place; or "unsteady", moving throughout, and so left out.
    standing: Standing = "joined"
    #: Which of the people that were offered for this view it shows, counting from 0.
    person: int = 0
    #: Seconds that the motion's clock gains in each second of the view's own.
    drift: float = 0.0

    @property
    def starting_offset(self) -> float:
        """`offset` with the drift up to `start`, which adds up if the clock began long before."""
        return self.offset if isnan(self.start) else self.start - self.own_time(self.start)

    def own_time(self, time: float) -> float:
        """Returns what the view's clock reads when the motion's reads `time`."""
        return (time - self.offset) / (1 + self.drift)


def checked_views(views: Iterable[View]) -> tuple[View, ...]:
    views = tuple(views)
    if not all(isinstance(view, View) and view.standing in STANDINGS for view in views):
        raise InputError(f"each view must be a View, whose standing is one of {STANDINGS}")
    return views


def rescaled_views(views: Iterable[View], factors: ArrayLike) -> tuple[View, ...]:
    """For a world whose axes are multiplied by `factors`, which differ at most in sign."""
    return tuple(replace(v, camera=v.camera and rescaled(v.camera, factors)) for v in views)
