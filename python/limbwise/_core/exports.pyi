from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Doubles = NDArray[np.float64]
_Singles = NDArray[np.float32]

BONES: list[tuple[str, int]]
COORDINATES: list[str]
WELL_BENT: float

def format_rows(
    blocks: Sequence[tuple[_Doubles | NDArray[np.uint8], int]],
    separator: str,
    missing: str,
    line_end: str,
    words: Sequence[str],
) -> list[bytes]: ...
def animate(
    times: ArrayLike, positions: ArrayLike, extras: ArrayLike
) -> list[tuple[int, _Doubles, _Doubles, _Singles]]: ...
def cardan_curves(turns: Sequence[ArrayLike]) -> list[tuple[list[int], _Doubles]]: ...
def opensim_coordinates(times: ArrayLike, positions: ArrayLike) -> _Doubles: ...
