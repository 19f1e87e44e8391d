"""The part of a video that a motion was lifted from."""

import os

import numpy as np

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.formats.video.capture_rate import usual_step
from limbwise.formats.video.reader import Video

#: Seconds by which a file's rounded times may differ from the footage's.
SLACK = 0.002
_WELL_ABOVE = 1.5


def open_footage(path: str | os.PathLike[str], motion: Motion, fps: float | None) -> Video:
    """On the motion's clock, from its first frame to its last, and turned as it was then."""
    start, end = np.maximum(motion.times[[0, -1]] + [-SLACK, SLACK], 0).tolist()
    video = Video.open(path, fps, start, end)
    if motion.camera:
        video.orientation = motion.camera.orientation
    if fps is None and len(motion) > 1:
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
