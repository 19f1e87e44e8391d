"""Graded examples from good postures alone: the further one is pushed, the lower its grade."""

from collections.abc import Sequence

import numpy as np

from limbwise.support.arrays import Floats

# Degrees. The least is about the error of an angle from video.
_MIN_TOLERANCE, _LONE_TOLERANCE = 4.0, 8.0
#: A posture this many tolerances off, in the root mean square over its angles, is graded 1/e.
_GRADE_WIDTH = 2.5


def _nearest(poses: Floats, among: Floats) -> Floats:
    """Each pose's offset from the nearest of `among`."""
    halves = 0.5 * np.square(among).sum(axis=1)
    blocks = np.array_split(poses, len(poses) // 500 + 1)
    return poses - among[np.concatenate([(halves - b @ among.T).argmin(axis=1) for b in blocks])]


def tolerances_of(takes: Sequence[Floats]) -> Floats:
    """How far each angle of a good take lies from the nearest posture of the other takes."""
    if len(takes) < 2:
        return np.full(takes[0].shape[1], _LONE_TOLERANCE)
    offsets = [
        _nearest(take, np.concatenate([*takes[:i], *takes[i + 1 :]]))
        for i, take in enumerate(takes)
    ]
    return np.sqrt(np.square(np.concatenate(offsets)).mean(axis=0)).clip(_MIN_TOLERANCE)


def graded_postures(good: Floats, tolerances: Floats, count: int) -> tuple[Floats, Floats]:
    """(count, angle) postures around the good ones, and their grades from 0 to 1."""
    rng, angles = np.random.default_rng(0), good.shape[1]
    span = _GRADE_WIDTH * np.sqrt(angles)
    # Real faults lie in a few angles, so pushes are heavy-tailed.
    pushes = rng.standard_t(3, (count, angles))
    pushes *= rng.uniform(0, 1.8 * span, (count, 1)) / np.linalg.norm(pushes, axis=1, keepdims=True)
    poses = good[rng.integers(len(good), size=count)] / tolerances + pushes
    distances = np.linalg.norm(_nearest(poses, good / tolerances), axis=1)
    return poses * tolerances, np.exp(-np.square(distances / span))
