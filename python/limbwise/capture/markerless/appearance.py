"""The colours of a person's clothes, for telling people apart."""

import numpy as np

from limbwise.body.keypoints import LAYOUTS
from limbwise.formats.video.picture import Pixels
from limbwise.support.arrays import Floats

_NAMES = LAYOUTS["blazepose33"]
_SIDES = ("left", "right")


def _spots(upper: str, lower: str, across: list[float]) -> Floats:
    """Weights over the joints for a grid of spots between two pairs of joints."""
    grid = []
    for down in np.linspace(0.2, 0.85, 6):
        for left in across:
            weights = np.zeros(len(_NAMES))
            for part, share in ((upper, 1 - down), (lower, down)):
                for side, side_share in zip(_SIDES, (left, 1 - left), strict=True):
                    weights[_NAMES.index(f"{side}_{part}")] = share * side_share
            grid.append(weights)
    return np.array(grid)


_PARTS = np.array(
    [
        _spots("shoulder", "hip", [0.2, 0.4, 0.6, 0.8]),
        _spots("hip", "knee", [0, 0.08, 0.92, 1]),
        _spots("knee", "ankle", [0, 0.04, 0.96, 1]),
    ]
)


def appearance_of(image: Pixels, points: Floats, confidence: Floats) -> Floats:
    """Trunk, thighs and shanks (3, 3): log brightness and two hues. NaN for a part not seen.

    Units are such that one person under changing light stays within about 1.
    """
    spots = (_PARTS @ points[: len(_NAMES)]).astype(int).clip(0, len(image) - 1)
    sure = _PARTS @ confidence > 0.5
    # The median of a part's sure spots, so that half a trunk has a colour too.
    ranked = np.sort(np.where(sure[..., None], image[spots[..., 1], spots[..., 0]], 255.0), axis=1)
    colours = ranked[np.arange(len(ranked)), sure.sum(axis=1) // 2]
    red, green, blue = np.log(colours.T + 25)
    look = np.column_stack(
        [(red + green + blue) / 3 / 0.55, (red - green) / 0.2, (blue - green) / 0.25]
    )
    look[sure.mean(axis=1) < 0.4] = np.nan
    return look
