"""One pose as a stick figure. Importing this needs the extra `plot`."""

import numpy as np
from numpy.typing import NDArray

from limbwise.body.palette import ON_PAPER
from limbwise.body.skeleton import STICKS
from limbwise.support.arrays import Floats
from limbwise.support.plotting import Axes


def draw_pose(
    axes: Axes, pose: Floats, turn: float = 35, inferred: NDArray[np.bool_] | None = None
) -> None:
    """A stick figure of one row of `Motion.body()`, facing `turn` degrees right of the viewer."""
    across = np.nansum([pose[0] - pose[1], pose[6] - pose[7]], axis=0)
    heading = np.arctan2(across[2], across[0]) + np.radians(turn)
    x = pose[:, 0] * np.cos(heading) + pose[:, 2] * np.sin(heading)
    x -= x[6:8].mean()
    y = pose[:, 1] - np.fmin.reduce(pose[:, 1])
    for a, b, side in STICKS:
        style = ":" if inferred is not None and inferred[[a, b]].any() else "-"
        axes.plot(x[[a, b]], y[[a, b]], style, color=ON_PAPER[side], lw=2.2, solid_capstyle="round")
    axes.set(xlim=(-1, 1), ylim=(-0.05, 2.15), aspect="equal")
    axes.set_axis_off()
