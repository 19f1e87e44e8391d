"""The part of a video that a motion was lifted from."""

import os
from dataclasses import replace

import numpy as np

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.body.views import View
from limbwise.formats.video.capture_rate import usual_step
from limbwise.formats.video.reader import Video
from limbwise.support.checks import check_number

#: Seconds by which a file's rounded times may differ from the footage's.
SLACK = 0.002
_WELL_ABOVE = 1.5


def filmed_by(motion: Motion, view: int | None) -> View:
    """The view with this number, from 1, cut to the motion's times. It has a camera."""
    count, (start, end) = max(len(motion.views), 1), motion.times[[0, -1]].tolist()
    if motion.camera is None:
        raise InputError("only a motion that was lifted from footage can be drawn over it")
    if view is None and count > 1:  # Nothing in a video tells which it is.
        raise InputError(
            f"the motion has {count} views; say which the footage is, from 1, with --footage-view"
        )
    if view is not None:
        check_number("--footage-view", view, 1, count, whole=True)
    if view in (None, 1):
        return View(motion.camera, start=start, end=end)
    own = motion.views[view - 1]
    if own.camera is None:
        raise InputError(f"view {view} was left out, so it is not known where its camera stood")
    if not (start <= own.end and own.start <= end):
        raise InputError(f"view {view} does not count between {start:.2f} and {end:.2f} s")
    return replace(own, start=max(start, own.start), end=min(end, own.end))


def open_footage(
    path: str | os.PathLike[str], motion: Motion, fps: float | None, view: int | None = 1
) -> Video:
    """As much of it as shows the motion, turned as it was when that was lifted."""
    own = filmed_by(motion, view)
    assert own.camera is not None
    start, end = own.own_time(own.start) - SLACK, own.own_time(own.end) + SLACK
    video = Video.open(path, fps, max(start, 0), max(end, 0))
    video.orientation = own.camera.orientation
    if fps is None and len(motion) > 1 and view in (None, 1):  # Its frames are the motion's rows.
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
