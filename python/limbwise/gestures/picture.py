"""The confusion matrix as a picture. Importing this needs the extra `plot`."""

import os

import numpy as np

from limbwise.gestures.validation import Confusion
from limbwise.support.plotting import Figure, literal, new_figure, save_figure

_LONGEST_NAME = 28
_MAX_NAMED = 60  # Past this, names and counts would be too small to read.


def _shown(label: object) -> str:
    text = "".join(c if c.isprintable() else "?" for c in str(label))
    return literal(text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…")


def confusion_figure(confusion: Confusion) -> Figure:
    """Right answers are blue and wrong ones orange, darker for a larger share of their row."""
    counts, size = confusion.counts, len(confusion.classes)
    names = [_shown(label) for label in confusion.classes]
    side = np.clip(0.3 * size, 3.2, 14) + 0.07 * max(map(len, names))
    figure = new_figure(side + 0.9, side + 0.9)
    axes = figure.subplots()
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    right = np.eye(size, dtype=bool)
    for colours, cells in (("Blues", right), ("Oranges", ~right)):
        shown = np.where(cells & (counts > 0), shares, np.nan)
        axes.imshow(shown, cmap=colours, vmin=-0.25, vmax=1.1, interpolation="nearest")
    if size <= _MAX_NAMED:
        axes.set_xticks(range(size), names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(size), names)
        for edge in np.arange(size - 1) + 0.5:
            axes.axhline(edge, color="0.9", linewidth=0.5)
            axes.axvline(edge, color="0.9", linewidth=0.5)
        for row, column in np.argwhere(counts):
            ink = "white" if shares[row, column] > 0.55 else "black"
            count = str(counts[row, column])
            axes.text(column, row, count, ha="center", va="center", color=ink, fontsize=9)
    title = f"{confusion.accuracy:.1%} of {counts.sum()} held-out clips right"
    axes.set(title=title, xlabel="Recognised as", ylabel="True gesture")
    return figure


def save_confusion(confusion: Confusion, path: str | os.PathLike[str]) -> None:
    save_figure(confusion_figure(confusion), path)
