"""What a search takes, and what it gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, search
from limbwise.capture.inputs import Example, as_motion
from limbwise.search.change import labels
from limbwise.support.arrays import Floats

Names = str | Iterable[str]

# A bit for each part of the descriptor. From the right: upper arms, forearms, thighs and shanks,
# left before right; the trunk; the velocity.
_PART_BITS = {
    "left_arm": 0b00_0000_0101,
    "right_arm": 0b00_0000_1010,
    "arms": 0b00_0000_1111,
    "left_leg": 0b00_0101_0000,
    "right_leg": 0b00_1010_0000,
    "legs": 0b00_1111_0000,
    "trunk": 0b01_0000_0000,
    "travel": 0b10_0000_0000,
    "upper_body": 0b01_0000_1111,
    "lower_body": 0b10_1111_0000,
}
_WHOLE_BODY = reduce(or_, _PART_BITS.values())
#: What a search can be limited to.
BODY_PARTS = tuple(_PART_BITS)


@dataclass(frozen=True)
class Match:
    """A stretch of a library's motion that resembles the query."""

    name: str
    #: Seconds, on that motion's own clock.
    start: float
    end: float
    #: Weighted root mean square difference in limb direction after time warping, in degrees.
    distance: float
    #: The stretch does the movement with the other side of the body.
    mirrored: bool


@dataclass(frozen=True, eq=False)
class PoseMatches:
    """For each frame, the nearest poses of a library, best first. Each array is (time, k)."""

    #: Index into `Library.names`; -1 for none.
    clips: NDArray[np.int64]
    #: Seconds, on that motion's own clock.
    times: Floats
    #: Root mean square difference in limb direction, in degrees; NaN for none.
    distances: Floats


def part_bits(parts: Names | None) -> int:
    if parts is None:
        return _WHOLE_BODY
    chosen = labels(parts, "a body part")
    for part in chosen:
        if part not in _PART_BITS:
            raise InputError(f"no body part {part!r}; there are {', '.join(BODY_PARTS)}")
    if set(chosen) <= {"travel"}:
        raise InputError("parts must include a limb or the trunk")
    return reduce(or_, (_PART_BITS[part] for part in chosen))


def listed(examples: Iterable[Example]) -> list[Example]:
    if isinstance(examples, str) or not isinstance(examples, Iterable):
        raise InputError(f"expected a list of queries, not {type(examples).__name__}")
    return list(examples)


def query_of(example: Example, parts: Names | None = None, *, even: bool = False) -> search.Query:
    """`even` weights are for naming a movement, by a fixed limit; the others are for ranking."""
    bits, motion = part_bits(parts), as_motion(example)
    return search.Query(motion.times, motion.body(), bits, even)
