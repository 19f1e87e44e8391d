"""What all pictures share. Importing this needs the extra `plot`."""

import io
import os
import warnings
from pathlib import Path

from limbwise._core import InputError
from limbwise.support.extras import needs
from limbwise.support.staging import whole_file

with needs("plot", "pictures"):
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

__all__ = ["Axes", "Figure", "literal", "new_figure", "save_figure"]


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
    with whole_file(path) as scratch, warnings.catch_warnings():
        # A name in a script that the font lacks is drawn as boxes; a warning a letter adds nothing.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(scratch)
