"""Endless streams, and the memory that they hold. Each function returns `step(number)`."""

import ctypes
import gc
import sys

import numpy as np

import gesturing
import limbwise as lw
import my_detector
import scenes
from calls import examples


def live_lifter():
    points = scenes.film(scenes.squat(), jitter=1)
    lifter = lw.LiveLifter(points.names, points.image_size)
    return lambda number: lifter.push(points.xy[number % len(points.xy)], number / 30)


def live_detector():
    frame, detector = np.zeros((480, 360, 3), np.uint8), lw.LiveDetector(my_detector)
    return lambda number: detector.push(frame, number / 30)


def movement_watcher():
    poses, watcher = scenes.squat().positions, lw.MovementWatcher(examples.library())
    return lambda number: watcher.push(poses[number % len(poses)], number / 30)


def gesture_spotter():
    poses = gesturing.perform(["bow", "squat"], np.random.default_rng(0))[0].positions
    spotter = examples.gesture_model().spotter(min_confidence=0, min_familiarity=0)
    return lambda number: spotter.push(poses[number % len(poses)], number / 30)


def live_segmenter():
    frames, segmenter = examples.frames(13)[:, ::2, ::2].copy(), lw.LiveSegmenter()
    return lambda number: segmenter.push(frames[number % len(frames)])


def partial_fit():
    (inputs, targets), model = examples.samples(997), lw.DRFNNRegressor(3, memory=400)
    return lambda n: model.partial_fit(inputs[n % 997, None], targets[n % 997, None])


STREAMS = [
    live_lifter,
    live_detector,
    movement_watcher,
    gesture_spotter,
    live_segmenter,
    partial_fit,
]


def memory_in_use():
    """Bytes from `malloc`, and the number of Python's small blocks. None without glibc."""
    gc.collect()
    library = ctypes.CDLL(None)
    if sanitizer := getattr(library, "__sanitizer_get_current_allocated_bytes", None):
        sanitizer.restype = ctypes.c_size_t
        return np.array([sanitizer(), sys.getallocatedblocks()])
    if not hasattr(library, "mallinfo2"):
        return None
    library.mallinfo2.restype = _Heap
    heap = library.mallinfo2()
    return np.array([heap.mapped + heap.used, sys.getallocatedblocks()])


class _Heap(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_size_t)
        for name in ("a", "b", "c", "d", "mapped", "e", "f", "used", "g", "h")
    )


def growth(step, warm_up, count):
    """What `memory_in_use` gains over `count` steps."""
    for number in range(warm_up):
        step(number)
    memory_in_use()
    before = memory_in_use()
    for number in range(warm_up, warm_up + count):
        step(number)
    return memory_in_use() - before
