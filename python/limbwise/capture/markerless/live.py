"""Poses from a camera or a stream, as they happen."""

import time
from collections.abc import Iterator

import numpy as np

from limbwise._core import InputError
from limbwise._core.capture import Track
from limbwise.body.camera import Calibration
from limbwise.body.orientation import Orientation
from limbwise.capture.live import LiveLifter, LivePose
from limbwise.capture.markerless.blazepose import NAMES
from limbwise.capture.markerless.follower import Follower
from limbwise.capture.settings import InputSettings
from limbwise.capture.turning import turned_calibration
from limbwise.formats.video.picture import SMEARED_CONFIDENCE, Picture
from limbwise.formats.video.reader import Video

_LATE = 0.05  # seconds behind the source, past which a frame is dropped
_LONGEST_DROP = 0.25
_LOST_TIMEOUT = 0.7  # seconds for which the followed person may be lost before another is taken
_NOBODY = np.full((len(NAMES), 2), np.nan)


def _on_time(video: Video) -> Iterator[Picture]:
    """The pictures that can be handled without falling behind. A file plays at its own pace."""
    offset, taken = None, -np.inf
    for picture in video.pictures():
        behind = time.monotonic() - picture.time
        offset = behind if offset is None or (video.live and behind < offset) else offset
        if behind - offset > _LATE:
            if picture.time - taken < _LONGEST_DROP:
                continue
            if video.live:  # the network's delay may have grown for good
                offset += (behind - offset) / 10
        time.sleep(max(offset - behind, 0))
        taken = picture.time
        yield picture


def live_poses(
    source: str, settings: InputSettings, calibration: Calibration | None = None
) -> Iterator[LivePose]:
    """Follows the largest person in view until they are gone, then the next."""
    follower = Follower(settings.detect, everyone=False, look_back=False)
    followed: Track | None = None
    lifter: LiveLifter | None = None
    with Video.open_live(source) as video:
        if video.rate_error:
            raise InputError(video.rate_error)
        video.orientation = Orientation(settings.files.rotate or 0, settings.files.mirror)
        for picture in _on_time(video):
            follower.follow(picture)
            follower.tracker.forget()
            gone = followed is None or picture.time - followed.end > _LOST_TIMEOUT
            if gone and follower.tracks:
                followed = follower.favourite = max(follower.tracks, key=lambda t: t.last.size)
                lens = turned_calibration(calibration, video.orientation, picture.size)
                lifter = LiveLifter(NAMES, picture.size, calibration=lens, options=settings.lift)
            if followed is None or lifter is None:
                continue
            pose = None
            if followed.end == picture.time:
                most = SMEARED_CONFIDENCE if picture.smeared else 1.0
                confidence = np.minimum(followed.last.confidence, most)
                pose = lifter.push(followed.last.xy, picture.time, confidence)
            elif followed not in follower.tracks:
                pose = lifter.push(_NOBODY, picture.time)
            if pose:
                yield pose
