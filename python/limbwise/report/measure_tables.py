"""The report's tables of measures. Each is there only if the movement fits it."""

from collections.abc import Sequence
from itertools import groupby

from markupsafe import Markup

from limbwise.measures.results import Jump, Measures, RepetitionSet, SitToStand, Symmetry, Walk
from limbwise.report.table import Cell, Row, flagged, joined, marked, section, with_margin
from limbwise.support.formatting import (
    centimetres,
    clock,
    counted,
    degrees,
    metres,
    number,
    percent,
    seconds,
    stretch,
    words,
)


def measure_tables(measures: Measures) -> list[Markup]:
    tables = (
        measures.sets and _repetitions(measures.sets),
        measures.walks and _gait(measures.walks),
        measures.symmetry and _symmetry(measures.symmetry),
        measures.sit_to_stands and _rises(measures.sit_to_stands),
        measures.jumps and _jumps(measures.jumps),
    )
    return [table for table in tables if table]


def _repetitions(sets: Sequence[RepetitionSet]) -> Markup:
    done = [r for one in sets for r in one.repetitions]
    widest, sinks = max(1, *(r.range for r in done)), any(r.depth for r in done)
    columns = ["No.", "Start", "Duration", "Peak", "Range", *["Depth"] * sinks]
    meter = Markup('<span class="meter"><i style="width:{:.0%}"></i></span>')
    rows = []
    for one in sets:
        title = f"{words(one.angle).capitalize()}, {counted(one.count, 'time')}"
        rows.append(Row([Cell(title, columns=len(columns))], one.start, heading="group"))
        for count, r in enumerate(one.repetitions, start=1):
            side = marked(r.side, "span", r.side) if r.side else ""
            cells: list[Cell | str] = [
                Cell(flagged(joined(str(count), side), r.inferred), "text"),
                clock(r.start),
                marked("cut off", "em") if r.cut_off else seconds(r.duration),
                with_margin(degrees(r.peak), r.margin),
                degrees(r.range) + meter.format(r.range / widest),
                centimetres(r.depth),
            ]
            rows.append(Row(cells[: len(columns)], r.turn, (r.start, r.end)))
    help = "Peak and range are those of the angle that leads the exercise."
    help += " Depth is how far the hips sank or rose." * sinks
    return section("repetitions", "Repetitions", help, columns, rows)


def _gait(walks: Sequence[Walk]) -> Markup:
    rows = []
    for walk in walks:
        steps = counted(len(walk.steps), "running step" if walk.running else "step")
        title = f"{stretch(walk.start, walk.end)}: {steps}, {number(walk.cadence)} a minute"
        title += "" if walk.speed is None else f", {number(walk.speed, 2)}\N{NO-BREAK SPACE}m/s"
        heading = Cell(flagged(title, walk.inferred), columns=4)
        rows.append(Row([heading], walk.start, (walk.start, walk.end), "group"))
        for side in ("left", "right"):
            means = (walk.step_lengths, walk.step_times, walk.stance_shares)
            length, time, stance = (getattr(mean, side) for mean in means)
            first = next((step.heel_strike for step in walk.steps if step.side == side), None)
            rows.append(
                Row([Cell(side, side), metres(length), seconds(time, 2), percent(stance)], first)
            )
    help = "Stance is the share of a stride for which the foot is on the floor."
    if any(walk.speed is None for walk in walks):
        help += " Lengths and speed need travel that a still camera saw."
    return section("gait", "Gait", help, ["Foot", "Step length", "Step time", "Stance"], rows)


def _symmetry(entries: Sequence[Symmetry]) -> Markup:
    rows = []
    for (start, end, during), own in groupby(entries, lambda s: (s.start, s.end, s.during)):
        title = f"{stretch(start, end)}: {'gait' if during == 'walk' else during}"
        rows.append(Row([Cell(title, columns=5)], start, (start, end), "group"))
        for s in own:
            verdict = Cell("unknown" if s.margin is None else "not clear", "quiet")
            if s.exceeds:
                verdict = Cell(marked(f"{'left' if s.difference > 0 else 'right'} more", "b"))
            name = Cell(flagged(words(s.angle).capitalize(), s.inferred), "text")
            difference = with_margin(degrees(s.difference), s.margin)
            rows.append(Row([name, degrees(s.left), degrees(s.right), difference, verdict], start))
    sides = [Cell("Left", "left"), Cell("Right", "right")]
    return section(
        "symmetry",
        "Left against right",
        "Mean range of motion on each side. A difference is clear only if it exceeds its margin.",
        ["Angle", *sides, "Left \N{MINUS SIGN} right", "Difference"],
        rows,
    )


def _rises(rises: Sequence[SitToStand]) -> Markup:
    rows = []
    for count, r in enumerate(rises, start=1):
        cells = [clock(r.start), seconds(r.duration, 2), centimetres(r.rise)]
        rows.append(Row([flagged(str(count), r.inferred), *cells], r.start, (r.start, r.end)))
    help = "From the first lean forwards until upright."
    return section("rises", "Sit to stand", help, ["No.", "Start", "Duration", "Hips rise"], rows)


def _jumps(jumps: Sequence[Jump]) -> Markup:
    rows = []
    for count, j in enumerate(jumps, start=1):
        cells = [
            clock(j.take_off),
            seconds(j.flight_time, 2),
            centimetres(j.height),
            metres(j.distance),
        ]
        flight = (j.take_off, j.landing)
        rows.append(Row([flagged(str(count), j.inferred), *cells], sum(flight) / 2, flight))
    help = "Height is estimated from the time in the air; landing with bent legs adds to it."
    columns = ["No.", "Take-off", "In the air", "Height", "Distance"]
    return section("jumps", "Jumps", help, columns, rows)
