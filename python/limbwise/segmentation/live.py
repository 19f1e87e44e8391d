"""Segmenting frame by frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError
from limbwise._core import segmentation as core
from limbwise._core.support import MOST_PIXELS
from limbwise.segmentation.options import SegmentOptions
from limbwise.segmentation.regions import Labels, as_array
from limbwise.segmentation.skeletons import NOBODY, Skeletons
from limbwise.support.checks import check_type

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
    #: The view is not the last frame's. If it could not be followed, only skeletons give a mask.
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


def segmented(
    segmenter: core.Segmenter, frame: Image, time: float | None, skeletons: Skeletons = NOBODY
) -> SegmentedFrame:
    mask, regions, rows, moved = segmenter.push(frame, skeletons.numbers, skeletons.joints)
    people = {number: (x, y, right, bottom) for number, x, y, right, bottom in rows.tolist()}
    height, width = frame.shape[:2]
    return SegmentedFrame(
        mask.reshape(height, width), regions.reshape(-1, width), people, moved, time
    )
