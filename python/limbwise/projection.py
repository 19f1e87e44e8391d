"""Where to draw a joint in a picture."""

import numpy as np

from limbwise.arrays import Floats
from limbwise.camera import Camera

_NEAREST = 0.1  # metres from the camera


def pixels_of(points: Floats, camera: Camera) -> Floats:
    """`Camera.project`, with NaN for points that it cannot place."""
    seen = camera.view(points)
    ahead = np.where(seen[..., 2:] > _NEAREST, points, np.nan)
    pixels = camera.project(ahead)
    # Far outside the picture, a lens's polynomial folds back into it.
    matrix, size = camera.calibration.matrix, np.array(camera.calibration.image_size)
    plain = np.abs(seen[..., :2]) * matrix.diagonal()[:2]
    return np.where((plain < 1.5 * size * seen[..., 2:]).all(-1, keepdims=True), pixels, np.nan)
