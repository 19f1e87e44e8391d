"""What the demo's figure does."""

import numpy as np

from limbwise.body import mannequin
from limbwise.body.mannequin import Act, Angles, standing
from limbwise.body.motion import Motion
from limbwise.support.arrays import Floats

#: Its seconds, and its angles.
Set = tuple[float, Act]

_PAUSE = 1.2  # seconds


def _cycles(times: Floats, period: float) -> Floats:
    return 0.5 - 0.5 * np.cos(2 * np.pi * times / period)


def squats(*knees: float) -> Set:
    """One to each of these knee angles."""
    return 2.5 * len(knees), mannequin.squatting_to(knees)


def arm_raises(count: int, arm: str = "") -> Set:
    """Of both arms, or of the "left_" or the "right_"."""

    def act(times: Floats) -> Angles:
        return standing(times) | {f"{arm}shoulder_abduction": 14 + 120 * _cycles(times, 2)}

    return 2.0 * count, act


def knee_lifts(count: int) -> Set:
    """Left and right in turn."""

    def act(times: Floats) -> Angles:
        angles = standing(times)
        for turn, side in enumerate(("left", "right")):
            lift = _cycles(times, 1.5) * (times // 1.5 % 2 == turn)
            angles |= {f"{side}_hip_flexion": 85 * lift, f"{side}_knee_flexion": 4 + 85 * lift}
        return angles

    return 1.5 * count, act


def workout(*sets: Set, heading: float = 35, fps: float = 30, start: float = 0) -> Motion:
    """With a pause around each set. At a `heading` of 0 the figure faces +Z.

    The motion's clock reads 0 at `start` seconds into the workout.
    """
    acts: list[tuple[float, Act]] = []
    time = _PAUSE
    for duration, act in sets:
        acts += [(time, act), (time + duration - 0.3, standing)]
        time += duration + _PAUSE
    times: Floats = np.arange(0, time - start, 1 / fps, dtype=float)
    return mannequin.pose(times, mannequin.in_turn(times + start, acts) | {"heading": heading})
