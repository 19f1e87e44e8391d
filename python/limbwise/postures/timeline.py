"""Which posture a person is in, frame by frame."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from limbwise._core import postures
from limbwise._core.fuzzy import Network
from limbwise.body import interpolation
from limbwise.body.motion import Motion, checked
from limbwise.body.shots import shot_rows
from limbwise.fuzzy.rules import sentences
from limbwise.fuzzy.storage import KIND, VERSION, network_from
from limbwise.support.archive import read_archive
from limbwise.support.arrays import Floats

#: The columns of `posture_scores`.
POSTURES = tuple(postures.POSTURES)
MODEL = Path(__file__).parents[1] / "data" / "postures.npz"
_SHORTEST = 0.15  # seconds


@dataclass(frozen=True)
class Posture:
    """A stretch of time in one posture, in seconds."""

    name: str
    start: float
    end: float
    #: The model's mean probability for it.
    score: float


@cache
def _shipped() -> Network:
    with read_archive(MODEL, KIND, VERSION) as arrays:
        return network_from(arrays)


def posture_rules() -> list[str]:
    """Returns the shipped model's rules, a sentence each."""
    return sentences(_shipped(), list(postures.FEATURES), POSTURES, postures.FEATURES)


def posture_scores(motion: Motion) -> Floats:
    """Returns probabilities, (time, 8), as `POSTURES`. NaN where the trunk or a leg is missing."""
    times, body = checked(motion).times, motion.body()
    shots = shot_rows(times, motion.cuts)
    return np.concatenate([postures.scores(_shipped(), times[rows], body[rows]) for rows in shots])


def find_postures(motion: Motion) -> list[Posture]:
    """Returns the motion's `Posture`s in order, without the times when it cannot be judged."""
    return postures_of(posture_scores(motion), motion.times, motion.cuts)


def postures_of(scores: Floats, times: Floats, cuts: ArrayLike = ()) -> list[Posture]:
    known = ~np.isnan(scores[:, 0])
    best = np.where(known, scores.argmax(axis=1), -1)
    breaks = interpolation.breaks(times, cuts)
    edges = [0, *np.flatnonzero((np.diff(best, prepend=best[0]) != 0) | breaks), len(times)]

    stretches: list[tuple[int, int, int]] = []
    for first, end in pairwise(edges):
        if best[first] < 0:
            continue
        follows = bool(stretches) and stretches[-1][2] == first and not breaks[first]
        flickers = times[min(end, len(times) - 1)] - times[first] < _SHORTEST
        if follows and (flickers or stretches[-1][0] == best[first]):
            stretches[-1] = (*stretches[-1][:2], end)
        else:
            stretches.append((best[first], first, end))

    def ending(end: int) -> float:
        return float(times[end if end < len(times) and known[end] and not breaks[end] else end - 1])

    return [
        Posture(POSTURES[k], float(times[first]), ending(end), float(scores[first:end, k].mean()))
        for k, first, end in stretches
    ]
