"""Masks of people, and regions of a picture."""

from collections import deque
from functools import cache

import cv2
import numpy as np

import limbwise as lw
import stages
from limbwise import reference

from .inputs import there_and_back
from .tasks import Task

SHAPE = (720, 1280)


@cache
def _crossing():
    """Someone walks past a fixed camera: 30 frames, and their true masks."""
    room = stages.room(0, *SHAPE).astype(np.float32)
    masks = np.array([stages.figure(x, 400, 6, SHAPE) for x in np.linspace(200, 1100, 30)])
    grain = np.random.default_rng(0).normal(0, 1.5, (2 * SHAPE[0], SHAPE[1], 3)).astype(np.float32)
    noisy = (
        stages.painted(room, mask) + grain[23 * n :][: SHAPE[0]] for n, mask in enumerate(masks)
    )
    return [frame.clip(0, 255).astype(np.uint8) for frame in noisy], masks


def _clip(frames):
    """The frames, and the last one's true mask."""
    images, masks = _crossing()
    order = there_and_back(np.arange(30)[:: max(30 // frames, 1)], frames)
    return [images[i] for i in order], masks[order[-1]]


def _last(items):
    return deque(items, maxlen=1)[0]


def _fits(mask, truth):
    return (mask & truth).sum() > 0.8 * (mask | truth).sum()


@Task("`segment` arrays, 720p", "frames", 6, 60, "python peer")
def test_arrays(bench, frames):
    images, truth = _clip(frames)
    assert _fits(bench.python(lambda: _last(lw.segment(images))), truth)

    def mog2():
        return _last(map(cv2.createBackgroundSubtractorMOG2().apply, images))

    bench.peer("OpenCV's MOG2", lambda: mog2)


@Task(
    "the same from H.264; the command draws too", "frames", 6, 60, "python command", all_cores=True
)
def test_video(bench, frames):
    images, truth = _clip(frames)
    path = bench.video(f"crossing {frames}", ((n / 30, image) for n, image in enumerate(images)))
    assert _fits(bench.python(lambda: _last(lw.segment_people(path))).mask, truth)
    bench.command("segment", path, "-o", "out", shows="out/overlay.mp4")


def _picture(pixels):
    side = round(pixels**0.5)
    body = stages.figure(side / 2, side / 2, side / 150, (side, side))
    return stages.film([stages.painted(stages.room(1, side, side), body)])[0], body


@Task("`segment_image`", "pixels", 4096, 100_000, "python cpp reference peer")
def test_image(bench, pixels):
    picture, body = _picture(pixels)
    labels = bench.python(lambda: lw.segment_image(picture)).labels
    assert _fits(labels == np.bincount(labels[body]).argmax(), body)
    bench.cpp("regions", labels.max() + 1, pixels=picture)

    def felzenszwalb():
        from skimage.segmentation import felzenszwalb

        return lambda: felzenszwalb(picture)

    bench.reference(
        lambda: reference.merge_regions(reference.oversegment(picture).graph),
        lambda own: len(own.graph) == labels.max() + 1,
    )
    bench.peer("scikit-image's Felzenszwalb", felzenszwalb)


@Task("its region merging", "pixels", 4096, 100_000, "python reference", is_kernel=True)
def test_region_merging(bench, pixels):
    graph = lw.oversegment(_picture(pixels)[0]).graph
    found = bench.python(lambda: lw.merge_regions(graph))
    assert 1 < len(found.graph) < len(graph) / 4
    bench.reference(
        lambda: reference.merge_regions(graph), lambda own: np.array_equal(own.labels, found.labels)
    )
