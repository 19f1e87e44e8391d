# Every public name, and the module that it is loaded from on first use.

from . import faces as faces, gestures as gestures, reference as reference
from ._core import InputError as InputError
from .analysis.comparison import Comparison as Comparison, compare as compare
from .analysis.indexing.registration import Indexed as Indexed
from .analysis.indexing.run import index_files as index_files
from .analysis.pipeline import analyze as analyze
from .analysis.segmenting import (
    CameraMovedWarning as CameraMovedWarning,
    LiveSegmenter as LiveSegmenter,
    segment as segment,
    segment_people as segment_people,
)
from .analysis.settings import Settings as Settings
from .analysis.studies.study import Study as Study, StudyOutcome as StudyOutcome
from .body.angles import (
    LIMB_ANGLES as LIMB_ANGLES,
    angle_margins as angle_margins,
    angular_velocities as angular_velocities,
    clinical_angles as clinical_angles,
    limb_angles as limb_angles,
)
from .body.camera import Calibration as Calibration, Camera as Camera
from .body.keypoints import LAYOUTS as LAYOUTS, Keypoints as Keypoints
from .body.motion import JOINTS as JOINTS, Motion as Motion, Status as Status
from .body.segments import centre_of_mass as centre_of_mass, segment_frames as segment_frames
from .body.views import View as View
from .capture.detection import detect as detect, detect_people as detect_people
from .capture.detector import Detector as Detector
from .capture.keypoint_file import read_keypoints as read_keypoints, read_people as read_people
from .capture.lifting import lift as lift
from .capture.live import LiveLifter as LiveLifter, LivePose as LivePose
from .capture.live_detection import LiveDetector as LiveDetector, LiveKeypoints as LiveKeypoints
from .capture.options import (
    DetectOptions as DetectOptions,
    LiftOptions as LiftOptions,
    MarkerOptions as MarkerOptions,
)
from .capture.tracking import track_people as track_people
from .capture.view_inputs import ViewInput as ViewInput
from .faces import (
    Face as Face,
    FaceOptions as FaceOptions,
    Scan as Scan,
    analyze_face as analyze_face,
    read_scan as read_scan,
    write_scan as write_scan,
)
from .formats.calibration import (
    read_calibration as read_calibration,
    read_calibrations as read_calibrations,
)
from .formats.motion_file import read_motion as read_motion, write_motion as write_motion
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
from .measures import measure as measure
from .measures.catalogue import EXERCISES as EXERCISES, Exercise as Exercise
from .measures.learning import learn_exercise as learn_exercise
from .measures.live import LiveCounter as LiveCounter, Tally as Tally
from .measures.activities import Activity as Activity, activities as activities
from .measures.results import (
    Hold as Hold,
    Moment as Moment,
    Jump as Jump,
    Measures as Measures,
    Reach as Reach,
    Repetition as Repetition,
    RepetitionSet as RepetitionSet,
    SitToStand as SitToStand,
    Step as Step,
    Symmetry as Symmetry,
    Walk as Walk,
)
from .measures.comparing.results import (
    AngleChange as AngleChange,
    Change as Change,
    MovementChange as MovementChange,
)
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
from .search.library import Library as Library
from .search.movements import (
    Movement as Movement,
    find_movements as find_movements,
    prototypes as prototypes,
)
from .search.options import MatchOptions as MatchOptions
from .search.queries import BODY_PARTS as BODY_PARTS, Match as Match, PoseMatches as PoseMatches
from .search.shards import ShardMatch as ShardMatch, search_shards as search_shards
from .search.store import Entry as Entry
from .search.watcher import MovementWatcher as MovementWatcher
from .segmentation.live import SegmentedFrame as SegmentedFrame
from .segmentation.options import SegmentOptions as SegmentOptions
from .segmentation.regions import (
    RegionGraph as RegionGraph,
    RegionOptions as RegionOptions,
    Regions as Regions,
    merge_regions as merge_regions,
    oversegment as oversegment,
    segment_image as segment_image,
)
from .segmentation.scores import MaskScores as MaskScores, score_masks as score_masks
from .support.runtime import (
    set_threads as set_threads,
    set_vector_level as set_vector_level,
    threads as threads,
    vector_levels as vector_levels,
)

__version__: str
