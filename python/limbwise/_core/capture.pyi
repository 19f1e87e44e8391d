from collections.abc import Sequence
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core.support import OptionTable

OPTIONS: OptionTable

_Doubles = NDArray[np.float64]
_Singles = NDArray[np.float32]

KEYPOINTS: list[str]
FEATURES: int
LIVE_LAG: float
USUAL_FOCAL_SPREAD: float

@final
class Network:
    def __init__(self, weights: bytes, /) -> None: ...

@final
class KeypointMap:
    def __init__(self, names: Sequence[str], /) -> None: ...
    has_landmarks: bool

@final
class Lens:
    def __init__(
        self, focal: ArrayLike, centre: ArrayLike, distortion: Sequence[float], /
    ) -> None: ...
    focal: _Doubles
    centre: _Doubles
    distortion: list[float]
    def pixels(self, rays: ArrayLike, /) -> _Doubles: ...

@final
class LiftOptions:
    def __init__(
        self,
        values: dict[str, Any],
        image_size: ArrayLike,
        lens: Lens | None,
        from_detector: bool,
        camera_moves: bool,
        /,
    ) -> None: ...

def lift(
    network: Network,
    map: KeypointMap,
    times: ArrayLike,
    xy: ArrayLike,
    confidence: ArrayLike | None,
    options: LiftOptions,
    /,
) -> dict[str, Any]: ...
def network_features(
    rays: ArrayLike, confidence: ArrayLike, from_detector: bool, causal: bool, /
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
def limb_depths(parent: ArrayLike, ray: ArrayLike, length: float, /) -> list[float]: ...
def solve_torso(rays: ArrayLike, distances: ArrayLike, depths: ArrayLike, /) -> _Doubles: ...

@final
class LiveLifter:
    def __init__(self, network: Network, map: KeypointMap, options: LiftOptions, /) -> None: ...
    lens: Lens
    def push(
        self, time: float, xy: ArrayLike, confidence: ArrayLike | None, /
    ) -> tuple[Any, ...] | None: ...

@final
class Detection:
    def __init__(
        self,
        points: ArrayLike,
        points_3d: ArrayLike | None = None,
        appearance: ArrayLike | None = None,
    ) -> None: ...
    xy: _Doubles
    confidence: _Doubles
    size: float

def pose_distance(a: Detection, b: Detection, /) -> float: ...

@final
class Track:
    first: Detection
    last: Detection
    end: float
    count: int
    velocity: _Doubles
    def bridge(self) -> None: ...
    def precede(self, time: float, detection: Detection, /) -> None: ...
    # Times, whether each detection is bridged, and its rows of x, y, confidence and any 3D point.
    def arrays(self) -> tuple[_Doubles, NDArray[np.bool_], NDArray[np.float32]]: ...

@final
class Tracker:
    def __init__(self) -> None: ...
    def update(self, time: float, detections: Sequence[Detection], /) -> list[Track]: ...
    def forget(self) -> None: ...
    def people(self, least_seconds: float, /) -> list[Track]: ...

def people(
    times: ArrayLike, counts: ArrayLike, points: ArrayLike, least_seconds: float, /
) -> list[Track]: ...
