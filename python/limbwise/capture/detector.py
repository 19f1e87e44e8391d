"""What a user's own detector must offer, and the checks that its answers go through."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError, capture
from limbwise.body.keypoints import check_units
from limbwise.capture.keypoint_people import LEAST_BODY_CONFIDENCE, MAX_PEOPLE, body_confidence
from limbwise.support.arrays import Floats, distinct_names, floats
from limbwise.support.checks import error_prefix


class Detector(Protocol):
    """A pose model of your own, in place of BlazePose: any object or module with these two names.

    It need not tell people apart from frame to frame. See docs/how-to/detectors.md.
    """

    @property
    def names(self) -> Sequence[str]:
        """One name for each joint, in the model's order: any of those in `LAYOUTS` and `JOINTS`."""

    def detect(self, frame: NDArray[np.uint8], time: float, /) -> tuple[ArrayLike, ArrayLike]:
        """Finds everyone in an RGB `frame` (height, width, 3), `time` seconds after the first.

        Returns `xy` (person, joint, 2) in pixels, and `confidence` (person, joint) from 0 to 1.
        """


def detector_name(detector: Detector) -> str:
    """Its module's name or its class's."""
    return str(getattr(detector, "__name__", type(detector).__name__))


def joint_names(detector: Detector) -> tuple[str, ...]:
    """Refuses what is no detector, or names a joint that is not known."""
    if not (hasattr(detector, "names") and callable(getattr(detector, "detect", None))):
        raise InputError(
            f"{detector_name(detector)} is not a detector, which has `names` and"
            " `detect(frame, time)`"
        )
    with error_prefix(f"the detector {detector_name(detector)}"):
        if isinstance(detector, type):
            raise InputError("it is a class; give an instance of it")
        if not (names := distinct_names(detector.names)):
            raise InputError("it names no joint")
        capture.KeypointMap(names)
    return names


def poses_in(frame: NDArray[np.uint8], time: float, detector: Detector, joints: int) -> Floats:
    """(person, joint, 3): x, y and confidence. All three are 0 for a missing point."""
    where = f"the detector {detector_name(detector)}, at {time:.2f} s"
    try:
        answer = detector.detect(frame, time)
    except Exception as error:
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error
    with error_prefix(where):
        xy, confidence = _arrays(answer, joints)
        check_units(xy, confidence, frame.shape[1::-1])
    # Detectors put a missing point at 0, 0, and invent those outside the picture.
    is_there = ((xy >= 0) & (xy <= frame.shape[1::-1])).all(axis=2) & xy.any(axis=2)
    is_there &= confidence > 0
    poses = np.where(is_there[..., None], np.dstack([xy, confidence.clip(max=1)]), 0)
    return poses[body_confidence(poses[..., 2]) >= LEAST_BODY_CONFIDENCE]


def _arrays(answer: object, joints: int) -> tuple[Floats, Floats]:
    if not (isinstance(answer, tuple | list) and len(answer) == 2):
        kind = type(answer).__name__
        raise InputError(f"detect must return a pair, xy and confidence, not {kind}")
    if all(map(_is_empty, answer)):
        return np.empty((0, joints, 2)), np.empty((0, joints))
    xy = floats(answer[0], "xy", ("people", joints, 2))
    if len(xy) > MAX_PEOPLE:
        raise InputError(f"a frame has over {MAX_PEOPLE} people")
    return xy, floats(answer[1], "confidence", (len(xy), joints))


def _is_empty(values: object) -> bool:
    """Libraries differ in the shape that they give to nobody."""
    return 0 in getattr(values, "shape", ()) or (isinstance(values, list | tuple) and not values)
