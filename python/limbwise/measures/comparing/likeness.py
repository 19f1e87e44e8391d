"""Whether two stretches of postures are the same movement, whatever its size."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from limbwise.measures.comparing.recording import UPRIGHT, mirrored_postures
from limbwise.support.arrays import Floats

#: The spread of the postures of a lifted person who keeps still.
STILL = 0.12
MIN_LIKENESS = 0.65
_MUCH_SMALLER = 0.7
_MAX_TILT = 0.75  # between the mean verticals, as the trunk has them: 45 degrees
_MAX_OFFSET = 2.0  # between the mean postures


@dataclass(frozen=True)
class Pairing:
    """The same movement in both recordings. Each pair of fields is (before, after)."""

    kind: Literal["repetition", "stride", "whole"]
    #: (cycle, point): fractional rows. A point is the same moment of the movement in every cycle.
    rows: tuple[Floats, Floats]
    #: The seconds that each cycle takes; None for a posture that is held.
    durations: tuple[Floats, Floats] | None
    likeness: float
    #: The angle that leads a repetition, with its side if one works; or "walk" or "run".
    lead: str = "movement"


def spread(postures: Floats) -> float:
    return float(np.sqrt(postures.var(axis=0).sum()))


def shape_of(postures: Floats) -> Floats:
    """A movement without its size. Warping raw postures would trade size for time, and match a
    shallow squat to the first half of a deep one."""
    return (postures - postures.mean(axis=0)) / np.hypot(spread(postures), STILL)


def _agreement(a: Floats, b: Floats) -> float:
    return float(1 - np.square(shape_of(a) - shape_of(b)).sum(axis=1).mean() / 2)


def _shrunk(postures: Floats, share: float) -> Floats:
    """The same path out from the first posture, followed only `share` of the way."""
    reach = np.linalg.norm(postures - postures[0], axis=1)
    order = reach.argsort()
    return postures[order[np.searchsorted(reach[order], share * reach)]]


def likeness(a: Floats, b: Floats) -> float:
    """About the correlation of two aligned stretches; 0 if they differ in stance or in side."""
    small, large = sorted((a, b), key=spread)
    found = _likeness(a, b)
    # Limbs move on arcs, so a small swing has another direction than a large one.
    if STILL < spread(small) < _MUCH_SMALLER * spread(large):
        found = max(found, _likeness(small, _shrunk(large, spread(small) / spread(large))))
    return found


def _likeness(a: Floats, b: Floats) -> float:
    offset = a.mean(axis=0) - b.mean(axis=0)
    if np.linalg.norm(offset[UPRIGHT]) > _MAX_TILT or np.linalg.norm(offset) > _MAX_OFFSET:
        return 0.0
    same, other = _agreement(a, b), _agreement(a, mirrored_postures(b))
    return 0.0 if 1 - other < 0.4 * (1 - same) - 0.03 else max(same, 0.0)
