"""Noticing that the camera moves, from the background."""

import cv2
import numpy as np

from limbwise.formats.video.picture import Picture, Pixels
from limbwise.support.arrays import Floats

_CHECK_EVERY, _REFERENCE_LIFE = 0.25, 5.0  # seconds
_THUMBNAIL = 320
_MIN_CORNERS = 12
#: As a share of the picture's longer side: about a degree, or 7 cm at 4 m.
_TOLERANCE = 0.012


class CameraMotionDetector:
    """Compares the background's corners with those of a recent reference frame."""

    def __init__(self) -> None:
        self._reference: tuple[float, Pixels, Floats] | None = None
        self._next_check = 0.0
        self._earlier_shift = np.zeros(2)
        self._strikes = 0

    @property
    def moves(self) -> bool:
        # One odd picture may be someone passing close by.
        return self._strikes >= 2

    def watch(self, picture: Picture, people: list[Floats]) -> None:
        """`people` are the points of everyone in view."""
        if self.moves or picture.time < self._next_check:
            return
        self._next_check = picture.time + _CHECK_EVERY
        window, size = picture.overview(_THUMBNAIL)
        grey = picture.grey(window, size)
        if self._reference:
            since, reference, corners = self._reference
            shifts = _shifts(reference, grey, corners)
            if len(shifts) >= _MIN_CORNERS:
                # Most corners must have moved: a few may be on people that nobody follows.
                drift = np.percentile(np.linalg.norm(shifts + self._earlier_shift, axis=1), 30)
                self._strikes = self._strikes + 1 if drift > _TOLERANCE * max(size) else 0
                if picture.time - since < _REFERENCE_LIFE:
                    return
                shift = np.median(shifts, axis=0)
                self._earlier_shift += shift * (np.hypot(*shift) > 0.3)  # less is noise
        self._reference = (picture.time, grey, _corners(grey, [p / window[0, 0] for p in people]))


def _corners(grey: Pixels, people: list[Floats]) -> Floats:
    background = np.full(grey.shape, 255, np.uint8)
    for points in people:
        if len(points := points[np.isfinite(points).all(axis=1)]):
            margin = 0.15 * np.ptp(points, axis=0).max()
            left, top = np.maximum(points.min(axis=0) - margin, 0).astype(int)
            right, bottom = np.maximum(points.max(axis=0) + margin, 0).astype(int)
            background[top:bottom, left:right] = 0
    corners = cv2.goodFeaturesToTrack(grey, 80, 0.02, 12, mask=background)
    return np.empty((0, 2)) if corners is None else corners.reshape(-1, 2).astype(float)


def _shifts(reference: Pixels, grey: Pixels, corners: Floats) -> Floats:
    """How far each corner has moved, for those that can be followed there and back."""
    if not len(corners):
        return corners
    start = corners.astype(np.float32)
    there, found, _ = cv2.calcOpticalFlowPyrLK(reference, grey, start, start.copy())
    back, _, _ = cv2.calcOpticalFlowPyrLK(grey, reference, there, start.copy())
    sound = (found.ravel() == 1) & (np.linalg.norm(back - start, axis=1) < 0.5)
    return (there - start)[sound].astype(float)
