from collections.abc import Mapping, Sequence
from enum import Enum
from typing import final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core.body import MotionView

_Doubles = NDArray[np.float64]
_Singles = NDArray[np.float32]
_Ints = NDArray[np.intc]

@final
class Bvh:
    def __init__(self, text: bytes, /) -> None: ...
    names: list[str]
    frames: int
    frame_time: float
    rests_along_z: bool
    def locate(self, chosen: Sequence[int], /) -> _Doubles: ...
    def articulate(self, joints: Sequence[int], /) -> tuple[_Doubles, _Doubles]: ...

@final
class Node:
    def __init__(
        self,
        parent: int,
        offset: ArrayLike,
        rest: ArrayLike,
        channels: Sequence[tuple[int, int, bool]],
        /,
    ) -> None: ...

@final
class Kinematics:
    def __init__(self, rig: Sequence[Node], chosen: Sequence[int], /) -> None: ...
    columns: list[int]
    def pose(self, values: ArrayLike, /) -> _Doubles: ...

def articulate(
    rig: Sequence[Node], joints: Sequence[int], values: ArrayLike, /
) -> tuple[_Doubles, _Doubles]: ...

@final
class KeyedScene:
    # A track is its times, its values, and 0, 1 or 2 for steps, lines or a cubic spline.
    def __init__(
        self,
        parents: Sequence[int],
        tracks: Sequence[Sequence[tuple[ArrayLike, ArrayLike, int]]],
        times: ArrayLike,
        /,
    ) -> None: ...
    def locate(self, chosen: Sequence[int], /) -> _Doubles: ...
    def articulate(self, joints: Sequence[int], /) -> tuple[_Doubles, _Doubles]: ...

@final
class PointSample:
    def __init__(self, points: ArrayLike, /) -> None: ...
    def between(self, first: Sequence[int], second: Sequence[int], /) -> tuple[float, float]: ...
    def coverage(self, group: Sequence[int], /) -> float: ...

def carried_by(cluster: ArrayLike, landmark: ArrayLike, tracked: ArrayLike, /) -> _Doubles: ...

@final
class NumberLists:
    def __init__(self, keys: Sequence[str], /) -> None: ...
    def extract(self, json: bytes, /) -> bytes: ...
    def stacked(self, numbers: Sequence[int], /) -> _Doubles: ...

def read_amc(text: bytes, bones: Sequence[tuple[str, int]], /) -> tuple[_Doubles, _Doubles]: ...

class CellKind(Enum):
    SKIPPED = 0
    NUMBER = 1
    WORD = 2

def read_table(
    text: bytes, skipped_lines: int, separator: str, kinds: Sequence[CellKind], /
) -> tuple[_Doubles, list[str], _Ints, _Ints]: ...

@final
class WorldTransform:
    def __init__(
        self,
        positions: ArrayLike,
        unit: float | None,
        up: ArrayLike | None,
        stated_unit: float | None,
        likely_up: ArrayLike | None,
        height: float | None,
        /,
    ) -> None: ...
    assumed_height: float | None
    @property
    def unit(self) -> float: ...
    # It overwrites `axes`, whose last frames are those of `positions`.
    def rig_rotations(self, positions: ArrayLike, axes: _Doubles, /) -> dict[str, _Doubles]: ...
    def apply(self, points: _Doubles, /) -> None: ...

def move_to_centres(positions: _Doubles, pelvis: ArrayLike, beside: Sequence[bool], /) -> None: ...
def drop_stretched(positions: _Doubles, /) -> None: ...
def has_crown(positions: ArrayLike, /) -> bool: ...
def rest_frames(positions: ArrayLike, step: float, /) -> int: ...

BONES: list[tuple[str, int]]
COORDINATES: list[str]

def format_rows(
    blocks: Sequence[tuple[_Doubles | NDArray[np.uint8], int]],
    separator: str,
    missing: str,
    line_end: str,
    words: Sequence[str],
    /,
) -> list[bytes]: ...
def animate(
    times: ArrayLike,
    positions: ArrayLike,
    extras: ArrayLike,
    landmarks: Mapping[str, ArrayLike] = ...,
    rotations: Mapping[str, ArrayLike] = ...,
) -> list[tuple[int, _Doubles, _Doubles, _Singles]]: ...
def with_lengths_of(models: ArrayLike, blends: ArrayLike, /) -> _Doubles: ...
def cardan_curves(turns: Sequence[ArrayLike], /) -> list[tuple[list[int], _Doubles]]: ...
def opensim_coordinates(motion: MotionView, /) -> _Doubles: ...

@final
class Retargeter:
    def __init__(
        self,
        names: Sequence[str],
        parents: Sequence[int],
        transforms: Sequence[tuple[Sequence[float], Sequence[float], Sequence[float]]],
        *,
        hips: int,
        spine: Sequence[int],
        neck: Sequence[int],
        head: int,
        arms: Sequence[Sequence[int]],
        legs: Sequence[Sequence[int]],
        loose: Sequence[int],
    ) -> None: ...
    bone_count: int
    def keys(
        self,
        times: ArrayLike,
        source: dict[str, tuple[_Doubles, _Doubles, _Singles]],
        contacts: ArrayLike,
        /,
    ) -> list[tuple[int, _Singles, _Singles]]: ...
