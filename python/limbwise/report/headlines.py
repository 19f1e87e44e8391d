"""The few numbers that a report leads with."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from limbwise.body.skeleton import with_side
from limbwise.measures.results import Measures, Repetition, Walk
from limbwise.report.angle_groups import AngleGroup
from limbwise.support.formatting import (
    centimetres,
    counted,
    degrees,
    listing,
    metres,
    number,
    plus_minus,
    seconds,
    words,
)

_MIN_HEADLINES, _MAX_HEADLINES = 4, 6
_SAME_EXERCISE = 15  # degrees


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
    measures: Measures, summary: Mapping[str, Any], groups: list[AngleGroup]
) -> list[Headline]:
    """The first of each kind of measure comes before the second of any."""
    kinds = [
        list(kind)
        for kind in (
            _repetitions(measures),
            _symmetry(measures),
            _walking(measures),
            _rises_and_jumps(measures),
            _models(summary),
        )
    ]
    ranked = sorted((rank, kind) for kind, own in enumerate(kinds) for rank in range(len(own)))
    chosen = [
        kinds[kind][rank]
        for rank, kind in sorted(ranked[:_MAX_HEADLINES], key=lambda pair: pair[1])
    ]
    led = {one.angle for one in measures.sets}
    moving = (group for group in groups if any(angle.range for angle in group.known))
    ranges = [_range(group) for group in moving if group.name not in led]
    return chosen + ranges[: max(_MIN_HEADLINES - len(chosen), 0)]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _alike(a: Sequence[Repetition], b: Sequence[Repetition]) -> bool:
    """Whether one mean can stand for both: the same sides go about as far, in the same way."""
    first, second = (({r.side for r in own}, any(r.depth for r in own)) for own in (a, b))
    peaks, ranges = (
        abs(fmean(getattr(r, key) for r in a) - fmean(getattr(r, key) for r in b))
        for key in ("peak", "range")
    )
    return first == second and max(peaks, ranges) <= _SAME_EXERCISE


def _exercises(measures: Measures) -> list[tuple[str, list[Repetition]]]:
    """Each one's leading angle and repetitions, the most often done first."""
    found: list[tuple[str, list[Repetition]]] = []
    for one in measures.sets:
        for angle, done in found:
            if angle == one.angle and _alike(done, one.repetitions):
                done += one.repetitions
                break
        else:
            found.append((one.angle, list(one.repetitions)))
    return sorted(found, key=lambda entry: -len(entry[1]))


def _repetitions(measures: Measures) -> Iterator[Headline]:
    for angle, done in _exercises(measures):
        inferred, sides = any(r.inferred for r in done), Counter(r.side for r in done if r.side)
        duration = _mean(r.duration for r in done if not r.cut_off)
        detail = words(angle) + (
            f", {seconds(duration)}{' each' * (len(done) > 1)}" if duration else ""
        )
        detail += "".join(f", {count} {side}" for side, count in sorted(sides.items()))
        yield Headline("Repetitions", str(len(done)), "", detail, done[0].turn, inferred)

        name = words(angle)
        if (side := done[0].side) and sides[side] == len(done):
            name = f"{side} {name}"
        peak, extent = fmean(r.peak for r in done), fmean(r.range for r in done)
        key, detail = "peak", f"mean range {degrees(extent)}"
        if not peak_tells(peak, extent):
            key, detail = "range", f"turning at {degrees(peak)}"
        if len(sides) > 1:
            for own in sorted(sides):
                mean = fmean(getattr(r, key) for r in done if r.side == own)
                detail += f", {own} {key} {degrees(mean)}"
        if depth := _mean(r.depth for r in done):
            detail += f", hips move {centimetres(depth)}"
        title, value = (
            (f"Mean peak {name}", peak) if key == "peak" else (f"Mean range of {name}", extent)
        )
        margin = plus_minus(_mean(r.margin for r in done))
        widest = max(done, key=lambda r: r.range).turn
        yield Headline(title, degrees(value), margin, detail, widest, inferred)


def peak_tells(peak: float, extent: float) -> bool:
    """Not so in rising from a seat, which turns where the leg is straight."""
    return abs(peak) >= extent / 2


def _symmetry(measures: Measures) -> Iterator[Headline]:
    """The main exercise's leading angle, or the knee in walking, in its longest stretch.

    Picking the largest difference instead would lead with chance in a long recording.
    """
    wanted = [("repetitions", angle) for angle, _ in _exercises(measures)]
    for during, angle in [*wanted, ("walk", "knee_flexion")]:
        if own := [s for s in measures.symmetry if (s.during, s.angle) == (during, angle)]:
            found = max(own, key=lambda s: s.end - s.start)
            verdict = "no clear difference" if found.margin is not None else "margin unknown"
            if found.exceeds:
                verdict = f"the {'left' if found.difference > 0 else 'right'} moves more"
            yield Headline(
                "Left against right",
                degrees(abs(found.difference)),
                plus_minus(found.margin),
                f"{words(angle)}{' in gait' if during == 'walk' else ''}: {verdict}",
                (found.start + found.end) / 2,
                found.inferred,
            )
            return


def _walking(measures: Measures) -> Iterator[Headline]:
    """Walking, and running apart from it. Each step counts the same, whichever bout it is in."""
    for running, gait in ((False, "Walking"), (True, "Running")):
        if walks := [walk for walk in measures.walks if walk.running == running]:
            yield from _gait(walks, gait)


def _gait(walks: list[Walk], gait: str) -> Iterator[Headline]:
    walk_of_step = [walk for walk in walks for _ in walk.steps]
    longest = max((walk.steps for walk in walks), key=len)
    time = longest[(len(longest) - 1) // 2].heel_strike
    inferred = any(walk.inferred for walk in walks)
    cadence = number(fmean(walk.cadence for walk in walk_of_step))
    over = counted(len(walk_of_step), "step")
    yield Headline("Cadence", cadence, "steps/min", f"{gait.lower()}, {over}", time, inferred)
    if (speed := _mean(walk.speed for walk in walk_of_step)) is not None:
        detail = f"step length {metres(_mean(walk.step_length for walk in walk_of_step))}"
        yield Headline(f"{gait} speed", number(speed, 2), "m/s", detail, time, inferred)


def _rises_and_jumps(measures: Measures) -> Iterator[Headline]:
    if rises := measures.sit_to_stands:
        mean, inferred = fmean(r.duration for r in rises), any(r.inferred for r in rises)
        detail = f"mean of {len(rises)} rises" if len(rises) > 1 else "one rise"
        middle = (rises[0].start + rises[0].end) / 2
        yield Headline("Sit to stand", number(mean, 2), "s", detail, middle, inferred)
    if jumps := measures.jumps:
        best = max(jumps, key=lambda jump: jump.height)
        detail = f"best of {len(jumps)}, " if len(jumps) > 1 else ""
        detail += f"{seconds(best.flight_time, 2)} in the air"
        top = (best.take_off + best.landing) / 2
        yield Headline("Jump height", number(100 * best.height), "cm", detail, top, best.inferred)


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
