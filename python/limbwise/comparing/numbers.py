"""The measures of both recordings side by side: counts, gait, rises and jumps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from limbwise.comparing.recording import Recording
from limbwise.comparing.results import Change
from limbwise.comparing.uncertainty import change_of
from limbwise.measures import Measures, Step


@dataclass(frozen=True)
class Number:
    unit: str
    decimals: int
    #: One for each repetition, step, rise or jump.
    values: Callable[[Measures], Iterable[float | None]]
    #: What one recording may be off by: this much, and this share if it was lifted.
    error: float
    lifted_share: float = 0


def _steps(measures: Measures, side: str | None = None) -> list[Step]:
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


NUMBERS = {
    "depth": Number("m", 2, _depths, 0.01, 0.1),
    "cadence": Number("steps/min", 0, lambda m: (120 / s for s, _ in _strides(m)), 2, 0.02),
    "speed": Number("m/s", 2, lambda m: (far and far / s for s, far in _strides(m)), 0.03, 0.08),
    "left_step_length": Number("m", 2, lambda m: (s.length for s in _steps(m, "left")), 0.02, 0.1),
    "right_step_length": Number(
        "m", 2, lambda m: (s.length for s in _steps(m, "right")), 0.02, 0.1
    ),
    "sit_to_stand_time": Number("s", 2, lambda m: (r.duration for r in m.sit_to_stands), 0.05, 0.1),
    "jump_height": Number("m", 2, lambda m: (jump.height for jump in m.jumps), 0.02, 0.15),
}


def compare_measures(before: Recording, after: Recording) -> dict[str, Change]:
    """Those that both recordings have."""
    changes, both = {}, (before, after)
    counts = [sum(done.count for done in recording.measures.sets) for recording in both]
    if all(counts):
        changes["repetitions"] = Change(counts[0], counts[1], counts[1] - counts[0], None, None)
    # Lengths that rest on different guesses of height differ for that reason alone.
    one_scale = before.motion.assumed_height == after.motion.assumed_height
    for name, number in NUMBERS.items():
        sides = [[v for v in number.values(r.measures) if v is not None] for r in both]
        if all(sides):
            errors = [
                np.hypot(number.error, 0 if r.captured else number.lifted_share * np.mean(values))
                for r, values in zip(both, sides, strict=True)
            ]
            judged = one_scale or not number.unit.startswith("m")
            changes[name] = change_of(sides[0], sides[1], np.hypot(*errors) if judged else np.nan)
    return changes
