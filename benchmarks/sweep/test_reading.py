"""Reading motion and keypoint files."""

import json

import numpy as np

import limbwise as lw
import recordings
import scenes

from .inputs import clock, exercise, saved, there_and_back
from .tasks import Task

FACTS = {"fps": 30, "image_size": (1920, 1080)}


def _pandas(path, **form):
    import pandas

    return lambda: pandas.read_csv(path, **form)


def _markers(frames):
    """A walk, and its markers' labels and places in millimetres."""
    motion = scenes.walk(clock(frames))
    points = recordings.plug_in_gait(motion)
    return motion, list(points), np.stack(list(points.values()), axis=1) * 1000


def _landmarks(layout, frames):
    return there_and_back(recordings.filmed(layout, 2), frames)


@Task("read BVH", "frames", 30, 3000, "python cpp peer")
def test_bvh(bench, frames):
    text, truth = recordings.bvh(frames=frames)
    path = recordings.saved(bench.folder / "take.bvh", text)
    assert np.allclose(bench.python(lambda: lw.read_motion(path)).positions, truth, atol=1e-4)
    bench.cpp("bvh", frames)

    def peer():
        import pybvh

        return lambda: pybvh.read_bvh_file(path).joint_positions()

    bench.peer("pybvh", peer, lambda positions: len(positions) == frames)


@Task("read AMC", "frames", 30, 3000)
def test_amc(bench, frames):
    skeleton, motion, truth = recordings.acclaim(frames=frames)
    recordings.saved(bench.folder / "take.asf", skeleton)
    path, upright = recordings.saved(bench.folder / "take.amc", motion), lw.ReadOptions(up="y")
    found = bench.python(lambda: lw.read_motion(path, fps=30, options=upright))
    assert scenes.angle_error(found, lw.Motion(truth, lw.JOINTS, clock(frames))) < 0.01


@Task("read `.npz`", "frames", 30, 3000, "python peer")
def test_npz(bench, frames):
    path = saved(exercise(frames), bench.folder / "take.npz")
    found = bench.python(lambda: lw.read_motion(path))
    assert np.array_equal(found.positions, exercise(frames).positions)
    bench.peer("NumPy, unchecked", lambda: lambda: dict(np.load(path)))


@Task("read TRC", "frames", 30, 3000, "python peer")
def test_trc(bench, frames):
    motion, *markers = _markers(frames)
    path = recordings.saved(bench.folder / "a.trc", recordings.trc(*markers, motion.times, "mm"))
    assert scenes.angle_error(bench.python(lambda: lw.read_motion(path)), motion) < 5
    bench.peer("pandas, parsing only", lambda: _pandas(path, sep="\t", skiprows=5, header=None))


@Task("read C3D", "frames", 30, 3000, "python peer")
def test_c3d(bench, frames):
    import ezc3d

    motion, *markers = _markers(frames)
    path = recordings.c3d(bench.folder / "take.c3d", *markers)
    assert scenes.angle_error(bench.python(lambda: lw.read_motion(path)), motion) < 5
    bench.peer("ezc3d, parsing only", lambda: lambda: ezc3d.c3d(str(path)))


@Task("read MediaPipe's CSV, a row a point", "frames", 30, 1000, "python peer")
def test_csv(bench, frames):
    points = _landmarks("blazepose33", frames)
    text = recordings.long(range(33), recordings.mediapipe(points))
    path = recordings.saved(bench.folder / "take.csv", text)
    found = bench.python(lambda: lw.read_keypoints(path, **FACTS))
    assert np.allclose(found.xy[:, found.names.index("left_knee")], points[:, 25, :2], atol=0.01)
    bench.peer("pandas, parsing only", lambda: _pandas(path))


@Task("read COCO's results", "frames", 30, 1000, "python peer")
def test_coco(bench, frames):
    points = _landmarks("coco17", frames)
    poses = [{"image_id": n, "keypoints": pose.ravel().tolist()} for n, pose in enumerate(points)]
    path = recordings.saved(bench.folder / "results.json", json.dumps(poses))
    found = bench.python(lambda: lw.read_keypoints(path, "coco17", **FACTS))
    assert np.allclose(found.xy[:, found.names.index("left_knee")], points[:, 13, :2], atol=0.01)
    bench.peer("json, parsing only", lambda: lambda: json.loads(path.read_bytes()))


@Task("read OpenPose, two people", "frames", 30, 1000, "python peer")
def test_openpose(bench, frames):
    points = _landmarks("body25", frames)
    folder = bench.folder / "frames"
    recordings.openpose(folder, np.stack([points, points * [0.5, 0.5, 1]], axis=1))
    found = bench.python(lambda: lw.read_keypoints(folder, "body25", **FACTS))
    assert np.allclose(found.xy[:, found.names.index("left_knee")], points[:, 13, :2], atol=0.01)
    bench.peer(
        "json, parsing only",
        lambda: lambda: [json.loads(path.read_bytes()) for path in folder.iterdir()],
    )
