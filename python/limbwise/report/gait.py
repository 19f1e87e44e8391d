"""The report's table of gait, and its charts of the gait cycle, which are plain SVG."""

from collections.abc import Mapping, Sequence
from math import isnan

import numpy as np
from markupsafe import Markup, escape

from limbwise.body.skeleton import side_and_kind
from limbwise.measures.results import AngleCycle, Band, Measures, Walk
from limbwise.report.headlines import distance_is_stated, mean_of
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
_WIDTH, _HEIGHT = 320, 170
_LEFT, _RIGHT, _TOP, _BOTTOM = 36, 304, 6, 148
_MIN_SPAN = 20  # degrees, so that noise does not look like movement
_TICK_STEPS, _MOST_TICKS = (5, 10, 20, 30, 60, 90, 180), 6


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


def _edges(band: Band) -> Floats:
    """(2, point): one spread below and above the mean."""
    return np.array(band.mean, float) + np.outer([-1, 1], np.array(band.spread or [0], float))


def _chart(kind: str, sides: Mapping[str, AngleCycle], walk: Walk) -> str:
    normal = next((cycle.normal for cycle in sides.values() if cycle.normal), None)
    edges = np.array([_edges(band) for band in (*sides.values(), normal) if band])
    low, high = np.nanmin(edges), np.nanmax(edges)
    room = max((_MIN_SPAN - (high - low)) / 2, 0.05 * (high - low))
    low, high = low - room, high + room

    def height(angles: Floats) -> Floats:
        return np.interp(angles, [low, high], [_BOTTOM, _TOP])

    def points(angles: Floats) -> list[str]:
        places = np.linspace(_LEFT, _RIGHT, len(angles)), height(angles)
        return [f"{x:.1f},{y:.1f}" for x, y in np.transpose(places).tolist() if not isnan(y)]

    def shaded(band: Band, look: str) -> str:
        below, above = map(points, _edges(band))
        return f'<polygon class="{look}" points="{" ".join(above + below[::-1])}"/>'

    step = next((s for s in _TICK_STEPS if (high - low) / s <= _MOST_TICKS), 360)
    ticks = np.arange(np.ceil(low / step) * step, high, step)
    marks = [
        f'<path class="grid" d="M{_LEFT} {y:.1f}H{_RIGHT}"/>'
        f'<text x="{_LEFT - 4}" y="{y + 4:.1f}" text-anchor="end">{degrees(tick)}</text>'
        for tick, y in zip(ticks, height(ticks), strict=True)
    ]
    marks += [
        f'<text x="{_along(share)}" y="{_HEIGHT - 6}" text-anchor="middle">{percent(share)}</text>'
        for share in (0, 0.25, 0.5, 0.75, 1)
    ]
    marks += [shaded(normal, "normal")] if normal else []
    marks += [shaded(cycle, side) for side, cycle in sides.items() if cycle.spread]
    for side, cycle in sides.items():
        line = " ".join(points(np.array(cycle.mean, float)))
        marks.append(f'<polyline class="{side}{" dotted" * cycle.inferred}" points="{line}"/>')
        if stance := getattr(walk.stance_shares, side, None):
            marks.append(f'<path class="{side}" d="M{_along(stance)} {_TOP}V{_BOTTOM}"/>')
    title = capitalised(words(kind))
    strides = counted(min(cycle.strides for cycle in sides.values()), "stride")
    return (
        f'<figure class="cycle"><figcaption><h3>{title} <small>{strides}</small></h3></figcaption>'
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img"'
        f' aria-label="{title} over the gait cycle">{"".join(marks)}</svg></figure>'
    )


def _along(share: float) -> float:
    return round(_LEFT + share * (_RIGHT - _LEFT), 1)
