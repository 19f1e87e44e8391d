"""The mannequin's gestures, each time in another style."""

from functools import cache

import numpy as np

import limbwise as lw
from limbwise.body import mannequin

#: Peak angles.
GESTURES = {
    "bow": {"trunk_forward_lean": 50, "hip_flexion": 50},
    "left arm": {"left_shoulder_abduction": 120},
    "right arm": {"right_shoulder_abduction": 120},
    "squat": {"knee_flexion": 95, "hip_flexion": 80, "ankle_flexion": 30, "trunk_forward_lean": 15},
}
UNTAUGHT = {
    "kick": {"right_hip_flexion": 85, "elbow_flexion": 110},
    "hurdle step": {"right_hip_flexion": 85, "right_knee_flexion": 100},
    "leg raise": {"right_hip_flexion": 80},
    "forward arm": {"right_shoulder_flexion": 110},
}


def perform(script, rng, fps=30, rest=0.4):
    """The motion, and each gesture's name, start and end."""
    lengths = rng.uniform(1.1, 1.7, len(script))
    starts = np.cumsum(lengths + rest) - lengths
    times = np.arange(0, starts[-1] + lengths[-1] + rest, 1 / fps)
    angles = {"heading": rng.uniform(-180, 180), "shoulder_abduction": 12, "elbow_flexion": 15}
    for name, start, length in zip(script, starts, lengths, strict=True):
        pulse = np.sin(np.pi * np.clip((times - start) / length, 0, 1)) ** 2
        for angle, peak in (GESTURES | UNTAUGHT)[name].items():
            angles[angle] = angles.get(angle, 0) + peak * rng.uniform(0.85, 1.15) * pulse
    for angle in [name for name in angles if name.startswith(("left_", "right_"))]:
        angles[angle] = angles[angle] + angles.get(angle.partition("_")[2], 0)
    positions = mannequin.pose(times, angles).positions * rng.uniform(0.85, 1.1)
    motion = lw.Motion(positions + rng.normal(0, 0.003, positions.shape), lw.JOINTS, times)
    return motion, list(zip(script, starts, starts + lengths, strict=True))


def examples(each, seed, names=tuple(GESTURES), **manner):
    rng = np.random.default_rng(seed)
    labels = np.repeat(names, each)
    return [perform([label], rng, **manner)[0] for label in labels], labels


@cache
def trained():
    return lw.GestureModel.train(*examples(4, seed=0))
