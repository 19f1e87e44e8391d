"""The part of a video that a motion was lifted from."""

import os
from typing import NamedTuple

import numpy as np

from limbwise._core import InputError
from limbwise.body.camera import Camera
from limbwise.body.motion import Motion
from limbwise.formats.video.capture_rate import usual_step
from limbwise.formats.video.reader import Video
from limbwise.support.checks import check_number

#: Seconds by which a file's rounded times may differ from the footage's.
SLACK = 0.002
_WELL_ABOVE = 1.5


class Filming(NamedTuple):
    """How one video shows a motion."""

    camera: Camera
    #: Seconds to add to the video's clock to give the motion's.
    offset: float
    #: On the video's clock.
    start: float
    end: float
    #: Whether its frames are the motion's rows.
    is_first: bool


def filming_of(motion: Motion, view: int | None) -> Filming:
    """`view` counts from 1. Nothing in a video tells which it is, so several views need it."""
    count, (start, end) = max(len(motion.views), 1), motion.times[[0, -1]].tolist()
    if motion.camera is None:
        raise InputError("only a motion that was lifted from footage can be drawn over it")
    if view is None and count > 1:
        raise InputError(
            f"the motion has {count} views; say which the footage is, from 1, with --footage-view"
        )
    if view is not None:
        check_number("--footage-view", view, 1, count, whole=True)
    if view in (None, 1):
        return Filming(motion.camera, 0.0, start, end, is_first=True)
    own = motion.views[view - 1]
    if own.camera is None:
        raise InputError(f"view {view} was left out, so it is not known where its camera stood")
    if not (start <= own.end and own.start <= end):
        raise InputError(f"view {view} does not count between {start:.2f} and {end:.2f} s")
    start, end = max(start, own.start) - own.offset, min(end, own.end) - own.offset
    return Filming(own.camera, own.offset, start, end, is_first=False)


def open_footage(
    path: str | os.PathLike[str], motion: Motion, fps: float | None, view: int | None = 1
) -> Video:
    """As much of it as shows the motion, turned as it was when that was lifted."""
    filming = filming_of(motion, view)
    video = Video.open(path, fps, max(filming.start - SLACK, 0), max(filming.end + SLACK, 0))
    video.orientation = filming.camera.orientation
    if fps is None and len(motion) > 1 and filming.is_first:
        rate = 1 / np.median(np.diff(motion.times))
        # The motion may come from the quickest part of uneven footage.
        if rate * np.quantile(video.steps, 0.1) > _WELL_ABOVE:
            video.close()
            raise InputError(
                f"the motion has {rate:.4g} frames a second and {path} only"
                f" {1 / usual_step(video.steps):.4g};"
                " give the rate at which it was filmed with --fps"
            )
    return video
