"""Finding poses and postures in a library by the network's scores (paper A, §4.4)."""

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from limbwise._core import InputError
from limbwise.body.angles import limb_angles
from limbwise.body.motion import JOINTS, Motion
from limbwise.postures.timeline import POSTURES, Posture, find_postures, posture_scores
from limbwise.search.library import Library
from limbwise.support.arrays import Floats
from limbwise.support.checks import check_number

_CANDIDATES = 16
_OTHER_POSTURE = 5  # degrees that a pose loses by being in quite another posture
_CONTEXT = 1.2  # seconds to each side that a frame's scores rest on


@dataclass(frozen=True, eq=False)
class BestPoses:
    """For each frame, a pose from a library. Frames without one have None and NaN."""

    names: list[str | None]
    #: Seconds on that motion's clock.
    times: Floats
    #: (time, joint, 3), in the order of `JOINTS`.
    positions: Floats
    #: The mean difference in the eight limb angles, in degrees.
    errors: Floats
    #: From 0 to 1: how far the network gives both the same posture.
    scores: Floats


def best_poses(motion: Motion, library: Library) -> BestPoses:
    """Returns `BestPoses`: for each frame, the best near pose by angles and the network's score."""
    near, names = library.nearest_poses(motion, _CANDIDATES), library.names
    angles, scores = limb_angles(motion), posture_scores(motion)
    count = len(motion)
    found = BestPoses(
        [None] * count,
        np.full(count, np.nan),
        np.full((count, len(JOINTS), 3), np.nan),
        np.full(count, np.nan),
        np.full(count, np.nan),
    )
    least = np.full(count, np.inf)
    order = np.argsort(near.clips, axis=None)
    clips, starts = np.unique(near.clips.ravel()[order], return_index=True)
    for clip, cells in zip(clips, np.split(order, starts[1:]), strict=True):
        if clip < 0:
            continue
        frames, moments = cells // _CANDIDATES, near.times.ravel()[cells]
        stored = library.motion(names[clip])
        stored = stored.between(moments.min() - _CONTEXT, moments.max() + _CONTEXT)
        rows = np.interp(moments, stored.times, np.arange(len(stored))).round().astype(int)
        gaps = np.abs(limb_angles(stored)[rows] - angles[frames])
        compared = (~np.isnan(gaps)).sum(axis=1)
        errors = np.nansum(gaps, axis=1) / np.where(compared, compared, np.nan)
        agreement = np.minimum(posture_scores(stored)[rows], scores[frames]).sum(axis=1)
        costs = np.where(np.isnan(errors), near.distances.ravel()[cells], errors)
        costs += _OTHER_POSTURE * (1 - np.nan_to_num(agreement))
        ranked, body = np.argsort(costs), stored.body()
        for i in ranked[np.unique(frames[ranked], return_index=True)[1]]:
            if costs[i] < least[frame := frames[i]]:
                least[frame], found.names[frame] = costs[i], names[clip]
                found.times[frame], found.positions[frame] = stored.times[rows[i]], body[rows[i]]
                found.errors[frame], found.scores[frame] = errors[i], agreement[i]
    return found


def best_stretches(
    library: Library, posture: str, k: int = 10, *, shortest: float = 0.5
) -> list[tuple[str, Posture]]:
    """Returns the `k` best stretches of one of `POSTURES`, as (motion's name, `Posture`).

    Each lasts at least `shortest` seconds. Every motion of the library is read.
    """
    if posture not in POSTURES:
        raise InputError(f"no posture {posture!r}; there are {', '.join(POSTURES)}")
    check_number("k", k, 1, 1e9, whole=True)
    check_number("shortest", shortest, 0, 3600)

    def stretches() -> Iterable[tuple[str, Posture]]:
        for name in library.names:
            for found in find_postures(library.motion(name)):
                if found.name == posture and found.end - found.start >= shortest:
                    yield name, found

    return nlargest(k, stretches(), key=lambda entry: entry[1].score)
