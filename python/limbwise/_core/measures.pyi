"""Counting, gait and comparing."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

FEATURES: int
FACTORS: int
UNNAMED: int
GAIT: int
LONGEST_REST: float

_Features: TypeAlias = NDArray[np.float32]
_Set: TypeAlias = tuple[int, NDArray[np.float64], _Features, _Features]
_Hold: TypeAlias = tuple[int, float, float, bool, bool, _Features]
_Counted: TypeAlias = tuple[list[_Set], list[_Hold]]

class Catalogue:
    def __init__(self, one_way: ArrayLike, owners: ArrayLike, held: ArrayLike, means: ArrayLike, variances: ArrayLike, factors: ArrayLike, stated: int, /) -> None: ...

class Counter:
    def __init__(self, catalogue: Catalogue, /) -> None: ...
    def push(self, time: float, positions: ArrayLike, seen: ArrayLike, /) -> tuple[int, int, float]: ...

def pose_features(positions: ArrayLike, seen: ArrayLike, /) -> _Features: ...
def count(catalogue: Catalogue, times: ArrayLike, positions: ArrayLike, seen: ArrayLike, skipped: ArrayLike, /) -> _Counted: ...

_Floats = NDArray[np.float64]

# Comparing. Each sequence of recordings' parts is (before, after).
_Cycle = Literal["repetition", "stride", "whole"]
_Verdict = Literal["changed", "no clear change", "not seen", "not judged"]
# Before, after, difference, margin, and whether the difference exceeds it.
_Change = tuple[float, float, float, float | None, bool | None]
# Poses and angles.
_Recording = tuple[ArrayLike, ArrayLike]
# The kind of cycle, what leads it, the side that works, and (cycle, 3) rows.
_CycleSet = tuple[str, str, str, ArrayLike]
# Margins, seen, captured, seconds between frames, foot slopes, and whether the pelvis is a rig's.
_Reliability = tuple[ArrayLike, ArrayLike, bool, float, ArrayLike, bool]
# The kind of cycle, what leads it, each side's (cycle, point) rows, duration and likeness.
_Pairing = tuple[_Cycle, str, tuple[_Floats, _Floats], _Change | None, float]
# Verdict, figures, unseen, inferred, and between planes.
_AngleChange = tuple[_Verdict, list[_Change], list[bool], bool, bool]
# Angles, margins and shares seen, each (point, angle); and the typical cycle.
_Aligned = tuple[_Floats, _Floats, _Floats, int]

def change_of(before: ArrayLike, after: ArrayLike, error: float, /) -> _Change: ...
def capture_margins(positions: ArrayLike, degrees: float, /) -> _Floats: ...
def align(
    recordings: Sequence[_Recording], sets: Sequence[Sequence[_CycleSet]], /
) -> tuple[list[_Pairing], list[float]]: ...
def compare_angles(
    recordings: Sequence[_Recording],
    reliabilities: Sequence[_Reliability],
    cycle: str,
    rows: Sequence[ArrayLike],
    /,
) -> tuple[list[_AngleChange], tuple[_Aligned, _Aligned]]: ...
