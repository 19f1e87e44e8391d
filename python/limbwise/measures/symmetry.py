"""Left against right, where both sides do the same work: together, in turn, or a set each."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from limbwise.body.curves import Rows, ranges
from limbwise.body.skeleton import is_lifted, with_side
from limbwise.measures.repetitions import MIN_RANGE, names_of
from limbwise.measures.results import RepetitionSet, Symmetry, Walk
from limbwise.measures.signals import SHOULDER, SIDES, Signals, joints_of, known, mean_known
from limbwise.support.arrays import Floats
from limbwise.support.statistics import student_quantile

_LEGS = "hip_flexion", "hip_abduction", "knee_flexion", "ankle_flexion"
_ARMS = "shoulder_flexion", "shoulder_abduction", "shoulder_rotation", "elbow_flexion"
_GAIT = "hip_flexion", "knee_flexion", "ankle_flexion", "shoulder_flexion"
#: Degrees by which the angles of a captured motion are taken to be off, nine times in ten.
CAPTURE_MARGIN = 3.0
_MAX_MARGINS = 40  # Rows of a set or walk at which the lifter's margins are found.

#: For each side, the start and end of its cycles.
Cycles = list[list[tuple[float, float]]]


def of_sets(signals: Signals, sets: list[RepetitionSet]) -> Iterator[Symmetry]:
    """A set for one side is held against the next of the same exercise for the other."""
    waiting: dict[tuple[str, bool, int], tuple[float, list[tuple[float, float]]]] = {}
    for found in sets:
        angles = next((limb for limb in (_LEGS, _ARMS) if found.angle in limb), ())
        whole = [r for r in found.repetitions if not r.cut_off]
        cycles = [[(r.start, r.end) for r in whole if r.side in (side, None)] for side in SIDES]
        start = found.start
        # A single repetition on the other side does not make an exercise two-sided.
        if angles and min(map(len, cycles)) < max(map(len, cycles)) / 3:
            side = int(len(cycles[1]) > len(cycles[0]))
            exercise = found.angle, _rises(signals, found, SIDES[side])
            if (other := waiting.pop((*exercise, 1 - side), None)) is None:
                waiting[(*exercise, side)] = start, cycles[side]
                continue
            start, cycles[1 - side] = other
        yield from _compared(signals, start, found.end, "repetitions", angles, cycles)


def _rises(signals: Signals, found: RepetitionSet, side: str) -> bool:
    """Whether the leading angle grows on the way out, as in flexion and not in extension."""
    starts, peaks = np.array([(r.start, r.peak) for r in found.repetitions if r.side == side]).T
    return mean_known(peaks - signals.angles[with_side(side, found.angle)][signals.row(starts)]) > 0


def of_walk(signals: Signals, walk: Walk) -> Iterator[Symmetry]:
    """Over whole strides. Any stride holds one cycle of each side."""
    strikes = [step.heel_strike for step in walk.steps]
    strides = list(zip(strikes[:-2:2], strikes[2::2], strict=True))
    angles: tuple[str, ...] = _GAIT
    if np.isnan(signals.middle(SHOULDER)[signals.rows(walk.start, walk.end)]).all():
        angles = "hip_flexion_pelvis", *_GAIT
    yield from _compared(signals, walk.start, walk.end, "walk", angles, [strides, strides])


def _compared(
    signals: Signals,
    start: float,
    end: float,
    during: Literal["repetitions", "walk"],
    angles: tuple[str, ...],
    cycles: Cycles,
) -> Iterator[Symmetry]:
    if not all(cycles) or not angles:
        return
    bounds: list[Rows] = [signals.row(np.array(own).T) for own in cycles]
    rows = signals.rows(start, end)
    margins = signals.margins(
        np.arange(rows.start, rows.stop, 1 + len(signals.times[rows]) // _MAX_MARGINS)
    )
    for angle in angles:
        names = names_of(angle)
        lefts, rights = (ranges(signals.angles[n], *b) for n, b in zip(names, bounds, strict=True))
        left, right = mean_known(lefts), mean_known(rights)
        if np.isnan(left + right) or max(left, right) < MIN_RANGE:
            continue
        paired = cycles[0] == cycles[1]
        scatter = (
            _scatter(lefts - rights) if paired else np.hypot(_scatter(lefts), _scatter(rights))
        )
        margin = scatter
        if is_lifted(signals.motion):  # An export has lost its angles' margins, and gets none.
            # The lifter's error lasts the whole take, so no number of cycles makes it smaller.
            lifter = [mean_known(margins.get(name, [])) for name in names]
            margin = np.linalg.norm([np.nan_to_num(scatter), *lifter])
        # Frames may miss a sharp peak on one side every time.
        missed = max(left, right) * (4 * signals.step / np.diff(cycles[0]).mean()) ** 2
        margin = np.maximum(np.hypot(margin, missed), CAPTURE_MARGIN)
        yield Symmetry(
            start=start,
            end=end,
            during=during,
            angle=angle,
            left=left,
            right=right,
            difference=left - right,
            percent=200 * (left - right) / (left + right),
            margin=known(margin),
            exceeds=bool(abs(left - right) > margin),
            inferred=signals.inferred(rows, joints_of(names[0]) + joints_of(names[1])),
        )


def _scatter(values: Floats) -> float:
    """Half the width of the mean's 90% interval; NaN for fewer than two values."""
    values = values[~np.isnan(values)]
    if (free := len(values) - 1) < 1:
        return np.nan
    return float(student_quantile(0.95, free) * values.std(ddof=1) / np.sqrt(len(values)))
