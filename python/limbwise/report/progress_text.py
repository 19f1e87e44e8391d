"""A participant's progress in words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter

from limbwise.body.skeleton import side_and_kind
from limbwise.measures.comparing import text
from limbwise.measures.comparing.bout_changes import Measure
from limbwise.measures.comparing.progress import Course, Point, Since, Visit
from limbwise.measures.comparing.results import Change
from limbwise.report.wording import ends_of, meaning_of
from limbwise.support.formatting import capitalised, counted, listing, number, words

_GAIT_ANGLES = ("hip_flexion", "knee_flexion", "ankle_flexion")
_SCORES = {"s": "time", "m/s": "speed", "rises": "rises", "°": "range"}
_LABELS = text.LABELS | {"repetition_time": "time per repetition"}
_MOST_NAMED = 2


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


def is_count(measure: Measure) -> bool:
    return measure.unit in ("", "rises")


def _decimals(measure: Measure, *values: float) -> int:
    """The mean of some counts need not be whole."""
    return measure.decimals + (is_count(measure) and any(value % 1 for value in values))


def _written(measure: Measure, value: float) -> str:
    return number(value, _decimals(measure, value), _unit(measure))


def size_of(measure: Measure, point: Point) -> str:
    size = number(point.value, _decimals(measure, point.value))
    return "\N{GREATER-THAN OR EQUAL TO}" * point.is_lower_bound + size


def value_of(measure: Measure, point: Point) -> str:
    return size_of(measure, point) + _unit(measure)


def marked(measure: Measure, change: Change) -> str:
    """For a cell. The sign says what its colour does."""
    arrow = ("▲ " if change.difference > 0 else "▼ ") * bool(change.exceeds)
    size, margin = text.difference(change, _decimals(measure, change.before, change.after))
    return f"{arrow}{size} {margin}".strip()


def changes_of(point: Point) -> list[Since]:
    return list(
        {one.visit: one for one in (point.since_first, point.since_previous) if one}.values()
    )


def verdict_of(measure: Measure, point: Point) -> str:
    """A count needs none."""
    since = point.since_first
    return text.judgement(since.change) if since and not is_count(measure) else ""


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


def _went(measure: Measure, change: Change) -> str:
    both = f"from {_written(measure, change.before)} to {_written(measure, change.after)}"
    return f"{'rose' if change.difference > 0 else 'fell'} {both}"


def _findings(course: Course) -> list[str]:
    """The main measures that changed, angles first. Of an angle, its clearest end is told."""

    def rank(found: tuple[Measure, Change]) -> tuple[bool, bool, float]:
        measure, change = found
        clearness = abs(change.difference) / (change.margin or 1)
        return not measure.angle, measure.name == "range", -clearness

    changed = [(m, c) for m, c in _latest(course) if c.exceeds and is_main(course, m.angle)]
    kinds: dict[str, list[tuple[Measure, Change]]] = defaultdict(list)
    for measure, change in sorted(changed, key=rank):
        kinds[side_and_kind(measure.angle or measure.name)[1]].append((measure, change))
    told = []
    for own in kinds.values():
        first = own[0][0]
        sides = sorted(
            (pair for pair in own if pair[0].name == first.name or not first.angle),
            key=itemgetter(0),
        )
        name, _, end = label_of(sides[0][0], course).lower().partition(", ")
        told.append(f"{name}{f' ({end})' * bool(end)} {_went(*sides[0])}")
        told[-1] += "".join(f", and on the right it {_went(*pair)}" for pair in sides[1:])
    return told


def conclusion(course: Course, occasion: str = "visit") -> str:
    """What the latest visit shows against the first, to follow the movement's title."""
    first, last = course.visits[0], course.visits[-1]
    if first is last:
        done = counted(first.count, course.bout.unit)
        return f"recorded only at {first.label}." if occasion == "visit" else f"{done}."
    span, findings = f"between {first.label} and {last.label}", _findings(course)
    others = _changed_others(course)
    judged = {m for m, change in _latest(course) if change.margin is not None}
    main = [measure for measure in course.measures if is_main(course, measure.angle)]
    if findings:
        told = [f"{span}, {'; '.join(findings[:_MOST_NAMED])}."]
    else:
        lead = "no clear change" if judged & {*main} else "no change was judged"
        told = [f"{lead}{' in its main measures' * bool(others)} {span}."]
    for measure, change in _latest(course):
        if is_count(measure) and change.difference:
            told.append(f"{label_of(measure, course)} {_went(measure, change)}.")
    if more := len(findings[_MOST_NAMED:]) + len(others):
        are_few = more == len(others) <= _MOST_NAMED
        named = listing([*map(words, others)]) if are_few else counted(more, "other measure")
        told.append(f"{'Also changed' if findings else 'Changed'}: {named}.")
    if open_ := list(dict.fromkeys(words(m.angle) for m in main if m.angle and m not in judged)):
        named = listing(open_) if len(open_) <= 2 else f"{len(open_)} of its main angles"
        told.append(f"Not judged in full: {named}.")
    return " ".join(told)


def conclusions(courses: Sequence[Course], occasion: str) -> list[str]:
    return [f"{title_of(course, courses)}: {conclusion(course, occasion)}" for course in courses]
