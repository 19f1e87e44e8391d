"""Every measure of one movement in two recordings, with the margins that `compare` gives.

Each recording is read in its own cycles, so its values are the same whatever it is held against.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from limbwise import _core
from limbwise.measures.comparing.alignment import Pairing
from limbwise.measures.comparing.angles import compare_angles
from limbwise.measures.comparing.bouts import PERCENTS, Bout
from limbwise.measures.comparing.numbers import NUMBERS, Number, change_in, steps_of
from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.results import Change, change_of
from limbwise.measures.results import ClinicalTest
from limbwise.support.arrays import Floats

_STEP_ERROR = 0.03  # seconds, in one recording's mean; docs/measures.md has the errors of timing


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


def _timed(cycle: str, before: Floats | list[float], after: Floats | list[float]) -> Change:
    return Change(*_core.measures.duration_change(cycle, before, after))


def _score(first: Bout, second: Bout, both: tuple[Recording, Recording]) -> tuple[Measure, Change]:
    tests = first.measures.tests, second.measures.tests
    before, after = ([test.score for test in own] for own in tests)
    unit, change = tests[0][0].unit, change_of(before, after, np.nan)
    if unit == "s" and not any(map(is_lower_bound, tests[0] + tests[1])):
        change = _timed("whole", before, after)
    elif unit == "°":
        margins = [np.mean([test.margin or np.nan for test in own]) for own in tests]
        change = change_of(before, after, np.hypot(*margins))
    elif unit in ("cm", "m/s"):
        like, scale = (NUMBERS["jump_height"], 100) if unit == "cm" else (NUMBERS["speed"], 1)
        # Neither rests on the person's height, so the unit is not given as that of a length.
        number = Number(
            "", 0, lambda m: (t.score for t in m.tests), scale * like.error, like.lifted_share
        )
        change = change_in(number, both, [first.measures, second.measures]) or change
    return Measure("score", unit, {"s": 1, "m/s": 2}.get(unit, 0)), change


def _phases(first: Bout, second: Bout) -> Iterator[tuple[Measure, Change]]:
    """How well a phase is timed is not known. A chair test's rises are a movement of their own."""
    phases = [[p for test in bout.measures.tests for p in test.phases] for bout in (first, second)]
    for name in dict.fromkeys(p.name for p in phases[0] if not p.name.startswith("rise ")):
        before, after = ([p.end - p.start for p in own if p.name == name] for own in phases)
        if after:
            yield Measure(name.replace(" ", "_"), "s", 2), change_of(before, after, np.nan)


def _rows(recording: Recording, marks: Floats, turn: float) -> Floats:
    """(cycle, point): fractional rows, with each cycle's turn at the share `turn`."""
    clock = recording.signals.times
    rows = np.interp(marks, clock, np.arange(len(clock)))
    return np.array([np.interp(PERCENTS / 100, [0, turn, 1], own) for own in rows])


def _add_angles(
    changes: Changes, first: Bout, second: Bout, both: tuple[Recording, Recording], key: str
) -> None:
    marks = first.cycles[key], second.cycles[key]
    turn = np.mean([np.mean((m[:, 1] - m[:, 0]) / (m[:, 2] - m[:, 0])) for m in marks])
    before, after = (
        _rows(*pair, float(np.clip(turn, 0.2, 0.8))) for pair in zip(both, marks, strict=True)
    )
    pairing = Pairing(
        "stride" if key else "repetition", first.angle or "", (before, after), None, 1
    )
    angles, _, _, shared = compare_angles(both, pairing)
    changes.view = shared.view if shared else changes.view
    for angle, found in angles.items():
        if first.cycles_for(angle) == key:
            figures = (item for item in found.figures().items() if item[0] != "mean")
            changes.found |= {Measure(name, "°", 0, angle): change for name, change in figures}
            changes.inferred |= {angle} if found.inferred else set()


def changes_between(before: Trial, after: Trial) -> Changes:
    """Those measures that both have. A trial against itself gives its own values."""
    first, second, both = before.bout, after.bout, (before.load(), after.load())
    changes = Changes()
    if first.measures.tests:
        changes.found |= [_score(first, second, both), *_phases(first, second)]
    elif first.unit != "step":
        counts = change_of(first.count, second.count, np.nan)
        changes.found[Measure("count", "", 0)] = counts
    if "" in first.cycles and "" in second.cycles:
        seconds = (np.ptp(bout.cycles[""], axis=1) for bout in (first, second))
        changes.found[Measure("repetition_time", "s", 2)] = _timed("repetition", *seconds)
    for name, number in _NUMBERS.items():
        if change := change_in(number, both, [first.measures, second.measures]):
            changes.found[Measure(name, number.unit, number.decimals)] = change
    for key in first.cycles:
        if key in second.cycles:
            _add_angles(changes, first, second, both, key)
    return changes
