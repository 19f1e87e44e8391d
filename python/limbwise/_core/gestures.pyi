from collections.abc import Callable, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core.support import OptionTable

OPTIONS: OptionTable
SPOT_OPTIONS: OptionTable
STEPS: OptionTable
VERSION: int

_Doubles = NDArray[np.float64]
_Singles = NDArray[np.float32]
_Frames = tuple[ArrayLike, ArrayLike]
_Event = tuple[int, float, float, float, float]

@final
class Model:
    def __init__(self, content: bytes, /) -> None: ...
    def content(self) -> bytes: ...
    def classify(
        self, clips: Sequence[_Frames], /
    ) -> tuple[NDArray[np.intp], _Doubles, _Doubles, NDArray[np.bool_]]: ...
    classes: int
    joints: int
    axes: int
    sources: list[int]
    parents: list[int]
    twins: list[int]
    spots: bool
    version: int
    least_familiarity: float

@final
class Spotter:
    def __init__(
        self, model: Model, least_confidence: float, least_familiarity: float | None, /
    ) -> None: ...
    def push(self, frames: _Frames, /) -> list[_Event]: ...
    def finish(self) -> list[_Event]: ...

def train(
    clips: Sequence[_Frames],
    labels: Sequence[int],
    values: dict[str, Any],
    twins: Sequence[int],
    groups: Sequence[int],
    progress: Callable[[int, int], None] | None,
    /,
) -> Model: ...
def network_gradients(
    inputs: ArrayLike, stages: Sequence[Sequence[int]], parameters: ArrayLike, targets: ArrayLike, /
) -> tuple[float, _Singles]: ...
def orthogonalise(packed: ArrayLike, /) -> _Singles: ...
def structural_similarities(features: ArrayLike, templates: ArrayLike, /) -> list[float]: ...
def fit_ridge(samples: ArrayLike, shrinkage: float, outputs: ArrayLike, /) -> list[float]: ...
def warped_distance(first: ArrayLike, second: ArrayLike, /) -> float: ...
def moving_extent(frames: _Frames, /) -> tuple[float, float]: ...
