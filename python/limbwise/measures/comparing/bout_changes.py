"""Every measure of one movement in two recordings, with the margins that `compare` gives.

Each recording is read in its own cycles, so its values are the same whatever it is held against.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np

from limbwise import _core
from limbwise.measures.comparing.alignment import Pairing
from limbwise.measures.comparing.angles import compare_angles
from limbwise.measures.comparing.bouts import PERCENTS, Bout, bouts_of
from limbwise.measures.comparing.numbers import NUMBERS, SCORE_DECIMALS, Number, change_in, steps_of
from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.results import (
    AngleChange,
    Change,
    ScoreChange,
    SharedError,
    change_of,
)
from limbwise.measures.results import ClinicalTest
from limbwise.support.arrays import Floats

_Own = TypeVar("_Own")
_Pair = tuple[_Own, _Own]
_Values = list[float]

_STEP_ERROR = 0.03  # seconds, in one recording's mean; see docs/methods/measures.md


def _of_steps(name: str, side: str | None = None) -> Number:
    return Number("s", 2, lambda m: (getattr(s, name) for s in steps_of(m, side)), _STEP_ERROR)


_NUMBERS = NUMBERS | {
    "left_step_time": _of_steps("duration", "left"),
    "right_step_time": _of_steps("duration", "right"),
    "left_contact_time": _of_steps("contact_time", "left"),
    "right_contact_time": _of_steps("contact_time", "right"),
    "flight_time": _of_steps("flight_time"),
}


class Measure(NamedTuple):
    #: Such as "cadence"; or for an angle, "peak", "lowest" or "range".
    name: str
    unit: str
    decimals: int
    angle: str | None = None


@dataclass(frozen=True)
class Trial:
    """A movement in the recording of this name."""

    name: str
    #: The visit's number, and its label.
    visit: int
    label: str
    bout: Bout
    #: Gives the recording, which need not stay in memory between calls.
    load: Callable[[], Recording]


@dataclass
class Changes:
    found: dict[Measure, Change] = field(default_factory=dict)
    #: The angles that were filled in for over a tenth of their cycles.
    inferred: set[str] = field(default_factory=set)
    #: Degrees between the cameras' lines of sight, if both are known.
    view: float | None = None


def is_lower_bound(test: ClinicalTest) -> bool:
    return bool(test.details.get("cut_off"))


def _timed(cycle: str, before: _Values, after: _Values) -> Change:
    return Change(*_core.measures.duration_change(cycle, before, after))


def _each(values: Iterable[float | None], scatter: bool) -> _Values:
    """Their mean alone has no scatter."""
    known = [value for value in values if value is not None]
    return known if scatter or not known else [fmean(known)]


def _number(
    number: Number, bouts: _Pair[Bout], both: _Pair[Recording], scatter: bool
) -> Change | None:
    own = replace(number, values=lambda measures: _each(number.values(measures), scatter))
    return change_in(own, both, [bout.measures for bout in bouts])


def _score(bouts: _Pair[Bout], both: _Pair[Recording], scatter: bool) -> tuple[Measure, Change]:
    tests = [bout.measures.tests for bout in bouts]
    before, after = (_each((test.score for test in own), scatter) for own in tests)
    unit, change = tests[0][0].unit, change_of(before, after, np.nan)
    if unit == "s" and not any(map(is_lower_bound, tests[0] + tests[1])):
        change = _timed("whole", before, after)
    elif unit == "°":
        margins = [fmean(test.margin or np.nan for test in own) for own in tests]
        change = change_of(before, after, math.hypot(*margins))
    elif unit in ("cm", "m/s"):
        like, scale = (NUMBERS["jump_height"], 100) if unit == "cm" else (NUMBERS["speed"], 1)
        # Neither rests on the person's height, so it is not given the unit of a length.
        number = replace(
            like, unit="", error=scale * like.error, values=lambda m: (t.score for t in m.tests)
        )
        change = _number(number, bouts, both, scatter) or change
    return Measure("score", unit, SCORE_DECIMALS.get(unit, 0)), change


def compare_scores(before: Recording, after: Recording) -> dict[str, ScoreChange]:
    """Of the tests that both show. A jump's score is its height, which is compared already."""
    first, second = (
        {bout.movement: bout for bout in bouts_of(own.measures) if bout.measures.tests}
        for own in (before, after)
    )
    scores = {}
    for name in (name for name in first if name in second):
        bouts = first[name], second[name]
        measure, change = _score(bouts, (before, after), scatter=True)
        cut_off = any(is_lower_bound(test) for bout in bouts for test in bout.measures.tests)
        if measure.unit != "cm":
            scores[name] = ScoreChange(**vars(change), unit=measure.unit, cut_off=cut_off)
    return scores


def _phases(bouts: _Pair[Bout]) -> Iterator[tuple[Measure, Change]]:
    """How well a phase is timed is not known. A chair test's rises are a movement of their own."""
    phases = [[p for test in bout.measures.tests for p in test.phases] for bout in bouts]
    for name in dict.fromkeys(p.name for p in phases[0] if not p.name.startswith("rise ")):
        before, after = ([p.end - p.start for p in own if p.name == name] for own in phases)
        if after:
            yield Measure(name.replace(" ", "_"), "s", 2), change_of(before, after, np.nan)


def _rows(recording: Recording, marks: Floats, turn: float) -> Floats:
    """(cycle, point): fractional rows, with each cycle's turn at the share `turn`."""
    clock = recording.signals.times
    rows = np.interp(marks, clock, np.arange(len(clock)))
    return np.array([np.interp(PERCENTS / 100, [0, turn, 1], own) for own in rows])


def _angles(
    bouts: _Pair[Bout], both: _Pair[Recording], key: str, scatter: bool
) -> tuple[dict[str, AngleChange], SharedError | None]:
    """Those that are read in the cycles of this key."""
    marks = [bout.cycles[key] for bout in bouts]
    marks = marks if scatter else [own[[len(own) // 2]] for own in marks]
    turn = fmean(np.mean((own[:, 1] - own[:, 0]) / (own[:, 2] - own[:, 0])) for own in marks)
    before, after = (
        _rows(*pair, min(max(turn, 0.2), 0.8)) for pair in zip(both, marks, strict=True)
    )
    pairing = Pairing(
        "stride" if key else "repetition", bouts[0].angle or "", (before, after), None, 1
    )
    angles, _, _, shared = compare_angles(both, pairing)
    return {name: one for name, one in angles.items() if bouts[0].cycles_for(name) == key}, shared


def changes_between(before: Trial, after: Trial, scatter: bool = True) -> Changes:
    """Those measures that both have. A trial against itself gives its own values.

    Without `scatter`, only the margins are of use: they are those of measuring alone.
    """
    first, second = bouts = before.bout, after.bout
    both, changes = (before.load(), after.load()), Changes()
    if first.measures.tests:
        changes.found |= [_score(bouts, both, scatter), *_phases(bouts)]
    elif first.unit != "step":
        changes.found[Measure("count", "", 0)] = change_of(first.count, second.count, np.nan)
    if "" in first.cycles and "" in second.cycles:
        seconds = (_each(np.ptp(bout.cycles[""], axis=1), scatter) for bout in bouts)
        changes.found[Measure("repetition_time", "s", 2)] = _timed("repetition", *seconds)
    for name, number in _NUMBERS.items():
        if change := _number(number, bouts, both, scatter):
            changes.found[Measure(name, number.unit, number.decimals)] = change
    for key in (key for key in first.cycles if key in second.cycles):
        angles, shared = _angles(bouts, both, key, scatter)
        changes.view = shared.view if shared else changes.view
        changes.inferred |= {name for name, angle in angles.items() if angle.inferred}
        for name, angle in angles.items():
            figures = (item for item in angle.figures().items() if item[0] != "mean")
            changes.found |= {Measure(figure, "°", 0, name): one for figure, one in figures}
    return changes
