"""The figures of a set: which angle leads it, and each repetition's side, depth and ranges."""

import numpy as np

from limbwise.body.curves import Rows, ranges
from limbwise.body.skeleton import with_side
from limbwise.measures.catalogue import Exercise
from limbwise.measures.results import Moment, Repetition, RepetitionSet
from limbwise.measures.signals import ANKLE, SIDES, Signals, joints_of, known
from limbwise.support.arrays import Floats
from limbwise.support.vectors import length

MIN_RANGE = 10.0  # Degrees.
#: The angles that may lead a movement with no name, with how much of the body each moves.
_LEADS = {
    "knee_flexion": 2.6,
    "hip_flexion": 1.8,
    "hip_abduction": 1.8,
    "trunk_forward_lean": 1.8,
    "trunk_side_lean": 2.4,
    "shoulder_flexion": 1.0,
    "shoulder_abduction": 1.0,
    "shoulder_rotation": 0.7,
    "elbow_flexion": 0.8,
    "ankle_flexion": 0.8,
}
_SINKS = 0.08  # Of a leg's length. Hips that move less than this have no depth.
_TOGETHER = 0.5  # The lesser side's share of the greater's range, when both sides work.
_SPLIT = 0.75  # Distance between the thighs' directions in a lunge: about 45 degrees.


def names_of(angle: str) -> list[str]:
    """Its left and right, or itself."""
    return (
        [angle] if angle.startswith(("trunk", "pelvis")) else [with_side(s, angle) for s in SIDES]
    )


def describe_set(signals: Signals, table: Floats, exercise: Exercise | None) -> RepetitionSet:
    """Each row of `table` has a repetition's start, turn and end, and 1 if it is cut off."""
    firsts, turns, lasts = signals.row(table[:, :3]).T
    # A row at either end may be the gap that ends the set.
    is_gap = np.atleast_2d(np.isnan(signals.joints[np.array([firsts, lasts]), :, 0]).all(axis=-1))
    firsts, lasts = np.minimum(firsts + is_gap[0], turns), np.maximum(lasts - is_gap[1], turns)
    is_late = (table[:, 3] > 0) & (turns - firsts < lasts - turns)
    rests, moved = np.where(is_late, lasts, firsts), signals.ranges(firsts, lasts)
    near = slice(firsts.min(), lasts.max() + 1)
    hips = signals.pelvis[near, 1] - np.fmin(*signals.joints[near, ANKLE : ANKLE + 2, 1].T)
    depths = ranges(hips, firsts - near.start, lasts - near.start)
    sunk = np.median(np.nan_to_num(depths)) / signals.leg
    # Lying on the back, it is the feet that move.
    sinks = bool(sunk > _SINKS and np.nanmax(hips) > signals.leg / 2)

    def outs(angle: str) -> Floats:
        """(side, repetition): from rest to the turn."""
        return np.array(
            [signals.angles[n][turns] - signals.angles[n][rests] for n in names_of(angle)]
        )

    def lead(angle: str) -> tuple[bool, bool, float]:
        size = float(np.abs(np.nan_to_num(outs(angle))).max(axis=0).mean())
        # Knees lead where they lower the body. One that bends in the air only follows its hip.
        weight = _LEADS.get(angle, 1) * ((1.3 if sinks else 0.5) if angle == "knee_flexion" else 1)
        return (
            np.isfinite(outs(angle)).any(axis=0).mean() > 0.5,
            size > MIN_RANGE / 2,
            weight * size,
        )

    angle = exercise.angle if exercise else None
    if angle is None or not lead(angle)[0]:
        angle = max(_LEADS, key=lead)
    names = names_of(angle)
    sides, one_sided = _sides(signals, turns, angle, np.nan_to_num(outs(angle)))
    if not np.isfinite(outs(angle)).any(axis=1).all() and (sinks or not exercise):
        one_sided = False  # The other side is hidden, not idle.

    curves = [
        signals.angles[names[side]][a : b + 1]
        for side, a, b in zip(sides, firsts, lasts, strict=True)
    ]
    kept = [i for i, curve in enumerate(curves) if not np.isnan(curve).all()]
    extremes = np.array(
        [[firsts[i] + np.nanargmin(curves[i]), firsts[i] + np.nanargmax(curves[i])] for i in kept],
        int,
    )
    margins, repetitions = signals.margins(extremes.ravel()), []
    for place, (i, rows) in enumerate(zip(kept, extremes, strict=True)):
        name, (start, _, end, cut_off) = names[sides[i]], table[i].tolist()
        curve, joints = signals.angles[name], joints_of(name)
        unsure = margins[name][2 * place : 2 * place + 2] if margins else np.full(2, np.nan)
        least, most = (
            Moment(
                min(max(float(signals.times[row]), start), end), float(curve[row]), known(margin)
            )
            for row, margin in zip(rows, unsure, strict=True)
        )
        rest = curve[rests[i]] if np.isfinite(curve[rests[i]]) else least.angle
        turn = max(most, least, key=lambda moment: abs(moment.angle - rest))
        at_turn = slice(row := rows[int(turn is most)], row + 1)
        repetitions.append(
            Repetition(
                start=start,
                turn=turn.time,
                end=end,
                duration=end - start,
                side=SIDES[sides[i]] if one_sided else None,
                peak=turn.angle,
                range=most.angle - least.angle,
                margin=known(unsure.max()),
                depth=known(depths[i]) if sinks else None,
                ranges={n: float(own[i]) for n, own in moved.items() if own[i] >= 0},
                cut_off=bool(cut_off),
                inferred=signals.inferred(slice(firsts[i], lasts[i] + 1), joints)
                or signals.inferred(at_turn, joints),
                most=most,
                least=least,
            )
        )
    start, end = float(table[0, 0]), float(table[-1, 2])
    named = exercise.name if exercise else None
    return RepetitionSet(start, end, angle, len(repetitions), tuple(repetitions), named)


def _sides(signals: Signals, turns: Rows, angle: str, outs: Floats) -> tuple[list[int], bool]:
    """The side that moves more in each repetition, and whether the exercise is one-sided."""
    if len(outs) == 1:
        return [0] * len(turns), False
    thighs = signals.directions[turns, 4:6]
    split = length(thighs[:, 0] - thighs[:, 1] * [1, -1, 1])
    if (
        angle == "knee_flexion"
        and np.median(split) > _SPLIT
        and np.abs(outs).min(axis=0).mean() > 2 * MIN_RANGE
    ):
        return (thighs[:, 1, 2] > thighs[:, 0, 2]).astype(int).tolist(), True  # The forward leg.
    sizes = np.abs(outs)
    if np.median(sizes.min(axis=0) / np.maximum(sizes.max(axis=0), 1e-9)) < _TOGETHER:
        return sizes.argmax(axis=0).tolist(), True
    if np.median(outs[0] * outs[1]) < 0:  # In turn, one going out as the other comes back.
        return outs.argmax(axis=0).tolist(), True
    # Of two sides that work together, the one in view tells more than the one that is inferred.
    seen = [signals.seen[turns][:, joints_of(name)].all(axis=1) for name in names_of(angle)]
    return (sizes + 360 * np.array(seen)).argmax(axis=0).tolist(), False
