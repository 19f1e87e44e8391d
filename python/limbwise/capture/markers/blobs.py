"""Finding coloured markers in a picture, by back-projecting a histogram of their colours."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from limbwise.formats.video.picture import Picture, Pixels
from limbwise.support.arrays import Floats

_WORKING_SIZE = 1280
_HUES, _CHROMAS = 36, 16  # histogram bins
_MIN_CHROMA = 70  # of 255: skin and wood mostly stay below
_SAME_HUE = 25  # degrees
_MIN_AREA = 5


@dataclass(frozen=True)
class Blobs:
    xy: Floats  # centroids, in the picture's pixels
    area: Floats
    hue: Floats  # degrees


def hue_gap(a: Floats, b: Floats | float) -> Floats:
    return np.abs((a - b + 180) % 360 - 180)


def _hue_and_chroma(rgb: Pixels) -> Pixels:
    """Two channels: hue from 0 to 255 round the circle, and chroma."""
    hue, saturation, value = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL))
    return np.asarray(cv2.merge([hue, cv2.multiply(saturation, value, scale=1 / 255)]), np.uint8)


def hue_of(colour: str) -> float:
    rgb = np.frombuffer(bytes.fromhex(colour[1:]), np.uint8).reshape(1, 1, 3)
    return float(_hue_and_chroma(rgb)[0, 0, 0]) * 360 / 256


class BlobFinder:
    """Finds spots of the given hues, or of any vivid colour if there are none."""

    def __init__(self, hues: list[float], least_chroma: float = _MIN_CHROMA) -> None:
        bins = (np.arange(_HUES) + 0.5) * 360 / _HUES
        vivid = np.clip(
            ((np.arange(_CHROMAS) + 0.5) * 256 / _CHROMAS / least_chroma - 0.75) * 2, 0, 1
        )
        kinds: list[float] = []
        for hue in hues:
            if not (hue_gap(np.array(kinds), hue) < _SAME_HUE).any():
                kinds.append(hue)
        near = [np.clip(2.5 - 2 * hue_gap(bins, hue) / _SAME_HUE, 0, 1) for hue in kinds]
        # One histogram a colour, so that touching markers of different colours stay apart.
        self._histograms = [np.outer(n, vivid).astype(np.float32) for n in near or [np.ones(_HUES)]]

    def __call__(self, picture: Picture, box: Floats | None = None) -> Blobs:
        """`box` limits the search: [[left, top], [right, bottom]]."""
        window, size = picture.overview(_WORKING_SIZE)
        scale = window[0, 0]
        if box is not None:
            low, high = np.clip(box / scale, 0, size).astype(int)
            window[:2, 2], size = low * scale, (max(high[0] - low[0], 1), max(high[1] - low[1], 1))
        colours = _hue_and_chroma(picture.rgb(window, size))
        found = np.concatenate([_spots(colours, histogram) for histogram in self._histograms])
        return Blobs(found[:, :2] * scale + window[:2, 2], found[:, 2] * scale**2, found[:, 3])


def _spots(colours: Pixels, histogram: NDArray[np.float32]) -> Floats:
    """Rows of x, y, area and hue, each weighted by how well the pixels' colours fit."""
    fit = cv2.calcBackProject([colours], [0, 1], histogram, [0, 256, 0, 256], 255)
    fits = fit > 64
    count, labels = cv2.connectedComponents(fits.view(np.uint8))
    at = np.flatnonzero(fits)
    rows, columns = np.divmod(at, labels.shape[1])
    weights, owners = fit.ravel()[at] / 255, labels.ravel()[at]
    angles = colours[rows, columns, 0] * (2 * np.pi / 256)
    area, x, y, xx, cosine, sine = (
        np.bincount(owners, weights * values, count).astype(float)
        for values in (1, columns, rows, columns**2 + rows**2, np.cos(angles), np.sin(angles))
    )
    mass = np.maximum(area, 1e-9)
    x, y = x / mass, y / mass
    # A disc's mean square radius is its area over 2 pi. Blur stretches it; an edge is far longer.
    compact = xx / mass - x**2 - y**2 < 4 * area / (2 * np.pi) + 1
    spots = np.column_stack([x + 0.5, y + 0.5, area, np.degrees(np.arctan2(sine, cosine)) % 360])
    return spots[(area >= _MIN_AREA) & compact]
