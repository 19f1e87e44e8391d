"""Drawing a stick figure on a frame, or on a plain floor."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from limbwise.body.camera import Camera, pixels_of
from limbwise.body.mannequin import camera_at
from limbwise.body.palette import ON_FOOTAGE
from limbwise.body.skeleton import STICKS, Status
from limbwise.formats.video.picture import Pixels
from limbwise.support.arrays import Floats

Colour = tuple[int, ...]

COLOURS = {side: tuple(bytes.fromhex(colour[1:])) for side, colour in ON_FOOTAGE.items()}
_OUTLINE, _BACKDROP, _GRID, _SHADOW = (25, 30, 38), (236, 238, 241), (205, 209, 215), (190,) * 3
_TILE, _TILES = 0.5, 4  # the floor's squares in metres, and their number each side of the middle
_FOLLOWING = 0.5  # seconds either side over which the view averages the person's place
FRACTION_BITS = 4


def fixed_point(points: Floats) -> list[Any]:
    """OpenCV draws at sub-pixel places given in fixed point, counted from pixel centres."""
    return np.round((points - 0.5) * 2**FRACTION_BITS).astype(int).tolist()


def _lines(image: Pixels, ends: Floats, colour: Colour, width: float) -> None:
    """`ends` is (line, 2, 2). Lines with a missing end are left out."""
    for a, b in fixed_point(ends[np.isfinite(ends).all(axis=(1, 2))]):
        cv2.line(image, a, b, colour, max(round(width), 1), cv2.LINE_AA, FRACTION_BITS)


def _dashes(ends: Floats, length: float) -> Floats:
    count = int(np.clip(np.linalg.norm(ends[1] - ends[0]) / length, 2, 40))
    shares = (np.arange(count)[:, None] + [0.3, 0.7]) / count
    return ends[0] + shares[..., None] * (ends[1] - ends[0])


def draw_figure(image: Pixels, pose: Floats, status: NDArray[np.uint8], camera: Camera) -> None:
    """Seen limbs are solid, inferred ones thin and dashed; missing ones are left out."""
    pixels, depths = pixels_of(pose, camera), camera.view(pose)[:, 2]
    shown = np.isfinite(pixels[:, 0]) & (status != Status.MISSING)
    if not shown.any():
        return
    width = float(np.clip(0.02 * camera.focal / depths[shown].mean(), 2, max(image.shape) / 100))
    sticks = [stick for stick in STICKS if shown[stick[0]] and shown[stick[1]]]
    for a, b, side in sorted(sticks, key=lambda stick: -depths[stick[0]] - depths[stick[1]]):
        ends, seen = pixels[[a, b]], min(status[a], status[b]) == Status.SEEN
        lines, own = (ends[None], width) if seen else (_dashes(ends, 3 * width + 6), width / 2)
        _lines(image, lines, _OUTLINE, own + 2)
        _lines(image, lines, COLOURS[side], own)
    joints = pixels[:14][shown[:14] & (status[:14] == Status.SEEN)]
    dots = np.stack([joints, joints], axis=1)
    _lines(image, dots, _OUTLINE, 1.3 * width + 2)
    _lines(image, dots, COLOURS["trunk"], 1.3 * width)


class Stage:
    """A floor and a camera that keeps a person in the middle, seen from their front right."""

    def __init__(self, times: Floats, body: Floats, size: tuple[int, int]) -> None:
        present = np.isfinite(body.sum(axis=-1))
        rows = np.flatnonzero(present.any(axis=1))
        self._times = times[rows]
        middles = np.nanmean(body[rows], axis=1) * [1, 0, 1]
        sums = np.cumsum(np.vstack([np.zeros(3), middles]), axis=0)
        first, end = np.searchsorted(
            self._times, np.add.outer([-_FOLLOWING, _FOLLOWING], self._times)
        )
        self._path = (sums[end] - sums[first]) / (end - first)[:, None]

        left = np.nansum(body[:, [0, 6]] - body[:, [1, 7]], axis=(0, 1))
        heading = np.arctan2(-left[2], left[0]) - np.radians(40)
        heights = body[..., 1][present]
        low, high = min(heights.min(), 0), max(heights.max(), 1)
        middle, span = np.array([0, (low + high) / 2 - 0.05, 0]), 1.4 * (high - low)
        place = middle + 2.5 * span * np.array([np.sin(heading), 0.22, np.cos(heading)])
        self._camera = camera_at(place, middle, 2.5 * size[1], size)
        self._backdrop = np.full((size[1], size[0], 3), _BACKDROP, np.uint8)

    def picture(self, time: float, pose: Floats, status: NDArray[np.uint8]) -> Pixels:
        image = self._backdrop.copy()
        middle = np.array([np.interp(time, self._times, axis) for axis in self._path.T])
        reach, steps = _TILE * _TILES, _TILE * np.arange(1 - _TILES, _TILES + 1)
        grid = np.zeros((2, len(steps), 2, 3))
        for lines, across, along in zip(grid, (0, 2), (2, 0), strict=True):
            lines[..., across] = (steps - middle[across] % _TILE)[:, None]
            lines[..., along] = -reach, reach
        scale = len(image) / 720
        _lines(image, pixels_of(grid.reshape(-1, 2, 3), self._camera), _GRID, scale)
        shadow = pixels_of((pose - middle) * [1, 0, 1], self._camera)
        _lines(image, shadow[[stick[:2] for stick in STICKS]], _SHADOW, 6 * scale)
        draw_figure(image, pose - middle, status, self._camera)
        return image
