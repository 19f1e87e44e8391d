"""What was done: the measures joined into one account, in which nothing is told twice.

Rises and the repetitions of a "sit to stand" set are the same thing found in two ways, and so are
jumps and a "jump" set. A rise and two walks may be one timed up-and-go.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from limbwise._core import InputError
from limbwise.measures.results import Jump, Measures, Repetition, RepetitionSet, Side, SitToStand

SIT_TO_STAND, JUMP = "sit to stand", "jump"
_UNITS = {SIT_TO_STAND: "rise", JUMP: "jump"}
_LONGEST_REST = 10  # seconds between two rises or jumps of one bout

Span = tuple[float, float]


class Part(NamedTuple):
    """A repetition, a rise or jump, or both if they are the same."""

    repetition: Repetition | None
    event: SitToStand | Jump | None

    @property
    def span(self) -> Span:
        spans = [_span(own) for own in self if own]
        return min(start for start, _ in spans), max(end for _, end in spans)

    @property
    def inferred(self) -> bool:
        return any(own.inferred for own in self if own)

    @property
    def counts_at(self) -> float:
        """Half way back, since a recording may stop before the last repetition does."""
        if self.event:
            return _span(self.event)[1]
        return (self.repetition.turn + self.repetition.end) / 2 if self.repetition else 0


@dataclass(frozen=True)
class Activity:
    """One bout of something that was done. Times are in seconds."""

    #: An exercise, "walking", "running" or "timed up-and-go"; None for an unnamed movement.
    name: str | None
    start: float
    end: float
    #: From `start` to `end`, or the time of the five-times sit-to-stand test that it is.
    duration: float
    #: What is counted: "repetition", "rise", "jump" or "step". None if it is timed instead.
    unit: str | None
    #: The times at which the count goes up.
    counted_at: tuple[float, ...]
    #: The angle that leads it, without its side.
    angle: str | None
    inferred: bool
    #: Of a hold: its side, and whether the recording starts or ends during it.
    side: Side | None = None
    cut_off: bool = False
    #: Whether it is a piece of another activity, as the jump of a burpee is.
    nested: bool = False
    parts: tuple[Part, ...] = field(default=(), repr=False)

    @property
    def count(self) -> int:
        """The number of repetitions, rises, jumps or steps."""
        return len(self.counted_at)


def activities(measures: Measures) -> list[Activity]:
    """Returns the `Activity`s that `measures` tell of, in order of time.

    The catalogue's name rules: a rise from a seat is left out where it falls in another exercise.
    """
    if not isinstance(measures, Measures):
        raise InputError(f"measures must be what `measure` returns, not {type(measures).__name__}")
    others = [(s.start, s.end) for s in measures.sets if s.exercise not in (None, SIT_TO_STAND)]
    rises = [rise for rise in measures.sit_to_stands if not _lies_in(_span(rise), others)]
    bouts, tests = list[Activity](), list(_up_and_gos(measures))
    sets = [one for one in measures.sets if one.repetitions]
    for name, events in ((SIT_TO_STAND, rises), (JUMP, measures.jumps)):
        hosts = [one for one in sets if _is_set_of(name, events, one)]
        sets = [one for one in sets if one not in hosts]
        spans = [(s.start, s.end) for s in sets if s.exercise] + [(t.start, t.end) for t in tests]
        bouts += _bouts(name, events, hosts, spans)
    counted = [_of_parts(s.exercise, s.angle, [Part(r, None) for r in s.repetitions]) for s in sets]
    ranked = [
        *tests,
        *(one for one in counted if one.name),
        *(_timed_as_test(bout, measures) for bout in bouts),
        *_walks(measures),
        *_holds(measures),
        *(one for one in counted if not one.name),
    ]
    found, taken = [], list[Span]()
    for one in ranked:
        found.append(replace(one, nested=_lies_in((one.start, one.end), taken)))
        if not found[-1].nested:
            taken.append((one.start, one.end))
    return sorted(found, key=lambda one: one.start)


def overlap(a: Span, b: Span) -> float:
    """Seconds that two stretches share; negative if they are apart."""
    return min(a[1], b[1]) - max(a[0], b[0])


def _span(one: Repetition | SitToStand | Jump) -> Span:
    return (one.take_off, one.landing) if isinstance(one, Jump) else (one.start, one.end)


def _lies_in(span: Span, spans: Sequence[Span]) -> bool:
    return any(2 * overlap(span, other) > span[1] - span[0] for other in spans)


def _is_set_of(name: str, events: Sequence[SitToStand | Jump], one: RepetitionSet) -> bool:
    """An unnamed set is, if most of its repetitions hold one of the events."""
    if one.exercise:
        return one.exercise == name
    return 2 * sum(_lies_in(_span(event), [(one.start, one.end)]) for event in events) > one.count


def _bouts(
    name: str,
    events: Sequence[SitToStand | Jump],
    hosts: Sequence[RepetitionSet],
    others: Sequence[Span],
) -> Iterator[Activity]:
    """A bout goes on through its set, or after a short rest, but not into or across `others`."""

    def continues(last: Span, following: Span) -> bool:
        middles = sum(last) / 2, sum(following) / 2
        if any(middles[0] < edge < middles[1] for other in others for edge in other):
            return False
        in_set = any(one.start <= middles[0] and middles[1] <= one.end for one in hosts)
        return in_set or following[0] - last[1] <= _LONGEST_REST

    parts = [Part(r, None) for one in hosts for r in one.repetitions]
    spans = [part.span for part in parts]
    for event in events:
        shared = [overlap(_span(event), span) for span in spans]
        most = max(shared, default=0)
        if most > 0 and not parts[place := shared.index(most)].event:
            parts[place] = Part(parts[place].repetition, event)
        else:
            parts.append(Part(None, event))
    bouts: list[list[Part]] = []
    for part in sorted(parts, key=lambda part: part.span):
        if bouts and continues(bouts[-1][-1].span, part.span):
            bouts[-1].append(part)
        else:
            bouts.append([part])
    for bout in bouts:
        turns = [part.repetition.turn for part in bout if part.repetition]
        angles = (one.angle for one in hosts if turns and one.start <= turns[0] <= one.end)
        yield _of_parts(name, next(angles, "knee_flexion"), bout)


def _of_parts(name: str | None, angle: str, parts: Sequence[Part]) -> Activity:
    start, end = min(part.span[0] for part in parts), max(part.span[1] for part in parts)
    unit, inferred = _UNITS.get(name or "", "repetition"), any(part.inferred for part in parts)
    times = tuple(sorted(part.counts_at for part in parts))
    return Activity(name, start, end, end - start, unit, times, angle, inferred, parts=tuple(parts))


def _timed_as_test(bout: Activity, measures: Measures) -> Activity:
    """Five rises have one total, and it is the one that clinicians record."""
    for test in measures.tests:
        is_five = test.name == "five-times sit-to-stand" and bout.count == 5
        if is_five and _lies_in((test.start, test.end), [(bout.start, bout.end)]):
            return replace(bout, duration=test.duration)
    return bout


def _up_and_gos(measures: Measures) -> Iterator[Activity]:
    for test in measures.tests:
        if test.name == "timed up-and-go":
            yield Activity(
                test.name, test.start, test.end, test.duration, None, (), None, test.inferred
            )


def _walks(measures: Measures) -> Iterator[Activity]:
    for walk in measures.walks:
        name, span = "running" if walk.running else "walking", (walk.start, walk.end)
        strikes = tuple(step.heel_strike for step in walk.steps)
        yield Activity(name, *span, span[1] - span[0], "step", strikes, None, walk.inferred)


def _holds(measures: Measures) -> Iterator[Activity]:
    for hold in measures.holds:
        times = hold.start, hold.end, hold.duration
        yield Activity(
            hold.exercise, *times, None, (), None, hold.inferred, hold.side, hold.cut_off
        )
