"""The report's tables of measures. Each is there only if the movement fits it."""

from collections.abc import Sequence
from itertools import groupby

from markupsafe import Markup

from limbwise.measures.activities import Part, overlap
from limbwise.measures.results import ClinicalTest, Hold, Jump, Moment, SitToStand
from limbwise.report import wording
from limbwise.report.account import Account, Series, name_of
from limbwise.report.gait import cycle_charts, gait_table
from limbwise.report.table import Cell, Row, flagged, joined, marked, section, with_margin
from limbwise.support.formatting import (
    against_margin,
    capitalised,
    centimetres,
    clock,
    counted,
    degrees,
    length_of_time,
    metres,
    seconds,
    stretch,
    words,
)

_METER = Markup('<span class="meter"><i style="width:{:.0%}"></i></span>')
#: The columns that an exercise may have, in order. A phone has no room for the optional ones.
_COLUMNS = {
    "Start": "optional",
    "Duration": "",
    "Time to rise": "",
    "In the air": "",
    "Height": "",
    "Distance": "optional",
    "most": "",
    "least": "",
    "Range": "optional",
    "Hips move": "",
}
_HELP = {
    "Time to rise": "A rise lasts from the first lean forwards until upright.",
    "Height": "Height is estimated from the time in the air; landing with bent legs adds to it.",
}


def measure_tables(account: Account) -> list[Markup]:
    measures = account.measures
    exercises = [own for own in account.exercises(nested=True) if own.parts]
    tables = (
        measures.tests and _tests(measures.tests),
        *(
            _exercise(own, f"repetitions-{place + 1}" if place else "repetitions")
            for place, own in enumerate(exercises)
        ),
        measures.holds and _holds(measures.holds),
        measures.walks and gait_table(measures),
        measures.walks and cycle_charts(measures.walks),
        measures.symmetry and _symmetry(account),
    )
    return [table for table in tables if table]


def _tests(tests: Sequence[ClinicalTest]) -> Markup:
    rows = []
    for test in tests:
        value, after = wording.score_of(test)
        title = wording.title_of(test.name, test.side)
        title += f": {meaning}" if (meaning := wording.meaning_of(test)) else ""
        cells = [flagged(title, test.inferred), clock(test.start), f"{value} {after}"]
        rows.append(Row(cells, test.start, heading="group"))
        for phase in wording.phases_of(test):
            lasted = seconds(phase.end - phase.start, 2)
            cells = [capitalised(phase.name), clock(phase.start), lasted]
            rows.append(Row(cells, phase.start, (phase.start, phase.end)))
        for label, detail in wording.details_of(test):
            rows.append(Row([Cell(capitalised(label), "text"), "", detail]))
    return section("tests", "Tests", "", ["Test", "Start", "Result"], rows)


def _moment(moment: Moment) -> Cell:
    return Cell(with_margin(degrees(moment.angle), moment.margin), time=moment.time)


def _cells(part: Part, unit: str | None, widest: float) -> dict[str, Cell]:
    """By column. Of a rise or a jump, the time of the whole repetition says little."""
    cells = {"Start": Cell(clock(part.span[0]))}
    if r := part.repetition:
        # In whole degrees, so that it agrees with its ends as they are printed.
        extent = round(r.most.angle) - round(r.least.angle)
        cells["most"], cells["least"] = _moment(r.most), _moment(r.least)
        cells["Range"] = Cell(degrees(extent) + _METER.format(min(extent / widest, 1)))
        if unit == "repetition":
            cells["Duration"] = Cell(marked("cut off", "em") if r.cut_off else seconds(r.duration))
        if r.depth and unit != "jump":
            cells["Hips move"] = Cell(centimetres(r.depth))
    if isinstance(event := part.event, SitToStand):
        cells["Time to rise"] = Cell(seconds(event.duration, 2))
        cells["Hips move"] = Cell(centimetres(event.rise))
    elif isinstance(event, Jump):
        top = (event.take_off + event.landing) / 2
        cells["In the air"] = Cell(seconds(event.flight_time, 2))
        cells["Height"] = Cell(centimetres(event.height), time=top)
        if event.distance is not None:
            cells["Distance"] = Cell(metres(event.distance))
    return cells


def _exercise(exercise: Series, name: str) -> Markup:
    unit, angle = exercise.bouts[0].unit, exercise.bouts[0].angle or ""
    widest = max([1, *(r.most.angle - r.least.angle for r in exercise.repetitions)])
    filled = [[_cells(part, unit, widest) for part in bout.parts] for bout in exercise.bouts]
    used = {column for bout in filled for cells in bout for column in cells}
    columns = {column: look for column, look in _COLUMNS.items() if column in used}
    rows, blank = [], Cell(degrees(None))
    for bout, own in zip(exercise.bouts, filled, strict=True):
        if len(filled) > 1:
            title = f"{stretch(bout.start, bout.end)}: {counted(bout.count, unit or '')}"
            rows.append(Row([Cell(title, columns=len(columns) + 1)], bout.start, heading="group"))
        for count, (part, cells) in enumerate(zip(bout.parts, own, strict=True), start=1):
            r = part.repetition
            side = marked(r.side, "span", r.side) if r and r.side else ""
            first = Cell(flagged(joined(str(count), side), part.inferred), "text")
            rest = [cells.get(column, blank)._replace(look=columns[column]) for column in columns]
            rows.append(Row([first, *rest], r.turn if r else sum(part.span) / 2, part.span))
    ends = dict(zip(("most", "least"), wording.ends_of(angle), strict=True))
    titles = [Cell(capitalised(ends.get(column, column)), look) for column, look in columns.items()]
    help = [f"Angles are of {words(angle)}; choose one to see its moment."] * ("most" in used)
    help += [text for column, text in _HELP.items() if column in used]
    return section(name, exercise.title, " ".join(help), ["No.", *titles], rows)


def _holds(holds: Sequence[Hold]) -> Markup:
    rows = []
    for hold in holds:
        name = Cell(flagged(wording.title_of(hold.exercise, hold.side), hold.inferred), "text")
        held = "at least " * hold.cut_off + length_of_time(hold.duration)
        during = hold.start, hold.end
        rows.append(Row([name, clock(hold.start), held], sum(during) / 2, during))
    help = "A hold that the recording cuts off lasted longer." * any(h.cut_off for h in holds)
    return section("holds", "Holds", help, ["Exercise", "Start", "Held for"], rows)


def _symmetry(account: Account) -> Markup:
    rows, entries = [], account.measures.symmetry
    for (start, end, during), own in groupby(entries, lambda s: (s.start, s.end, s.during)):
        alike = (a for a in account.activities if (a.unit == "step") == (during == "walk"))
        done = max(alike, key=lambda a: overlap((start, end), (a.start, a.end)), default=None)
        title = f"{stretch(start, end)}: {name_of(done) if done else during}"
        rows.append(Row([Cell(title, columns=5)], start, (start, end), "group"))
        for s in own:
            verdict = Cell("unknown" if s.margin is None else "not clear", "quiet")
            if s.exceeds:
                verdict = Cell(marked(f"{'left' if s.difference > 0 else 'right'} more", "b"))
            name = Cell(flagged(words(s.angle).capitalize(), s.inferred), "text")
            size, margin = against_margin(s.right, s.left, s.margin)
            difference = joined(f"{size}°", marked(margin, "small"))
            rows.append(Row([name, degrees(s.left), degrees(s.right), difference, verdict], start))
    sides = [Cell("Left", "left"), Cell("Right", "right")]
    return section(
        "symmetry",
        "Left against right",
        "Mean range of motion on each side. A difference is clear only if it exceeds its margin.",
        ["Angle", *sides, "Left \N{MINUS SIGN} right", "Difference"],
        rows,
    )
