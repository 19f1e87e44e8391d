"""One person's 2D joints over time."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from limbwise import _core
from limbwise.body.orientation import AS_PLAYED, Orientation
from limbwise.body.shots import checked_cuts
from limbwise.support.arrays import Floats, distinct_names, floats, picture_size, timestamps
from limbwise.support.checks import check_type


def _layout(text: str) -> tuple[str, ...]:
    """Spells out `*knee` as left then right, `<knee` as left and `>knee` as right."""
    sides = {"*": ("left_", "right_"), "<": ("left_",), ">": ("right_",)}
    return tuple(
        side + word.lstrip("*<>") for word in text.split() for side in sides.get(word[0], [""])
    )


_COCO = "nose *eye *ear *shoulder *elbow *wrist *hip *knee *ankle"
_ARMS = ">shoulder >elbow >wrist <shoulder <elbow <wrist"
_FEET = "<big_toe <small_toe <heel >big_toe >small_toe >heel"

#: The keypoint names of common detectors, in their own column order.
LAYOUTS = {
    "coco17": _layout(_COCO),
    "coco18": _layout(f"nose neck {_ARMS} >hip >knee >ankle <hip <knee <ankle >eye <eye >ear <ear"),
    "h36m17": _layout(
        "pelvis >hip >knee >ankle <hip <knee <ankle waist neck nose head_top"
        " <shoulder <elbow <wrist >shoulder >elbow >wrist"
    ),
    "mpii16": _layout(
        ">ankle >knee >hip <hip <knee <ankle pelvis neck upper_neck head_top"
        " >wrist >elbow >shoulder <shoulder <elbow <wrist"
    ),
    "halpe26": _layout(f"{_COCO} head_top neck pelvis *big_toe *small_toe *heel"),
    "body25": _layout(
        f"nose neck {_ARMS} pelvis >hip >knee >ankle <hip <knee <ankle >eye <eye >ear <ear {_FEET}"
    ),
    "body25b": _layout(f"{_COCO} upper_neck head_top {_FEET}"),
    "blazepose33": _layout(
        "nose <eye_inner <eye <eye_outer >eye_inner >eye >eye_outer *ear mouth_left mouth_right"
        " *shoulder *elbow *wrist *pinky *index *thumb *hip *knee *ankle *heel *toe"
    ),
}


def other_side(name: str) -> str:
    """The name with left and right exchanged."""
    exchanged = {"left": "right", "right": "left"}
    return re.sub("left|right", lambda side: exchanged[side[0]], name)


def twin_columns(names: Sequence[str]) -> list[int]:
    """For each name, the column of the same point on the other side, or else its own."""
    twins = map(other_side, names)
    return [names.index(twin) if twin in names else i for i, twin in enumerate(twins)]


def check_units(xy: Floats, confidence: Floats | None, image_size: Sequence[int]) -> None:
    # Some detectors' scores pass 1 a little; percentages pass it by far.
    if confidence is not None and (confidence > 2).any():
        raise _core.InputError("confidence must be from 0 to 1")
    largest = np.fmax.reduce(xy, axis=None, initial=0)
    if 0 < largest <= 2 and max(image_size) > 16:
        raise _core.InputError("xy must be in pixels, but looks like fractions of the image")


class Keypoints:
    """One person's 2D joints, a row for each frame.

    Parameters
    ----------
    xy : (time, joint, 2)
        Pixels from the top left corner of the upright picture. NaN is missing.
    names
        One name for each joint: any subset of the names in `LAYOUTS` and `JOINTS`.
    times : (time,)
        Seconds, increasing. Steps may be uneven.
    image_size
        Width and height in pixels.
    confidence : (time, joint), optional
        From 0 (missing) to 1.
    guess : (time, joint, 3), optional
        A detector's own 3D, kept for comparison. Lifting does not use it.
    from_detector : optional
        Whether the points are a detector's surface landmarks rather than joint centres. By
        default they are, if there are confidences or points of the face, hands or heels.
    camera_moves
        The camera was not fixed, so travel across the room cannot be known.
    camera_path : (time, 4), optional
        How the background has moved at the picture's centre, summed over the frames so far: pixels
        to the right, pixels down, degrees clockwise, and times its first size. NaN if unknown.
        It implies `camera_moves`.
    cuts
        The seconds at which new shots begin. Each shot is lifted by itself.
    orientation
        How the video's picture was turned or flipped to give the one that `xy` refers to.
    """

    def __init__(
        self,
        xy: ArrayLike,
        names: Iterable[str],
        times: ArrayLike,
        image_size: ArrayLike,
        confidence: ArrayLike | None = None,
        guess: ArrayLike | None = None,
        *,
        from_detector: bool | None = None,
        camera_moves: bool = False,
        camera_path: ArrayLike | None = None,
        cuts: ArrayLike = (),
        orientation: Orientation = AS_PLAYED,
    ) -> None:
        self.names = distinct_names(names)
        has_landmarks = _core.capture.KeypointMap(self.names).has_landmarks
        self.times = timestamps(times)
        shape = (len(self.times), len(self.names))
        self.xy = floats(xy, "xy", (*shape, 2))
        self.image_size = picture_size(image_size)
        self.confidence = None if confidence is None else floats(confidence, "confidence", shape)
        self.guess = None if guess is None else floats(guess, "guess", (*shape, 3))
        if from_detector is None:
            from_detector = has_landmarks or confidence is not None
        self.from_detector = bool(from_detector)
        self.camera_moves = bool(camera_moves) or camera_path is not None
        self.camera_path = None
        if camera_path is not None:
            self.camera_path = floats(camera_path, "camera_path", (shape[0], 4))
            if (self.camera_path[:, 3] <= 0).any():
                raise _core.InputError("the zoom in camera_path must be positive")
        self.cuts = checked_cuts(cuts, self.times)
        check_type("orientation", orientation, Orientation, "an Orientation")
        self.orientation = orientation
        check_units(self.xy, self.confidence, self.image_size)

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        width, height = self.image_size
        return f"<Keypoints: {len(self)} frames, {len(self.names)} joints, {width}x{height}>"
