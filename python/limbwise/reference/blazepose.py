"""Reading the joint model's heatmaps, as the core's `detection/blazepose` does."""

import numpy as np
from numpy.typing import NDArray

from limbwise.support.arrays import Floats

_HEATMAP_SIDE = 64
_JOINT_PEAKS, _BODY_PEAKS = (0.15, 0.45), (0.35, 0.55)
_FITTED = [0, 11, 12, 13, 14, *range(23, 29)]


def sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def refined(points: Floats, heatmaps: NDArray[np.float32]) -> tuple[Floats, Floats]:
    """Each point (in heatmap cells) moved to the centroid of its peak, and that peak's height."""
    around = np.floor(points).astype(int)[:, :, None] + np.arange(-3, 4)
    inside = (around >= 0) & (around < _HEATMAP_SIDE)
    columns, rows = around.clip(0, _HEATMAP_SIDE - 1).transpose(1, 0, 2)
    joints = np.arange(len(points))[:, None, None]
    heat = sigmoid(heatmaps[rows[:, :, None], columns[:, None, :], joints].astype(float))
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
