"""The figures of a set: which angle leads it, and each repetition's side, depth and ranges."""

import numpy as np

from limbwise.body.curves import ranges
from limbwise.measures.excursions import ELEVATION, LEADS, MIN_RANGE, Excursions, names_of
from limbwise.measures.results import Moment, Repetition, RepetitionSet
from limbwise.measures.signals import ANKLE, SIDES, Signals, joints_of, known
from limbwise.support.arrays import Floats
from limbwise.support.vectors import length

_SINKS = 0.08  # Of a leg's length. Hips that move less than this have no depth.
_TOGETHER = 0.5  # The lesser side's share of the greater's range, when both sides work.
_SPLIT = 0.75  # Distance between the thighs' directions in a lunge: about 45 degrees.


def describe_set(signals: Signals, cycles: Excursions) -> RepetitionSet:
    firsts, lasts = cycles.firsts, cycles.lasts
    moved = signals.ranges(firsts, lasts)
    near = slice(firsts.min(), lasts.max() + 1)
    hips = signals.pelvis[near, 1] - np.fmin(*signals.joints[near, ANKLE : ANKLE + 2, 1].T)
    depths = ranges(hips, firsts - near.start, lasts - near.start)
    sunk = np.median(np.nan_to_num(depths)) / signals.leg
    # Lying on the back, it is the feet that move.
    sinks = bool(sunk > _SINKS and np.nanmax(hips) > signals.leg / 2)
    angle = _leading_angle(signals, cycles, moved, sinks)
    names = names_of(angle)
    sizes = np.nan_to_num([moved[name] for name in names])
    sides, one_sided = _sides(signals, cycles, angle, sizes)
    if sinks and not sizes.any(axis=1).all():  # The other leg is hidden, not idle.
        one_sided = False

    curves = [signals.angles[names[side]] for side in sides]
    rests = cycles.rests
    turns = np.array(
        [
            first + np.nan_to_num(abs(curve[first : last + 1] - curve[rest])).argmax()
            for curve, first, last, rest in zip(curves, firsts, lasts, rests, strict=True)
        ]
    )
    margins = signals.margins(np.r_[turns, rests])
    starts, middles, ends = (
        signals.time(rows).tolist() for rows in (cycles.starts, turns, cycles.ends)
    )
    repetitions = []
    for i, side in enumerate(sides):
        name = names[side]
        margin = margins[name][[i, len(sides) + i]].max() if name in margins else np.nan
        joints = joints_of(name)
        inferred = signals.inferred(slice(firsts[i], lasts[i] + 1), joints)
        if not np.isnan(moved[name][i]):
            rows = slice(firsts[i], lasts[i] + 1)
            least, most = (
                Moment(float(signals.times[rows][row]), float(curves[i][rows][row]), known(margin))
                for row in (np.nanargmin(curves[i][rows]), np.nanargmax(curves[i][rows]))
            )
            repetitions.append(
                Repetition(
                    start=starts[i],
                    turn=float(np.clip(middles[i], starts[i], ends[i])),
                    end=ends[i],
                    duration=ends[i] - starts[i],
                    side=SIDES[side] if one_sided else None,
                    peak=float(curves[i][turns[i]]),
                    range=float(moved[name][i]),
                    margin=known(margin),
                    depth=known(depths[i]) if sinks else None,
                    ranges={n: float(own[i]) for n, own in moved.items() if own[i] >= 0},
                    cut_off=bool(cycles.cuts[i]),
                    inferred=inferred or signals.inferred(slice(turns[i], turns[i] + 1), joints),
                    most=most,
                    least=least,
                )
            )
    return RepetitionSet(min(starts), max(ends), angle, len(repetitions), tuple(repetitions))


def _leading_angle(
    signals: Signals, cycles: Excursions, moved: dict[str, Floats], sinks: bool
) -> str:
    """The angle that is furthest from rest at the turns, among those seen in most repetitions."""

    def lead(angle: str) -> tuple[int, float]:
        curves = [signals.angles[name] for name in names_of(angle)]
        out = np.nan_to_num([abs(curve[cycles.turns] - curve[cycles.rests]) for curve in curves])
        seen = np.isfinite([moved[name] for name in names_of(angle)]).any(axis=0)
        # Knees lead where they lower the body. One that bends in the air only follows its hip.
        weight = LEADS[angle] * ((1.3 if sinks else 0.5) if angle == "knee_flexion" else 1)
        size = float(out.max(axis=0).mean())
        return int(seen.sum()) * (size > MIN_RANGE / 2), weight * size

    return max((angle for angle in LEADS if angle != ELEVATION), key=lead)


def _sides(
    signals: Signals, cycles: Excursions, angle: str, sizes: Floats
) -> tuple[list[int], bool]:
    """The side that moves more in each repetition, and whether the exercise is one-sided."""
    if len(sizes) == 1:
        return [0] * len(cycles), False
    thighs = signals.directions[cycles.turns, 4:6]
    split = length(thighs[:, 0] - thighs[:, 1] * [1, -1, 1])
    if angle == "knee_flexion" and np.median(split) > _SPLIT:
        return (thighs[:, 1, 2] > thighs[:, 0, 2]).astype(int).tolist(), True  # The forward leg.
    shares = sizes.min(axis=0) / np.maximum(sizes.max(axis=0), 1e-9)
    left, right = (signals.angles[name] for name in names_of(angle))
    outs = np.nan_to_num([curve[cycles.turns] - curve[cycles.rests] for curve in (left, right)])
    if np.median(shares) < _TOGETHER:
        return sizes.argmax(axis=0).tolist(), True
    if np.median(outs[0] * outs[1]) < 0:  # In turn, one going out as the other comes back.
        return (outs * np.sign(cycles.sizes)).argmax(axis=0).tolist(), True
    return sizes.argmax(axis=0).tolist(), False
