"""Seeded inputs that several parts use."""

from functools import cache

import numpy as np

import dances
import limbwise as lw
import scenes
from limbwise.body import mannequin

FPS = 30
TAKE = 1000  # frames


def clock(frames):
    return np.arange(frames) / FPS


def there_and_back(values, frames):
    """Any number of rows, with no jump."""
    return np.resize(np.concatenate([values, values[::-1]]), (frames, *values.shape[1:]))


@cache
def exercise(frames):
    """Walking and squatting, over and over, with a tracker's jitter."""
    body = there_and_back(mannequin.routine().positions[60:], frames)
    jitter = np.random.default_rng(0).normal(0, 0.002, body.shape)
    return lw.Motion(body + jitter, lw.JOINTS, clock(frames))


def filmed(frames):
    return scenes.film(exercise(frames), jitter=2)


@cache
def dance(frames, seed=0):
    """It never repeats."""
    return dances.dance(seed, clock(frames))


def takes_of(frames):
    return [dance(min(TAKE, frames), seed) for seed in range(max(frames // TAKE, 1))]


def saved(motion, path):
    lw.write_motion(motion, path)
    return path
