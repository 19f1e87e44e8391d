"""Detecting as the frames arrive. What needs the extra `video` is imported only when it is used."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from limbwise._core import InputError
from limbwise._core.capture import Track
from limbwise.body.keypoints import LAYOUTS
from limbwise.capture.detector import Detector, joint_names
from limbwise.capture.options import DetectOptions
from limbwise.segmentation.live import checked_frame
from limbwise.support.arrays import Floats
from limbwise.support.checks import check_number
from limbwise.support.streams import Stream

if TYPE_CHECKING:
    from limbwise.capture.detector_tracking import DetectorFollower
    from limbwise.capture.markerless.follower import Follower
    from limbwise.formats.video.picture import Picture

AnyFollower: TypeAlias = "Follower | DetectorFollower"
_LOST_TIMEOUT = 0.7  # seconds for which the followed person may be lost before another is taken
_SIDES = (16, 16384)  # pixels


@dataclass(frozen=True, eq=False)
class LiveKeypoints:
    """One person's 2D joints in one frame, in the order of the detector's `names`."""

    #: (joint, 2) in pixels, NaN where unseen. All are NaN while the person is out of view.
    xy: Floats
    #: (joint,) from 0 to 1.
    confidence: Floats
    #: 0 until someone is seen. It rises when another is followed, who needs a new `LiveLifter`.
    person: int


def names_of(options: DetectOptions | Detector) -> tuple[str, ...]:
    return LAYOUTS["blazepose33"] if isinstance(options, DetectOptions) else joint_names(options)


def new_follower(
    options: DetectOptions | Detector, everyone: bool = False, look_back: bool = False
) -> AnyFollower:
    import limbwise.formats.video  # noqa: F401  (It names the extra to install.)

    if isinstance(options, DetectOptions):
        from limbwise.capture.markerless.follower import Follower

        return Follower(options, everyone, look_back)
    from limbwise.capture.detector_tracking import DetectorFollower

    return DetectorFollower(options)


def as_picture(frame: ArrayLike, time: float) -> "Picture":
    import av

    from limbwise.formats.video.picture import Picture

    if isinstance(frame, Picture):  # A video's own, which is read without converting all of it.
        return frame
    pixels = checked_frame(frame)
    height, width, channels = pixels.shape
    for name, side in (("width", width), ("height", height)):
        check_number(f"a frame's {name}", side, *_SIDES)
    rgb = np.ascontiguousarray(pixels) if channels == 3 else pixels.repeat(3, axis=2)
    return Picture(av.VideoFrame.from_ndarray(rgb, format="rgb24"), time)


class LiveDetector(Stream[AnyFollower]):
    """Push frames of your own; get the largest person's keypoints until they leave, then the next.

    `options` are `DetectOptions` for BlazePose, the default, or a `Detector` of your own.
    The attribute `names` has the joints' names, for `LiveLifter`. Memory is constant.
    """

    def __init__(self, options: DetectOptions | Detector | None = None) -> None:
        options = DetectOptions() if options is None else options
        self.names = names_of(options)
        super().__init__(partial(new_follower, options))
        self._followed: Track | None = None
        self._person, self._origin, self._latest, self._size = 0, 0.0, -np.inf, (0, 0)

    def push(self, frame: ArrayLike, time: float) -> LiveKeypoints | None:
        """Takes the next frame, upright and not mirrored, and its time in seconds on any clock.

        `frame` is uint8: (height, width, 3) RGB, or (height, width) grey. OpenCV's frames are BGR,
        which cannot be told from RGB: give `frame[..., ::-1]`. The array is not kept.

        Returns the frame's `LiveKeypoints`, or None if it was skipped, as some are at over 30
        frames a second. None is skipped with `DetectOptions(longest_skip=0)` or a `Detector`.
        """
        check_number("time, in seconds,", time, -1e10, 1e10)
        with self._turn:
            origin = self._origin if self._started else float(time)
            picture = as_picture(frame, float(time) - origin)
            if picture.time <= self._latest:
                raise InputError(f"times must rise, but {time} is not after the last frame's")
            if self._started and picture.size != self._size:
                sizes = "{}x{}, but the first had {}x{}".format(*picture.size, *self._size)
                raise InputError(f"a frame has {sizes} pixels")
            self._origin, self._latest, self._size = origin, picture.time, picture.size
            self._started = True
            self._core.follow(picture)
            self._core.tracker.forget()
            return self._keypoints(picture.time)

    def _keypoints(self, time: float) -> LiveKeypoints | None:
        followed, in_view = self._followed, self._core.tracks
        if in_view and (followed is None or time - followed.end > _LOST_TIMEOUT):
            followed = max(in_view, key=lambda track: track.last.size)
            self._followed = self._core.favourite = followed
            self._person += 1
        xy, confidence = np.zeros((len(self.names), 2)), np.zeros(len(self.names))
        if followed is not None and followed.end == time:
            xy, confidence = followed.last.xy, followed.last.confidence
        elif followed in in_view:
            return None
        xy[confidence == 0] = np.nan
        return LiveKeypoints(xy, confidence, self._person)
