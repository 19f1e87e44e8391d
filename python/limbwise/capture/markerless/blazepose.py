"""BlazePose (Bazarevsky et al., 2020): a detector of people, and a model of one person's joints."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from limbwise._core.capture import Detection
from limbwise.body.keypoints import LAYOUTS, twin_columns
from limbwise.capture.markerless.appearance import appearance_of
from limbwise.capture.markerless.litert import ImageModel
from limbwise.formats.video.picture import Picture
from limbwise.support.arrays import Floats

NAMES = LAYOUTS["blazepose33"]
TWINS = twin_columns(NAMES)
_DETECTOR_SIDE, _CROP_SIDE, _HEATMAP_SIDE = 224, 256, 64
_POINTS = 39  # The 33, then the region's centre and top, then four for the hands.
_MARGIN = 1.25
_MAX_CANDIDATES = 8
# The model also calls joints visible that it has invented, as when it reads a whole body into a
# pair of legs. Their heatmaps have no clear peak. Between these heights, trust rises from 0 to 1:
# in one joint by its own peak, and in all by their mean.
_JOINT_PEAKS, _BODY_PEAKS = (0.15, 0.45), (0.35, 0.55)
# The model's own presence drops with the head out of view, however well the rest fits.
_PRESENT_FITS = (0.45, 0.85)
_FITTED = [0, 11, 12, 13, 14, *range(23, 29)]  # nose, shoulders, elbows and legs


def _sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _mapped(window: Floats, points: Floats) -> Floats:
    return points @ window[:2, :2].T + window[:2, 2]


@dataclass(frozen=True)
class Region:
    """The circle around a person that the joint model looks at."""

    centre: Floats  # between the hips
    top: Floats  # on the circle, above the head

    @property
    def radius(self) -> float:
        return float(np.hypot(*(self.top - self.centre)))

    def window(self, side: int) -> Floats:
        down = (self.centre - self.top) * (2 * _MARGIN / side)
        right = np.array([down[1], -down[0]])
        corner = self.centre - (right + down) * side / 2
        return np.vstack([np.column_stack([right, down, corner]), [0, 0, 1]])

    def moved(self, shift: Floats) -> "Region":
        return Region(self.centre + shift, self.top + shift)


@dataclass(frozen=True)
class Candidate:
    face: Floats
    face_size: float
    region: Region


class PersonDetector:
    """Finds people by their heads."""

    def __init__(self, path: Path) -> None:
        grids = [
            np.repeat(np.mgrid[:cells, :cells].T.reshape(-1, 2) + 0.5, count, axis=0) / cells
            for cells, count in ((28, 2), (14, 2), (7, 6))
        ]
        self._anchors = np.concatenate(grids) * _DETECTOR_SIDE
        count = len(self._anchors)
        self._model = ImageModel(path, _DETECTOR_SIDE, (-1, 1), [(count, 12), (count, 1)])

    def __call__(self, picture: Picture, window: Floats, min_score: float) -> list[Candidate]:
        """People in the square that `window` maps the unit square to, surest first."""
        window = window @ np.diag([1 / _DETECTOR_SIDE, 1 / _DETECTOR_SIDE, 1])
        boxes, logits = self._model(picture.rgb(window, (_DETECTOR_SIDE, _DETECTOR_SIDE)))
        scores = _sigmoid(logits[:, 0].astype(float))
        sure = np.flatnonzero(scores >= min_score)
        sure = sure[np.argsort(-scores[sure])]
        scores, sizes = scores[sure], boxes[sure, 2] * np.hypot(*window[:2, 0])
        offsets = boxes[sure].reshape(-1, 6, 2)[:, [0, 2, 3]]
        points = _mapped(window, offsets + self._anchors[sure, None])

        candidates: list[Candidate] = []
        while len(scores) and len(candidates) < _MAX_CANDIDATES:
            same = np.linalg.norm(points[:, 0] - points[0, 0], axis=1) <= 0.5 * abs(sizes[0])
            face, centre, top = np.average(points[same], axis=0, weights=scores[same])
            candidates.append(Candidate(face, float(sizes[0]), Region(centre, top)))
            scores, sizes, points = scores[~same], sizes[~same], points[~same]
        return candidates


@dataclass(frozen=True, eq=False)
class PoseEstimate:
    """What the joint model made of a region."""

    presence: float
    #: The mean height of the heatmaps' peaks at the joints that it takes for visible.
    fit: float
    detection: Detection
    region: Region  # where to look next


def refined(points: Floats, heatmaps: NDArray[np.float32]) -> tuple[Floats, Floats]:
    """Each point (in heatmap cells) moved to the centroid of its peak, and that peak's height."""
    around = np.floor(points).astype(int)[:, :, None] + np.arange(-3, 4)
    inside = (around >= 0) & (around < _HEATMAP_SIDE)
    columns, rows = around.clip(0, _HEATMAP_SIDE - 1).transpose(1, 0, 2)
    joints = np.arange(len(points))[:, None, None]
    heat = _sigmoid(heatmaps[rows[:, :, None], columns[:, None, :], joints].astype(float))
    heat = heat * inside[:, 1, :, None] * inside[:, 0, None, :]
    sums = np.column_stack([(heat.sum(1) * columns).sum(1), (heat.sum(2) * rows).sum(1)])
    centroids = sums / np.maximum(heat.sum(axis=(1, 2)), 1e-9)[:, None]
    # Fading between the two, since a hard switch makes a joint jump.
    peaks = heat.max(axis=(1, 2))
    trust = np.clip((peaks - 0.35) / 0.3, 0, 1)
    return points + trust[:, None] * (centroids - points), peaks


def confidence_of(visibility: Floats, peaks: Floats) -> tuple[Floats, float]:
    """Each joint's confidence, and the fit of the whole body."""
    fit = float(peaks[_FITTED] @ visibility[_FITTED] / max(visibility[_FITTED].sum(), 3))
    trust = np.minimum(np.interp(peaks, _JOINT_PEAKS, (0, 1)), np.interp(fit, _BODY_PEAKS, (0, 1)))
    # A confidence of 0 is kept for what lies outside the picture.
    return np.minimum(visibility, np.maximum(trust, 0.01)), fit


class Landmarker:
    """Reads one person's joints from a region."""

    def __init__(self, path: Path) -> None:
        heatmaps = (_HEATMAP_SIDE, _HEATMAP_SIDE, _POINTS)
        outputs = [(5 * _POINTS,), (1,), heatmaps, (3 * _POINTS,)]
        self._model = ImageModel(path, _CROP_SIDE, (0, 1), outputs)

    def __call__(self, picture: Picture, region: Region, mirrored: bool = False) -> PoseEstimate:
        """The model treats left and right unequally; reading `mirrored` by turns evens that out."""
        window = region.window(_CROP_SIDE)
        if mirrored:
            window = window @ [[-1, 0, _CROP_SIDE], [0, 1, 0], [0, 0, 1]]
        crop = picture.rgb(window, (_CROP_SIDE, _CROP_SIDE))
        raw, presence, heatmaps, world = self._model(crop)
        values = raw.reshape(_POINTS, 5).astype(float)
        cell = _CROP_SIDE / _HEATMAP_SIDE
        in_cells, peaks = refined(values[:, :2] / cell, heatmaps)
        in_crop = cell * in_cells
        points = _mapped(window, in_crop)

        count = len(NAMES)
        low, high = picture.content
        in_picture = ((points[:count] >= low) & (points[:count] <= high)).all(axis=1)
        visibility = _sigmoid(values[:count, 3]) * in_picture
        confidence, fit = confidence_of(visibility, peaks[:count])
        guess = world.reshape(_POINTS, 3)[:count].astype(float)
        guess[:, :2] = guess[:, :2] @ window[:2, :2].T / max(np.hypot(*window[:2, 0]), 1e-9)
        appearance = appearance_of(crop, in_crop, confidence)
        order = TWINS if mirrored else slice(count)
        found = np.column_stack([points[:count], confidence])
        detection = Detection(found[order], guess[order], appearance)
        present = max(float(presence[0]), float(np.interp(fit, _PRESENT_FITS, (0, 1))))
        return PoseEstimate(present, fit, detection, Region(points[count], points[count + 1]))
