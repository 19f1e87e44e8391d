"""Segmenting a whole clip: one pass to learn the background, and one for the masks."""

import warnings
from collections.abc import Generator, Iterator
from contextlib import closing

from limbwise._core import InputError
from limbwise._core import segmentation as core
from limbwise.segmentation.live import Image, Mask, SegmentedFrame, background_estimator, segmented
from limbwise.segmentation.options import SegmentOptions
from limbwise.segmentation.sources import Source, can_repeat, check_source, frames_of
from limbwise.support.checks import Progress

Results = Generator[tuple[Image, SegmentedFrame], None, None]


class CameraMovedWarning(UserWarning):
    """The camera did not stay fixed."""


def learn_background(source: Source, estimator: core.Survey) -> core.Segmenter:
    """A segmenter that has seen the whole clip."""
    with closing(frames_of(source)) as frames:
        for index, frame in enumerate(frames):
            if estimator.wants(index):
                estimator.add(frame.read())
    return core.Segmenter(estimator)


def frames_and_results(
    source: Source,
    options: SegmentOptions | None,
    causal: bool,
    progress: Progress | None,
    describe: bool = True,
) -> Results:
    """Checks its arguments at once, and reads frames only when asked for results."""
    check_source(source)
    if not causal and not can_repeat(source):
        raise InputError(
            "the background is learnt from the whole clip, but these frames can be read only "
            "once: give a list, an array or a path, or causal=True"
        )
    estimator = background_estimator(options, describe)

    def results() -> Results:
        segmenter = core.Segmenter(estimator) if causal else learn_background(source, estimator)
        count = 0
        with closing(frames_of(source)) as frames:
            for count, frame in enumerate(frames, start=1):
                image = frame.read()
                yield image, segmented(segmenter, image, frame.time)
                if progress:
                    progress(count, frame.among)
        if count == 0:
            raise InputError("there are no frames")

    return results()


def _masks(results: Results) -> Iterator[Mask]:
    warned = False
    with closing(results):
        for index, (_, result) in enumerate(results):
            if result.camera_moved and not warned:
                warned = True
                warnings.warn(
                    f"the camera moves at frame {index}. Small shifts are followed, and masks are "
                    "empty during larger ones; segment_people says for each frame whether it moved",
                    CameraMovedWarning,
                    stacklevel=2,
                )
            yield result.mask


def segment(
    frames: Source,
    options: SegmentOptions | None = None,
    *,
    causal: bool = False,
    progress: Progress | None = None,
) -> Iterator[Mask]:
    """Returns an iterator of masks, (height, width), true on whoever moves before a fixed camera.

    Parameters
    ----------
    frames
        uint8 RGB (time, height, width, 3) or grey (time, height, width), a list of such frames, a
        video file, or a folder of numbered pictures.
    causal
        Use only earlier frames for each mask. Then `frames` may be any iterable.
    progress
        Called after each frame with the number done and the number expected, or None.
    """
    return _masks(frames_and_results(frames, options, causal, progress, describe=False))


def segment_people(
    frames: Source,
    options: SegmentOptions | None = None,
    *,
    causal: bool = False,
    progress: Progress | None = None,
) -> Iterator[SegmentedFrame]:
    """As `segment`. Returns an iterator of `SegmentedFrame`s: masks, regions and tracked boxes."""
    return (result for _, result in frames_and_results(frames, options, causal, progress))
