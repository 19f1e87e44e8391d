"""Queries beside their matches, as rows of stick figures. It needs the extra `plot`."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.body.plots import draw_pose
from limbwise.search.queries import Match
from limbwise.support.plotting import literal, new_figure, save_figure

MAX_ROWS = 40
_POSES_IN_ROW = 7
_LONGEST_NAME = 26

#: A caption's lines, the motion, and the seconds to draw from and to.
_Row = tuple[list[str], Motion, float, float]


def draw_matches(
    path: str | os.PathLike[str],
    results: Sequence[tuple[str, Motion, Iterable[tuple[Match, Motion]]]],
) -> None:
    """Write a picture of each (title, query, matches), where a match comes with its motion.

    It has at most `MAX_ROWS` rows, shared equally among the queries.
    """
    if not 0 < len(results) <= MAX_ROWS // 2:
        raise InputError(f"a picture can show 1 to {MAX_ROWS // 2} queries")
    rows: list[_Row] = []
    heads = set()
    for title, query, matches in results:
        heads.add(len(rows))
        rows.append(([f"Query: {_short(title)}"], query, query.times[0], query.times[-1]))
        for rank, (match, motion) in enumerate(islice(matches, MAX_ROWS // len(results) - 1), 1):
            apart = f"mean difference {match.distance:.1f}°{', mirrored' if match.mirrored else ''}"
            rows.append(([f"{rank}. {_short(match.name)}", apart], motion, match.start, match.end))

    columns = _POSES_IN_ROW if any(start < end for *_, start, end in rows) else 1
    figure = new_figure(3 + 1.2 * columns, 1.35 * len(rows))
    figure.set_layout_engine("none")  # A fixed grid is several times as quick to draw.
    margins = {"left": 0.01, "right": 0.99, "top": 0.995, "bottom": 0.005}
    grid = figure.add_gridspec(
        len(rows), 1 + columns, width_ratios=[2.5] + [1] * columns, wspace=0, hspace=0.05, **margins
    )
    for row, (lines, motion, start, end) in enumerate(rows):
        caption = figure.add_subplot(grid[row, 0])
        caption.set_axis_off()
        when = f"{start:.2f} to {end:.2f} s" if start < end else f"at {start:.2f} s"
        text = literal("\n".join([*lines, when]))
        caption.text(0, 0.5, text, va="center", weight="bold" if row in heads else "normal")
        for column, pose in enumerate(_poses(motion, start, end, columns if start < end else 1)):
            draw_pose(figure.add_subplot(grid[row, 1 + column]), pose)
    save_figure(figure, path)


def _short(name: str) -> str:
    name = "".join(c if c.isprintable() else "?" for c in name)
    return name if len(name) <= _LONGEST_NAME else "…" + name[1 - _LONGEST_NAME :]


def _poses(motion: Motion, start: float, end: float, count: int) -> list[np.ndarray]:
    """The nearest frames that show the hips, evenly spaced in time."""
    body = motion.body()
    shown = np.flatnonzero(np.isfinite(body[:, 6:8]).all(axis=(1, 2)))
    times = np.linspace(start, end, count)
    return [body[shown[np.abs(motion.times[shown] - time).argmin()]] for time in times]
