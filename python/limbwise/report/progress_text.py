"""A participant's progress in words."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from limbwise.body.skeleton import side_and_kind
from limbwise.measures.comparing import text
from limbwise.measures.comparing.bout_changes import Measure
from limbwise.measures.comparing.progress import Course, Point, Since, Visit
from limbwise.measures.comparing.results import Change
from limbwise.report.table import joined
from limbwise.report.table import marked as tagged
from limbwise.report.wording import ends_of, meaning_of
from limbwise.support.formatting import capitalised, counted, listing, number, words

_GAIT_ANGLES = ("hip_flexion", "knee_flexion", "ankle_flexion")
_SCORES = {"s": "time", "m/s": "speed", "rises": "rises", "°": "range"}
_LABELS = text.LABELS | {"repetition_time": "time per repetition"}
_MOST_NAMED = 3


def title_of(course: Course, courses: Sequence[Course]) -> str:
    """With its condition, if that tells it from another of the participant's `courses`."""
    name = course.bout.movement
    conditions = {other.condition for other in courses if other.bout.movement == name}
    return capitalised(name) + f" ({course.condition})" * bool(
        course.condition and conditions - {course.condition}
    )


def is_main(course: Course, angle: str | None) -> bool:
    """All numbers are, and the angles that the movement is about."""
    if angle is None:
        return True
    bout, (side, kind) = course.bout, side_and_kind(angle)
    if bout.unit == "step":
        return kind in _GAIT_ANGLES
    return kind == bout.angle and (bout.side in (None, side) or side == "trunk")


def label_of(measure: Measure, course: Course) -> str:
    name = _LABELS.get(measure.name, words(measure.name))
    if measure.angle:
        most, least = ends_of(side_and_kind(measure.angle)[1])
        name = f"{words(measure.angle)}, { {'peak': most, 'lowest': least}.get(name, name) }"
    elif name == "count":
        name = f"{course.bout.unit}s"
    elif name == "score":
        name = meaning_of(course.bout.measures.tests[0]) or _SCORES.get(measure.unit, name)
    return capitalised(name)


def _unit(measure: Measure) -> str:
    return measure.unit if measure.unit in ("", "°") else f"\N{NO-BREAK SPACE}{measure.unit}"


def _decimals(measure: Measure, *values: float) -> int:
    """The mean of some counts need not be whole."""
    is_count = measure.unit in ("", "rises")
    return measure.decimals + (is_count and any(value % 1 for value in values))


def _written(measure: Measure, value: float) -> str:
    return number(value, _decimals(measure, value), _unit(measure))


def value_of(measure: Measure, point: Point) -> str:
    return "\N{GREATER-THAN OR EQUAL TO}" * point.is_lower_bound + _written(measure, point.value)


def _difference(measure: Measure, change: Change, unit: str = "") -> str:
    size, margin = text.difference(change, _decimals(measure, change.before, change.after))
    return f"{size}{unit} {margin}".strip()


def marked(measure: Measure, change: Change) -> str:
    """For a cell. The sign says what its colour does."""
    arrow = ("▲ " if change.difference > 0 else "▼ ") * bool(change.exceeds)
    return arrow + _difference(measure, change)


def changes_of(point: Point) -> list[Since]:
    return list(
        {one.visit: one for one in (point.since_first, point.since_previous) if one}.values()
    )


def since_in_words(measure: Measure, since: Since) -> Markup:
    change = since.change
    told = f"{_difference(measure, change, _unit(measure))} since {since.visit}"
    if measure.unit in ("", "rises"):  # A count needs no verdict.
        return joined(told)
    verdict = text.judgement(change)
    return joined(f"{told}:", tagged(verdict, "strong") if change.exceeds else verdict)


def viewpoint(visit: Visit) -> str:
    if visit.view is None:
        return ""
    return "same place" if visit.view <= text.SAME_VIEW else f"{visit.view:.0f}° away"


def _latest(course: Course) -> Iterator[tuple[Measure, Change]]:
    for measure, point in course.visits[-1].points.items():
        if point.since_first:
            yield measure, point.since_first.change


def _changed_others(course: Course) -> list[str]:
    changed = (m.angle for m, change in _latest(course) if change.exceeds and m.angle)
    return [angle for angle in dict.fromkeys(changed) if not is_main(course, angle)]


def other_angles(course: Course) -> str:
    count = len({m.angle for m in course.measures if not is_main(course, m.angle)})
    changed = len(_changed_others(course))
    at = f", of which {changed} had changed at {course.visits[-1].label}"
    return counted(count, "other angle") + at * bool(changed)


def _findings(course: Course) -> list[tuple[Measure, Change]]:
    """The main measures that changed, the clearest first; of an angle, one figure."""
    changed = [(m, c) for m, c in _latest(course) if c.exceeds and is_main(course, m.angle)]
    changed.sort(
        key=lambda pair: (
            pair[0].angle is None or pair[0].name == "range",
            -abs(pair[1].difference) / (pair[1].margin or 1),
        )
    )
    firsts: dict[str, tuple[Measure, Change]] = {}
    for measure, change in changed:
        firsts.setdefault(measure.angle or measure.name, (measure, change))
    return list(firsts.values())


def conclusion(course: Course) -> str:
    """What the latest visit shows against the first, to follow the movement's title."""
    first, last = course.visits[0], course.visits[-1]
    if first is last:
        return f"recorded only at {first.label}."
    span = f"from {first.label} to {last.label}"
    findings, others = _findings(course), _changed_others(course)
    told = []
    for measure, change in findings[:_MOST_NAMED]:
        label = label_of(measure, course).lower()
        label = "{} ({})".format(*label.split(", ")) if measure.angle else label
        both = f"{_written(measure, change.before)} to {_written(measure, change.after)}"
        told.append(f"{label} {'rose' if change.difference > 0 else 'fell'} from {both}")
    if told:
        more = len(findings[_MOST_NAMED:]) + len(others)
        return f"by {last.label}, {listing(told)}." + f" {more} more changed." * bool(more)
    main = [(m, change) for m, change in _latest(course) if is_main(course, m.angle)]
    unjudged = [(m, change) for m, change in main if change.margin is None]
    lead = "no clear change" if len(unjudged) < len(main) else "no change could be judged"
    told = [f"{lead} {span}."]
    for measure, change in unjudged:
        if measure.unit in ("", "rises") and change.difference:
            both = f"{_written(measure, change.before)} to {_written(measure, change.after)}"
            told.append(f"{label_of(measure, course)} went from {both}.")
    judged = {measure.angle for measure, change in main if change.margin is not None}
    hidden = {m.angle for m in course.measures if m.angle and is_main(course, m.angle)} - judged
    if hidden := hidden | {m.angle for m, _ in unjudged if m.angle}:
        told.append(f"Not judged in full: {', '.join(sorted(map(words, hidden)))}.")
    if others:
        told.append(f"{counted(len(others), 'other angle')} changed.")
    return " ".join(told)


def conclusions(courses: Sequence[Course]) -> list[str]:
    return [f"{title_of(course, courses)}: {conclusion(course)}" for course in courses]
