from collections.abc import Sequence
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Doubles = NDArray[np.float64]
_Singles = NDArray[np.float32]

JOINTS: list[str]
KEYPOINTS: list[str]
LINKS: list[list[int]]
ANGLES: list[str]
ANGLE_JOINTS: list[list[str]]
FEATURES: int
LIVE_LAG: float
USUAL_FOCAL_SPREAD: float

class InputError(ValueError): ...

class Turn:
    def __enter__(self) -> None: ...
    def __exit__(self, *error: object) -> None: ...

def set_threads(count: int) -> None: ...
def threads() -> int: ...
def set_vector_level(name: str) -> None: ...
def vector_levels() -> list[str]: ...
def check_times(times: ArrayLike) -> None: ...
def stature(positions: ArrayLike) -> _Doubles: ...
def limb_angles(positions: ArrayLike) -> _Doubles: ...
def clinical_angles(positions: ArrayLike) -> _Doubles: ...
def angle_margins(positions: ArrayLike, link_spreads: ArrayLike, camera: ArrayLike) -> _Doubles: ...

@final
class Network:
    def __init__(self, weights: bytes) -> None: ...

@final
class KeypointMap:
    def __init__(self, names: Sequence[str]) -> None: ...
    @property
    def has_landmarks(self) -> bool: ...

@final
class Lens:
    def __init__(
        self, focal: ArrayLike, centre: ArrayLike, distortion: Sequence[float]
    ) -> None: ...
    @property
    def focal(self) -> _Doubles: ...
    @property
    def centre(self) -> _Doubles: ...
    @property
    def distortion(self) -> list[float]: ...
    def pixels(self, rays: ArrayLike) -> _Doubles: ...

@final
class LiftOptions:
    def __init__(
        self,
        *,
        image_size: ArrayLike,
        lens: Lens | None,
        height: float | None,
        from_detector: bool,
        camera_moves: bool,
        repair_sides: bool,
        longest_gap: float,
        iterations: int,
        passes: int,
        paper: bool,
    ) -> None: ...

def lift(
    network: Network,
    map: KeypointMap,
    times: ArrayLike,
    xy: ArrayLike,
    confidence: ArrayLike | None,
    options: LiftOptions,
) -> dict[str, Any]: ...
def network_features(
    rays: ArrayLike, confidence: ArrayLike, from_detector: bool, causal: bool
) -> tuple[_Singles, _Singles, _Singles]: ...
def run_network(network: Network, features: ArrayLike, streamed: bool = False) -> _Singles: ...
def solve_depths(
    times: ArrayLike,
    joints: ArrayLike,
    ray_spread: ArrayLike,
    link_spread: ArrayLike,
    velocity: ArrayLike,
    contact: ArrayLike,
    lengths: ArrayLike,
    iterations: int,
    from_detector: bool = False,
) -> tuple[_Doubles, float]: ...
def limb_depths(parent: ArrayLike, ray: ArrayLike, length: float) -> list[float]: ...
def solve_torso(rays: ArrayLike, distances: ArrayLike, depths: ArrayLike) -> _Doubles: ...

@final
class LiveLifter:
    def __init__(self, network: Network, map: KeypointMap, options: LiftOptions) -> None: ...
    @property
    def lens(self) -> Lens: ...
    def push(
        self, time: float, xy: ArrayLike, confidence: ArrayLike | None
    ) -> tuple[Any, ...] | None: ...
