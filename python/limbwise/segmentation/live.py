"""Segmenting frame by frame."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError
from limbwise._core import segmentation as core
from limbwise._core.support import MOST_PIXELS
from limbwise.segmentation.options import SegmentOptions
from limbwise.segmentation.regions import Labels, as_array
from limbwise.support.checks import check_type
from limbwise.support.streams import Stream

Image = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Box = tuple[int, int, int, int]


@dataclass(frozen=True, eq=False)
class SegmentedFrame:
    """One frame's foreground and people."""

    #: (height, width), true on the foreground.
    mask: Mask
    #: (height, width): the merged regions that make up the mask, from 0; -1 elsewhere.
    regions: Labels
    #: Left, top, right and bottom in pixels, by a number that stays with the person.
    people: dict[int, Box]
    #: The view is not the last frame's. If it could not be followed, the mask is empty.
    camera_moved: bool
    #: Seconds, for a frame of a video file.
    time: float | None = None


def checked_frame(frame: ArrayLike) -> Image:
    """The frame as (height, width, 1 or 3)."""
    array = as_array(frame, "a frame")
    if array.dtype != np.uint8:
        raise InputError(f"frames must be uint8, from 0 to 255, not {array.dtype}")
    if array.ndim < 2 or array.shape[2:] not in ((), (1,), (3,)):
        raise InputError(
            f"a frame has shape {array.shape}, expected (height, width, 3) or (height, width)"
        )
    if array.shape[0] * array.shape[1] > MOST_PIXELS:
        raise InputError("a frame has over 8192x8192 pixels")
    return np.atleast_3d(array)


def background_estimator(options: SegmentOptions | None, describe: bool) -> core.Survey:
    """With no frames added, it starts a causal segmenter."""
    check_type("options", options, SegmentOptions | None, "SegmentOptions")
    return core.Survey(vars(options or SegmentOptions()), describe)


def segmented(segmenter: core.Segmenter, frame: Image, time: float | None) -> SegmentedFrame:
    mask, regions, rows, moved = segmenter.push(frame)
    people = {number: (x, y, right, bottom) for number, x, y, right, bottom in rows.tolist()}
    height, width = frame.shape[:2]
    return SegmentedFrame(
        mask.reshape(height, width), regions.reshape(-1, width), people, moved, time
    )


def _causal_segmenter(options: SegmentOptions | None) -> core.Segmenter:
    return core.Segmenter(background_estimator(options, describe=True))


class LiveSegmenter(Stream[core.Segmenter]):
    """Cuts people out of frames as they come, knowing only the earlier ones.

    Someone who is in the first frame is found once they move, and the place where they stood leaves
    the mask a few frames after they have left it.
    """

    def __init__(self, options: SegmentOptions | None = None) -> None:
        super().__init__(partial(_causal_segmenter, options))
        self._size: tuple[int, ...] = ()

    def push(self, frame: ArrayLike) -> SegmentedFrame:
        """Returns the `SegmentedFrame` of the next uint8 frame: (height, width, 3) RGB, or grey."""
        with self._turn:
            result = segmented(self._core, checked_frame(frame), None)
            self._size, self._started = result.mask.shape, True
        return result

    @property
    def background(self) -> Image | None:
        """The scene without its people, in RGB; None until a frame has shown something."""
        with self._turn:
            pixels = self._core.background()
        return pixels.reshape(*self._size, 3) if pixels.size else None
