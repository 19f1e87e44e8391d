"""Calls that take seconds or more. Each function prepares one, and returns it."""

from functools import partial

import numpy as np

import gesturing
import heads
import limbwise as lw
import recordings
import scenes
from calls import examples


def tiled(array, count):
    return np.resize(array, (count, *array.shape[1:]))


def hours_of(motion, hours, fps=30):
    count = round(hours * 3600 * fps)
    return lw.Motion(tiled(motion.positions, count), motion.names, np.arange(count) / fps)


def lift(hours=1):
    points, count = scenes.film(scenes.squat(), jitter=2), round(hours * 108_000)
    times = np.arange(count) / 30
    long = lw.Keypoints(tiled(points.xy, count), points.names, times, points.image_size)
    return partial(lw.lift, long)


def search(hours=10):
    """Noise fits nothing, so that little can be pruned."""
    library, rng = lw.Library(), np.random.default_rng(0)
    library.add(hours_of(scenes.squat(), hours, fps=3), "squats")
    query = lw.Motion(rng.normal(size=(1800, 18, 3)), lw.JOINTS, np.arange(1800) / 15)
    return partial(library.search_many, [query] * 16)


def fit_fuzzy(count=200_000):
    inputs = np.random.default_rng(0).normal(size=(count, 12))
    model = lw.DRFNNRegressor(300, memory=count)
    return partial(model.fit, inputs, np.sin(3 * inputs).sum(axis=1))


def train_gestures(effort=100):
    return partial(lw.GestureModel.train, *examples.gestures(), lw.GestureOptions(effort=effort))


def spot_gestures(hours=1):
    recording = gesturing.perform(["bow", "squat"], np.random.default_rng(0))[0]
    return partial(examples.gesture_model().spotter().extend, hours_of(recording, hours))


def segment(side=1500):
    frames = examples.frames(48).repeat(side // 48, axis=1).repeat(side // 48, axis=2)
    options = lw.SegmentOptions(working_pixels=9_000_000)
    return lambda: next(iter(lw.segment(frames, options)))


def segment_image(side=4096):
    image = np.random.default_rng(0).integers(0, 60, (side, side, 3), np.uint8)
    return partial(lw.segment_image, image)


def analyze_face(side=1000):
    """There is no face, so every search is made."""
    hills = heads.landscape(lambda x, y: np.sin(x) * np.sin(y) * 2, size=side)
    return partial(lw.analyze_face, hills)


def analyze_fine_face(splits=5):
    """Each split makes four triangles of one."""
    from trimesh.remesh import subdivide

    scan = heads.head()[0]
    mesh = scan.vertices, scan.triangles
    for _ in range(splits):
        mesh = subdivide(*mesh)
    return partial(lw.analyze_face, lw.Scan(*mesh))


def read_bvh(folder, frames=500_000):
    head, rows = recordings.bvh()[0].split("Frame Time:")
    step, rows = rows.split("\n", 1)
    path = recordings.saved(folder / "long.bvh", f"{head}Frame Time:{step}\n{rows * (frames // 9)}")
    return partial(lw.read_motion, path)


def read_csv(folder, frames=500_000):
    header = ",".join(f"{joint}_{axis}" for joint in lw.JOINTS for axis in "xyz")
    row = ",".join(f"{value:.5f}" for value in examples.motion().positions[0].flat)
    path = recordings.saved(folder / "long.csv", f"{header}\n" + f"{row}\n" * frames)
    return partial(lw.read_motion, path, fps=30)


LONG_CALLS = [lift, search, fit_fuzzy, train_gestures, spot_gestures, segment, segment_image]
LONG_CALLS += [analyze_face, analyze_fine_face, read_bvh, read_csv]
