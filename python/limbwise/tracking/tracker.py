"""From each frame's unordered detections to one track a person."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limbwise.arrays import Floats
from limbwise.once import once

#: Seconds for which an unseen person is looked for where they were heading.
_LONGEST_COAST = 0.7
#: Looks further apart than this belong to different people.
_SAME_LOOK = 1.1
#: Seconds under which a track that lies on top of a longer one is a second reading of that person.
_LONGEST_DOUBLE = 1.5


@dataclass(frozen=True)
class Detection:
    """One person in one frame."""

    xy: Floats  # (joint, 2)
    confidence: Floats  # (joint,)
    guess: Floats | None = None  # (joint, 3)
    look: Floats | None = None  # (part, channel); NaN for a part not seen

    @once
    def size(self) -> float:
        """The diagonal of the box around the joints, in pixels."""
        points = self.xy[self.confidence > 0]
        if not len(points):
            return 1.0
        return max(math.hypot(*(points.max(axis=0) - points.min(axis=0)).tolist()), 1)


def look_distance(a: Floats | None, b: Floats | None, least_parts: int = 1) -> float | None:
    """How unlike two looks are, over the parts that both show; None if those are too few."""
    if a is None or b is None:
        return None
    squares = np.square(a - b).sum(axis=1)
    # One part far off is more often misplaced on the background than changed.
    known = np.minimum(squares[~np.isnan(squares)], 6)
    return float(np.sqrt(known.mean())) if len(known) >= least_parts else None


def _stacked(detections: Sequence[Detection]) -> tuple[NDArray[np.complex128], Floats, Floats]:
    """Joints as complex numbers, their confidences, and sizes: a row for each detection."""
    return (
        np.array([one.xy for one in detections], float).view(complex)[..., 0],
        np.array([one.confidence for one in detections]),
        np.array([one.size for one in detections]),
    )


def _pose_distances(a: Sequence[Detection], b: Sequence[Detection], shifts: Floats) -> Floats:
    """`pose_distance` from each of `a`, moved by its row of `shifts`, to each of `b`."""
    (own, own_sure, own_sizes), (other, other_sure, other_sizes) = _stacked(a), _stacked(b)
    weights = np.maximum(own_sure[:, None] * other_sure, 0)
    gaps = np.where(weights > 0, (own + shifts.view(complex))[:, None] - other, 0) * weights
    # Half joint by joint and half centre to centre, since left and right may have flipped.
    sums, totals = np.abs(gaps).sum(axis=2) + np.abs(gaps.sum(axis=2)), 2 * weights.sum(axis=2)
    means = np.divide(sums, totals, out=np.full(sums.shape, np.inf), where=totals > 0)
    growths = np.abs(np.log(own_sizes[:, None] / other_sizes))
    return means / np.maximum(own_sizes[:, None], other_sizes) + 0.15 * growths


def pose_distance(a: Detection, b: Detection) -> float:
    """Mean distance from `a`'s joints to `b`'s, in body sizes."""
    return _pose_distances([a], [b], np.zeros((1, 2))).item()


class Track:
    """One person's detections, packed."""

    def __init__(self, time: float, detection: Detection) -> None:
        self.first = self.last = detection
        #: When the person was found; earlier detections come from looking back.
        self.found = time
        self.times = array("d")
        #: For each detection: the frames since the one before were skipped, not looked at in vain.
        self.bridged = array("b")
        self.count = 0
        self.velocity = np.zeros(2)
        #: Apparent size times time in view.
        self.prominence = 0.0
        self._rows = array("f")
        shape = (0, 0) if detection.look is None else detection.look.shape
        self._look_sum, self._look_count = np.zeros(shape), np.zeros(shape)
        self.add(time, detection)

    @property
    def look(self) -> Floats | None:
        if not self._look_sum.size:
            return None
        return self._look_sum / np.where(self._look_count > 0, self._look_count, np.nan)

    def add(self, time: float, detection: Detection) -> None:
        step = time - self.times[-1] if self.times else 1e-3
        sure = detection.confidence
        moves = (detection.xy - self.last.xy)[np.minimum(sure, self.last.confidence) > 0]
        if count := len(moves):
            moves.sort(axis=0)  # for the median; NumPy's own costs more than all the rest
            speed = (moves[(count - 1) // 2] + moves[count // 2]) / (2 * step)
            self.velocity += (speed - self.velocity) * min(step / 0.2, 1)
        self.prominence += step * detection.size**2 * sum(sure.tolist()) / len(sure)
        self.last = detection
        self.count += 1
        self.times.append(time)
        self.bridged.append(False)
        guess = [] if detection.guess is None else [detection.guess]
        row = np.concatenate([detection.xy, sure[:, None], *guess], axis=1, dtype=np.float32)
        self._rows.frombytes(row.tobytes())
        if detection.look is not None:
            self._look_sum += np.nan_to_num(detection.look)
            self._look_count += ~np.isnan(detection.look)

    def join(self, later: "Track") -> None:
        self.times.extend(later.times)
        self.bridged.extend(later.bridged)
        self._rows.extend(later._rows)
        self.last, self.velocity = later.last, later.velocity
        self.prominence += later.prominence
        self._look_sum += later._look_sum
        self._look_count += later._look_count

    def precede(self, time: float, detection: Detection) -> None:
        """Adds a detection from before all the others."""
        earlier = Track(time, detection)
        self.first = detection
        self.bridged[:1] = array("b", [False, True])
        self.times, self._rows = earlier.times + self.times, earlier._rows + self._rows

    def keep_last(self) -> None:
        width = len(self._rows) // len(self.times)
        del self.times[:-1], self.bridged[:-1], self._rows[:-width]

    def rows(self) -> Floats:
        """(detection, joint, value): x, y, confidence and, if given, the guess."""
        return np.asarray(self._rows, float).reshape(len(self.times), len(self.last.xy), -1)

    def doubles(self, other: "Track") -> bool:
        return other.covers(self.times[0], self.first) or other.covers(self.times[-1], self.last)

    def covers(self, time: float, detection: Detection) -> bool:
        """Whether the person is, at that time, where the detection is."""
        index = bisect_left(self.times, time)
        if index == len(self.times) or self.times[index] - time > 0.2:
            return False
        width = len(self._rows) // len(self.times)
        row = np.reshape(self._rows[index * width : (index + 1) * width], (len(detection.xy), -1))
        return pose_distance(Detection(row[:, :2], row[:, 2]), detection) < 0.3


def _misfits(
    tracks: Sequence[Track],
    time: float,
    detections: Sequence[Detection],
    looks: Sequence[Floats | None],
) -> Floats:
    """(track, detection): under 1 if it can be that person, going by place and by its look."""
    waited = np.array([[time - track.times[-1]] for track in tracks])
    shifts = waited * [track.velocity for track in tracks]
    places = _pose_distances([t.last for t in tracks], detections, shifts) / (0.16 + 0.7 * waited)
    if all(look is None for look in looks):
        return places
    unlike = [[look_distance(t.look, look) or 0 for look in looks] for t in tracks]
    return np.hypot(places, np.divide(unlike, 2 * _SAME_LOOK))


class Tracker:
    """Follows people from frame to frame by where they are heading and how they look."""

    def __init__(self) -> None:
        self._active: list[Track] = []
        self._ended: list[Track] = []

    def update(self, time: float, detections: Sequence[Detection]) -> list[Track]:
        """Takes a frame's detections in any order, and returns the track of each."""
        self._ended += [t for t in self._active if time - t.times[-1] > _LONGEST_COAST]
        self._active = [t for t in self._active if time - t.times[-1] <= _LONGEST_COAST]
        owners: dict[int, Track] = {}
        if self._active and detections:
            misfits = _misfits(self._active, time, detections, [one.look for one in detections])
            fitting = np.count_nonzero(misfits < 1)
            for pair in misfits.argsort(axis=None, kind="stable")[:fitting].tolist():
                t, d = divmod(pair, len(detections))
                if d not in owners and self._active[t] not in owners.values():
                    owners[d] = self._active[t]
                    owners[d].add(time, detections[d])
        for d, detection in enumerate(detections):
            if d not in owners:
                owners[d] = Track(time, detection)
                self._active.append(owners[d])
        return [owners[d] for d in range(len(detections))]

    def forget(self) -> None:
        """Drops all but what following needs, for a stream that must not grow."""
        self._ended.clear()
        for track in self._active:
            track.keep_last()

    def people(self, least_seconds: float) -> list[Track]:
        """Tracks with each person's returns joined up, most prominent first. Call it once.

        Tracks that last under `least_seconds` and join no other are taken for false ones. Looking
        back does not count, since the joint model clings to a still background once misled.
        """
        people: list[Track] = []
        tracks = sorted(self._ended + self._active, key=lambda t: t.times[0])
        long = [t for t in tracks if t.times[-1] - t.times[0] >= _LONGEST_DOUBLE]
        doubles = {t for t in set(tracks) - set(long) if any(t.doubles(other) for other in long)}
        for track in tracks:
            lasts = track.times[-1] - track.found >= least_seconds and track not in doubles
            earlier = _returning(people, track, by_look=lasts)
            if earlier:
                earlier.join(track)
            elif lasts:
                people.append(track)
        return sorted(people, key=lambda track: -track.prominence)


def _returning(people: Iterable[Track], track: Track, by_look: bool) -> Track | None:
    """The person, absent until `track` begins, whom it most resembles."""
    best, least = None, 1.0
    for person in people:
        away = track.times[0] - person.times[-1]
        if away <= 0:
            continue
        unlike = look_distance(person.look, track.look, least_parts=2)
        misfit = unlike / _SAME_LOOK if by_look and unlike is not None else np.inf
        if away < 3 * _LONGEST_COAST:
            placed = _misfits([person], track.times[0], [track.first], [track.look])
            misfit = min(misfit, placed.item())
        if misfit < least:
            best, least = person, misfit
    return best
