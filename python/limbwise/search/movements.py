"""Saying what happens when in a motion, from a library."""

from bisect import bisect_left, insort
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

import numpy as np

from limbwise._core import InputError, search
from limbwise.body.motion import Motion, checked
from limbwise.formats.motion_file import read_motion
from limbwise.search.features import Features
from limbwise.search.library import Library
from limbwise.search.options import MatchOptions
from limbwise.search.queries import Match, query_of
from limbwise.support.arrays import Floats

_SHORTEST_UNMATCHED = 0.5  # seconds
# The share of a window by which library times may jump, and still count as continuing.
_MAX_JUMP = 0.25
_START = attrgetter("start")


@dataclass(frozen=True)
class Movement:
    """A stretch of a motion, in seconds, and the library's nearest entry to it."""

    start: float
    end: float
    #: Whether `nearest` is near enough to count as the same movement.
    matched: bool
    nearest: Match | None
    #: The matches that a matched stretch was joined from, each with its own times.
    pieces: "tuple[Movement, ...]" = field(default=(), repr=False, compare=False)


@cache
def prototypes() -> list[tuple[str, Motion]]:
    """Returns the built-in (name, motion)s. Some have two styles; those of legs leave arms free."""
    folder = Path(__file__).parents[1] / "data" / "movements"
    return [
        (path.stem.partition("-")[0].replace("_", " "), read_motion(path))
        for path in sorted(folder.glob("*.npz"))
    ]


def find_movements(
    motion: Motion, library: Library | None = None, options: MatchOptions | None = None
) -> list[Movement]:
    """Returns the motion cut into `Movement`s in order of time, each matched or unmatched.

    With no library, each built-in prototype is looked for, whole, in the motion. With one, the
    motion is looked up in it a window at a time.
    """
    options, shots = options or MatchOptions(), checked(motion).shots()
    return [movement for shot in shots for movement in _of_shot(shot, library, options)]


def _of_shot(motion: Motion, library: Library | None, options: MatchOptions) -> list[Movement]:
    join: Callable[[Movement, Movement], Movement | None]
    if library is None:
        found, join = _spot_prototypes(motion, options), _repeated
    else:
        found = _look_up_windows(motion, library, options)
        join = partial(_continued, _MAX_JUMP * options.window)

    kept, candidates = _ByTime(), _ByTime()
    for movement in found:
        candidates.add(movement)
        if movement.matched and not kept.overlapping(movement, search.RIVAL_OVERLAP):
            kept.add(movement)
    timeline: list[Movement] = []
    reached = float(motion.times[0])
    for movement in kept.movements:
        if movement.start - reached > _SHORTEST_UNMATCHED:
            timeline.append(_unmatched(reached, movement.start, candidates))
        if timeline and timeline[-1].matched and (joined := join(timeline[-1], movement)):
            timeline[-1] = replace(joined, pieces=(*timeline[-1].pieces, movement))
        else:
            start = max(movement.start, reached)
            timeline.append(replace(movement, start=start, pieces=(movement,)))
        reached = movement.end
    if not timeline or motion.times[-1] - reached > _SHORTEST_UNMATCHED:
        timeline.append(_unmatched(reached, float(motion.times[-1]), candidates))
    return timeline


def _repeated(first: Movement, second: Movement) -> Movement | None:
    """Repetitions of one prototype as one stretch."""
    if _name(first) != _name(second):
        return None
    return replace(min(first, second, key=_distance), start=first.start, end=second.end)


def _continued(largest_jump: float, first: Movement, second: Movement) -> Movement | None:
    """Both as one stretch, if the second carries on in the library where the first ends."""
    a, b = first.nearest, second.nearest
    if not (a and b and (a.name, a.mirrored) == (b.name, b.mirrored)):
        return None
    if abs(b.start - a.end) > largest_jump:
        return None
    seconds = [first.end - first.start, second.end - second.start]
    distance = float(np.sqrt(np.average(np.square([a.distance, b.distance]), weights=seconds)))
    whole = replace(a, start=min(a.start, b.start), end=max(a.end, b.end), distance=distance)
    return Movement(first.start, second.end, True, whole)


def _name(movement: Movement) -> str | None:
    return movement.nearest.name if movement.nearest else None


def _distance(movement: Movement) -> float:
    return movement.nearest.distance if movement.nearest else np.inf


def _overlap(a: Movement, b: Movement) -> float:
    """As a share of the shorter."""
    shared = min(a.end, b.end) - max(a.start, b.start)
    return shared / max(min(a.end - a.start, b.end - b.start), 1e-9)


class _ByTime:
    """Movements in order of their starts, so that only those nearby need a look."""

    def __init__(self) -> None:
        self.movements: list[Movement] = []
        self._longest = 0.0

    def add(self, movement: Movement) -> None:
        insort(self.movements, movement, key=_START)
        self._longest = max(self._longest, movement.end - movement.start)

    def overlapping(self, stretch: Movement, share: float) -> list[Movement]:
        first = bisect_left(self.movements, stretch.start - self._longest, key=_START)
        near = self.movements[first : bisect_left(self.movements, stretch.end, key=_START)]
        return [movement for movement in near if _overlap(stretch, movement) >= share]


def _unmatched(start: float, end: float, candidates: _ByTime) -> Movement:
    gap = Movement(start, end, False, None)
    inside = candidates.overlapping(gap, 0.5)
    return replace(gap, nearest=min(inside, key=_distance, default=gap).nearest)


def _spot_prototypes(motion: Motion, options: MatchOptions) -> list[Movement]:
    """Candidates, the most convincing first."""
    try:
        features = Features.of(motion)
    except InputError:  # Without a whole torso, nothing can be compared.
        return []
    everything, mirror = [(0, len(features.steps))], options.mirror
    ranked = []
    for name, prototype in prototypes():
        query = query_of(prototype, even=True)
        most = int(2 * motion.duration / prototype.duration) + 1
        (found,) = search.best_matches(features, everything, [query], most, mirror, np.inf)
        for _, start, end, distance, mirrored, first_step, end_step in found:
            still = 0.0
            if distance <= options.max_distance:
                still = query.distance_if_still(features.steps[first_step:end_step], mirror)
            matched = distance < search.BETTER_THAN_STILL * still
            match = Match(name, 0, prototype.duration, distance, mirrored)
            ranked.append((distance / max(still, 1e-6), Movement(start, end, matched, match)))
    return [movement for _, movement in sorted(ranked, key=lambda entry: entry[0])]


def _look_up_windows(motion: Motion, library: Library, options: MatchOptions) -> list[Movement]:
    """Each half window's best match, judged by the whole window around it."""
    count = max(round(2 * motion.duration / options.window), 1)
    edges = np.linspace(motion.times[0], motion.times[-1], count + 1).tolist()
    queries, shares = {}, []
    for start, end in pairwise(edges):
        with suppress(InputError):  # nobody in view
            window = motion.between(start - options.window / 4, end + options.window / 4)
            queries[start, end] = query_of(window, even=True)
            shares.append(np.interp([start, end], window.times[[0, -1]], [0, 1]))
    found = library._find(list(queries.values()), 1, options.mirror)
    return [
        Movement(start, end, match.distance <= options.max_distance, _part_of(match, own))
        for (start, end), own, matches in zip(queries, shares, found, strict=True)
        for match in matches
    ]


def _part_of(match: Match, shares: Floats) -> Match:
    """The library times between two shares of a match, taking its pace as even."""
    start, end = (match.start + shares * (match.end - match.start)).tolist()
    return replace(match, start=start, end=end)
