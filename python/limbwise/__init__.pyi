# Every public name, and the module that it is loaded from on first use.

from . import faces as faces, gestures as gestures, reference as reference
from ._core import InputError as InputError
from .angles import (
    LIMB_ANGLES as LIMB_ANGLES,
    angle_margins as angle_margins,
    clinical_angles as clinical_angles,
    limb_angles as limb_angles,
)
from .camera import (
    Calibration as Calibration,
    Camera as Camera,
    read_calibration as read_calibration,
)
from .comparing.comparison import Comparison as Comparison, compare as compare
from .comparing.results import (
    AngleChange as AngleChange,
    Change as Change,
    MovementChange as MovementChange,
)
from .detection.people import detect as detect, detect_people as detect_people
from .faces import (
    Face as Face,
    FaceOptions as FaceOptions,
    Scan as Scan,
    analyze_face as analyze_face,
    read_scan as read_scan,
    write_scan as write_scan,
)
from .formats.options import ReadOptions as ReadOptions
from .fuzzy.estimators import (
    DRFNNClassifier as DRFNNClassifier,
    DRFNNRegressor as DRFNNRegressor,
    SOFNNRegressor as SOFNNRegressor,
)
from .gestures import (
    GestureEvent as GestureEvent,
    GestureModel as GestureModel,
    GestureOptions as GestureOptions,
    GestureSpotter as GestureSpotter,
)
from .gestures.classifier import GestureClassifier as GestureClassifier
from .keypoint_file import read_keypoints as read_keypoints, read_people as read_people
from .keypoints import LAYOUTS as LAYOUTS, Keypoints as Keypoints
from .library import (
    BODY_PARTS as BODY_PARTS,
    Entry as Entry,
    Indexed as Indexed,
    Library as Library,
    Match as Match,
    PoseMatches as PoseMatches,
    ShardMatch as ShardMatch,
    index_files as index_files,
    search_shards as search_shards,
)
from .lifting import lift as lift
from .live import LiveLifter as LiveLifter, LivePose as LivePose
from .measures import (
    Jump as Jump,
    Measures as Measures,
    Repetition as Repetition,
    RepetitionSet as RepetitionSet,
    SitToStand as SitToStand,
    Step as Step,
    Symmetry as Symmetry,
    Walk as Walk,
    measure as measure,
)
from .motion import JOINTS as JOINTS, Motion as Motion, Status as Status
from .motion_file import read_motion as read_motion, write_motion as write_motion
from .movements.finding import (
    Movement as Movement,
    find_movements as find_movements,
    prototypes as prototypes,
)
from .options import (
    DetectOptions as DetectOptions,
    LiftOptions as LiftOptions,
    MarkerOptions as MarkerOptions,
    MatchOptions as MatchOptions,
    SegmentOptions as SegmentOptions,
    Settings as Settings,
)
from .tracking import track_people as track_people
from .postures.form import FormModel as FormModel, FormScore as FormScore
from .postures.retrieval import (
    BestPoses as BestPoses,
    best_poses as best_poses,
    best_stretches as best_stretches,
)
from .postures.timeline import (
    POSTURES as POSTURES,
    Posture as Posture,
    find_postures as find_postures,
    posture_rules as posture_rules,
    posture_scores as posture_scores,
)
from .runtime import (
    set_threads as set_threads,
    set_vector_level as set_vector_level,
    threads as threads,
    vector_levels as vector_levels,
)
from .segmentation import (
    CameraMovedWarning as CameraMovedWarning,
    LiveSegmenter as LiveSegmenter,
    MaskScores as MaskScores,
    RegionGraph as RegionGraph,
    RegionOptions as RegionOptions,
    Regions as Regions,
    SegmentedFrame as SegmentedFrame,
    merge_regions as merge_regions,
    oversegment as oversegment,
    score_masks as score_masks,
    segment as segment,
    segment_image as segment_image,
    segment_people as segment_people,
)
from .movements.watcher import MovementWatcher as MovementWatcher

__version__: str
