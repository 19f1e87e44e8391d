"""Counting, gait and comparing."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core.body import MotionView

FEATURES: int
FACTORS: int
UNNAMED: int
GAIT: int
LONGEST_REST: float

_Features: TypeAlias = NDArray[np.float32]
_Set: TypeAlias = tuple[int, NDArray[np.float64], _Features, _Features, _Features]
_Hold: TypeAlias = tuple[int, float, float, bool, bool, _Features]
_Counted: TypeAlias = tuple[list[_Set], list[_Hold]]

class Catalogue:
    def __init__(
        self,
        leads: list[str],
        one_way: ArrayLike,
        owners: ArrayLike,
        held: ArrayLike,
        means: ArrayLike,
        variances: ArrayLike,
        factors: ArrayLike,
        stated: int,
        /,
    ) -> None: ...

class Counter:
    def __init__(self, catalogue: Catalogue, /) -> None: ...
    def push(
        self, time: float, positions: ArrayLike, seen: ArrayLike, /
    ) -> tuple[int, int, float]: ...

def pose_features(positions: ArrayLike, seen: ArrayLike, /) -> _Features: ...
def count(
    catalogue: Catalogue,
    times: ArrayLike,
    positions: ArrayLike,
    seen: ArrayLike,
    skipped: ArrayLike,
    /,
) -> _Counted: ...

RATE: int

@final
class Signals:
    def __init__(self, motion: MotionView, seen: ArrayLike | None, cuts: ArrayLike, /) -> None: ...
    @property
    def times(self) -> NDArray[np.float64]: ...
    @property
    def frames(self) -> NDArray[np.intp]: ...
    @property
    def joints(self) -> NDArray[np.float64]: ...
    @property
    def seen(self) -> NDArray[np.bool_]: ...
    @property
    def pelvis(self) -> NDArray[np.float64]: ...
    @property
    def ahead(self) -> NDArray[np.float64]: ...
    @property
    def step(self) -> float: ...
    @property
    def leg(self) -> float: ...
    def inferred(self, first: int, last: int, joints: Sequence[int], /) -> bool: ...
    def angles(self, foot_slopes: ArrayLike, /) -> NDArray[np.float64]: ...
    def directions(self) -> NDArray[np.float64]: ...
    def walks(self, fixed_camera: bool, /) -> list[dict[str, Any]]: ...
    def cycles(
        self, curves: ArrayLike, chosen: Sequence[int], heel_strikes: ArrayLike, /
    ) -> list[tuple[int, tuple[float, ...], tuple[float, ...] | None, int]]: ...
    def jumps(self, stepping: ArrayLike, /) -> list[dict[str, Any]]: ...
    def sit_to_stands(self, has_seat: bool, /) -> list[dict[str, Any]]: ...
    def up_and_gos(self, has_seat: bool, /) -> list[tuple[list[float], float, float, bool]]: ...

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
