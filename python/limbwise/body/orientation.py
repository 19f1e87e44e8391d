"""How a picture was turned to set it upright, and flipped to undo a mirror."""

from dataclasses import dataclass

import numpy as np

from limbwise._core import InputError
from limbwise.support.arrays import Floats, is_within
from limbwise.support.checks import check_type

QUARTER_TURNS = (0, 90, 180, 270)


@dataclass(frozen=True)
class Orientation:
    """From the picture as its file plays to the one that was analysed."""

    #: Degrees clockwise: 0, 90, 180 or 270.
    rotate: int = 0
    #: Whether it was then flipped from left to right.
    mirror: bool = False

    def __post_init__(self) -> None:
        if not (is_within(self.rotate, 0, 270) and self.rotate in QUARTER_TURNS):
            raise InputError(f"rotate must be 0, 90, 180 or 270 degrees, not {self.rotate!r}")
        check_type("mirror", self.mirror, bool | np.bool_, "true or false")
        object.__setattr__(self, "rotate", int(self.rotate))
        object.__setattr__(self, "mirror", bool(self.mirror))

    @property
    def matrix(self) -> Floats:
        """(2, 2): turns directions in the picture, whose y points down."""
        turn = np.linalg.matrix_power(np.array([[0.0, -1], [1, 0]]), self.rotate // 90)
        return np.diag([-1 if self.mirror else 1, 1]) @ turn

    def size(self, played: tuple[int, int]) -> tuple[int, int]:
        """Returns the width and height that a picture gets."""
        return (played[1], played[0]) if self.rotate % 180 else played

    def pixels(self, xy: Floats, played: tuple[int, int]) -> Floats:
        """Returns where points (..., 2) in a picture of this size come to lie, (..., 2)."""
        return xy @ self.matrix.T + np.maximum(-self.matrix @ played, 0)


AS_PLAYED = Orientation()
