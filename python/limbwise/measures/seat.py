"""Rises from a seat.

A squatter must keep the centre of mass over the feet. A sitter has it behind them, and must lean
forwards to get up.
"""

import numpy as np

from limbwise._core.body import smoothed, turning_points
from limbwise.body.curves import any_between
from limbwise.measures.excursions import swing_ends
from limbwise.measures.results import SitToStand
from limbwise.measures.signals import ANKLE, HIP, KNEE, RATE, SHOULDER, Signals
from limbwise.support.arrays import Floats
from limbwise.support.vectors import dot, length

# Shares of a leg's length.
_MIN_RISE = 0.15
_SEAT_HEIGHTS = 0.25, 0.8  # Of the hips above the ankles.
_STILL = 0.25
_STANDING = 0.87
_BEHIND = 0.12, 0.05  # The centre of mass behind the ankles: with no lean forwards, and with one.
_LEAN = 10  # Degrees.
_LONGEST_LEAN = 2 * RATE


def find_sit_to_stands(signals: Signals) -> list[SitToStand]:
    ankles = signals.middle(ANKLE)
    height = smoothed(signals.pelvis[:, 1] - signals.joints[:, ANKLE : ANKLE + 2, 1].min(axis=1), 2)
    height /= signals.leg
    turns = turning_points(height, _MIN_RISE)
    lows, highs = turns[:-1], turns[1:]
    rises = (
        (height[lows] > _SEAT_HEIGHTS[0])
        & (height[lows] < _SEAT_HEIGHTS[1])
        & (height[highs] > _STANDING)
        & ~any_between(np.isnan(height), lows, highs)
    )
    lows, highs = lows[rises], highs[rises]
    lifts, ends = swing_ends(height, highs, lows), swing_ends(height, lows, highs)
    behind = smoothed(dot(ankles - signals.centre, signals.ahead), 2) / signals.leg
    lean = smoothed(signals.angles["trunk_forward_lean"], 2)
    found = []
    for low, high, lift, end in zip(lows, highs, lifts, ends, strict=True):
        if not (int(lift) < int(end) and _from_rest(signals, int(lift), int(end))):
            continue
        start = _first_lean(height, behind, lean, int(lift), int(end))
        if not np.isnan(start):
            begins, stands = signals.time([min(start, lift), end]).tolist()
            joints = [joint + side for joint in (SHOULDER, HIP, KNEE, ANKLE) for side in (0, 1)]
            rise = float(height[high] - height[low]) * signals.leg
            inferred = signals.inferred(signals.rows(begins, stands), joints)
            found.append(SitToStand(begins, stands, stands - begins, rise, inferred))
    return found


def _from_rest(signals: Signals, lift: int, end: int) -> bool:
    """Whether the hips rise from stillness, on bent knees that are seen and feet that stay down."""
    first = max(lift - RATE // 2, 0)
    drift = length(signals.pelvis[first : lift + 1] - signals.pelvis[lift]) / signals.leg
    ankles = signals.joints[[lift, end], ANKLE : ANKLE + 2, 1] / signals.leg
    thighs = signals.bones[lift, 4:6]
    return bool(
        not (drift > _STILL).any()
        and np.ptp(ankles.min(axis=1)) < _STILL
        and abs(ankles[0, 0] - ankles[0, 1]) < _STILL
        and length(np.subtract(*signals.joints[lift, ANKLE : ANKLE + 2])) < 0.8 * signals.leg
        and (dot(thighs, signals.ahead[lift]) > 0.4).all()
        and signals.seen[lift : end + 1, KNEE:ANKLE].any(axis=1).mean() > 0.5
    )


def _first_lean(height: Floats, behind: Floats, lean: Floats, lift: int, end: int) -> float:
    """The row at which a sitter starts to lean into the rise; NaN if nobody sat before `lift`."""
    first = max(lift - _LONGEST_LEAN, 0)
    seated = height[first : lift + 1] < height[lift] + 0.05
    seated &= ~np.isnan(lean[first : lift + 1])
    first = lift + 1 - int(np.cumprod(seated[::-1]).sum())
    if first > lift or np.isnan(lean[lift : end + 1]).any():
        return np.nan
    furthest = lift + int(lean[lift : end + 1].argmax())
    # The last time that the trunk was back, not an earlier shift in the seat.
    turns = first + turning_points(lean[first : furthest + 1], _LEAN / 2)
    back = turns[-2] if len(turns) > 1 and lean[turns[-1]] > lean[turns[-2]] else lift
    least = np.interp(lean[furthest] - lean[first : lift + 1].min(), [0, _LEAN], _BEHIND)
    if lean[furthest] < _LEAN or not behind[first : lift + 1].max() > least:
        return np.nan
    if back == lift:
        return lift
    return float(swing_ends(lean, turns[-1:], turns[-2:-1])[0])
