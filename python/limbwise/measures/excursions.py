"""Each time that an angle goes out and comes back: the candidates for repetitions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from limbwise._core.body import crossings, local_range, smoothed, turning_points
from limbwise.body.curves import Flags, Rows, spans
from limbwise.body.skeleton import with_side
from limbwise.measures.signals import RATE, SIDES, Signals
from limbwise.support.arrays import Floats

MIN_RANGE = 10.0  # Degrees.
#: The arm's angle from hanging, whichever way it is raised.
ELEVATION = "shoulder_elevation"
#: The angles that may lead an exercise, with a weight for how much of the body each moves.
LEADS = {
    "knee_flexion": 2.6,
    "hip_flexion": 1.8,
    "hip_abduction": 1.8,
    "trunk_forward_lean": 1.8,
    "trunk_side_lean": 2.4,
    "shoulder_flexion": 1.0,
    "shoulder_abduction": 1.0,
    ELEVATION: 1.0,
    "shoulder_rotation": 0.7,
    "elbow_flexion": 0.8,
    "ankle_flexion": 0.8,
}
_MIN_PROMINENCE = 0.25  # Of the range nearby. A smaller reversal is a hesitation.
_MIN_RETURN = 0.45  # Of the way out.
_TURNED = 0.1


@dataclass(frozen=True)
class Excursions:
    """Arrays with an entry for each. `starts` and `ends` are fractional rows."""

    starts: Floats
    turns: Rows
    ends: Floats
    #: Degrees, negative where the angle falls on the way out.
    sizes: Floats
    #: The angle at rest.
    bases: Floats
    #: -1 if the recording cuts off its start, 1 if its end, and otherwise 0.
    cuts: Rows
    #: (excursion, 2): whether a like swing leads straight into it, and straight out of it.
    flanked: Flags

    def __len__(self) -> int:
        return len(self.turns)

    def __getitem__(self, chosen: Rows | Flags | slice) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))

    @property
    def lengths(self) -> Floats:
        return self.ends - self.starts

    @property
    def rests(self) -> Rows:
        """A row at rest: the first, unless that is cut off."""
        return np.where(self.cuts < 0, self.lasts, self.firsts)

    @property
    def firsts(self) -> Rows:
        return np.rint(self.starts).astype(int)

    @property
    def lasts(self) -> Rows:
        return np.rint(self.ends).astype(int)


def names_of(angle: str) -> list[str]:
    """An angle's full names: left and right, or the trunk's one."""
    return [angle] if angle.startswith("trunk") else [with_side(side, angle) for side in SIDES]


def curves_of(signals: Signals, angle: str) -> list[Floats]:
    """Each side's."""
    if angle == ELEVATION:
        return list(np.degrees(np.arccos(-signals.directions[:, :2, 2].clip(-1, 1))).T)
    return [signals.angles[name] for name in names_of(angle)]


def merged(parts: list[Excursions]) -> Excursions:
    """All of them, in order of their turns."""
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    every = Excursions(*map(np.concatenate, columns))
    return every[np.argsort(every.turns, kind="stable")]


def swing_ends(curve: Floats, origins: Rows, goals: Rows) -> Floats:
    """The rows at which swings from origin to goal come to rest.

    Rest is never still, so the extreme itself may lie anywhere in it. The end is foreseen instead
    from when the swing is half and four fifths done, as for half a cosine.
    """
    start, size = curve[origins], curve[goals] - curve[origins]
    half, most = (crossings(curve, origins, goals, start + share * size) for share in (0.5, 0.8))
    foreseen = most + 1.44 * (most - half)
    return np.asarray(foreseen.clip(np.minimum(origins, goals), np.maximum(origins, goals)))


def of_curve(degrees: Floats) -> Excursions:
    """Those in either direction."""
    curve = smoothed(degrees, 2)
    least = np.fmax(MIN_RANGE, _MIN_PROMINENCE * local_range(curve, RATE, 2))
    turns = turning_points(curve, least)
    stretches = spans(~np.isnan(curve))
    opening, closing = (stretches[np.searchsorted(stretches[:, 1], turns, "right")] - [0, 1]).T
    before = np.maximum(np.r_[0, turns][:-1], opening)
    after = np.minimum(np.r_[turns, len(curve)][1:], closing)
    out, back = curve[turns] - curve[before], curve[turns] - curve[after]
    whole = np.minimum(abs(out), abs(back)) >= _MIN_RETURN * np.maximum(abs(out), abs(back))
    # One that the recording cuts off counts if its turn is seen, and is no rest.
    late = (abs(out) < abs(back)) & (turns > opening) & (turns - opening < 0.8 * (after - turns))
    early = (abs(back) < abs(out)) & (closing - turns < 0.8 * (turns - before))
    early &= abs(back) > _TURNED * abs(out)
    cuts = np.where(whole, 0, early.astype(int) - late)
    sizes = np.choose(cuts + 1, [back, (out + back) / 2, out])
    starts, ends = swing_ends(curve, turns, before), swing_ends(curve, turns, after)
    flanked = np.column_stack(
        [
            _flanked(curve, before, opening, starts, out, ends - starts, 1),
            _flanked(curve, after, closing, ends, back, ends - starts, -1),
        ]
    )
    starts, ends = np.where(cuts < 0, opening, starts), np.where(cuts > 0, closing, ends)
    columns = starts, turns, ends, sizes, curve[turns] - sizes, cuts, flanked
    return Excursions(*columns)[(whole | late | early) & (abs(sizes) >= MIN_RANGE)]


def _flanked(
    curve: Floats, rests: Rows, edges: Rows, ends: Floats, swings: Floats, lengths: Floats, way: int
) -> Flags:
    """Whether one end is no rest: a like swing adjoins it, or the recording stops on the move."""
    like = abs(np.roll(swings, way)) > abs(swings) / 2
    adjoins = like & (abs(ends - np.roll(ends, way)) < 1.5 * lengths)
    inside = curve[(edges + 3 * way).clip(0, len(curve) - 1)]
    moving = np.fmax(abs(inside - curve[edges]), abs(curve[rests] - curve[edges]))
    return np.asarray(adjoins | ((abs(ends - edges) < lengths / 2) & (moving > 0.07 * abs(swings))))
