"""Poses from a camera or a stream, as they happen."""

import time
from collections.abc import Iterator

import numpy as np

from limbwise._core import InputError
from limbwise.body.orientation import Orientation
from limbwise.capture.input_options import InputOptions
from limbwise.capture.live import LiveLifter, LivePose
from limbwise.capture.live_detection import LiveDetector
from limbwise.capture.turning import turned_calibration
from limbwise.formats.video.picture import SMEARED_CONFIDENCE, Picture
from limbwise.formats.video.reader import Video

_LATE = 0.05  # seconds behind the source, past which a frame is dropped
_LONGEST_DROP = 0.25


def _on_time(video: Video) -> Iterator[Picture]:
    """The pictures that can be handled without falling behind.

    A file plays at its own pace and loses no picture, so that it reads alike on any machine.
    """
    offset, taken = None, -np.inf
    for picture in video.pictures():
        behind = time.monotonic() - picture.time
        offset = behind if offset is None or (video.live and behind < offset) else offset
        if video.live and behind - offset > _LATE:
            if picture.time - taken < _LONGEST_DROP:
                continue
            offset += (behind - offset) / 10  # The network's delay may have grown for good.
        time.sleep(max(offset - behind, 0))
        taken = picture.time
        yield picture


def live_poses(source: str, options: InputOptions) -> Iterator[LivePose]:
    """Follows the largest person in view until they are gone, then the next."""
    settings = options.settings
    detector = LiveDetector(settings.detect if options.detector is None else options.detector)
    person, lifter = 0, None
    with Video.open_live(source) as video:
        if video.rate_error:
            raise InputError(video.rate_error)
        video.orientation = Orientation(settings.files.rotate or 0, settings.files.mirror)
        for picture in _on_time(video):
            if (found := detector.push(picture, picture.time)) is None:
                continue
            if found.person != person:
                person, size = found.person, picture.size
                lens = turned_calibration(options.calibration, video.orientation, size)
                lifter = LiveLifter(detector.names, size, calibration=lens, options=settings.lift)
            confidence = np.minimum(found.confidence, SMEARED_CONFIDENCE if picture.smeared else 1)
            if lifter and (pose := lifter.push(found.xy, picture.time, confidence)):
                yield pose
