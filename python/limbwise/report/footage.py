"""Where the skeleton lies on each frame of a report's video. See `scripts/footage.js`."""

from typing import Any

import numpy as np

from limbwise.body.camera import pixels_over_time
from limbwise.body.motion import Motion, Status
from limbwise.body.skeleton import body_status
from limbwise.capture.detection import Person
from limbwise.report.packing import rounded
from limbwise.support.arrays import Floats


def skeleton_on_footage(motion: Motion, person: Person) -> dict[str, Any] | None:
    if person.preview is None or motion.camera is None:
        return None
    rows, size = person.preview.rows, person.keypoints.image_size
    status = body_status(motion)[rows]
    pixels = pixels_over_time(motion.body()[rows], motion.times[rows], motion.camera)
    pixels[status == Status.MISSING] = np.nan
    return {
        "times": motion.times[rows],
        "end": float(motion.times[-1 if person.preview.whole else rows[-1]]),
        "size": size,
        "bounds": _bounds(pixels, size),
        "joints": rounded(pixels.clip(-2 * max(size), 3 * max(size)), 0.1),
        "status": status,
    }


def _bounds(pixels: Floats, size: tuple[int, int]) -> list[list[float]]:
    """Two corners of the part of the picture in which the person moves."""
    points = pixels[~np.isnan(pixels).any(axis=-1)]
    if not len(points):
        return [[0, 0], list(size)]
    low, high = points.min(axis=0), points.max(axis=0)
    room = 0.1 * (high - low)[1]
    return np.clip([low - room, high + room], 0, size).tolist()
