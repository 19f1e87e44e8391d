"""From 2D keypoints to 3D motion."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from limbwise import _core
from limbwise._core import InputError
from limbwise.body.camera import Calibration
from limbwise.body.keypoints import LAYOUTS, Keypoints
from limbwise.body.motion import Motion
from limbwise.body.rescaling import at_height
from limbwise.body.views import View
from limbwise.capture.lifted import camera_of, motion_of
from limbwise.capture.options import LiftOptions
from limbwise.support.checks import check_number, check_type, error_prefix

WEIGHTS = Path(__file__).parents[1] / "data" / "lifter.bin"
_LONGEST_OFFSET = 1e10  # seconds, which allows for clocks that count from 1970

#: A further view: one person, or everyone in it.
People = Keypoints | Sequence[Keypoints]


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
    check_type("a calibration", calibration, Calibration | None, "a Calibration")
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


def _lift_one(
    keypoints: Keypoints, calibration: Calibration | None, options: LiftOptions
) -> Motion:
    size, moves = keypoints.image_size, keypoints.camera_moves
    settings = core_options(options, size, calibration, keypoints.from_detector, moves)
    try:
        return motion_of(_lifted(keypoints, keypoints.names, settings), keypoints, options)
    except InputError as error:
        if layout := _layout_that_fits(keypoints, settings):
            raise InputError(f"{error}; they do as {layout} (--layout {layout})") from None
        raise


def _as_list(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _for_each_view(name: str, given: Any, count: int, may_share: bool = False) -> Sequence[Any]:
    if isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim == 1):
        if len(given) == count:
            return list(given)
    elif given is None or may_share:
        return [given] * count
    raise InputError(f"{name} must be a list with an entry for each of the {count} views")


def _person_for_core(
    person: Keypoints, calibration: Calibration | None, options: LiftOptions
) -> "_core.capture._Person":
    if not isinstance(person, Keypoints):
        raise InputError(f"a view is Keypoints, or a list of them, not {type(person).__name__}")
    size, moves = person.image_size, person.camera_moves
    settings = core_options(options, size, calibration, person.from_detector, moves)
    arrays = person.times, person.xy, person.confidence
    return (
        _core.capture.KeypointMap(person.names),
        *arrays,
        settings,
        person.camera_path,
        person.cuts,
    )


def _lift_views(views: Sequence[People], options: LiftOptions, **given: Any) -> Motion:
    if not 2 <= len(views) <= _core.capture.MAX_VIEWS:
        raise InputError(f"there must be 1 to {_core.capture.MAX_VIEWS} views, not {len(views)}")
    focals, lenses, offsets, names = (
        _for_each_view(name, value, len(views), may_share=name in ("focal", "calibration"))
        for name, value in given.items()
    )
    everyone = [_as_list(view) for view in views]
    recordings = []
    for v, (people, lens, offset) in enumerate(zip(everyone, lenses, offsets, strict=True)):
        with error_prefix(name := f"view {v + 1}" if names[v] is None else str(names[v])):
            if offset is not None:
                check_number("its offset", offset, -_LONGEST_OFFSET, _LONGEST_OFFSET)
            own = options.given(focal=focals[v])
            arrays = [_person_for_core(person, lens, own) for person in people]
        # One calibration for all is of the lens that they share, not of their places.
        is_placed = lens is not None and lens is not given["calibration"]
        recordings.append(
            (name.encode(errors="replace"), arrays, offset, lens.pose if is_placed else None)
        )
    found, placed, measured_height = _core.capture.lift_views(network(), recordings)
    joined = (
        View(camera and camera_of(camera, people[fields["person"]]), **fields)
        for (camera, fields), people in zip(placed, everyone, strict=True)
    )
    motion = motion_of(found, everyone[0][0], options, joined)
    is_measured = options.height is None and not np.isnan(measured_height)
    return at_height(motion, measured_height) if is_measured else motion


def lift(
    keypoints: Keypoints | Sequence[People],
    focal: float | Sequence[float | None] | None = None,
    height: float | None = None,
    *,
    method: str | None = None,
    calibration: Calibration | Sequence[Calibration | None] | None = None,
    offsets: Sequence[float | None] | None = None,
    names: Sequence[str] | None = None,
    options: LiftOptions | None = None,
) -> Motion:
    """The person's 3D joints in metres, on a level floor, with one row for each input row.

    Parameters
    ----------
    keypoints
        One camera's, or a list of up to 8 views of one take. The first view is of one person, and
        gives the rows and the `camera`. A further view may be a list of everyone in it.
    focal
        Focal length in pixels. Without it or a `calibration`, it is estimated.
    height
        The person's standing height in metres. Without it, lengths are those of a person 1.7 m
        tall, unless calibrated poses measure the person; angles are the same either way.
    method
        "learnt" (the default), or "paper" for the paper's chain alone.
    calibration
        Like `focal`, one for all views or a list with an entry for each.
    offsets
        For each view, the seconds to add to its clock to give the first's, to about a tenth of a
        second, or None to find them.
    names
        What errors call each view.
    options
        Further settings. `focal`, `height` and `method` replace those in it.

    Returns
    -------
    Motion
        `positions` is (time, 18, 3) in metres, as `JOINTS`, with the `status` of each and the
        `camera`. The learnt method adds `margins`, (time, 18), in metres, the `solver`'s summary
        and, if the camera stands still or its path is known, `contacts`. Several views add `views`.
    """
    check_type("options", options, LiftOptions | None, "LiftOptions")
    options = (options or LiftOptions()).given(height=height, method=method)
    views = _as_list(keypoints)
    if len(views) != 1:
        each = {"focal": focal, "calibration": calibration, "offsets": offsets, "names": names}
        return _lift_views(views, options, **each)
    if not isinstance(only := views[0], Keypoints):
        raise InputError(f"lift takes Keypoints, not {type(only).__name__}")
    if offsets is not None or names is not None:
        raise InputError("offsets and names are for several views")
    (focal,) = _for_each_view("focal", focal, 1, may_share=True)
    (lens,) = _for_each_view("calibration", calibration, 1, may_share=True)
    return _lift_one(only, lens, options.given(focal=focal))
