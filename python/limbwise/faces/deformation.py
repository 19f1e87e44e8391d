"""What moved between a neutral face and another of the same person."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from limbwise._core import faces
from limbwise.support.arrays import Floats, floats
from limbwise.support.checks import check_number

#: Landmarks of each part. Left and right are the person's own.
PARTS = {
    "right_brow": range(17, 22),
    "left_brow": range(22, 27),
    "right_eye": range(36, 42),
    "left_eye": range(42, 48),
    "nose": range(27, 36),
    "upper_lip": (49, 50, 51, 52, 53, 61, 62, 63),
    "lower_lip": (55, 56, 57, 58, 59, 65, 66, 67),
    "right_mouth_corner": (48, 60),
    "left_mouth_corner": (54, 64),
    "jaw": range(6, 11),
}


@dataclass(frozen=True, eq=False)
class BSplineField:
    """A smooth field of displacements: cubic B-splines on a lattice.

    Called with (points, 3), it returns their displacements, (points, 3), in the same unit.
    """

    _field: faces.BSplineField

    @classmethod
    def fit(cls, places: ArrayLike, moves: ArrayLike, spacing: float) -> Self:
        """Returns the field that best gives `moves` at `places`, with controls `spacing` apart."""
        check_number("spacing", spacing, 1e-12, 1e12)
        shape = ("points", 3)
        given = floats(places, "places", shape), floats(moves, "moves", shape)
        return cls(faces.BSplineField(*given, spacing))

    def __call__(self, points: ArrayLike) -> Floats:
        return self._field.at(floats(points, "points", ("points", 3)))


@dataclass(frozen=True, eq=False)
class Deformation:
    """In the neutral scan's frame and unit, with the movement of the whole head taken out."""

    #: Gives the displacement at any points of the neutral face. It fades to zero off the face.
    field: BSplineField
    #: (68, 3): each landmark's displacement.
    landmarks: Floats
    #: The same, in millimetres of an average face that looks along +z.
    in_head_frame: Floats

    @property
    def parts(self) -> dict[str, float]:
        """The mean distance that each part's landmarks moved, furthest first."""
        distances = np.linalg.norm(self.landmarks, axis=1)
        moved = {part: float(distances[list(marks)].mean()) for part, marks in PARTS.items()}
        return dict(sorted(moved.items(), key=lambda item: -item[1]))
