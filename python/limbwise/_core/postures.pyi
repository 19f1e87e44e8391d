from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core.fuzzy import Network

_Floats = NDArray[np.float64]

FEATURES: dict[str, str]
POSTURES: list[str]
GRAVITY: float

def features(times: ArrayLike, positions: ArrayLike, /) -> _Floats: ...
def scores(model: Network, times: ArrayLike, positions: ArrayLike, /) -> _Floats: ...
def flights(times: ArrayLike, positions: ArrayLike, /) -> _Floats: ...
def smoothed(scores: ArrayLike, times: ArrayLike, /) -> _Floats: ...
def swing_ranges(angles: ArrayLike, lead: int, usual: float, /) -> _Floats: ...
def named_angles(positions: ArrayLike, names: Sequence[str], mirrored: bool, /) -> _Floats: ...
def check_form(
    network: Network, angles: Sequence[str], tolerances: _Floats, ranges: _Floats, /
) -> None: ...
def score_form(
    network: Network,
    angles: Sequence[str],
    tolerances: _Floats,
    ranges: _Floats,
    positions: ArrayLike,
    /,
) -> tuple[float, float, float, _Floats, list[float], list[int], bool]: ...
