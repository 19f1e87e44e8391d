"""A video's people, with no markers."""

from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from limbwise._core import InputError
from limbwise.body.keypoints import Keypoints
from limbwise.capture.filming import CameraWatcher
from limbwise.capture.markerless.blazepose import NAMES
from limbwise.capture.markerless.follower import Follower
from limbwise.capture.options import DetectOptions
from limbwise.capture.tracking import keypoints_of, min_track_duration
from limbwise.formats.video.picture import Picture
from limbwise.formats.video.reader import Video
from limbwise.segmentation.clips import learn_background
from limbwise.segmentation.live import Box, background_estimator, segmented
from limbwise.support.checks import Progress

#: Pixels. The joints of someone shorter are off by nearly a tenth of their height.
_MIN_HEIGHT = 70
#: Pictures. That reaches the next look at 60 frames a second.
_COMING = 4


def _with_coming(pictures: Iterable[Picture]) -> Iterator[tuple[Picture, Sequence[Picture]]]:
    pictures = iter(pictures)
    coming = deque(islice(pictures, _COMING))
    while coming:
        coming.extend(islice(pictures, 1))
        yield coming.popleft(), coming


def _moving_boxes(video: Video) -> Callable[[Picture], list[Box]]:
    """A function to call on each of the video's pictures in turn."""
    with video.again() as again:
        segmenter = learn_background(again.pictures(), background_estimator(None, describe=True))

    def boxes(picture: Picture) -> list[Box]:
        people = segmented(segmenter, picture.whole(), picture.time).people
        return [box for box in people.values() if box[3] - box[1] >= _MIN_HEIGHT]

    return boxes


class Scene:
    """Everyone who appears in a video file, most prominent first."""

    def __init__(
        self, video: Video, options: DetectOptions, everyone: bool, progress: Progress | None
    ) -> None:
        self._follow(video.pictures(progress), Follower(options, everyone), lambda _: None)
        is_fixed = not self._filming["camera_moves"]
        if not self._tracks and is_fixed and min(self._size) >= _MIN_HEIGHT:
            # The detector needs a large face. Someone far from a fixed camera shows by moving.
            boxes_in = _moving_boxes(video)
            with video.again() as again:
                self._follow(again.pictures(progress), Follower(options, everyone), boxes_in)
        if not self._tracks:
            raise InputError(f"no person was found in {video.name}; the head must be in view")

    def _follow(
        self,
        pictures: Iterable[Picture],
        follower: Follower,
        boxes_in: Callable[[Picture], list[Box] | None],
    ) -> None:
        camera, times = CameraWatcher(), array("d")
        for picture, coming in _with_coming(pictures):
            following = coming[0] if coming else None
            if camera.starts_shot(picture, following):
                follower.cut()
            follower.follow(picture, last=following is None, boxes=boxes_in(picture), coming=coming)
            camera.watch(picture, [track.last.xy for track in follower.tracks])
            times.append(picture.time)
            self._size = picture.size
        self._times = np.asarray(times)
        self._filming = camera.filming(self._times, self._size)
        self._tracks = follower.tracker.people(min_track_duration(self._times))

    def __len__(self) -> int:
        return len(self._tracks)

    def keypoints(self, index: int) -> Keypoints:
        track = self._tracks[index]
        return keypoints_of(track, NAMES, self._times, self._size, self._filming)
