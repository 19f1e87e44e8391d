"""From video to 2D keypoints. The work is in `limbwise.video`, imported only when needed."""

import math
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from limbwise._core import InputError
from limbwise.keypoints import Keypoints
from limbwise.options import DetectOptions, MarkerOptions, Progress, check_number

if TYPE_CHECKING:
    from limbwise.video.preview import Preview

# Frames a second. Markers are followed so quickly that a full-rate copy would add a third.
_MARKER_PREVIEW_RATE = 15


@dataclass(frozen=True)
class Person:
    """One of a video's people. Number 1 is the most prominent: the largest for the longest."""

    number: int
    among: int
    keypoints: Keypoints
    #: A small copy of the video, if one was asked for. Its people share it.
    preview: "Preview | None" = None


def find_people(
    path: str | os.PathLike[str],
    person: int | None,
    options: DetectOptions | MarkerOptions,
    progress: Progress | None,
    preview: bool = False,
) -> list[Person]:
    """The person with this number, or everyone for None."""
    from limbwise.video.preview import PreviewMaker
    from limbwise.video.reader import Video

    if person is not None:
        check_number("person", person, 1, 1000, whole=True)
    with Video.open(path) as video:
        rate = _MARKER_PREVIEW_RATE if isinstance(options, MarkerOptions) else math.inf
        maker = PreviewMaker(video.expected_seconds, rate) if preview else None
        video.onlooker = maker.add if maker else None
        if isinstance(options, MarkerOptions):
            from limbwise.detection.markers.following import follow_markers

            if person not in (None, 1):
                raise InputError("markers are followed on one person only")
            keypoints = follow_markers(video, options, progress)
            return [Person(1, 1, keypoints, maker.finish() if maker else None)]

        from limbwise.detection.markerless.scene import Scene

        scene = Scene(video, options, person != 1, progress)
    if person is not None and person > len(scene):
        raise InputError(f"there is no person {person} in {path}, which shows {len(scene)}")
    numbers = range(1, len(scene) + 1) if person is None else [person]
    copy = maker.finish() if maker else None
    return [Person(number, len(scene), scene.keypoints(number - 1), copy) for number in numbers]


def detect(
    path: str | os.PathLike[str],
    options: DetectOptions | MarkerOptions | None = None,
    *,
    person: int = 1,
    progress: Progress | None = None,
) -> Keypoints:
    """One person's 2D joints, with a row for every decoded frame.

    Parameters
    ----------
    options
        `DetectOptions` (the default) for no markers, or `MarkerOptions` for coloured ones.
    person
        1 is the most prominent person, 2 the next, and so on.
    progress
        Called after each frame with the number done and the number expected, or None.
    """
    return find_people(path, person, options or DetectOptions(), progress)[0].keypoints


def detect_people(
    path: str | os.PathLike[str],
    options: DetectOptions | None = None,
    *,
    progress: Progress | None = None,
) -> list[Keypoints]:
    """Everyone's 2D joints, most prominent first. Rows are NaN while a person is out of view."""
    return [p.keypoints for p in find_people(path, None, options or DetectOptions(), progress)]
