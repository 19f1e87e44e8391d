"""Finding what two recordings share, and which moment of one is which of the other."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from limbwise._core.body import smoothed
from limbwise.body.curves import Rows
from limbwise.measures.comparing.cycles import pair_cycles
from limbwise.measures.comparing.likeness import STILL, Pairing, likeness, shape_of, spread
from limbwise.measures.comparing.recording import UPRIGHT, Recording, activity
from limbwise.measures.comparing.warping import warp
from limbwise.measures.signals import RATE
from limbwise.support.arrays import Floats

_MARGIN = RATE // 2  # rows of rest that are kept around a movement
_ONSET = 0.1  # the activity by which a movement has begun
_RESTING = 0.15  # of the highest speed
_LONGEST_SWING = 3 * RATE
_MIN_COVERAGE = 0.5  # the share of one recording's activity that an alignment must hold
_MIN_LIKENESS = 0.7  # more than for cycles, since free warping finds some in anything
_GOOD_ENOUGH = 0.9  # the merit from which no other alignment is tried


@dataclass(frozen=True)
class _Side:
    """The rows of a recording in which the person is there."""

    rows: Rows
    postures: Floats
    #: Running total of the activity before each row.
    moved: Floats

    @property
    def still(self) -> bool:
        return spread(self.postures[_active(self.moved)]) < 1.5 * STILL

    def share(self, firsts: Floats | Rows, lasts: Floats | Rows) -> float:
        """Of the activity, between the recording's rows `firsts` and `lasts`."""
        start, end = (np.interp(rows, self.rows, self.moved) for rows in (firsts, lasts))
        return float((np.sum(end - start) + _ONSET) / (self.moved[-1] + _ONSET))


def _side(recording: Recording, postures: Floats) -> _Side:
    own = postures[recording.present]
    return _Side(recording.present, own, np.r_[0, np.cumsum(activity(own))[:-1]])


def _active(moved: Floats) -> slice:
    """From just before a running total of activity starts to rise until just after it stops."""
    if moved[-1] < 4 * _ONSET:
        return slice(0, len(moved))
    first, last = np.searchsorted(moved, [_ONSET, moved[-1] - _ONSET])
    return slice(max(first - _MARGIN, 0), min(last + _MARGIN + 1, len(moved)))


def _completed(ends: Rows, sides: tuple[_Side, _Side]) -> Rows:
    """(first and last, side). Where one has come to rest, the other finishes its swing: to cut it
    there would hide that it goes further."""
    ends = ends.copy()
    speeds = [np.gradient(side.moved) for side in sides]
    slow = [
        own <= _RESTING * own[first : last + 1].max()
        for own, (first, last) in zip(speeds, ends.T, strict=True)
    ]
    for (end, way), own in product(enumerate((-1, 1)), (0, 1)):
        if slow[1 - own][ends[end, 1 - own]]:
            onwards = slow[own][ends[end, own] :: way][:_LONGEST_SWING]
            if not onwards[0]:
                steps = onwards.argmax() + _MARGIN if onwards.any() else len(onwards)
                ends[end, own] = np.clip(ends[end, own] + way * steps, 0, len(slow[own]) - 1)
    return ends


def _trimmed(path: Rows, sides: tuple[_Side, _Side]) -> tuple[Rows, Floats]:
    """Without the ends in which only one moves, and the running total of what both do."""
    lag = np.maximum(np.arange(len(path)) - _MARGIN // 2, 0)
    before, after = (side.moved[rows] for side, rows in zip(sides, path.T, strict=True))
    shared = np.sqrt((before - before[lag]) * (after - after[lag])) / (_MARGIN // 2)
    moved = np.cumsum(np.roll(shared, -(_MARGIN // 4)))
    ends = _completed(path[_active(moved)][[0, -1]], sides)
    first = min(np.searchsorted(path[:, i], ends[0, i], "right") for i in (0, 1)) - 1
    last = max(np.searchsorted(path[:, i], ends[1, i]) for i in (0, 1))
    kept = slice(max(first, 0), last + 1)
    return path[kept], moved[kept]


def _closed(sides: tuple[_Side, _Side], before: slice, after: slice) -> Rows:
    path = warp(shape_of(sides[0].postures[before]), shape_of(sides[1].postures[after]))
    return path + np.array([before.start, after.start])


def _paths(sides: tuple[_Side, _Side]) -> Iterator[Rows]:
    """End to end first; then each as a part of the other, as after a lead-in or a late start."""
    spans = _active(sides[0].moved), _active(sides[1].moved)
    yield _closed(sides, *spans)
    for part in (0, 1):
        own, other = sides[part].postures[spans[part]], sides[1 - part].postures
        scale = np.hypot(spread(own), STILL)
        centres = np.median(sides[part].postures, axis=0), np.median(other, axis=0)
        for offset in (0, centres[0] - centres[1]):
            path = warp(own / scale, (other + offset) / scale, within=True)
            path = path + np.array([spans[part].start, 0])
            ends = _completed(_trimmed(path[:, ::-1] if part else path, sides)[0][[0, -1]], sides)
            yield _closed(sides, *(slice(first, last + 1) for first, last in ends.T))


def _evened(path: Rows, sides: tuple[_Side, _Side]) -> list[Floats]:
    """Each recording's own rows along the smoothed path, at the mean of their paces."""
    clock = path.mean(axis=1)
    points = np.linspace(clock[0], clock[-1], round(clock[-1] - clock[0]) + 1)
    places = [smoothed(np.interp(points, clock, own), 2) for own in path.T]
    return [
        np.interp(own, np.arange(len(side.rows)), side.rows)
        for side, own in zip(sides, places, strict=True)
    ]


def _whole(sides: tuple[_Side, _Side]) -> Pairing | None:
    if sides[0].still != sides[1].still and min(side.moved[-1] for side in sides) < 4 * _ONSET:
        return None
    best, best_merit = None, -np.inf
    for found in _paths(sides):
        path, moved = _trimmed(found, sides)
        alike = likeness(*(s.postures[p] for s, p in zip(sides, path.T, strict=True)))
        rows = _evened(path, sides)
        shares = [side.share(own[:1], own[-1:]) for side, own in zip(sides, rows, strict=True)]
        merit = alike - 0.5 * (1 - np.mean(shares))
        if alike >= _MIN_LIKENESS and max(shares) >= _MIN_COVERAGE and merit > best_merit:
            # Rest is never quite still, so the time is taken over the middle of the activity.
            middle = np.searchsorted(moved, moved[0] + np.array([0.05, 0.95]) * np.ptp(moved))
            before, after = np.diff(path[middle], axis=0).T / RATE
            seconds = (before, after) if np.ptp(moved) >= 4 * _ONSET else None
            best = Pairing("whole", (rows[0][None], rows[1][None]), seconds, alike)
            best_merit = merit
        if best_merit >= _GOOD_ENOUGH:
            break
    return best


def align(before: Recording, after: Recording) -> tuple[list[Pairing], list[float]]:
    """The movements that both show, and the share of each recording's activity that they hold."""
    columns = before.known & after.known
    if not np.delete(columns, UPRIGHT).any():
        return [], [0, 0]
    postures = before.postures(columns), after.postures(columns)
    sides = _side(before, postures[0]), _side(after, postures[1])

    def shares(pairings: list[Pairing]) -> list[float]:
        return [
            min(sum(side.share(p.rows[i][:, 0], p.rows[i][:, -1]) for p in pairings), 1)
            for i, side in enumerate(sides)
        ]

    pairings = pair_cycles((before, after), postures)
    gaits = [{walk.running for walk in r.measures.walks} for r in (before, after)]
    walk_and_run = all(gaits) and gaits[0].isdisjoint(gaits[1])
    if max(shares(pairings)) < _MIN_COVERAGE and not walk_and_run and (whole := _whole(sides)):
        pairings = [whole]
    return pairings, shares(pairings)
