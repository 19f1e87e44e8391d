"""Counting, gait and comparing."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
