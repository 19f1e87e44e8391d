"""What the demo's figure does."""

from collections.abc import Sequence

import numpy as np

from limbwise.body import mannequin
from limbwise.body.mannequin import Angles, standing
from limbwise.body.motion import Motion
from limbwise.support.arrays import Floats

_PAUSE = 1.2  # seconds
_HEADING = 35  # degrees from facing the camera


def _cycles(times: Floats, period: float) -> Floats:
    return 0.5 - 0.5 * np.cos(2 * np.pi * times / period)


def _raising_arms(times: Floats) -> Angles:
    return standing(times) | {"shoulder_abduction": 14 + 120 * _cycles(times, 2)}


def _lifting_knees(times: Floats) -> Angles:
    angles = standing(times)
    for turn, side in enumerate(("left", "right")):
        lift = _cycles(times, 1.5) * (times // 1.5 % 2 == turn)
        angles |= {f"{side}_hip_flexion": 85 * lift, f"{side}_knee_flexion": 4 + 85 * lift}
    return angles


def workout(squats: Sequence[float] = (110, 106, 99, 90), fps: float = 30) -> Motion:
    """Squats to each of these knee angles, three arm raises, and four knee lifts."""
    sets = [
        (2.5 * len(squats), mannequin.squatting_to(squats)),
        (6.0, _raising_arms),
        (6.0, _lifting_knees),
    ]
    acts: list[tuple[float, mannequin.Act]] = []
    time = _PAUSE
    for duration, act in sets:
        acts += [(time, act), (time + duration - 0.3, standing)]
        time += duration + _PAUSE
    times: Floats = np.arange(0, time, 1 / fps, dtype=float)
    return mannequin.pose(times, mannequin.in_turn(times, acts) | {"heading": _HEADING})
