from collections.abc import Sequence
from typing import Any, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core.support import OptionTable

OPTIONS: OptionTable

_Doubles = NDArray[np.float64]
_Singles = NDArray[np.float32]
_Mesh = tuple[_Doubles, NDArray[np.intc]]

EXPRESSIONS: list[str]
VIEW_YAWS: list[float]
EDGE_PAIRS: list[list[int]]
CORNERS: list[list[int]]
ANGULAR_FEATURES: int
MODES: int
MOST_VERTICES: int

@final
class CleanOptions:
    def __init__(self, values: dict[str, Any], /) -> None: ...

@final
class FaceModel:
    def __init__(self, file: bytes, /) -> None: ...
    actions: list[str]
    def shape(self, weights: Sequence[float], /) -> _Singles: ...

@final
class Head:
    rotation: _Doubles
    angles: _Doubles
    scale: float
    landmarks: _Doubles
    symmetry_plane: _Doubles
    seen: NDArray[np.bool_]
    weights: list[float]
    deviation: float
    asymmetry: float

@final
class BSplineField:
    def __init__(self, places: ArrayLike, moves: ArrayLike, spacing: float, /) -> None: ...
    def at(self, places: ArrayLike, /) -> _Doubles: ...

@type_check_only
class _Analysis(TypedDict):
    cleaned: _Mesh
    curvature: tuple[_Singles, _Singles]
    spikes: NDArray[np.intc]
    noise: _Doubles
    holes: int
    views: list[tuple[_Singles, _Singles, NDArray[np.intc], _Singles]]
    features: _Singles
    # Each view's, the actions', and last all together; or none.
    votes: list[list[float]]
    expression: str | None
    head: Head

def remove_spikes(vertices: ArrayLike, triangles: ArrayLike, options: CleanOptions, /) -> _Mesh: ...
def denoise(vertices: ArrayLike, triangles: ArrayLike, options: CleanOptions, /) -> _Mesh: ...
def fill_holes(vertices: ArrayLike, triangles: ArrayLike, options: CleanOptions, /) -> _Mesh: ...
def curvature(
    vertices: ArrayLike, triangles: ArrayLike, rings: int, /
) -> tuple[_Singles, _Singles]: ...
def analyze(
    model: FaceModel,
    vertices: ArrayLike,
    triangles: ArrayLike,
    options: CleanOptions,
    neutral: Head | None,
    /,
) -> _Analysis: ...
def deformation(neutral: Head, other: Head, /) -> BSplineField: ...
def landmark_moves(neutral: Head, other: Head, /) -> _Doubles: ...
def pose_derivatives(place: ArrayLike, direction: ArrayLike, /) -> list[float]: ...
def mirror_derivatives(place: ArrayLike, direction: ArrayLike, /) -> _Doubles: ...
def pose_step(step: ArrayLike, place: ArrayLike, /) -> _Doubles: ...
