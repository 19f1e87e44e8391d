"""A scan's arrays, checked once."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError, faces
from limbwise.support.arrays import Floats, floats

Triangles = NDArray[np.intc]


def _check_count(rows: object, name: str, most: int) -> None:
    """The core checks this too, but only after the rows have been copied."""
    if isinstance(rows, np.ndarray) and rows.size > 3 * most:
        raise InputError(f"the scan has over {most // 10**6} million {name}")


def _triangles(triangles: ArrayLike | None, vertices: int) -> Triangles:
    if triangles is None:
        return np.empty((0, 3), np.intc)
    if isinstance(triangles, np.ndarray) and triangles.dtype.kind in "iu":
        corners: NDArray[Any] = triangles
        if corners.size and corners.shape[1:] != (3,):
            raise InputError(f"triangles has shape {corners.shape}, expected (triangles, 3)")
    elif isinstance(triangles, list | tuple) and not triangles:
        corners = np.empty(0)
    else:
        corners = floats(triangles, "triangles", ("triangles", 3))
        if (corners != np.round(corners)).any():
            raise InputError("triangles must hold whole numbers of vertices")
    for corner in (corners.min(), corners.max()) if corners.size else ():
        if not 0 <= corner < vertices:
            raise InputError(
                f"a triangle names vertex {corner:.0f}, but there are {vertices}, counted from 0"
            )
    return np.ascontiguousarray(corners, np.intc).reshape(-1, 3)


class Scan:
    """A triangle mesh or, with no triangles, a point cloud.

    Parameters
    ----------
    vertices : (vertices, 3)
        In any unit, place and orientation. NaN marks a missing one.
    triangles : (triangles, 3)
        Numbers of vertices, from 0.
    """

    def __init__(self, vertices: ArrayLike, triangles: ArrayLike | None = None) -> None:
        _check_count(vertices, "vertices", faces.MOST_VERTICES)
        _check_count(triangles, "triangles", 2 * faces.MOST_VERTICES)
        self.vertices: Floats = floats(vertices, "vertices", ("vertices", 3))
        self.triangles: Triangles = _triangles(triangles, len(self.vertices))

    def __repr__(self) -> str:
        return f"Scan({len(self.vertices)} vertices, {len(self.triangles)} triangles)"

    def present(self) -> "Scan":
        """Returns the scan without missing vertices and their triangles, numbered anew."""
        kept = np.asarray(~np.isnan(self.vertices).any(axis=1))
        if kept.all():
            return self
        triangles = self.triangles[kept[self.triangles].all(axis=1)]
        return Scan(self.vertices[kept], (np.cumsum(kept, dtype=np.intc) - 1)[triangles])


def as_scan(vertices: Scan | ArrayLike, triangles: ArrayLike | None) -> Scan:
    if not isinstance(vertices, Scan):
        return Scan(vertices, triangles)
    if triangles is not None:
        raise InputError("give either a Scan or vertices and triangles, not both")
    return vertices
