"""The measures of both recordings side by side: counts, gait, rises and jumps."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.results import Change, MovementChange, change_of
from limbwise.measures.results import Measures, Step
from limbwise.support.arrays import Floats


@dataclass(frozen=True)
class Number:
    unit: str
    decimals: int
    #: One for each repetition, step, rise or jump.
    values: Callable[[Measures], Iterable[float | None]]
    #: What one recording may be off by: this much, and this share if it was lifted.
    error: float
    lifted_share: float = 0


def steps_of(measures: Measures, side: str | None = None) -> list[Step]:
    return [step for walk in measures.walks for step in walk.steps if side in (None, step.side)]


def _strides(measures: Measures) -> Iterable[tuple[float, float | None]]:
    """Seconds and metres of pairs of steps, so that a limp does not count as scatter."""
    for walk in measures.walks:
        steps = [step for step in walk.steps if step.duration]
        for pair in zip(steps[::2], steps[1::2], strict=False):
            lengths = [step.length for step in pair if step.length is not None]
            yield sum(step.duration or 0 for step in pair), sum(lengths) if lengths[1:] else None


def _depths(measures: Measures) -> list[float | None]:
    """Only of a recording with one exercise, since a mean over several says nothing."""
    sets = measures.sets if len({done.angle for done in measures.sets}) == 1 else ()
    return [repetition.depth for done in sets for repetition in done.repetitions]


#: By a test's unit. Any other has none.
SCORE_DECIMALS = {"s": 1, "m/s": 2}
NUMBERS = {
    "depth": Number("m", 2, _depths, 0.01, 0.1),
    "cadence": Number("steps/min", 0, lambda m: (120 / s for s, _ in _strides(m)), 2, 0.02),
    "speed": Number("m/s", 2, lambda m: (far and far / s for s, far in _strides(m)), 0.03, 0.08),
    "left_step_length": Number(
        "m", 2, lambda m: (s.length for s in steps_of(m, "left")), 0.02, 0.1
    ),
    "right_step_length": Number(
        "m", 2, lambda m: (s.length for s in steps_of(m, "right")), 0.02, 0.1
    ),
    "sit_to_stand_time": Number("s", 2, lambda m: (r.duration for r in m.sit_to_stands), 0.05, 0.1),
    "jump_height": Number("m", 2, lambda m: (jump.height for jump in m.jumps), 0.02, 0.15),
}


def _in_one_gait(both: list[Measures]) -> list[Measures]:
    """With their walks or their runs alone, whichever both have more steps of."""
    gaits = (
        [replace(m, walks=tuple(w for w in m.walks if w.running == running)) for m in both]
        for running in (False, True)
    )
    return max(gaits, key=lambda pair: min(len(steps_of(measures)) for measures in pair))


def _with_sets_at(measures: Measures, cycles: Floats) -> Measures:
    """With only the sets that have a turn in one of these (cycle, point) times."""
    sets = tuple(
        done
        for done in measures.sets
        if any(((cycles[:, 0] < r.turn) & (r.turn < cycles[:, -1])).any() for r in done.repetitions)
    )
    return replace(measures, sets=sets)


def compare_measures(
    before: Recording, after: Recording, movements: Sequence[MovementChange]
) -> dict[str, Change]:
    """Those that both recordings have. Repetitions are those of the first exercise compared."""
    changes, both = {}, (before, after)
    measures = [replace(recording.measures, sets=()) for recording in both]
    if exercise := next((m for m in movements if m.cycle != "stride"), None):
        measures = [
            _with_sets_at(before.measures, exercise.before.times),
            _with_sets_at(after.measures, exercise.after.times),
        ]
    measures = _in_one_gait(measures)
    counts = [sum(done.count for done in own.sets) for own in measures]
    if all(counts):
        changes["repetitions"] = Change(counts[0], counts[1], counts[1] - counts[0], None, None)
    for name, number in NUMBERS.items():
        if change := change_in(number, both, measures):
            changes[name] = change
    return changes


def change_in(
    number: Number, both: Sequence[Recording], measures: Sequence[Measures]
) -> Change | None:
    """`measures` are the part of each recording's that counts. None unless both have the number."""
    sides = [[v for v in number.values(own) if v is not None] for own in measures]
    if not all(sides):
        return None
    errors = [
        np.hypot(number.error, 0 if r.captured else number.lifted_share * np.mean(values))
        for r, values in zip(both, sides, strict=True)
    ]
    # Lengths that rest on different guesses of height differ for that reason alone.
    one_scale = both[0].motion.assumed_height == both[1].motion.assumed_height
    judged = one_scale or not number.unit.startswith("m")
    return change_of(sides[0], sides[1], np.hypot(*errors) if judged else np.nan)
