"""The few numbers that follow a report's first line."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from limbwise.body.skeleton import with_side
from limbwise.measures.results import ClinicalTest, Measures, Repetition, SitToStand, Walk
from limbwise.measures.signals import SIDES
from limbwise.report import wording
from limbwise.report.account import Account, Series
from limbwise.report.angle_groups import AngleGroup
from limbwise.support.formatting import (
    against_margin,
    capitalised,
    centimetres,
    counted,
    degrees,
    listing,
    metres,
    milliseconds,
    number,
    plus_minus,
    seconds,
    words,
)

_MIN_HEADLINES, _MAX_HEADLINES = 4, 6


class Headline(NamedTuple):
    title: str
    value: str
    #: A unit or a margin.
    after: str = ""
    detail: str = ""
    #: Where the cursor goes to show it.
    time: float | None = None
    inferred: bool = False


def headlines(
    account: Account,
    summary: Mapping[str, Any],
    groups: Sequence[AngleGroup] = (),
    most: int | None = _MAX_HEADLINES,
) -> list[Headline]:
    """The first of each kind of measure comes before the second of any.

    If nothing has a name, the widest ranges among `groups` follow.
    """
    measures, exercises = account.measures, account.exercises()
    kinds = [
        list(kind)
        for kind in (
            _tests(measures),
            (one for own in exercises for one in _exercise(own, len(exercises) > 1)),
            _walking(measures),
            _jumps(measures),
            _symmetry(measures, exercises),
            _models(summary),
        )
    ]
    ranked = sorted((rank, kind) for kind, own in enumerate(kinds) for rank in range(len(own)))
    chosen = [kinds[kind][rank] for rank, kind in sorted(ranked[:most], key=lambda pair: pair[1])]
    if any(one.name for one in account.main):
        return chosen
    led = {one.angle for one in measures.sets}
    moving = (group for group in groups if any(angle.range for angle in group.known))
    ranges = [_range(group) for group in moving if group.name not in led]
    return chosen + ranges[: max(_MIN_HEADLINES - len(chosen), 0)]


def mean_of(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _tests(measures: Measures) -> Iterator[Headline]:
    """Of several tries, the best jump or hold, and else the mean."""
    tries: dict[str, list[ClinicalTest]] = {}
    for test in measures.tests:
        tries.setdefault(wording.title_of(test.name, test.side), []).append(test)
    held = {hold.exercise for hold in measures.holds}
    for title, own in tries.items():
        test = max(own, key=lambda test: test.score)
        details = [f"{label} {value}" for label, value in wording.details_of(test)[:2]]
        if len(own) > 1 and (test.unit == "cm" or test.name in held):
            details = [f"best of {len(own)}", *details[:1]]
        elif len(own) > 1:
            test = replace(
                test,
                score=fmean(one.score for one in own),
                margin=mean_of(one.margin for one in own),
                inferred=any(one.inferred for one in own),
            )
            details = [f"mean of {len(own)}"]
        detail = ", ".join(filter(None, [wording.meaning_of(test), *details]))
        middle = (test.start + test.end) / 2
        yield Headline(title, *wording.score_of(test), detail, middle, test.inferred)


def _exercise(exercise: Series, among_others: bool) -> Iterator[Headline]:
    def titled(text: str) -> str:
        named = among_others and exercise.bouts[0].name is not None
        named = named and not text.startswith(exercise.title.lower())
        return f"{exercise.title}: {text}" if named else capitalised(text)

    # A summary of version 1 may lack the ends.
    if (done := exercise.repetitions) and done[0].most:
        reach = _reach(done, exercise.bouts[0].angle or "")
        yield reach._replace(title=titled(reach.title))
    rises = [part.event for part in exercise.parts if isinstance(part.event, SitToStand)]
    whole = [r for r in done if not r.cut_off and exercise.bouts[0].unit != "jump"]
    if timed := rises or whole:
        times = [one.duration for one in timed]
        decimals, first = 2 if rises else 1, timed[0]
        span = f"from {number(min(times), decimals)} to {seconds(max(times), decimals)}"
        varies = number(min(times), decimals) != number(max(times), decimals)
        details = [f"mean of {len(times)}", span][: (len(times) > 1) + varies]
        if depth := mean_of(rise.rise for rise in rises) or mean_of(r.depth for r in done):
            details.append(f"hips move {centimetres(depth)}")
        yield Headline(
            titled("time to rise" if rises else "time per repetition"),
            number(fmean(times), decimals),
            "s",
            ", ".join(details),
            (first.start + first.end) / 2,
            any(one.inferred for one in timed),
        )


def _reach(done: Sequence[Repetition], angle: str) -> Headline:
    """Both ends of the leading angle, with the one further from standing straight in front."""
    ends = [[r.most for r in done], [r.least for r in done]]
    names, means = wording.ends_of(angle), [fmean(m.angle for m in own) for own in ends]
    margins = [plus_minus(mean_of(m.margin for m in own)) for own in ends]
    far = int(abs(means[1]) > abs(means[0]))
    near, name = 1 - far, words(angle)
    details = [f"mean of {len(done)}"] * (len(done) > 1)
    furthest = max(ends[far], key=lambda moment: abs(moment.angle)).time
    if all(r.sides for r in done):
        both = _each_side(done, "most"), _each_side(done, "least")
        details += [f"{names[near]} {' '.join(both[near])}".strip(), *_unseen_sides(done)]
        return Headline(f"{name}, {names[far]}", *both[far], ", ".join(details), furthest)
    details.append(f"{names[near]} {degrees(means[near])} {margins[near]}".strip())
    sides = sorted({r.side for r in done if r.side})
    if len(sides) == 1 and all(r.side for r in done):
        name = f"{sides[0]} {name}"
    else:
        for side in sides:
            own = [m.angle for m, r in zip(ends[far], done, strict=True) if r.side == side]
            details.append(f"{side} side {degrees(fmean(own))} in {len(own)}")
    return Headline(
        f"{name}, {names[far]}",
        degrees(means[far]),
        margins[far],
        ", ".join(details),
        furthest,
        any(r.inferred for r in done),
    )


def _each_side(done: Sequence[Repetition], end: str) -> tuple[str, str]:
    """Such as "left 63°, right 68°" and "±11". The margin is the wider of the two."""
    sides = {side: [getattr(r.sides[side], end) for r in done if side in r.sides] for side in SIDES}
    told = (f"{side} {degrees(fmean(m.angle for m in own))}" for side, own in sides.items() if own)
    margins = (mean_of(m.margin for m in own) for own in sides.values())
    return ", ".join(told), plus_minus(max(filter(None, margins), default=None))


def _unseen_sides(done: Sequence[Repetition]) -> Iterator[str]:
    for side in SIDES:
        if not (own := [r.sides[side] for r in done if side in r.sides]):
            yield f"{side} out of view"
        elif any(reach.inferred for reach in own):
            yield f"{side} partly inferred"


def _symmetry(measures: Measures, exercises: Sequence[Series]) -> Iterator[Headline]:
    """The main exercise's leading angle, or the knee in walking, in its longest stretch.

    Picking the largest difference instead would lead with chance in a long recording.
    """
    wanted = [("repetitions", own.bouts[0].angle) for own in exercises]
    for during, angle in [*wanted, ("walk", "knee_flexion")]:
        if own := [s for s in measures.symmetry if (s.during, s.angle) == (during, angle)]:
            found = max(own, key=lambda s: s.end - s.start)
            verdict = "no clear difference" if found.margin is not None else "margin unknown"
            if found.exceeds:
                verdict = f"the {'left' if found.difference > 0 else 'right'} moves more"
            less, more = sorted((found.left, found.right))
            size, margin = against_margin(less, more, found.margin)
            yield Headline(
                "Left against right",
                f"{size.removeprefix('+')}°",
                margin,
                f"{words(found.angle)}{' in gait' if during == 'walk' else ''}: {verdict}",
                (found.start + found.end) / 2,
                found.inferred,
            )
            return


def _walking(measures: Measures) -> Iterator[Headline]:
    """Walking, and running apart from it. Each step counts the same, whichever bout it is in."""
    for running, gait in ((False, "Walking"), (True, "Running")):
        if walks := [walk for walk in measures.walks if walk.running == running]:
            yield from _gait(walks, gait, distance_is_stated(measures))


def distance_is_stated(measures: Measures) -> bool:
    """The speed and the travel that the camera suggests then give way."""
    return any(test.name == "walking speed" for test in measures.tests)


def _gait(walks: list[Walk], gait: str, speed_is_told: bool) -> Iterator[Headline]:
    walk_of_step = [walk for walk in walks for _ in walk.steps]
    longest = max(walks, key=lambda walk: len(walk.steps))
    time = longest.steps[(len(longest.steps) - 1) // 2].heel_strike
    inferred = any(walk.inferred for walk in walks)

    def mean(name: str) -> float | None:
        return mean_of(getattr(walk, name) for walk in walk_of_step)

    over = f"{gait.lower()}, {counted(len(walk_of_step), 'step')}"
    yield Headline("Cadence", number(mean("cadence")), "steps/min", over, time, inferred)
    if (speed := mean("speed")) is not None and not speed_is_told:
        detail = f"step length {metres(mean('step_length'))}"
        yield Headline(f"{gait} speed", number(speed, 2), "m/s", detail, time, inferred)
    if longest.running and (contact := mean("contact_time")) is not None:
        detail = "" if (flight := mean("flight_time")) is None else f"flight {milliseconds(flight)}"
        yield Headline("Ground contact", number(1000 * contact), "ms", detail, time, inferred)
    if longest.running and (overstride := mean("overstride")) is not None:
        detail = f"{longest.foot_strike} strike" if longest.foot_strike else ""
        yield Headline("Overstride", number(100 * overstride), "cm", detail, time, inferred)


def _jumps(measures: Measures) -> Iterator[Headline]:
    """Unless a test gives the same height."""
    if jumps := measures.jumps:
        best = max(jumps, key=lambda jump: jump.height)
        top, height = (best.take_off + best.landing) / 2, number(100 * best.height)
        if not any(t.unit == "cm" and number(t.score) == height for t in measures.tests):
            detail = "the highest, " * (len(jumps) > 1)
            detail += f"{seconds(best.flight_time, 2)} in the air"
            yield Headline("Jump height", height, "cm", detail, top, best.inferred)


def _models(summary: Mapping[str, Any]) -> Iterator[Headline]:
    if form := summary["form"]:
        detail = f"{words(form['costliest'])} cost most" if form["costliest"] else ""
        yield Headline("Form", number(form["score"], 2), "of 1", detail)
    if (events := summary["gestures"]) is not None:
        commonest = Counter(event["name"] for event in events).most_common(3)
        detail = listing([f"{name} ({count})" for name, count in commonest])
        first = events[0]["start"] if events else None
        yield Headline("Gestures", str(len(events)), "", detail, first)


def _range(group: AngleGroup) -> Headline:
    angle = max(group.known, key=lambda angle: (angle.sure, angle.range))
    low, high, side = angle.lowest, angle.highest, angle.curve.label
    name = words(with_side(side, group.name))
    ends = (f"{degrees(end.value)} {plus_minus(end.margin)}".strip() for end in (low, high))
    furthest = max(low, high, key=lambda end: abs(end.value)).time
    return Headline(
        name.capitalize(),
        degrees(angle.range),
        "range",
        " to ".join(ends),
        furthest,
        low.inferred or high.inferred,
    )
