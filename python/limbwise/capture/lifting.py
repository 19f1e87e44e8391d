"""From 2D keypoints to 3D motion."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from operator import attrgetter
from pathlib import Path

import numpy as np

from limbwise import _core
from limbwise._core import InputError
from limbwise.body.camera import Calibration, Camera, Viewpoints
from limbwise.body.keypoints import LAYOUTS, Keypoints
from limbwise.body.motion import JOINTS, Motion, SolverSummary
from limbwise.capture.options import LiftOptions
from limbwise.support.arrays import Floats

WEIGHTS = Path(__file__).parents[1] / "data" / "lifter.bin"
#: Metres. The core's body has this height unless another is given.
USUAL_HEIGHT: float = _core.capture.OPTIONS["height"]


@cache
def network() -> _core.capture.Network:
    return _core.capture.Network(WEIGHTS.read_bytes())


def core_options(
    options: LiftOptions,
    image_size: tuple[int, int],
    calibration: Calibration | None,
    from_detector: bool,
    camera_moves: bool = False,
) -> _core.capture.LiftOptions:
    lens = None
    if calibration is not None:
        if options.focal is not None:
            raise InputError("give either a focal length or a calibration, not both")
        lens = calibration.lens(image_size)
    elif options.focal is not None:
        lens = _core.capture.Lens([options.focal] * 2, np.divide(image_size, 2), [0] * 5)
    return _core.capture.LiftOptions(
        options.for_core(), image_size, lens, from_detector, camera_moves
    )


def _viewpoints(times: Floats, rows: Floats) -> Viewpoints | None:
    if not len(rows):
        return None
    rotations = rows[:, :9].reshape(-1, 3, 3).swapaxes(1, 2)
    return Viewpoints(times, rotations, rows[:, 9:12], rows[:, 12])


def _lifted(
    keypoints: Keypoints, names: Sequence[str], settings: _core.capture.LiftOptions
) -> "_core.capture._Lifted":
    arrays = keypoints.times, keypoints.xy, keypoints.confidence
    filming = keypoints.camera_path, keypoints.cuts
    return _core.capture.lift(
        network(), _core.capture.KeypointMap(names), *arrays, settings, *filming
    )


def _layout_that_fits(keypoints: Keypoints, settings: _core.capture.LiftOptions) -> str | None:
    """Another layout of as many points, under whose names they can be lifted."""
    for layout, names in LAYOUTS.items():
        if (
            keypoints.names in LAYOUTS.values()
            and names != keypoints.names
            and len(names) == len(keypoints.names)
        ):
            with suppress(InputError):
                _lifted(keypoints, names, settings)
                return layout
    return None


def lift(
    keypoints: Keypoints,
    focal: float | None = None,
    height: float | None = None,
    *,
    method: str | None = None,
    calibration: Calibration | None = None,
    options: LiftOptions | None = None,
) -> Motion:
    """The person's 3D joints in metres, on a level floor, with one row for each input row.

    Parameters
    ----------
    focal
        Focal length in pixels. Without it or a `calibration`, it is estimated.
    height
        The person's standing height in metres. Without it, lengths are those of a person 1.7 m
        tall; angles are the same either way.
    method
        "learnt" (the default), or "paper" for the paper's chain alone.
    options
        Further settings. `focal`, `height` and `method` replace those in it.

    Returns
    -------
    Motion
        `positions` is (time, 18, 3) in metres, as `JOINTS`, with the `status` of each and the
        `camera`. The learnt method adds `margins`, (time, 18), in metres, the `solver`'s summary
        and, if the camera stands still or its path is known, `contacts`.
    """
    if not isinstance(keypoints, Keypoints):
        raise InputError(f"lift takes Keypoints, not {type(keypoints).__name__}")
    options = (options or LiftOptions()).given(focal=focal, height=height, method=method)
    size, moves = keypoints.image_size, keypoints.camera_moves
    settings = core_options(options, size, calibration, keypoints.from_detector, moves)
    try:
        found = _lifted(keypoints, keypoints.names, settings)
    except InputError as error:
        if layout := _layout_that_fits(keypoints, settings):
            raise InputError(f"{error}; they do as {layout} (--layout {layout})") from None
        raise
    camera = Camera(
        found["rotation"],
        found["translation"],
        Calibration.of_lens(found["lens"], size),
        found["focal_spread"],
        moves,
        keypoints.orientation,
        _viewpoints(keypoints.times, found["viewpoints"]),
    )
    learnt = options.method == "learnt"
    motion = Motion(
        found["positions"],
        JOINTS,
        keypoints.times,
        status=found["status"],
        camera=camera,
        cuts=keypoints.cuts,
        margins=found["margins"] if learnt else None,
        link_spreads=found["link_spreads"] if learnt else None,
        contacts=found["contacts"] if len(found["contacts"]) else None,
        assumed_height=USUAL_HEIGHT if options.height is None else None,
        lifted_height=options.height or USUAL_HEIGHT,
    )
    if learnt:
        motion.solver = SolverSummary(*attrgetter(*SolverSummary._fields)(found["solver"]))
    return motion
