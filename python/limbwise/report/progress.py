"""The page of one participant: each measure over the visits, and the cycles over each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from limbwise.body.skeleton import side_and_kind
from limbwise.measures.comparing import text
from limbwise.measures.comparing.bout_changes import Measure
from limbwise.measures.comparing.progress import Course, MeanCurve, Visit
from limbwise.measures.comparing.recording import ANGLES
from limbwise.measures.symmetry import CAPTURE_MARGIN
from limbwise.report import progress_text
from limbwise.report.page import still_page
from limbwise.report.progress_text import is_main, label_of, title_of
from limbwise.report.study import PAGE, Listed
from limbwise.report.svg_chart import Axes, around, cycle_axes
from limbwise.support.arrays import Floats
from limbwise.support.formatting import capitalised, counted, listing, number, words

_MOST_TRENDS, _MOST_CURVES, _MOST_PARTED = 8, 8, 3
_LETTER, _LONGEST_LABEL = 5.6, 12  # the width of a letter in a chart, and letters
#: From the first visit to the latest. They grow darker, so that they print in grey too.
_COLOURS = np.array([[152, 162, 175], [222, 160, 40], [30, 150, 140], [40, 90, 200], [110, 10, 85]])


class Participant(NamedTuple):
    name: str
    #: What all of their rows in the manifest say.
    facts: Mapping[str, str]
    #: By the visits' labels, the earliest first; empty if unknown.
    dates: Mapping[str, str]
    is_order_assumed: bool
    #: "visit", or "recording" if none has a visit or a date.
    occasion: str
    courses: Sequence[Course]
    recordings: Sequence[Listed]


class _Section(NamedTuple):
    course: Course
    title: str
    main: list[Measure]
    others: list[Measure]
    trends: list[tuple[Measure, Markup]]
    #: The visits whose curves are drawn, each with its colour.
    shown: list[tuple[Visit, str]]
    cycles: Markup
    more_cycles: Markup


def _tick_step(span: float) -> float:
    power = 10.0 ** np.floor(np.log10(span / 4))
    return float(next(power * size for size in (1, 2, 5, 10) if span / (power * size) <= 4))


def _visit_labels(axes: Axes, visits: Sequence[Visit], shares: Floats) -> Iterator[str]:
    """Of the first and the last, and of as many between as fit."""
    taken: list[tuple[float, float]] = []
    for place in (-1, *range(len(visits) - 1)):
        label = visits[place].label
        label = label[: _LONGEST_LABEL - 1] + "…" if label[_LONGEST_LABEL:] else label
        half = _LETTER * len(label) / 2 / (axes.x(1) - axes.x(0))
        share = float(np.clip(shares[place], half - 0.1, 1.05 - half))
        if all(abs(share - other) > half + room + 0.01 for other, room in taken):
            taken.append((share, half))
            yield axes.label(share, label)


def _trend(course: Course, measure: Measure) -> Markup:
    shares = (np.arange(len(course.visits)) + 0.5) / len(course.visits)
    known = [
        (s, v.points[measure])
        for s, v in zip(shares, course.visits, strict=True)
        if measure in v.points
    ]
    values = np.array([point.value for _, point in known])
    changes = [point.since_first and point.since_first.change for _, point in known]
    margins = np.array([(change and change.margin) or 0 for change in changes])
    least = max(0.2 * abs(values).max(), 4 * 10.0**-measure.decimals)
    axes = Axes(*around([values - margins, values + margins], least), 250, 112)
    step = _tick_step(axes.high - axes.low)
    decimals = max(0, -int(np.floor(np.log10(step))))
    marks = axes.grid(step, lambda tick: number(tick, decimals))
    marks += _visit_labels(axes, course.visits, shares)
    places = [(axes.x(share), axes.y(point.value)) for share, point in known]
    for (x, _), value, margin in zip(places, values, margins, strict=True):
        if margin:
            marks.append(
                f'<path class="margin" d="M{x} {axes.y(value - margin)}V{axes.y(value + margin)}"/>'
            )
    marks.append(axes.level(values[0], "first"))
    marks.append(f'<polyline points="{" ".join(f"{x},{y}" for x, y in places)}"/>')
    for (x, y), change in zip(places, changes, strict=True):
        look = ' class="exceeds"' if change and change.exceeds else ""
        marks.append(f'<circle{look} cx="{x}" cy="{y}" r="4"/>')
    return axes.drawn(f"{label_of(measure, course)}, from first to latest", marks)


def _trends(course: Course, main: Sequence[Measure]) -> list[tuple[Measure, Markup]]:
    """The main measures of the latest visit that are usually looked at, or that changed."""
    points, is_gait = course.visits[-1].points, course.bout.unit == "step"
    changes = {m: since.change for m in main if m in points and (since := points[m].since_first)}

    def is_usual(measure: Measure) -> bool:
        if course.bout.measures.tests:
            return measure.name == "score"
        if is_gait and measure.angle:
            return measure.name == "peak" and "knee" in measure.angle
        return measure.unit != "s" if is_gait else True

    def rank(measure: Measure) -> tuple[bool, bool]:
        return not changes[measure].exceeds, not is_usual(measure)

    # A range follows from its two ends.
    chosen = [m for m in changes if m.name != "range" and (is_usual(m) or changes[m].exceeds)]
    shown = sorted(chosen, key=rank)[:_MOST_TRENDS]
    chosen.sort(key=lambda m: (is_gait == bool(m.angle), m.name == "lowest"))
    return [(measure, _trend(course, measure)) for measure in chosen if measure in shown]


def _shown(visits: Sequence[Visit]) -> list[tuple[Visit, str]]:
    drawn = [visit for visit in visits if visit.curves]
    count, shown = min(len(drawn), _MOST_CURVES), []
    for share in np.linspace(1, 0, count)[::-1]:
        stops = np.linspace(0, 1, len(_COLOURS))
        colour = "".join(f"{round(np.interp(share, stops, part)):02x}" for part in _COLOURS.T)
        shown.append((drawn[round(share * (len(drawn) - 1))], f"#{colour}"))
    return shown


def _edges(curve: MeanCurve) -> tuple[Floats, Floats]:
    spread = 0 if curve.spread is None else curve.spread
    return curve.mean - spread, curve.mean + spread


def _overlay(angle: str, shown: Sequence[tuple[Visit, str]]) -> Markup:
    """Left and right share their scale."""
    kind, first = side_and_kind(angle)[1], shown[0][0]
    alike = [
        _edges(curve) if visit is first else (curve.mean, curve.mean)
        for visit, _ in shown
        for name, curve in visit.curves.items()
        if side_and_kind(name)[1] == kind
    ]
    axes, marks = cycle_axes(alike)
    if angle in first.curves:
        marks.append(axes.band(*_edges(first.curves[angle]), "normal"))
    for place, (visit, colour) in enumerate(shown):
        if curve := visit.curves.get(angle):
            look = " ".join(["latest"] * (visit is shown[-1][0]) + ["dotted"] * curve.inferred)
            marks.append(
                f'<polyline class="{look}" data-visit="{place}" style="color: {colour}"'
                f' points="{" ".join(axes.points(curve.mean))}"/>'
            )
    title = capitalised(words(angle))
    return Markup('<figure class="cycle"><figcaption><h3>{}</h3></figcaption>{}</figure>').format(
        title, axes.drawn(f"{title} over the cycle, at each visit", marks)
    )


def _section(course: Course, title: str) -> _Section:
    measures, shown = course.measures, _shown(course.visits)
    main = [measure for measure in measures if is_main(course, measure.angle)]
    angles = [angle for angle in ANGLES if any(angle in visit.curves for visit, _ in shown)]
    first = [angle for angle in angles if is_main(course, angle)] or angles[:2]
    return _Section(
        course,
        title,
        main,
        [measure for measure in measures if measure not in main],
        _trends(course, main),
        shown,
        Markup().join(_overlay(angle, shown) for angle in first),
        Markup().join(_overlay(angle, shown) for angle in angles if angle not in first),
    )


def _other_names(title: str, course: Course) -> Iterator[str]:
    labels: dict[str, list[str]] = defaultdict(list)
    for visit in course.visits:
        for name in visit.names:
            labels[name] += [visit.label] * (name != course.bout.movement)
    for name, own in labels.items():
        if own:
            yield (
                f"{title}: what is called {name} at {listing(own)} is alike in shape, and is taken"
                " for the same exercise. If it is another, state the exercises in a manifest."
            )


def _parted(sections: Sequence[_Section]) -> Iterator[str]:
    """Two that never meet at a visit may be one, which was named in two ways."""
    for one, other in combinations(sections, 2):
        first, second = one.course, other.course
        if {visit.label for visit in first.visits} & {visit.label for visit in second.visits}:
            continue
        both = f"{one.title} and {other.title.lower()} are not compared. If they are the same,"
        if first.bout.movement == second.bout.movement:
            yield f"{both} name the files alike, or give them one condition in a manifest."
        elif (
            first.condition == second.condition
            and first.bout.unit == second.bout.unit == "repetition"
            and first.bout.side == second.bout.side
        ):
            yield f"{both} state the exercise in a manifest."


def _cautions(participant: Participant, sections: Sequence[_Section]) -> Iterator[str]:
    followed = [(one.title, one.course.visits) for one in sections if one.course.visits[1:]]
    visits = [visit for _, own in followed for visit in own]
    for status, told in (("failed", "could not be analysed"), ("doubtful", "should be checked")):
        if count := sum(one.status == status for one in participant.recordings):
            yield f"{counted(count, 'recording')} {told}; the list at the end says why."
    if participant.is_order_assumed and followed:
        order = ", ".join(participant.dates)
        yield f"No dates give the {participant.occasion}s' order, so it is taken to be: {order}."
    yield from islice(_parted(sections), _MOST_PARTED)
    for section in sections:
        yield from _other_names(section.title, section.course)
    if moved := list(dict.fromkeys(v.label for v in visits if (v.view or 0) > text.SAME_VIEW)):
        yield f"The viewpoint differs at {listing(moved)}, so margins are wider. {text.ADVICE}"
    if any(visit.captured and visit.curves for visit in visits):
        yield f"The angles of captured motion are taken to be right within {CAPTURE_MARGIN:g}°."
    heights = (visit.assumed_height for one in sections for visit in one.course.visits)
    if height := next(filter(None, heights), None):
        yield f"Where no height is given, lengths assume a person {height:.2f} m tall."
    if once := [title for title, own in followed if own[0].count == own[-1].count == 1]:
        yield (
            f"{listing(once)}: done once per {participant.occasion}, so the margin covers the"
            " measurement, and not how much the person varies from try to try."
        )


def progress_page(participant: Participant) -> str:
    dates = sorted(filter(None, participant.dates.values()))
    has_visits = participant.occasion == "visit"
    count = len(participant.dates if has_visits else participant.recordings)
    facts = [counted(count, participant.occasion)]
    facts += [" to ".join(dict.fromkeys([dates[0], dates[-1]]))] if dates else []
    facts += [
        f"{name}: {value}{' m' * (name == 'height')}" for name, value in participant.facts.items()
    ]
    sections = [_section(one, title_of(one, participant.courses)) for one in participant.courses]
    context = {
        "participant": participant,
        "occasion": participant.occasion,
        "facts": facts,
        "dates": participant.dates,
        "listed": {one.name: one for one in participant.recordings},
        "cautions": list(_cautions(participant, sections)),
        "sections": sections,
        "study": PAGE,
        "text": progress_text,
    }
    return still_page("progress.html", context)
