"""Sets and holds: the counter's, checked against what it cannot know of walks, flight and seats."""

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
_BESIDE_A_WALK = 2  # Seconds in which a stumble, a start or a turn is still gait.
_LOWEST_STEP = 0.1  # leg lengths
_HAVE_JUMPS = "burpee", "jumping jack"
#: Holds that are done on one side. Their prototypes stand on the left leg, or lie on the right.
_SIDE_OF_PROTOTYPE = {"single-leg stance": 0, "side plank": 1}

#: A set's name, and a row for each repetition: its start, turn and end, and 1 if it is cut off.
_Set = tuple[str | None, Floats]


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
    walks = signals.times[spans(walking) - np.arange(2)]
    found, held = counted(signals.motion, catalogue.core, walks)
    stated = catalogue.stated.name if catalogue.stated else None
    sets = [
        (exercise.name if (exercise := catalogue[place]) else None, table)
        for place, table, *_ in found
    ]
    sets = [one for one in sets if not _is_part_of_a_walk(one, walks)]
    sets = [
        (name, _whole_steps(signals, table) if name == "step-up" else table) for name, table in sets
    ]
    sets = _with_jumps(
        _with_rises(signals, sets, rises, stated), jumps, signals.motion.cuts, stated
    )
    named = {one.name: one for one in catalogue.exercises}
    described = (
        describe_set(signals, table, named[name] if name else None) for name, table in sets
    )
    in_order = sorted((one for one in described if one.count), key=lambda one: one.start)
    holds = [_hold(signals, catalogue, *hold[:5]) for hold in held]
    return in_order, [
        h for h in holds if not any(s.start < (h.start + h.end) / 2 < s.end for s in in_order)
    ]


def _is_part_of_a_walk(found: _Set, walks: Floats) -> bool:
    name, table = found
    is_near = np.abs(walks.reshape(-1, 1) - [table[0, 0], table[-1, 2]]) < _BESIDE_A_WALK
    return bool(is_near.any() and (name is None or len(table) == 1))


def _whole_steps(signals: Signals, table: Floats) -> Floats:
    """The way up and the way down pass through one pose, so the counter takes each for a swing."""
    starts, ends = signals.pelvis[signals.row(table[:, [0, 2]]), 1].T
    rows: list[Floats] = []
    is_up = False
    for row, climb in zip(table, (ends - starts) / signals.leg, strict=True):
        if is_up and climb < -_LOWEST_STEP:
            rows[-1] = np.r_[rows[-1][:2], row[2:]]
        else:
            rows.append(row)
        is_up = climb > _LOWEST_STEP
    return np.array(rows)


def _bouts(table: Floats, cuts: Floats, is_stated: bool) -> Iterator[Floats]:
    """Events that follow each other. A lone one is no set, unless the user says so."""
    ends = table[1:, 0] - table[:-1, 2] > core.LONGEST_REST
    for bout in np.split(
        table, np.flatnonzero(ends | (np.diff(cuts.searchsorted(table[:, 1])) > 0)) + 1
    ):
        if len(bout) > (0 if is_stated else 1):
            yield bout


def _overlap(a: Floats, b: Floats) -> bool:
    return bool(a[0, 0] < b[-1, 1] and b[0, 0] < a[-1, 1])


def _with_rises(
    signals: Signals, sets: list[_Set], rises: Sequence[SitToStand], stated: str | None
) -> list[_Set]:
    """Only the seat tells rising from squatting."""
    if stated not in (None, "sit to stand"):
        return sets
    table = np.zeros((len(rises), 4))
    for row, rise, until in zip(table, rises, [*(r.start for r in rises), np.inf][1:], strict=True):
        rows = signals.rows(rise.end, min(until, rise.end + core.LONGEST_REST))
        heights = signals.pelvis[rows, 1]
        is_over = ~(heights > heights[:1] - 0.9 * rise.rise)
        sits = is_over.any() and np.isfinite(heights[is_over.argmax()])
        row[:] = (
            rise.start,
            rise.end,
            signals.times[rows][is_over.argmax()] if sits else rise.end,
            not sits,
        )
    seated: list[_Set] = [
        ("sit to stand", bout) for bout in _bouts(table, signals.motion.cuts, stated is not None)
    ]
    others = [one for one in sets if not any(_overlap(one[1], bout) for _, bout in seated)]

    def checked(name: str | None, own: Floats) -> _Set:
        ankles = signals.joints[signals.rows(own[0, 0], own[-1, 2]), ANKLE : ANKLE + 2]
        has_no_seat = np.isfinite(ankles).mean() > 0.4 and not any(
            _overlap(own, row[None]) for row in table
        )
        if name != "sit to stand" or stated or not has_no_seat:
            return name, own
        # These are squats, which go the other way round: from one standing to the next.
        first = max(own[0, 0] - (own[0, 1] - own[0, 0]), signals.times[0])
        starts = np.r_[first, own[:-1, 1]]
        return "squat", np.c_[starts, own[:, 0], own[:, 1], starts == signals.times[0]]

    return seated + [checked(*one) for one in others]


def _with_jumps(
    sets: list[_Set], jumps: Sequence[Jump], cuts: Floats, stated: str | None
) -> list[_Set]:
    """A jump bends the knees twice, so it is counted by its flight."""
    if not jumps:
        return sets
    flights = np.array([(jump.take_off, jump.landing) for jump in jumps])
    middles = np.r_[-np.inf, (flights[1:, 0] + flights[:-1, 1]) / 2, np.inf]
    starts = np.maximum(flights[:, 0] - _AROUND_A_JUMP, middles[:-1])
    ends = np.minimum(flights[:, 1] + _AROUND_A_JUMP, middles[1:])
    kept: list[_Set] = []
    alone = np.ones(len(jumps), bool)
    for name, table in sets:
        if name in _HAVE_JUMPS or (name is not None and name == stated):
            alone &= (ends < table[0, 0]) | (starts > table[-1, 2])
            kept.append((name, table))
            continue
        is_free = table[:, 1] > np.r_[-np.inf, ends][np.searchsorted(starts, table[:, 1])]
        if is_free.all() or is_free.sum() > 1:
            kept.append((name, table[is_free]))
    table = np.c_[starts, flights.mean(axis=1), ends, np.zeros(len(jumps))][alone]
    bouts = list(_bouts(table, cuts, stated == "jump"))
    kept = [one for one in kept if not any(_overlap(one[1], bout) for bout in bouts)]
    return kept + [("jump" if stated in (None, "jump") else None, bout) for bout in bouts]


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
