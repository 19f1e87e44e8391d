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
    ends = np.array([rise.end for rise in rises])

    def has_rises(table: Floats) -> bool:
        return 2 * np.sum((ends > table[0, 0] - 1) & (ends < table[-1, 2] + 1)) > len(table)

    def shows_no_seat(place: int, table: Floats) -> bool:
        ankles = signals.joints[signals.rows(table[0, 0], table[-1, 2]), ANKLE : ANKLE + 2]
        seated = place >= 0 and catalogue.exercises[place].name == "sit to stand"
        return bool(seated and not has_rises(table) and np.isfinite(ankles).mean() > 0.4)

    def overlap(a: Floats, b: Floats) -> bool:
        return bool(a[0, 1] <= b[-1, 2] and a[-1, 1] >= b[0, 0])

    def stating(name: str) -> list["core._Set"]:
        return counted(signals.motion, catalogue.stating(name), walks)[0]

    better = [one for one in stating("sit to stand") if has_rises(one[1])] if len(rises) > 1 else []
    if squats := [table for place, table, *_ in found if shows_no_seat(place, table)]:
        again = [one for one in stating("squat") if any(overlap(one[1], own) for own in squats)]
        better += [one for one in again if not any(overlap(one[1], own[1]) for own in better)]
    return better + [
        one
        for one in found
        if not (shows_no_seat(*one[:2]) or any(overlap(one[1], own[1]) for own in better))
    ]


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
