"""The report's table of gait, and its charts of the gait cycle, which are plain SVG."""

from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup, escape

from limbwise.body.skeleton import side_and_kind
from limbwise.measures.results import AngleCycle, Band, Measures, Walk
from limbwise.report.headlines import distance_is_stated, mean_of
from limbwise.report.svg_chart import cycle_axes
from limbwise.report.table import Cell, Row, flagged, section
from limbwise.support.arrays import Floats
from limbwise.support.formatting import (
    capitalised,
    centimetres,
    counted,
    degrees,
    metres,
    milliseconds,
    number,
    percent,
    seconds,
    stretch,
    words,
)

_SIDES = ("left", "right")
_HELP = {
    "Stance": "Stance is the share of a stride for which the foot is on the floor.",
    "Overstride": "Overstride is how far ahead of the hips the ankle lands.",
    "Foot angle": "Foot angle is the sole against the floor at landing; toes up is positive.",
}
#: The charts that are always open, in this order.
_FIRST = ("hip_flexion", "knee_flexion", "ankle_flexion", "hip_abduction")


def _by_side(walk: Walk, side: str) -> dict[str, tuple[float | None, str]]:
    """Each row's value, and how it reads."""

    def mean(name: str) -> float | None:
        return mean_of(getattr(step, name) for step in walk.steps if step.side == side)

    rows = {
        "Step length": (getattr(walk.step_lengths, side), metres),
        "Step time": (getattr(walk.step_times, side), lambda time: seconds(time, 2)),
        "Stance": (getattr(walk.stance_shares, side), percent),
        "Contact time": (mean("contact_time"), milliseconds),
        "Flight time": (mean("flight_time"), milliseconds),
        "Overstride": (mean("overstride"), centimetres),
        "Foot angle": (mean("foot_angle"), degrees),
    }
    return {label: (value, written(value)) for label, (value, written) in rows.items()}


def gait_table(measures: Measures) -> Markup:
    rows, used = [], set()
    for walk in measures.walks:
        steps = counted(len(walk.steps), "running step" if walk.running else "step")
        title = f"{stretch(walk.start, walk.end)}: {steps}, {number(walk.cadence)} a minute"
        if walk.speed is not None and not distance_is_stated(measures):
            title += f", {number(walk.speed, 2)}\N{NO-BREAK SPACE}m/s"
        title += f", {walk.foot_strike} strike" if walk.foot_strike else ""
        heading = Cell(flagged(title, walk.inferred), columns=3)
        rows.append(Row([heading], walk.start, (walk.start, walk.end), "group"))
        left, right = (_by_side(walk, side) for side in _SIDES)
        for label in left:
            if left[label][0] is not None or right[label][0] is not None:
                used.add(label)
                rows.append(Row([label, left[label][1], right[label][1]]))
    help = [text for label, text in _HELP.items() if label in used]
    if any(walk.speed is None for walk in measures.walks):
        help.append("Lengths and speed need travel that a still camera saw.")
    columns = [Cell("Mean"), *(Cell(side.capitalize(), side) for side in _SIDES)]
    return section("gait", "Gait", " ".join(help), columns, rows)


def cycle_charts(walks: Sequence[Walk]) -> Markup:
    """Of the longest walk, and of the longest run."""
    gaits = ([w for w in walks if w.cycles and w.running == running] for running in (False, True))
    return Markup().join(_cycles(max(own, key=lambda w: len(w.steps))) for own in gaits if own)


def _cycles(walk: Walk) -> Markup:
    kinds: dict[str, dict[str, AngleCycle]] = {kind: {} for kind in _FIRST}
    for name, cycle in walk.cycles.items():
        side, kind = side_and_kind(name)
        kinds.setdefault(kind, {})[side] = cycle
    charts = {kind: _chart(kind, sides, walk) for kind, sides in kinds.items() if sides}
    first = [kind for kind in charts if kind in _FIRST] or list(charts)
    body = f'<div class="charts">{"".join(charts.pop(kind) for kind in first)}</div>'
    if charts:
        rest = f'<div class="charts">{"".join(charts.values())}</div>'
        body += f"<details><summary>{counted(len(charts), 'more angle')}</summary>{rest}</details>"
    keys = [f'<span class="{side}"><i class="key"></i>{side}</span>' for side in _SIDES]
    if any(cycle.inferred for cycle in walk.cycles.values()):
        keys.append('<span><i class="key dotted"></i>partly inferred</span>')
    if any(cycle.normal for cycle in walk.cycles.values()):
        keys.append('<span><i class="key band"></i>normal</span>')
    gait = "running" if walk.running else "walking"
    return Markup(
        f'<section id="{gait}-cycle"><h2>Gait cycle in {gait}</h2>'
        f'<p class="help legend">{"".join(keys)}</p><p class="help">Means from one heel strike to'
        f" the next, in {stretch(walk.start, walk.end)}. Bands are one standard deviation to each"
        f" side, and upright lines mark toe off.</p>{body}"
        f'<p class="help">{escape(walk.normal_source or "")}</p></section>\n'
    )


def _edges(band: Band) -> tuple[Floats, Floats]:
    """One spread below and above the mean."""
    mean, spread = np.array(band.mean, float), np.array(band.spread or [0], float)
    return mean - spread, mean + spread


def _chart(kind: str, sides: Mapping[str, AngleCycle], walk: Walk) -> str:
    normal = next((cycle.normal for cycle in sides.values() if cycle.normal), None)
    axes, marks = cycle_axes([_edges(band) for band in (*sides.values(), normal) if band])
    marks += [axes.band(*_edges(normal), "normal")] if normal else []
    marks += [axes.band(*_edges(cycle), side) for side, cycle in sides.items() if cycle.spread]
    for side, cycle in sides.items():
        line = " ".join(axes.points(np.array(cycle.mean, float)))
        marks.append(f'<polyline class="{side}{" dotted" * cycle.inferred}" points="{line}"/>')
        if stance := getattr(walk.stance_shares, side, None):
            marks.append(axes.upright(stance, side))
    title = capitalised(words(kind))
    strides = counted(min(cycle.strides for cycle in sides.values()), "stride")
    return (
        f'<figure class="cycle"><figcaption><h3>{title} <small>{strides}</small></h3></figcaption>'
        f"{axes.drawn(f'{title} over the gait cycle', marks)}</figure>"
    )
