"""From video to 2D keypoints. What needs the extra `video` is imported only when it is used."""

import math
import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from limbwise._core import InputError
from limbwise.body.keypoints import Keypoints
from limbwise.body.orientation import Orientation
from limbwise.capture.detector import Detector
from limbwise.capture.options import DetectOptions, MarkerOptions
from limbwise.capture.turning import turn_to_upright
from limbwise.support.checks import Progress, check_number

if TYPE_CHECKING:
    from limbwise.capture.detector_tracking import DetectorScene
    from limbwise.capture.markerless.scene import Scene
    from limbwise.formats.video.preview import Preview
    from limbwise.formats.video.reader import Video

# Frames a second. Markers are followed so quickly that a full-rate copy would add a third.
_MARKER_PREVIEW_RATE = 15


@dataclass(frozen=True)
class Person:
    """One of a video's people. Number 1 is the most prominent: large, moving, long in view."""

    number: int
    among: int
    keypoints: Keypoints
    #: A small copy of the video, if one was asked for. Its people share it.
    preview: "Preview | None" = None
    #: Why there is no copy, though one was asked for.
    why_no_preview: str | None = None
    #: The frames a second that the video's times were scaled to, or None if they are its own.
    capture_rate: float | None = None
    #: Whether that rate is the one that the camera wrote into the file.
    rate_from_tag: bool = False
    #: How many frames damage to the file may have smeared. No joint in them counts as seen.
    smeared_frames: int = 0
    #: Degrees clockwise by which the picture was turned unasked, to stand the person up.
    turned: int = 0


def _with_low_confidence(keypoints: Keypoints, rows: list[int]) -> Keypoints:
    from limbwise.formats.video.picture import SMEARED_CONFIDENCE

    if rows:
        if keypoints.confidence is None:
            keypoints.confidence = np.isfinite(keypoints.xy[..., 0]).astype(float)
        keypoints.confidence[rows] = np.minimum(keypoints.confidence[rows], SMEARED_CONFIDENCE)
    return keypoints


def _scene(
    video: "Video", options: DetectOptions | Detector, everyone: bool, progress: Progress | None
) -> "Scene | DetectorScene":
    if isinstance(options, DetectOptions):
        from limbwise.capture.markerless.scene import Scene

        return Scene(video, options, everyone, progress)
    from limbwise.capture.detector_tracking import DetectorScene

    return DetectorScene(video, options, progress)


def _people_in(
    video: "Video",
    person: int | None,
    options: DetectOptions | MarkerOptions | Detector,
    progress: Progress | None,
    preview: bool,
    may_turn: bool,
) -> list[Person]:
    from limbwise.formats.video.encoder import NoEncoder
    from limbwise.formats.video.preview import PreviewMaker

    maker, why_no_preview = None, None
    if preview:
        rate = _MARKER_PREVIEW_RATE if isinstance(options, MarkerOptions) else math.inf
        try:
            maker = PreviewMaker(video.expected_seconds, rate)
            video.on_picture = maker.add
        except NoEncoder as error:
            why_no_preview = str(error)
    if isinstance(options, MarkerOptions):
        from limbwise.capture.markers.following import follow_markers

        if person not in (None, 1):
            raise InputError("markers are followed on one person only")
        among, found = 1, {1: follow_markers(video, options, progress)}
    else:
        scene = _scene(video, options, person != 1, progress)
        among, main = len(scene), scene.keypoints(0)
        if may_turn and (turn := turn_to_upright(main)):
            # The detector does better on an upright picture, so it starts over.
            mirror = video.orientation.mirror
            with video.again() as again:
                again.orientation = Orientation(360 - turn if mirror else turn, mirror)
                people = _people_in(again, person, options, progress, preview, may_turn=False)
            return [replace(one, turned=again.orientation.rotate) for one in people]
        if person is not None and person > among:
            raise InputError(f"there is no person {person} in {video.name}, which shows {among}")
        numbers = range(1, among + 1) if person is None else [person]
        found = {n: main if n == 1 else scene.keypoints(n - 1) for n in numbers}
    for keypoints in found.values():
        keypoints.orientation = video.orientation
    copy = maker.finish() if maker else None
    return [
        Person(
            number,
            among,
            _with_low_confidence(keypoints, video.smeared_rows),
            copy,
            why_no_preview,
            video.capture_rate,
            video.rate_from_tag,
            len(video.smeared_rows),
        )
        for number, keypoints in found.items()
    ]


def find_people(
    path: str | os.PathLike[str],
    person: int | None,
    options: DetectOptions | MarkerOptions | Detector,
    progress: Progress | None,
    preview: bool = False,
    *,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    rotate: int | None = None,
    mirror: bool = False,
) -> list[Person]:
    """The person with this number, or everyone for None."""
    from limbwise.formats.video.reader import Video

    if person is not None:
        check_number("person", person, 1, 1000, whole=True)
    orientation = Orientation(0 if rotate is None else rotate, mirror)
    with Video.open(path, fps, start, end) as video:
        if video.rate_error:
            raise InputError(video.rate_error)
        video.orientation = orientation
        return _people_in(video, person, options, progress, preview, may_turn=rotate is None)


def detect(
    path: str | os.PathLike[str],
    options: DetectOptions | MarkerOptions | Detector | None = None,
    *,
    person: int = 1,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    rotate: int | None = None,
    mirror: bool = False,
    progress: Progress | None = None,
) -> Keypoints:
    """One person's 2D joints, with a row for every decoded frame.

    Parameters
    ----------
    options
        `DetectOptions` (the default) for no markers, `MarkerOptions` for coloured ones, or a
        `Detector` of your own.
    person
        1 is the most prominent person, 2 the next, and so on.
    fps
        The rate at which the video was filmed, for slow motion. By default it is the rate that
        the file plays at, or the one that an Android phone wrote into it.
    start, end
        The stretch to read, both included, in true seconds from the video's first frame. Times
        still count from that frame.
    rotate
        Degrees clockwise that set the picture upright: 0, 90, 180 or 270. By default, and without
        markers, it is turned if the person's movement shows that it is on its side or upside down.
    mirror
        The video is a mirror image, as from a selfie camera. It is flipped back after turning.
    progress
        Called after each frame with the number done and the number expected, or None.

    Returns
    -------
    Keypoints
        `xy` is (time, joint, 2) in pixels, NaN where unseen, and `times` are true seconds.
        Its `orientation` says how the picture was turned.
    """
    options = DetectOptions() if options is None else options
    (found,) = find_people(
        path, person, options, progress, fps=fps, start=start, end=end, rotate=rotate, mirror=mirror
    )
    return found.keypoints


def detect_people(
    path: str | os.PathLike[str],
    options: DetectOptions | Detector | None = None,
    *,
    fps: float | None = None,
    start: float | None = None,
    end: float | None = None,
    rotate: int | None = None,
    mirror: bool = False,
    progress: Progress | None = None,
) -> list[Keypoints]:
    """Returns everyone's `Keypoints`, most prominent first, with NaN rows while out of view.

    The arguments are those of `detect`.
    """
    options = DetectOptions() if options is None else options
    people = find_people(
        path, None, options, progress, fps=fps, start=start, end=end, rotate=rotate, mirror=mirror
    )
    return [person.keypoints for person in people]
