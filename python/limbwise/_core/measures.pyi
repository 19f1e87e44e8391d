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
SIDE_FEATURES: int
FEATURE_COLUMNS: dict[str, int]
LEAST_RANGE: float
CAPTURE_MARGIN: float

_Features: TypeAlias = NDArray[np.float32]

class Catalogue:
    def __init__(
        self,
        names: list[str],
        leads: list[str],
        flags: ArrayLike,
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
    def walks(self, fixed_camera: bool, /) -> list[dict[str, Any]]: ...
    def jumps(self, stepping: ArrayLike, /) -> list[dict[str, Any]]: ...
    def sit_to_stands(self, has_seat: bool, /) -> list[dict[str, Any]]: ...
    def up_and_gos(self, has_seat: bool, /) -> list[tuple[list[float], float, float, bool]]: ...

# The fields of the dataclasses of these names, in order.
_Moment: TypeAlias = tuple[float, float, float | None]
_Repetition: TypeAlias = tuple[
    float,
    float,
    float,
    float,
    Literal["left", "right"] | None,
    float,
    float,
    float | None,
    float | None,
    dict[str, float],
    bool,
    bool,
]
_Symmetry: TypeAlias = tuple[
    float,
    float,
    Literal["repetitions", "walk"],
    str,
    float,
    float,
    float,
    float,
    float | None,
    bool,
    bool,
]
# The exercise, start, end and angle, and each repetition with its most and least.
_Sides: TypeAlias = dict[str, tuple[_Moment, _Moment, bool]]
_Set: TypeAlias = tuple[int, float, float, str, list[tuple[_Repetition, _Moment, _Moment, _Sides]]]
# The exercise, start and end, and whether it is mirrored and cut off.
_Hold: TypeAlias = tuple[int, float, float, bool, bool]

@final
class Angles:
    def __init__(
        self,
        signals: Signals,
        motion: MotionView,
        foot_slopes: ArrayLike,
        link_spreads: ArrayLike | None,
        camera: ArrayLike,
        is_lifted: bool,
        /,
    ) -> None: ...
    @property
    def table(self) -> NDArray[np.float64]: ...
    def margins(self, rows: ArrayLike, /) -> NDArray[np.float64]: ...
    def cycles(
        self, chosen: Sequence[int], heel_strikes: ArrayLike, /
    ) -> list[tuple[int, tuple[float, ...], tuple[float, ...] | None, int]]: ...
    def sets(
        self,
        catalogue: Catalogue,
        seen: ArrayLike | None,
        walks: ArrayLike,
        flights: ArrayLike,
        rises: ArrayLike,
        cuts: ArrayLike,
        /,
    ) -> tuple[list[_Set], list[_Hold], list[_Symmetry]]: ...
    def longest_set(
        self, catalogue: Catalogue, seen: ArrayLike | None, cuts: ArrayLike, /
    ) -> tuple[str, _Features, _Features] | None: ...
    def symmetry_of_walk(
        self, start: float, end: float, heel_strikes: ArrayLike, /
    ) -> list[_Symmetry]: ...

_Floats = NDArray[np.float64]

# Comparing. Each sequence of recordings' parts is (before, after).
_Cycle = Literal["repetition", "stride", "whole"]
_Verdict = Literal["changed", "no clear change", "not seen", "not judged"]
# Before, after, difference, margin, and whether the difference exceeds it.
_Change = tuple[float, float, float, float | None, bool | None]
# Poses, and (angle, row) angles. Every table of angles here has that shape.
_Recording = tuple[ArrayLike, ArrayLike]
# The kind of cycle, what leads it, the side that works, and (cycle, 3) rows.
_CycleSet = tuple[str, str, str, ArrayLike]
# Margins, seen, captured, seconds between frames, foot slopes, whether the pelvis is a rig's,
# and each camera's (row, 3) places.
_Reliability = tuple[ArrayLike, ArrayLike, bool, float, ArrayLike, bool, Sequence[ArrayLike]]
# The kind of cycle, what leads it, each side's (cycle, point) rows, duration and likeness.
_Pairing = tuple[_Cycle, str, tuple[_Floats, _Floats], _Change | None, float]
# Verdict, figures, unseen, inferred, and between planes.
_AngleChange = tuple[_Verdict, list[_Change], list[bool], bool, bool]
# Angles, margins and shares seen, each (point, angle); and the typical cycle.
_Aligned = tuple[_Floats, _Floats, _Floats, int]
# The correlation, and the distances in view, posture and build.
_SharedError = tuple[float, float, float, float]

def change_of(before: ArrayLike, after: ArrayLike, error: float, /) -> _Change: ...
def duration_change(cycle: str, before: ArrayLike, after: ArrayLike, /) -> _Change: ...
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
) -> tuple[list[_AngleChange], tuple[_Aligned, _Aligned], _SharedError | None]: ...
