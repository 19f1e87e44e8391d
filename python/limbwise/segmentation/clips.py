"""Segmenting a whole clip: passes for the background, for skeletons if needed, and for masks."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import Protocol

from limbwise._core import InputError
from limbwise._core import segmentation as core
from limbwise.segmentation.live import Image, SegmentedFrame, background_estimator, segmented
from limbwise.segmentation.options import SegmentOptions
from limbwise.segmentation.skeletons import NOBODY, Skeletons
from limbwise.segmentation.sources import Source, SourceFrame, can_repeat, check_source, frames_of
from limbwise.support.checks import Progress

Results = Generator[tuple[Image, SegmentedFrame], None, None]

#: Frames in which people are looked for, and the step between them in a clip of unknown length.
_GLANCES, _USUAL_STEP = 10, 30


class SkeletonFinder(Protocol):
    """Serves one clip. The detector lies above this package, so it is handed in."""

    def glance(self, frame: SourceFrame) -> Skeletons:
        """Those in one of a few frames that lie far apart."""

    def follow(self, frames: Iterable[SourceFrame]) -> Callable[[int], Skeletons]:
        """Follows everyone through the whole clip, and gives their skeletons by frame."""

    def push(self, frame: SourceFrame) -> Skeletons:
        """In place of the other two, for a stream."""


def _survey(
    source: Source, estimator: core.Survey, finder: SkeletonFinder | None
) -> tuple[int, bool]:
    """Returns the number of frames, and whether the background hides anyone."""
    index, glimpses = -1, deque[tuple[SourceFrame, Skeletons]](maxlen=_GLANCES)
    with closing(frames_of(source)) as frames:
        for index, frame in enumerate(frames):
            if estimator.wants(index):
                estimator.add(frame.read())
            step = math.ceil(frame.among / _GLANCES) if frame.among else _USUAL_STEP
            if (
                finder
                and index % step == step // 2
                and len((found := finder.glance(frame)).numbers)
            ):
                glimpses.append((frame, found))
    # Skeletons are worth their time if masks lack a whole limb once, or a third of one always.
    missed = sum(estimator.missed(frame.read(), *found) ** 2 for frame, found in glimpses)
    return index + 1, missed >= 0.9


def learn_background(source: Source, estimator: core.Survey) -> core.Segmenter:
    """A segmenter that has seen the whole clip, and no skeletons."""
    _survey(source, estimator, None)
    return core.Segmenter(estimator)


def _counted(
    source: Source, progress: Progress | None, passes: int = 1, done: int = 0
) -> Generator[SourceFrame, None, None]:
    """The frames, in one of several `passes` that share the progress."""
    with closing(frames_of(source)) as frames:
        for count, frame in enumerate(frames, start=1):
            yield frame
            if progress:
                progress((done + count) // passes, frame.among)


def _segmented_clip(
    source: Source, estimator: core.Survey, finder: SkeletonFinder | None, progress: Progress | None
) -> Results:
    (count, hides_someone), skeletons_in = _survey(source, estimator, finder), None
    if finder and hides_someone:
        with closing(_counted(source, progress, passes=2)) as frames:
            skeletons_in = finder.follow(frames)
        for index in filter(estimator.wants, range(count)):
            estimator.place(index, *skeletons_in(index))
    segmenter = core.Segmenter(estimator)
    with closing(_counted(source, progress, *((2, count) if skeletons_in else ()))) as frames:
        for index, frame in enumerate(frames):
            image, skeletons = frame.read(), skeletons_in(index) if skeletons_in else NOBODY
            yield image, segmented(segmenter, image, frame.time, skeletons)


def _segmented_stream(
    source: Source, estimator: core.Survey, finder: SkeletonFinder | None, progress: Progress | None
) -> Results:
    segmenter = core.Segmenter(estimator)
    with closing(_counted(source, progress)) as frames:
        for frame in frames:
            image, skeletons = frame.read(), finder.push(frame) if finder else NOBODY
            yield image, segmented(segmenter, image, frame.time, skeletons)


def frames_and_results(
    source: Source,
    options: SegmentOptions | None,
    causal: bool,
    progress: Progress | None,
    finder: SkeletonFinder | None,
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
        each = (_segmented_stream if causal else _segmented_clip)(
            source, estimator, finder, progress
        )
        with closing(each):
            if (first := next(each, None)) is None:
                raise InputError("there are no frames")
            yield first
            yield from each

    return results()
