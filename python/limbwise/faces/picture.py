"""A picture of an analysed face. Importing this needs the extra `plot`."""

import os

import numpy as np

from limbwise.body.palette import GREY, ORANGE
from limbwise.faces.analysis import Face, View
from limbwise.support.plotting import Axes, Figure, literal, new_figure, save_figure

#: Runs of landmarks that are joined by a line; those that end where they start are loops.
_OUTLINES = [[*range(a, b)] for a, b in ((0, 17), (17, 22), (22, 27), (27, 31), (31, 36))]
_OUTLINES += [[*range(a, b), a] for a, b in ((36, 42), (42, 48), (48, 60), (60, 68))]
_STRONG_CURVATURE = 0.08  # 1/mm
_INK, _MARK, _MOVE = GREY, "#00b050", ORANGE


def _draw_surface(axes: Axes, view: View, face: Face) -> None:
    down, right = np.gradient(view.depth, 2.5)
    light = (0.9 + 0.25 * right + 0.35 * down) / np.sqrt(1 + right**2 + down**2)
    axes.imshow(light, cmap="gray", vmin=-0.2, vmax=1.1, interpolation="bilinear")
    # The far side of the jaw lies behind the face.
    shown = view.landmarks[:, :2].copy()
    shown[slice(0, 6) if view.yaw > 0 else slice(11, 17) if view.yaw < 0 else slice(0)] = np.nan
    for outline in _OUTLINES:
        axes.plot(*shown[outline].T, color=_MARK, linewidth=0.7)
    fills = np.where(face.seen, _MARK, "white")
    axes.scatter(shown[:, 0], shown[:, 1], 11, fills, edgecolors=_MARK, linewidths=0.7, zorder=3)


def _draw_regions(axes: Axes, view: View) -> None:
    regions = view.regions
    sums = np.bincount(regions[regions >= 0], view.curvature[regions >= 0])
    means = np.r_[sums / np.maximum(np.bincount(regions[regions >= 0]), 1), np.nan]
    axes.imshow(means[regions], cmap="RdBu_r", vmin=-_STRONG_CURVATURE, vmax=_STRONG_CURVATURE)
    row, column = np.nonzero(np.diff(regions, axis=1))
    axes.vlines(column + 0.5, row - 0.5, row + 0.5, _INK, linewidth=0.5)
    row, column = np.nonzero(np.diff(regions, axis=0))
    axes.hlines(row + 0.5, column - 0.5, column + 0.5, _INK, linewidth=0.5)


def _draw_movement(axes: Axes, view: View, face: Face) -> None:
    if face.deformation is None:
        return
    moves = face.deformation.in_head_frame[:, :2] / [2.5, -2.5]
    start = view.landmarks[:, :2] - moves
    axes.quiver(
        *start.T,
        *moves.T,
        angles="xy",
        scale_units="xy",
        scale=1,
        width=0.005,
        color=_MOVE,
        zorder=4,
    )


def draw_face(face: Face, title: str = "") -> Figure:
    """Landmarks, mean curvature and regions, from three sides. Hollow landmarks are inferred."""
    figure = new_figure(9.5, 10.5)
    grid = figure.subplots(3, len(face.views), sharex=True, sharey=True)
    for view, (top, middle, bottom) in zip(face.views, grid.T, strict=True):
        _draw_surface(top, view, face)
        if view.yaw == 0:
            _draw_movement(top, view, face)
        limit = _STRONG_CURVATURE
        image = middle.imshow(view.curvature, cmap="RdBu_r", vmin=-limit, vmax=limit)
        _draw_regions(bottom, view)
        side = "left" if view.yaw > 0 else "right"
        top.set_title(f"from the {side}" if view.yaw else "from the front", fontsize=10)
    for axes, label in zip(grid[:, 0], ("landmarks", "curvature", "regions"), strict=True):
        axes.set_ylabel(label)
    for axes in grid.flat:
        axes.set(xlim=(-4, 72), xticks=[], yticks=[], frame_on=False)
    figure.colorbar(image, ax=grid, shrink=0.35, fraction=0.05, label="mean curvature, 1/mm")
    name = face.expression or "unknown"
    share = face.probabilities.get(name)
    verdict = f"{name} ({share:.0%})" if share else f"expression {name}"
    figure.suptitle(
        f"{literal(title)}\n{verdict}; "
        f"yaw {face.yaw:.0f}°, pitch {face.pitch:.0f}°, roll {face.roll:.0f}°".strip()
    )
    return figure


def save_face(face: Face, path: str | os.PathLike[str], title: str = "") -> None:
    save_figure(draw_face(face, title), path)
