"""Spikes, noise, holes and curvature, for any mesh or point cloud."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError, faces
from limbwise.faces.options import FaceOptions
from limbwise.faces.scan import Scan, as_scan
from limbwise.support.checks import check_number, check_type


class Curvature(NamedTuple):
    """For each vertex; NaN where too little surrounds it."""

    #: In the inverse of the scan's unit. Positive on a bulge, seen from the triangles' front.
    mean: NDArray[np.float32]
    #: In the inverse of its square.
    gaussian: NDArray[np.float32]


def core_options(options: FaceOptions | None) -> faces.CleanOptions:
    check_type("options", options, FaceOptions | None, "FaceOptions")
    return faces.CleanOptions(vars(options or FaceOptions()))


def remove_spikes(
    vertices: Scan | ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    options: FaceOptions | None = None,
) -> Scan:
    """Returns the scan with each spike in the middle of its neighbours. No other vertex moves."""
    scan = as_scan(vertices, triangles)
    return Scan(*faces.remove_spikes(scan.vertices, scan.triangles, core_options(options)))


def denoise(
    vertices: Scan | ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    options: FaceOptions | None = None,
) -> Scan:
    """Returns the scan filtered, without shrinking, along each axis that is over the threshold."""
    scan = as_scan(vertices, triangles)
    return Scan(*faces.denoise(scan.vertices, scan.triangles, core_options(options)))


def fill_holes(
    vertices: Scan | ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    options: FaceOptions | None = None,
) -> Scan:
    """Returns the mesh with its holes closed. New vertices come last, set by their k nearest."""
    scan = as_scan(vertices, triangles)
    if not len(scan.triangles):
        raise InputError("filling holes needs triangles: a point cloud has no rims")
    return Scan(*faces.fill_holes(scan.vertices, scan.triangles, core_options(options)))


def curvature(
    vertices: Scan | ArrayLike, triangles: ArrayLike | None = None, *, rings: int = 2
) -> Curvature:
    """Returns each vertex's `Curvature`, from a quadric through those within `rings` edges.

    More rings bear more noise, and blur more.
    """
    check_number("rings", rings, 1, 12, whole=True)
    scan = as_scan(vertices, triangles)
    return Curvature(*faces.curvature(scan.vertices, scan.triangles, rings))
