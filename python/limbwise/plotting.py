"""What all pictures share. Importing this needs the extra `plot`."""

import io
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.arrays import Floats
from limbwise.extras import needs
from limbwise.palette import ON_PAPER
from limbwise.skeleton import STICKS
from limbwise.staging import whole_file

with needs("plot", "pictures"):
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["Axes", "Figure", "draw_pose", "literal", "new_figure", "save_figure"]


class _ShownFigure(Figure):
    """A notebook shows a plain `Figure` as a picture only once pyplot has drawn one."""

    def _repr_png_(self) -> bytes:
        with io.BytesIO() as file:
            self.savefig(file, format="png")
            return file.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """Sizes are in inches. The figure needs no screen and leaves pyplot's state alone."""
    return _ShownFigure(figsize=(width, height), dpi=110, layout="constrained")


def literal(text: object) -> str:
    """A user's text, which Matplotlib would read as a formula between dollar signs."""
    return str(text).replace("$", r"\$")


def check_picture(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf", ".jpg", ".jpeg"):
        raise InputError(f"{path}: a picture must end in .png, .svg, .pdf or .jpg")


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a picture, whole or not at all."""
    path = Path(path)
    check_picture(path)
    with whole_file(path) as scratch:
        figure.savefig(scratch)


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
