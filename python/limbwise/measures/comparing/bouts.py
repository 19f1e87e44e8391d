"""A recording's measures, movement by movement, and its cycles on a common scale of time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from limbwise.body.interpolation import status_at, values_at
from limbwise.body.skeleton import Status
from limbwise.measures.activities import Part, activities
from limbwise.measures.comparing.recording import ANGLES, Recording
from limbwise.measures.results import (
    ClinicalTest,
    Jump,
    Measures,
    Repetition,
    RepetitionSet,
    SitToStand,
    Walk,
)
from limbwise.support.arrays import Floats
from limbwise.support.formatting import words

#: The points of a cycle, as in a walk's `cycles`.
PERCENTS = np.arange(0, 101, 2)


@dataclass(frozen=True)
class Bout:
    """All that one recording shows of one movement, or of one test."""

    #: Such as "squat", "lunge, left", "walking" or "repeated knee flexion".
    movement: str
    #: With nothing but this movement in them.
    measures: Measures
    #: How many repetitions, rises, jumps, steps or attempts it has, and which of these they are.
    count: int
    unit: str
    #: The angle that leads its repetitions, and the side that works.
    angle: str | None = None
    side: str | None = None
    is_named: bool = True
    inferred: bool = False
    #: (cycle, 3): when each starts, turns and ends. Strides go by their foot, repetitions by "".
    cycles: dict[str, Floats] = field(default_factory=dict)

    def cycles_for(self, angle: str) -> str:
        """The key of the cycles that an angle is read in. The trunk goes by the left foot."""
        return "" if self.unit != "step" else "right" if angle.startswith("right_") else "left"


def movement_name(exercise: str | None, angle: str | None) -> str:
    return exercise or f"repeated {words(angle or '')}"


def repetition_marks(repetitions: Iterable[Repetition]) -> Floats:
    """(repetition, 3), for those that the recording shows whole."""
    return np.reshape([(r.start, r.turn, r.end) for r in repetitions if not r.cut_off], (-1, 3))


def stride_marks(walk: Walk, side: str) -> Floats:
    """(stride, 3): a foot's heel strike, the other's, and its own next."""
    threes = zip(walk.steps, walk.steps[1:], walk.steps[2:], strict=False)
    strides = (three for three in threes if three[0].side == three[2].side == side)
    return np.reshape([[step.heel_strike for step in three] for three in strides], (-1, 3))


def time_normalised(recording: Recording, marks: Floats) -> tuple[Floats, NDArray[np.uint8]]:
    """Each angle and its `Status` at `PERCENTS` of each cycle: (cycle, point, angle)."""
    clock, shape = recording.signals.times, (len(marks), len(PERCENTS), len(ANGLES))
    times = marks[:, :1] + (marks[:, 2:] - marks[:, :1]) * PERCENTS / 100
    times = times.ravel().clip(clock[0], clock[-1])
    values = values_at(clock, recording.angles, times).reshape(shape)
    codes = np.where(recording.seen, Status.SEEN, Status.INFERRED).astype(np.uint8)
    known = ~np.isnan(values)
    # Angles are continuous, so a circling arm has gained a turn by each next cycle.
    means = np.nansum(values, axis=1, keepdims=True) / known.sum(axis=1, keepdims=True).clip(1)
    values -= 360 * np.floor((means + 150) / 360)
    return values, status_at(clock, codes, times).reshape(shape) * known


def _with_side(name: str, side: str | None) -> str:
    return f"{name}, {side}" if side else name


def _of_parts(name: str | None, angle: str | None, side: str | None, parts: list[Part]) -> Bout:
    done, events = tuple(p.repetition for p in parts if p.repetition), [p.event for p in parts]
    whole = RepetitionSet(parts[0].span[0], parts[-1].span[1], angle or "", len(done), done, name)
    measures = Measures(
        sets=(whole,) if done else (),
        sit_to_stands=tuple(event for event in events if isinstance(event, SitToStand)),
        jumps=tuple(event for event in events if isinstance(event, Jump)),
    )
    unit = "rise" if measures.sit_to_stands else "jump" if measures.jumps else "repetition"
    movement, marks = _with_side(movement_name(name, angle), side), repetition_marks(done)
    inferred, cycles = any(part.inferred for part in parts), {"": marks} if len(marks) else {}
    return Bout(movement, measures, len(parts), unit, angle, side, bool(name), inferred, cycles)


def _of_walks(name: str, walks: list[Walk]) -> Bout:
    marks = {s: np.concatenate([stride_marks(w, s) for w in walks]) for s in ("left", "right")}
    return Bout(
        name,
        Measures(walks=tuple(replace(walk, cycles={}) for walk in walks)),
        sum(len(walk.steps) for walk in walks),
        "step",
        inferred=any(walk.inferred for walk in walks),
        cycles={side: own for side, own in marks.items() if len(own)},
    )


def _of_tests(name: str, tests: list[ClinicalTest]) -> Bout:
    inferred = any(test.inferred for test in tests)
    return Bout(name, Measures(tests=tuple(tests)), len(tests), "attempt", inferred=inferred)


def _tests(measures: Measures) -> Iterable[ClinicalTest]:
    """A hold of the user's own exercise is timed as the built-in ones are."""
    yield from measures.tests
    names = {test.name for test in measures.tests}
    for hold in measures.holds:
        if hold.exercise not in names:
            timed = hold.start, hold.end, hold.duration, hold.duration, "s", None, hold.side
            yield ClinicalTest(hold.exercise, *timed, (), {"cut_off": hold.cut_off}, hold.inferred)


def _title(test: ClinicalTest) -> str:
    """A range of motion is that of one joint."""
    angles = [name.removeprefix("most_") for name in test.details if name.startswith("most_")]
    return f"{test.name} of {words(angles[0])}" if angles else _with_side(test.name, test.side)


def bouts_of(measures: Measures) -> list[Bout]:
    """The tests, and then each movement that is no piece of another."""
    tests: dict[str, list[ClinicalTest]] = defaultdict(list)
    for test in _tests(measures):
        tests[_title(test)].append(test)
    parts: dict[tuple[str | None, str | None, str | None], list[Part]] = defaultdict(list)
    walks: dict[str, list[Walk]] = defaultdict(list)
    leads: dict[str | None, str | None] = {}
    for one in (one for one in activities(measures) if not one.nested):
        if one.unit == "step" and one.name:
            walks[one.name] += [walk for walk in measures.walks if walk.start == one.start]
        lead = leads.setdefault(one.name, one.angle) if one.name else one.angle
        for part in one.parts:
            parts[one.name, lead, part.repetition.side if part.repetition else None].append(part)
    return [
        *(_of_tests(name, own) for name, own in tests.items()),
        *(_of_parts(*key, own) for key, own in parts.items()),
        *(_of_walks(name, own) for name, own in walks.items()),
    ]
