"""BlazePose (Bazarevsky et al., 2020): a detector of people, and a model of one person's joints."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from limbwise._core.capture import Detection, mean_of, pose_distance, read_pose
from limbwise.body.keypoints import LAYOUTS
from limbwise.capture.markerless.litert import ImageModel, Signature, image_model
from limbwise.formats.video.picture import Picture
from limbwise.support.arrays import Floats

NAMES = LAYOUTS["blazepose33"]
_DETECTOR_SIDE, _CROP_SIDE, _HEATMAP_SIDE = 224, 256, 64
_POINTS = 39  # The 33, then the region's centre and top, then four for the hands.
_MARGIN = 1.25
_MAX_CANDIDATES = 8
_SAME_READING = 0.04  # body sizes
#: Rounding to 8 bits moves a clear reading's joints by under 1 cm, but an unsure one's by up to 5.
_QUICK_FIT = 0.6
_MIRROR = np.array([[-1.0, 0, _CROP_SIDE], [0, 1, 0], [0, 0, 1]])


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
        return math.dist(self.top, self.centre)

    def window(self, side: int) -> Floats:
        x, y = self.centre.tolist()
        across, down = ((self.centre - self.top) * _MARGIN).tolist()
        right, lower = 2 * down / side, 2 * across / side
        return np.array(
            [[right, lower, x - down - across], [-lower, right, y + across - down], [0, 0, 1]]
        )

    def apart_from(self, other: "Region") -> float:
        """In radii."""
        return max(math.dist(self.centre, other.centre), math.dist(self.top, other.top)) / max(
            self.radius, 1
        )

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
        self._model = image_model(
            path, Signature(_DETECTOR_SIDE, (-1, 1), ((count, 12), (count, 1)))
        )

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


def _mean(one: PoseEstimate, other: PoseEstimate) -> PoseEstimate:
    """Of two readings, or the better one if they take the body in different ways."""
    if pose_distance(one.detection, other.detection) > _SAME_READING:
        return max(one, other, key=lambda reading: reading.fit)
    centre, top = (
        (one.region.centre + other.region.centre) / 2,
        (one.region.top + other.region.top) / 2,
    )
    presence, fit = (one.presence + other.presence) / 2, (one.fit + other.fit) / 2
    return PoseEstimate(presence, fit, mean_of(one.detection, other.detection), Region(centre, top))


class Landmarker:
    """Reads one person's joints from a region. Several threads may call it at once."""

    def __init__(self, path: Path, is_best: bool) -> None:
        self._is_best = is_best
        heatmaps = (_HEATMAP_SIDE, _HEATMAP_SIDE, _POINTS)
        outputs = (5 * _POINTS,), (1,), heatmaps, (3 * _POINTS,)
        signature = Signature(_CROP_SIDE, (0, 1), outputs)
        self._exact = image_model(path, signature)
        self._quick = self._exact if is_best else image_model(path, signature, fast=True)

    def __call__(
        self, picture: Picture, region: Region, mirrored: bool = False, expected_fit: float = 0
    ) -> PoseEstimate:
        """The model treats left and right unequally; reading `mirrored` by turns evens that out."""
        model = self._quick if expected_fit >= _QUICK_FIT else self._exact
        reading = self._read(model, picture, region, mirrored)
        if self._is_best:
            return _mean(reading, self._read(model, picture, region, not mirrored))
        return reading

    @staticmethod
    def _read(model: ImageModel, picture: Picture, region: Region, mirrored: bool) -> PoseEstimate:
        window = region.window(_CROP_SIDE)
        if mirrored:
            window = window @ _MIRROR
        crop = picture.rgb(window, (_CROP_SIDE, _CROP_SIDE))
        points, presence, heatmaps, world = model(crop)
        present, fit, detection, centre, top = read_pose(
            crop, window, points, presence, heatmaps, world, picture.content
        )
        return PoseEstimate(present, fit, detection, Region(centre, top))
