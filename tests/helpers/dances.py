"""Motions that are easy to tell apart, and libraries of them."""

import numpy as np

import limbwise as lw
from limbwise.body import mannequin

PARTS = ("hip_flexion", "knee_flexion", "shoulder_flexion", "shoulder_abduction", "elbow_flexion")


def dance(seed, times):
    """Smooth, random and never repeating."""
    rng, angles = np.random.default_rng(seed), {}
    for name in (f"{side}_{part}" for side in ("left", "right") for part in PARTS):
        waves = np.sin(times[:, None] * rng.uniform(0.5, 4, 3) + rng.uniform(0, 7, 3))
        angles[name] = 35 + 12 * waves.sum(axis=1)
    return mannequin.pose(times, angles)


def library_of(*motions, path=None):
    """The motions are named "0", "1" and so on."""
    library = lw.Library(path)
    library.add_many({str(number): motion for number, motion in enumerate(motions)})
    return library


def same_motion(a, b):
    return (
        a.names == b.names
        and np.array_equal(a.times, b.times)
        and np.array_equal(a.positions, b.positions, equal_nan=True)
        and np.array_equal(a.status, b.status)
    )
