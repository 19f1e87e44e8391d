"""The core's results of lifting, as a `Camera` and a `Motion`."""

from collections.abc import Iterable
from operator import attrgetter

from limbwise import _core
from limbwise.body.camera import Calibration, Camera, Viewpoints
from limbwise.body.keypoints import Keypoints
from limbwise.body.motion import JOINTS, Motion, SolverSummary
from limbwise.body.views import View
from limbwise.capture.options import LiftOptions
from limbwise.support.arrays import Floats

#: Metres. The core's body has this height unless another is given.
USUAL_HEIGHT: float = _core.capture.OPTIONS["height"]


def _viewpoints(times: Floats, rows: Floats) -> Viewpoints | None:
    if not len(rows):
        return None
    rotations = rows[:, :9].reshape(-1, 3, 3).swapaxes(1, 2)
    return Viewpoints(times, rotations, rows[:, 9:12], rows[:, 12])


def camera_of(found: "_core.capture._Camera", keypoints: Keypoints) -> Camera:
    return Camera(
        found["rotation"],
        found["translation"],
        Calibration.of_lens(found["lens"], keypoints.image_size),
        found["focal_spread"],
        keypoints.camera_moves,
        keypoints.orientation,
        _viewpoints(keypoints.times, found["viewpoints"]),
    )


def motion_of(
    found: "_core.capture._Lifted",
    keypoints: Keypoints,
    options: LiftOptions,
    views: Iterable[View] = (),
) -> Motion:
    learnt = options.method == "learnt"
    motion = Motion(
        found["positions"],
        JOINTS,
        keypoints.times,
        status=found["status"],
        camera=camera_of(found, keypoints),
        cuts=keypoints.cuts,
        margins=found["margins"] if learnt else None,
        link_spreads=found["link_spreads"] if learnt else None,
        contacts=found["contacts"] if len(found["contacts"]) else None,
        assumed_height=USUAL_HEIGHT if options.height is None else None,
        lifted_height=options.height or USUAL_HEIGHT,
        views=views,
    )
    if learnt:
        motion.solver = SolverSummary(*attrgetter(*SolverSummary._fields)(found["solver"]))
    return motion
