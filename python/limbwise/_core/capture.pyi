from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, TypedDict, final, type_check_only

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
# A segment's parent, the joints at its start and end, and its bone's direction in its own axes.
SEGMENTS: list[tuple[int, int, int, list[float]]]
# A segment, its cone's axis in the parent's axes, and the cosine of the cone's half angle.
JOINT_LIMITS: list[tuple[int, list[float], float]]
CLEARANCES: list[float]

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
    # A bit for each kind of residual that the solver counts.
    residuals: int

@type_check_only
class _Camera(TypedDict):
    rotation: _Doubles
    translation: _Doubles
    lens: Lens
    focal_spread: float
    # A row for each frame, or none: the rotation column by column, the translation, the zoom.
    viewpoints: _Doubles

@type_check_only
class _Lifted(_Camera):
    positions: _Doubles
    status: NDArray[np.uint8]
    margins: _Doubles
    link_spreads: _Doubles
    contacts: NDArray[np.bool_]
    solver: SolverSummary
    repaired_frames: int

@type_check_only
class _View(TypedDict):
    standing: Literal["joined", "too close", "moved", "unsteady"]
    person: int
    offset: float
    drift: float
    start: float
    end: float
    angle: float

# The arguments of `lift` after the network.
_Person: TypeAlias = tuple[
    KeypointMap, ArrayLike, ArrayLike, ArrayLike | None, LiftOptions, ArrayLike | None, ArrayLike
]
# A view's name, people and offset, and its calibration's rotation and translation.
_Recording: TypeAlias = tuple[
    bytes, Sequence[_Person], float | None, tuple[ArrayLike, ArrayLike] | None
]

MAX_VIEWS: int

def lift_views(
    network: Network, recordings: Sequence[_Recording], /
) -> tuple[_Lifted, list[tuple[_Camera | None, _View]], float]: ...
def lift(
    network: Network,
    map: KeypointMap,
    times: ArrayLike,
    xy: ArrayLike,
    confidence: ArrayLike | None,
    options: LiftOptions,
    camera_path: ArrayLike | None = None,
    cuts: ArrayLike = (),
) -> _Lifted: ...
def network_features(
    rays: ArrayLike, confidence: ArrayLike, pixel: float, from_detector: bool, causal: bool, /
) -> tuple[_Singles, _Singles, _Singles]: ...
def run_network(network: Network, features: ArrayLike, streamed: bool = False) -> _Singles: ...

@final
class SolverSummary:
    @property
    def stop(self) -> Literal["converged", "iteration limit", "numerical failure"]: ...
    @property
    def iterations(self) -> int: ...
    @property
    def initial_cost(self) -> float: ...
    @property
    def last_cost(self) -> float: ...
    @property
    def last_move(self) -> float: ...

# `lengths` has each segment's bone, the hips' width, and the trunk's length and width.
# A floor is up, the feet's anchors and heights.
def solve_body(
    times: ArrayLike,
    joints: ArrayLike,
    ray_spread: ArrayLike,
    link_spread: ArrayLike,
    velocity: ArrayLike,
    contact: ArrayLike,
    lengths: ArrayLike,
    iterations: int,
    floor: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
) -> tuple[_Doubles, SolverSummary]: ...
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

# Takes the model's outputs in its order. Gives the presence, the fit, the person, and the next
# region's centre and top.
def read_pose(
    crop: ArrayLike,
    window: ArrayLike,
    points: ArrayLike,
    presence: ArrayLike,
    heatmaps: ArrayLike,
    world: ArrayLike,
    content: ArrayLike,
    /,
) -> tuple[float, float, Detection, _Doubles, _Doubles]: ...
def appearance_of(crop: ArrayLike, points: ArrayLike, /) -> _Doubles: ...
def pose_distance(a: Detection, b: Detection, /) -> float: ...
def mean_of(a: Detection, b: Detection, /) -> Detection: ...
def lies_on(a: Detection, b: Detection, /) -> bool: ...

@final
class Track:
    first: Detection
    last: Detection
    end: float
    count: int
    liveliness: float
    velocity: _Doubles
    def bridge(self) -> None: ...
    def precede(self, time: float, detection: Detection, /) -> None: ...
    # Times, whether each detection is bridged, and its rows of x, y, confidence and any 3D point.
    def arrays(self) -> tuple[_Doubles, NDArray[np.bool_], NDArray[np.float32]]: ...

@final
class Tracker:
    def __init__(self) -> None: ...
    def update(self, time: float, detections: Sequence[Detection], /) -> list[Track]: ...
    def cut(self) -> None: ...
    def forget(self) -> None: ...
    def people(self, least_seconds: float, /) -> list[Track]: ...

def turn_to_upright(
    keypoints: KeypointMap, times: ArrayLike, xy: ArrayLike, confidence: ArrayLike | None, /
) -> int: ...
def people(
    times: ArrayLike, counts: ArrayLike, points: ArrayLike, least_seconds: float, /
) -> list[Track]: ...
