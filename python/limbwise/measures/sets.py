"""Sets and holds, from the core's counter."""

from collections.abc import Iterator, Sequence

import numpy as np

from limbwise._core import measures as core
from limbwise.body.curves import Flags, spans
from limbwise.body.motion import Motion, Status
from limbwise.body.skeleton import body_status
from limbwise.measures.catalogue import Catalogue
from limbwise.measures.repetitions import describe_set
from limbwise.measures.results import Hold, Jump, RepetitionSet
from limbwise.measures.signals import HIP, KNEE, SIDES, Signals
from limbwise.support.arrays import Floats

_AROUND_A_JUMP = 0.5  # Seconds of crouch and recovery, which are no squats.
_HAVE_JUMPS = "burpee", "jumping jack"
#: Holds that are done on one side. Their prototypes stand on the left leg, or lie on the right.
_SIDE_OF_PROTOTYPE = {"single-leg stance": 0, "side plank": 1}


def counted(motion: Motion, catalogue: core.Catalogue, skipped: Floats | Sequence[float] = ()) -> "core._Counted":
    """`skipped` holds the starts and ends of stretches to leave out, in seconds."""
    stretches = np.r_[np.reshape(skipped, (-1, 2)), np.repeat(motion.cuts, 2).reshape(-1, 2)]
    seen = body_status(motion) == Status.SEEN
    in_order = stretches[np.argsort(stretches[:, 0])]
    return core.count(catalogue, motion.times, motion.body(), seen, in_order)


def find_sets(
    signals: Signals, catalogue: Catalogue, walking: Flags, jumps: Sequence[Jump]
) -> tuple[list[RepetitionSet], list[Hold]]:
    """Each in order of time."""
    found, held = counted(signals.motion, catalogue.core, signals.times[spans(walking) - [0, 1]])
    # A jump bends the knees twice, so it is counted by its flight.
    around = np.reshape([(j.take_off, j.landing) for j in jumps], (-1, 2)) + np.multiply([-1, 1], _AROUND_A_JUMP)
    sets, left = [], np.ones(len(jumps), bool)
    for place, table, *_ in found:
        exercise = catalogue[place]
        if exercise and (exercise.name in _HAVE_JUMPS or exercise is catalogue.stated):
            left &= (around[:, 1] < table[0, 0]) | (around[:, 0] > table[-1, 2])
        else:
            after = np.searchsorted(around[:, 0], table[:, 1])
            table = table[table[:, 1] > np.r_[-np.inf, around[:, 1]][after]]
        if len(table):
            sets.append(describe_set(signals, table, exercise))
    jump = next(one for one in catalogue.exercises if one.name == "jump")
    for table in _bouts(around[left], catalogue.stated is jump):
        sets.append(describe_set(signals, table, jump))
    sets = sorted((one for one in sets if one.count), key=lambda one: one.start)
    return sets, [_hold(signals, catalogue, *hold[:5]) for hold in held]


def _bouts(around: Floats, stated: bool) -> Iterator[Floats]:
    """Jumps that follow each other, as a table of repetitions. A lone one is no set."""
    for bout in np.split(around, np.flatnonzero(around[1:, 0] - around[:-1, 1] > core.LONGEST_REST) + 1):
        if len(bout) > (0 if stated else 1):
            ends = np.minimum(bout[:, 1], np.r_[(bout[1:, 0] + bout[:-1, 1]) / 2, np.inf])
            starts = np.maximum(bout[:, 0], np.r_[-np.inf, ends[:-1]])
            yield np.c_[starts, bout.mean(axis=1), ends, np.zeros(len(bout))]


def _hold(
    signals: Signals, catalogue: Catalogue, place: int, start: float, end: float, mirrored: bool, cut_off: bool
) -> Hold:
    name = catalogue.exercises[place].name
    side = SIDES[_SIDE_OF_PROTOTYPE[name] ^ mirrored] if name in _SIDE_OF_PROTOTYPE else None
    rows = signals.rows(start, end)
    inferred = all(signals.inferred(rows, [HIP + own, KNEE + own]) for own in (0, 1))
    return Hold(start, end, end - start, name, side, cut_off, inferred)
