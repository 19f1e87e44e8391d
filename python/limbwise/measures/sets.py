"""Sets and holds, from the core's counter."""

from collections.abc import Iterator, Sequence

import numpy as np

from limbwise._core import measures as core
from limbwise.body.curves import Flags, spans
from limbwise.body.motion import Motion, Status
from limbwise.body.skeleton import body_status
from limbwise.measures.catalogue import Catalogue
from limbwise.measures.repetitions import describe_set
from limbwise.measures.results import Hold, Jump, RepetitionSet, SitToStand
from limbwise.measures.signals import ANKLE, HIP, KNEE, SIDES, Signals
from limbwise.support.arrays import Floats

_AROUND_A_JUMP = 0.5  # Seconds of crouch and recovery, which are no squats.
_BETWEEN_WALKS = 4
_HAVE_JUMPS = "burpee", "jumping jack"
#: Holds that are done on one side. Their prototypes stand on the left leg, or lie on the right.
_SIDE_OF_PROTOTYPE = {"single-leg stance": 0, "side plank": 1}


def counted(
    motion: Motion, catalogue: core.Catalogue, skipped: Floats | Sequence[float] = ()
) -> "core._Counted":
    """`skipped` holds the starts and ends of stretches to leave out, in seconds."""
    stretches = np.r_[np.reshape(skipped, (-1, 2)), np.repeat(motion.cuts, 2).reshape(-1, 2)]
    seen = body_status(motion) == Status.SEEN
    in_order = stretches[np.argsort(stretches[:, 0])]
    return core.count(catalogue, motion.times, motion.body(), seen, in_order)


def find_sets(
    signals: Signals,
    catalogue: Catalogue,
    walking: Flags,
    jumps: Sequence[Jump],
    rises: Sequence[SitToStand],
) -> tuple[list[RepetitionSet], list[Hold]]:
    """Each in order of time."""
    walks = signals.times[spans(walking) - [0, 1]].ravel()
    # A stumble between two bouts is still gait.
    walks = np.delete(
        walks,
        np.add.outer(2 * np.flatnonzero(walks[2::2] - walks[1:-1:2] < _BETWEEN_WALKS), [1, 2]),
    )
    found, held = counted(signals.motion, catalogue.core, walks)
    if catalogue.stated is None:
        found = _told_by_the_seat(signals, catalogue, found, rises, walks)
    # A jump bends the knees twice, so it is counted by its flight.
    around = np.reshape([(j.take_off, j.landing) for j in jumps], (-1, 2)) + np.multiply(
        [-1, 1], _AROUND_A_JUMP
    )
    sets, left = [], np.ones(len(jumps), bool)
    for place, table, *_ in found:
        exercise, whole, start, end = catalogue[place], len(table), table[0, 0], table[-1, 2]
        if exercise and (exercise.name in _HAVE_JUMPS or exercise is catalogue.stated):
            left &= (around[:, 1] < table[0, 0]) | (around[:, 0] > table[-1, 2])
        else:
            after = np.searchsorted(around[:, 0], table[:, 1])
            table = table[table[:, 1] > np.r_[-np.inf, around[:, 1]][after]]
        # Beside a walk or a jump, a lone or nameless movement is a part of that.
        by_walk = np.any(abs(walks[:, None] - [start, end]) < _BETWEEN_WALKS / 2)
        is_lone = len(table) < 2 and (by_walk or len(table) < whole)
        if len(table) and not is_lone and (exercise or not by_walk):
            sets.append(describe_set(signals, table, exercise))
    jump = next(one for one in catalogue.exercises if one.name == "jump")
    for table in _bouts(around[left], catalogue.stated is jump):
        sets.append(describe_set(signals, table, jump))
    sets = sorted((one for one in sets if one.count), key=lambda one: one.start)
    return sets, [_hold(signals, catalogue, *hold[:5]) for hold in held]


def _told_by_the_seat(
    signals: Signals,
    catalogue: Catalogue,
    found: list["core._Set"],
    rises: Sequence[SitToStand],
    walks: Floats,
) -> list["core._Set"]:
    """Only the seat tells rising from squatting, and the counter does not know of it."""
    ends, sets = np.array([rise.end for rise in rises]), []
    for one in found:
        exercise, (start, end) = catalogue[one[0]], (one[1][0, 0], one[1][-1, 2])
        name, risen = exercise and exercise.name, np.sum((ends > start - 1) & (ends < end + 3))
        shows_seat = (
            np.isfinite(signals.joints[signals.rows(start, end), ANKLE : ANKLE + 2]).mean() > 0.4
        )
        wanted = "sit to stand" if 2 * risen > len(one[1]) else "squat"
        if shows_seat and name in (("sit to stand",) if wanted == "squat" else ("squat", None)):
            part = signals.motion.between(start - core.LONGEST_REST, end + core.LONGEST_REST)
            again = counted(part, catalogue.stating(wanted), walks)[0]
            sets += [own for own in again if own[1][0, 1] < end and own[1][-1, 1] > start]
        else:
            sets.append(one)
    return sets


def _bouts(around: Floats, stated: bool) -> Iterator[Floats]:
    """Jumps that follow each other, as a table of repetitions. A lone one is no set."""
    for bout in np.split(
        around, np.flatnonzero(around[1:, 0] - around[:-1, 1] > core.LONGEST_REST) + 1
    ):
        if len(bout) > (0 if stated else 1):
            ends = np.minimum(bout[:, 1], np.r_[(bout[1:, 0] + bout[:-1, 1]) / 2, np.inf])
            starts = np.maximum(bout[:, 0], np.r_[-np.inf, ends[:-1]])
            yield np.c_[starts, bout.mean(axis=1), ends, np.zeros(len(bout))]


def _hold(
    signals: Signals,
    catalogue: Catalogue,
    place: int,
    start: float,
    end: float,
    mirrored: bool,
    cut_off: bool,
) -> Hold:
    name = catalogue.exercises[place].name
    side = SIDES[_SIDE_OF_PROTOTYPE[name] ^ mirrored] if name in _SIDE_OF_PROTOTYPE else None
    rows = signals.rows(start, end)
    inferred = all(signals.inferred(rows, [HIP + own, KNEE + own]) for own in (0, 1))
    return Hold(start, end, end - start, name, side, cut_off, inferred)
