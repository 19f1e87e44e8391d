from collections.abc import Sequence
from enum import Enum
from typing import final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Doubles = NDArray[np.float64]
_Ints = NDArray[np.intc]

@final
class Bvh:
    def __init__(self, text: bytes) -> None: ...
    @property
    def names(self) -> list[str]: ...
    @property
    def frames(self) -> int: ...
    @property
    def frame_time(self) -> float: ...
    @property
    def rests_along_z(self) -> bool: ...
    def locate(self, chosen: Sequence[int]) -> _Doubles: ...

@final
class Node:
    def __init__(
        self,
        parent: int,
        offset: ArrayLike,
        rest: ArrayLike,
        channels: Sequence[tuple[int, int, bool]],
    ) -> None: ...

@final
class Kinematics:
    def __init__(self, rig: Sequence[Node], chosen: Sequence[int]) -> None: ...
    @property
    def columns(self) -> list[int]: ...
    def pose(self, values: ArrayLike) -> _Doubles: ...

def read_amc(text: bytes, bones: Sequence[tuple[str, int]]) -> tuple[_Doubles, _Doubles]: ...

class CellKind(Enum):
    SKIPPED = 0
    NUMBER = 1
    WORD = 2

def read_table(
    text: bytes, skipped_lines: int, separator: str, kinds: Sequence[CellKind]
) -> tuple[_Doubles, list[str], _Ints, _Ints]: ...

@final
class Placement:
    def __init__(
        self,
        positions: ArrayLike,
        unit: float | None,
        up: ArrayLike | None,
        stated_unit: float | None,
        likely_up: ArrayLike | None,
        height: float | None,
    ) -> None: ...
    @property
    def assumed_height(self) -> float | None: ...
    def apply(self, points: _Doubles) -> None: ...

def move_to_centres(positions: _Doubles, pelvis: ArrayLike, beside: Sequence[bool]) -> None: ...
def has_crown(positions: ArrayLike) -> bool: ...
def rest_frames(positions: ArrayLike, step: float) -> int: ...
