"""Cutting people out of video: segmentation, with skeletons from a detector."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from numpy.typing import ArrayLike

from limbwise._core import InputError
from limbwise._core import segmentation as core
from limbwise.capture.detector import Detector
from limbwise.capture.options import DetectOptions
from limbwise.capture.skeletons import DetectedSkeletons
from limbwise.segmentation.clips import Results, SkeletonFinder, frames_and_results
from limbwise.segmentation.live import (
    Image,
    Mask,
    SegmentedFrame,
    background_estimator,
    checked_frame,
    segmented,
)
from limbwise.segmentation.options import SegmentOptions
from limbwise.segmentation.skeletons import NOBODY
from limbwise.segmentation.sources import Source, SourceFrame
from limbwise.support.checks import Progress, check_type
from limbwise.support.streams import Stream


class CameraMovedWarning(UserWarning):
    """The camera did not stay fixed."""


def finder_for(
    options: SegmentOptions | None, detector: DetectOptions | Detector | None
) -> SkeletonFinder | None:
    check_type("options", options, SegmentOptions | None, "SegmentOptions")
    if options is None or options.skeletons:
        return DetectedSkeletons(detector)
    if detector is not None:
        raise InputError("a detector has no use while the setting skeletons is false")
    return None


def _masks(results: Results) -> Iterator[Mask]:
    warned = False
    with closing(results):
        for index, (_, result) in enumerate(results):
            if result.camera_moved and not warned:
                warned = True
                warnings.warn(
                    f"the camera moves at frame {index}. Small shifts are followed, and masks may "
                    "be poor or empty during larger ones; segment_people says for each frame "
                    "whether it moved",
                    CameraMovedWarning,
                    stacklevel=2,
                )
            yield result.mask


def segment(
    frames: Source,
    options: SegmentOptions | None = None,
    *,
    causal: bool = False,
    detector: DetectOptions | Detector | None = None,
    progress: Progress | None = None,
) -> Iterator[Mask]:
    """Returns an iterator of masks, (height, width), true on the people before a fixed camera.

    Parameters
    ----------
    frames
        uint8 RGB (time, height, width, 3) or grey (time, height, width), a list of such frames, a
        video file, or a folder of numbered pictures.
    causal
        Use only earlier frames for each mask. Then `frames` may be any iterable.
    detector
        Finds the skeletons of people who stay on one spot: `DetectOptions`, or a `Detector` of
        your own. By default it is BlazePose, if the extra `video` is installed.
    progress
        Called after each frame with the number done and the number expected, or None.
    """
    finder = finder_for(options, detector)
    return _masks(frames_and_results(frames, options, causal, progress, finder, describe=False))


def segment_people(
    frames: Source,
    options: SegmentOptions | None = None,
    *,
    causal: bool = False,
    detector: DetectOptions | Detector | None = None,
    progress: Progress | None = None,
) -> Iterator[SegmentedFrame]:
    """As `segment`. Returns an iterator of `SegmentedFrame`s: masks, regions and tracked boxes."""
    finder = finder_for(options, detector)
    return (result for _, result in frames_and_results(frames, options, causal, progress, finder))


def _causal_segmenter(options: SegmentOptions | None) -> core.Segmenter:
    return core.Segmenter(background_estimator(options, describe=True))


class LiveSegmenter(Stream[core.Segmenter]):
    """Cuts people out of frames as they come, knowing only the earlier ones.

    If someone is in view at the start, the `detector` (as in `segment`) gives skeletons from then
    on. Without one they are found once they move, and the place where they stood leaves the mask a
    few frames after they have left it.
    """

    def __init__(
        self,
        options: SegmentOptions | None = None,
        *,
        detector: DetectOptions | Detector | None = None,
    ) -> None:
        self._finder = finder_for(options, detector)
        super().__init__(partial(_causal_segmenter, options))
        self._size: tuple[int, ...] = ()

    def push(self, frame: ArrayLike) -> SegmentedFrame:
        """Returns the `SegmentedFrame` of the next uint8 frame: (height, width, 3) RGB, or grey."""
        with self._turn:
            image = checked_frame(frame)
            # The core refuses a frame of another size, which the detector must not see first.
            fits = self._size in ((), image.shape[:2])
            found = (
                self._finder.push(SourceFrame(lambda: image)) if self._finder and fits else NOBODY
            )
            result = segmented(self._core, image, None, found)
            self._size, self._started = result.mask.shape, True
        return result

    @property
    def background(self) -> Image | None:
        """The scene without its people, in RGB; None until a frame has shown something."""
        with self._turn:
            pixels = self._core.background()
        return pixels.reshape(*self._size, 3) if pixels.size else None
