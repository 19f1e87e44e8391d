"""Depth images as meshes."""

import numpy as np
from numpy.typing import ArrayLike

from limbwise._core import InputError, faces
from limbwise.faces.scan import Scan
from limbwise.support.arrays import Floats, floats

#: A step in depth of over this many pixels' widths is an outline, not a slope.
MAX_SLOPE = 8


def check_pixels(count: int) -> None:
    if count > faces.MOST_VERTICES:
        raise InputError("the depth image has over 20 million pixels")


def grid_scan(points: Floats, pixel: Floats | float) -> Scan:
    """Join neighbours in a (row, column, axis) grid. `pixel` is their distance on a flat front."""
    numbers = np.arange(points[..., 0].size, dtype=np.intc).reshape(points.shape[:2])
    limit = MAX_SLOPE * np.broadcast_to(pixel, numbers.shape)
    depth = points[..., 2]
    a, b, c, d = np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, :-1], np.s_[1:, 1:]
    triangles = []
    for corners in ((a, c, b), (b, c, d)):
        first, second, third = (depth[corner] for corner in corners)
        step = np.maximum(np.maximum(abs(first - second), abs(second - third)), abs(first - third))
        joined = step <= limit[corners[0]]
        triangles.append(np.column_stack([numbers[corner][joined] for corner in corners]))
    vertices = np.where(np.isnan(depth)[..., None], np.nan, points).reshape(-1, 3)
    return Scan(vertices, np.vstack(triangles)).present()


def depth_scan(depth: ArrayLike, intrinsics: ArrayLike) -> Scan:
    """Returns the surface in a depth image as a `Scan`, in the depth's own unit.

    The camera is at the origin and looks along -z with +y up, so a face that looks straight at
    it has no yaw, pitch or roll. For OpenCV's frame, negate y and z.

    Parameters
    ----------
    depth : (rows, columns)
        Distance along the camera's axis. Zero, NaN and infinity are missing.
    intrinsics
        (fx, fy, cx, cy) in pixels, or the 3x3 camera matrix.
    """
    if isinstance(depth, np.ndarray):
        check_pixels(depth.size)
        if depth.dtype.kind == "f":
            depth = np.where(np.isinf(depth), np.nan, depth)
    image = floats(depth, "depth", ("rows", "columns"))
    check_pixels(image.size)
    if not (image > 0).any():
        raise InputError("the depth image has no distance above zero")
    try:
        fx, fy, cx, cy = floats(intrinsics, "intrinsics", (4,))
    except InputError:
        matrix = floats(intrinsics, "intrinsics, unless they are (fx, fy, cx, cy),", (3, 3))
        if not np.array_equal(matrix[2], [0, 0, 1]):
            raise InputError("a camera matrix is [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]") from None
        fx, fy, cx, cy = matrix[[0, 1, 0, 1], [0, 1, 2, 2]]
    height, width = image.shape
    # A crop may leave the centre outside the image, but not many image sizes away.
    if not (min(fx, fy) >= 10 and max(abs(cx), abs(cy)) < 50 * max(width, height)):
        raise InputError("intrinsics must be fx, fy, cx and cy, in pixels")
    distance = np.where(image > 0, image, np.nan)
    rows, columns = np.ogrid[:height, :width]
    points = np.dstack([(columns - cx) / fx * distance, (cy - rows) / fy * distance, -distance])
    return grid_scan(points, distance / min(fx, fy))
