"""A motion's poses and angle curves. Importing this needs the extra `plot`."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.body import interpolation
from limbwise.body.angles import BASIC_ANGLES, angle_status, clinical_angles, known_margins
from limbwise.body.interpolation import LONGEST_STEP
from limbwise.body.palette import ON_PAPER
from limbwise.body.skeleton import STICKS, MotionData, Status, body_status, side_and_kind
from limbwise.support.arrays import Floats
from limbwise.support.formatting import words
from limbwise.support.plotting import Axes, Figure, new_figure

_USUAL_PANELS = 4
_MAX_POSES = 40
_MIN_SPAN = 20  # degrees of an axis, so that noise does not look like movement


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


def _panels(angles: Mapping[str, Floats], wanted: str | Iterable[str] | None) -> list[list[str]]:
    """The angles of each panel: a kind's left and right share one."""
    kinds: dict[str, list[str]] = {}
    for name in angles:
        kinds.setdefault(side_and_kind(name)[1], []).append(name)
    basic = [kind for kind, names in kinds.items() if names[0] in BASIC_ANGLES]
    shown = [k for k, names in kinds.items() if not np.isnan([angles[n] for n in names]).all()]
    if wanted is None:
        spans = {
            kind: np.diff(np.nanpercentile([angles[name] for name in names], [2, 98]))[0]
            for kind, names in kinds.items()
            if kind in basic and kind in shown
        }
        widest = sorted(spans, key=lambda kind: -spans[kind])[:_USUAL_PANELS]
        return [names for kind, names in kinds.items() if kind in widest]
    if isinstance(wanted, str):
        wanted = [*basic, *shown] if wanted == "all" else [wanted]
    panels: dict[str, dict[str, None]] = {}
    for name in wanted:
        if name not in angles and name not in kinds:
            raise InputError(f"no angle {name!r}; there are {', '.join(kinds)}")
        panel = panels.setdefault(side_and_kind(name)[1], {})
        panel |= dict.fromkeys(kinds.get(name, [name]))
    return [list(panel) for panel in panels.values()]


def _draw_curve(
    axes: Axes,
    name: str,
    motion: MotionData,
    values: Floats,
    margin: Floats,
    status: NDArray[np.uint8],
) -> None:
    side = side_and_kind(name)[0]
    colour = ON_PAPER[side]
    # No line crosses a stretch that has no frames, or a cut.
    times = motion.times
    breaks = np.flatnonzero(interpolation.breaks(times, motion.cuts))
    times, values, margin = (np.insert(x, breaks, np.nan) for x in (times, values, margin))
    seen = np.insert(status == Status.SEEN, breaks, False)
    axes.fill_between(times, values - margin, values + margin, color=colour, alpha=0.14, lw=0)
    near_inferred = np.convolve(~seen, np.ones(3))[1:-1] > 0
    axes.plot(times, np.where(near_inferred, values, np.nan), ":", color=colour, linewidth=1.4)
    alone = seen & (np.convolve(~np.isnan(values), np.ones(3))[1:-1] == 1)
    axes.plot(times[alone], values[alone], ".", color=colour)
    axes.plot(times, np.where(seen, values, np.nan), color=colour, linewidth=1.6, label=name)


def _pose_rows(motion: MotionData, poses: int | Iterable[float]) -> NDArray[np.intp]:
    rows = np.flatnonzero(~np.isnan(motion.body()[:, 6:8]).any(axis=(1, 2)))
    wanted = np.asarray(list(poses) if isinstance(poses, Iterable) else poses)
    if wanted.ndim == 0 and wanted.dtype.kind in "iu" and 0 <= wanted <= _MAX_POSES:
        count = min(int(wanted), len(rows))
        return rows[((np.arange(count) + 0.5) * len(rows) / max(count, 1)).astype(int)]
    if wanted.ndim != 1 or wanted.dtype.kind not in "iuf" or len(wanted) > _MAX_POSES:
        raise InputError(f"poses must be a count or a list of times, {_MAX_POSES} at most")
    for time in wanted:
        if not motion.times[0] - LONGEST_STEP <= time <= motion.times[-1] + LONGEST_STEP:
            raise InputError(f"the motion has no frame at {time:g} s")
    return np.abs(motion.times - wanted[:, None]).argmin(axis=1)


def plot(
    motion: MotionData,
    wanted: str | Iterable[str] | None,
    poses: int | Iterable[float],
    figure: Figure | None,
) -> Figure:
    angles, margins = clinical_angles(motion), known_margins(motion)
    status = angle_status(motion, angles)
    panels, rows = _panels(angles, wanted), _pose_rows(motion, poses)
    heights = [1.15] * bool(len(rows)) + [1.0] * len(panels)
    if not heights:
        raise InputError("the motion has no pose or angle to plot")
    figure = figure or new_figure(9, 0.7 + 1.55 * sum(heights))
    grid = figure.add_gridspec(len(heights), 1, height_ratios=heights)
    if len(rows):
        body, known, strip = motion.body(), body_status(motion), grid[0].subgridspec(1, len(rows))
        for column, row in enumerate(rows):
            axes = figure.add_subplot(strip[column])
            draw_pose(axes, body[row], 50, known[row] == Status.INFERRED)
            axes.set_title(f"{motion.times[row]:.2f} s", fontsize=9)

    charts: list[Axes] = []
    for place, names in enumerate(panels, start=len(heights) - len(panels)):
        axes = figure.add_subplot(grid[place], sharex=charts[0] if charts else None)
        for name in names:
            margin = margins.get(name, np.full(len(motion.times), np.nan))
            _draw_curve(axes, name, motion, angles[name], margin, status[name])
        unseen = [name for name in names if np.isnan(angles[name]).all()]
        title = side_and_kind(names[0])[1] + "".join(f"; {name} was not seen" for name in unseen)
        axes.set_title(words(title).capitalize(), loc="left", fontsize=10)
        low, high = axes.get_ylim()
        spare = max(_MIN_SPAN - (high - low), 0) / 2
        axes.set(ylabel="degrees", ylim=(low - spare, high + spare), xmargin=0)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.tick_params(labelbottom=place == len(heights) - 1)
        charts.append(axes)
    if charts:
        charts[-1].set_xlabel("seconds")
        _add_key(charts[-1], figure, bool(margins))
    return figure


def _add_key(axes: Axes, figure: Figure, has_margins: bool) -> None:
    keys = [axes.plot([], color=ON_PAPER[side], label=side)[0] for side in ("left", "right")]
    keys += axes.plot([], ":", color=ON_PAPER["trunk"], label="inferred")
    if has_margins:
        keys += axes.plot([], color=ON_PAPER["trunk"], alpha=0.2, lw=8, label="90% interval")
    figure.legend(handles=keys, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
