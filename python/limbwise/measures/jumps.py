"""Jumps: both feet off the floor while the body falls freely."""

import numpy as np

from limbwise._core.body import crossings, turning_points
from limbwise._core.postures import GRAVITY, flights
from limbwise.body.curves import Flags, any_between
from limbwise.body.shots import shot_rows
from limbwise.measures.results import Jump
from limbwise.measures.signals import ANKLE, RATE, TOE, Signals
from limbwise.support.arrays import Floats
from limbwise.support.vectors import dot, length, level

_SHORTEST_FLIGHT = 0.24  # Seconds, for a height of 7 cm.
_LONGEST_FLIGHT = 1.2
_MIN_RATE = 12  # Frames a second.
_FOOT = 0.24  # Of a leg's length, from the ankle to the tips of the toes.
_TIPTOE = 0.09  # Of a leg's length: how far the ankle rises before the toes leave.
_CORNER = 0.12  # Metres above the floor, below which smoothing bends the feet's path.


def find_jumps(signals: Signals, stepping: Flags) -> list[Jump]:
    """Jumps outside the rows that `stepping` flags."""
    if signals.step > 1 / _MIN_RATE:
        return []
    # A toe joint is often the ball of the foot, which lifts before the tip does.
    feet = signals.joints[:, TOE : TOE + 2] - signals.joints[:, ANKLE:TOE]
    tips = feet[..., 1] * np.maximum(_FOOT * signals.leg / (length(feet) + 1e-9), 1)
    toes, ankles = (np.minimum(*(signals.joints[:, ANKLE:TOE, 1] + below).T) for below in (tips, 0))
    height = signals.centre[:, 1]
    turns = turning_points(height, 0.08 * signals.leg)
    before, tops, after = turns[:-2], turns[1:-1], turns[2:]
    keep = (height[tops] > height[before]) & ~any_between(np.isnan(height + ankles), before, after)
    keep &= ~stepping[tops]
    in_flight = np.zeros(len(signals), bool)
    for rows in shot_rows(signals.times, signals.motion.cuts):
        for start, end in flights(signals.times[rows], signals.joints[rows]):
            in_flight[signals.rows(start, end)] = True
    keep &= in_flight[tops]
    jumps = []
    for first, top, last in zip(before[keep], tops[keep], after[keep], strict=True):
        first, last = max(first, top - RATE), min(last, top + RATE)
        has_toes = not np.isnan(toes[first : last + 1]).any()
        soles, rise = (toes, 0.0) if has_toes else (ankles, _TIPTOE * signals.leg)
        leaves, lands = (_contact(soles, top, end, rise) for end in (first, last))
        if _SHORTEST_FLIGHT <= (lands - leaves) / RATE <= _LONGEST_FLIGHT and _is_jump(
            signals, leaves, lands
        ):
            jumps.append(_jump(signals, leaves, lands))
    return jumps


def _contact(feet: Floats, top: int, end: int, rise: float) -> float:
    """The row at which the feet meet the floor, between the top of the flight and `end`.

    The floor is found anew each time, since one camera places it only roughly. Smoothing rounds
    the corner where the feet meet it, so they are timed well above it and left to fall freely.
    """
    way = 1 if end > top else -1
    path = feet[min(top, end) : max(top, end) + 1][::way]
    lowest = path[-3:].mean() + rise
    clear = path.max() - lowest
    if clear < 0.04:
        return np.nan
    drop = min(clear / 2, _CORNER)
    highest, last = np.array([[path.argmax()], [len(path) - 1]])
    (above,) = crossings(path, highest, last, lowest + drop)
    return float(top + way * np.sqrt(above**2 + 2 * drop / GRAVITY * RATE**2))


def _is_jump(signals: Signals, leaves: float, lands: float) -> bool:
    first, last = int(np.ceil(leaves)), int(lands)
    ends = [max(first - 1, 0), min(last + 1, len(signals) - 1)]
    ankles = signals.joints[ends, ANKLE:TOE]
    apart = ankles[:, 0] - ankles[:, 1]
    strides, straddles = dot(apart, signals.ahead[ends]), dot(apart, signals.left[ends])
    lifts = apart[:, 1]
    return bool(
        abs(np.diff(ankles[..., 1].min(axis=1))[0]) < 0.2 * signals.leg  # Not up or down a step.
        and abs(strides[1] - strides[0]) < 0.5 * signals.leg  # Not a running stride.
        and abs(lifts[1] - lifts[0]) < 0.2 * signals.leg  # Not from one foot to the other.
        and abs(straddles[1] - straddles[0]) < 0.25 * signals.leg  # Not a jumping jack.
        and signals.seen[first : last + 1, ANKLE:TOE].any(axis=1).mean() > 0.5
    )


def _jump(signals: Signals, leaves: float, lands: float) -> Jump:
    take_off, landing = signals.time([leaves, lands]).tolist()
    first, last = int(leaves), min(int(lands) + 1, len(signals) - 1)
    feet = signals.joints[[first, last], ANKLE:TOE].mean(axis=1)
    return Jump(
        take_off=take_off,
        landing=landing,
        flight_time=landing - take_off,
        height=GRAVITY * (landing - take_off) ** 2 / 8,
        distance=float(length(level(feet[1] - feet[0]))) if signals.travels else None,
        inferred=signals.inferred(slice(first, last + 1), [ANKLE, ANKLE + 1]),
    )
