from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core.support import OptionTable

OPTIONS: OptionTable
PAUSE_COST: float

_Records = NDArray[np.uint8]
# Clip, start, end, distance, mirrored, first step, and the step after the last.
_Match = tuple[int, float, float, float, bool, int, int]

RATE: float
FEATURE_VERSION: int
BETTER_THAN_STILL: float
RIVAL_OVERLAP: float

def encode(
    times: ArrayLike, positions: ArrayLike, cuts: ArrayLike = ()
) -> tuple[_Records, _Records, _Records]: ...

@final
class Query:
    def __init__(
        self, times: ArrayLike, positions: ArrayLike, parts: int, even: bool, /
    ) -> None: ...
    def distance_if_still(self, steps: _Records, mirror: bool, /) -> float: ...

def best_matches(
    series: Sequence[_Records],
    within: ArrayLike,
    queries: Sequence[Query],
    count: int,
    mirror: bool,
    max_distance: float,
    /,
) -> list[list[_Match]]: ...

# Rows of frame, rank, clip, time and distance.
def nearest_poses(
    series: Sequence[_Records], within: ArrayLike, positions: ArrayLike, count: int, parts: int, /
) -> NDArray[np.float64]: ...

@final
class Watcher:
    def __init__(
        self,
        movements: Sequence[Query],
        labels: Sequence[int],
        max_distance: float,
        mirror: bool,
        patience: float,
        /,
    ) -> None: ...
    def push(self, time: float, positions: ArrayLike, /) -> list[_Match]: ...
    def finish(self) -> list[_Match]: ...

# (step, 2): rows of `a` and of `b`.
def warping_path(a: ArrayLike, b: ArrayLike, within: bool, /) -> NDArray[np.intp]: ...
