"""Reading motion and keypoint files."""

import json

import numpy as np

import limbwise as lw
import recordings
import scenes

from .inputs import clock, exercise, saved, there_and_back
from .tasks import task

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


@task("read BVH", "frames", 30, 3000)
def bvh(timer, frames):
    text, truth = recordings.bvh(frames=frames)
    path = recordings.saved(timer.folder / "take.bvh", text)
    assert np.allclose(timer.python(lambda: lw.read_motion(path)).positions, truth, atol=1e-4)
    timer.cpp("bvh", frames)

    def peer():
        import pybvh

        return lambda: pybvh.read_bvh_file(path).joint_positions()

    timer.peer("pybvh", peer, lambda positions: len(positions) == frames)


@task("read AMC", "frames", 30, 3000)
def amc(timer, frames):
    skeleton, motion, truth = recordings.acclaim(frames=frames)
    recordings.saved(timer.folder / "take.asf", skeleton)
    path, upright = recordings.saved(timer.folder / "take.amc", motion), lw.ReadOptions(up="y")
    found = timer.python(lambda: lw.read_motion(path, fps=30, options=upright))
    assert scenes.angle_error(found, lw.Motion(truth, lw.JOINTS, clock(frames))) < 0.01


@task("read `.npz`", "frames", 30, 3000)
def npz(timer, frames):
    path = saved(exercise(frames), timer.folder / "take.npz")
    found = timer.python(lambda: lw.read_motion(path))
    assert np.array_equal(found.positions, exercise(frames).positions)
    timer.peer("NumPy, unchecked", lambda: lambda: dict(np.load(path)))


@task("read TRC", "frames", 30, 3000)
def trc(timer, frames):
    motion, *markers = _markers(frames)
    path = recordings.saved(timer.folder / "a.trc", recordings.trc(*markers, motion.times, "mm"))
    assert scenes.angle_error(timer.python(lambda: lw.read_motion(path)), motion) < 5
    timer.peer("pandas, parsing only", lambda: _pandas(path, sep="\t", skiprows=5, header=None))


@task("read C3D", "frames", 30, 3000)
def c3d(timer, frames):
    import ezc3d

    motion, *markers = _markers(frames)
    path = recordings.c3d(timer.folder / "take.c3d", *markers)
    assert scenes.angle_error(timer.python(lambda: lw.read_motion(path)), motion) < 5
    timer.peer("ezc3d, parsing only", lambda: lambda: ezc3d.c3d(str(path)))


@task("read MediaPipe's CSV, a row a point", "frames", 30, 1000)
def csv(timer, frames):
    points = _landmarks("blazepose33", frames)
    text = recordings.long(range(33), recordings.mediapipe(points))
    path = recordings.saved(timer.folder / "take.csv", text)
    found = timer.python(lambda: lw.read_keypoints(path, **FACTS))
    assert np.allclose(found.xy[:, found.names.index("left_knee")], points[:, 25, :2], atol=0.01)
    timer.peer("pandas, parsing only", lambda: _pandas(path))


@task("read COCO's results", "frames", 30, 1000)
def coco(timer, frames):
    points = _landmarks("coco17", frames)
    poses = [{"image_id": n, "keypoints": pose.ravel().tolist()} for n, pose in enumerate(points)]
    path = recordings.saved(timer.folder / "results.json", json.dumps(poses))
    found = timer.python(lambda: lw.read_keypoints(path, "coco17", **FACTS))
    assert np.allclose(found.xy[:, found.names.index("left_knee")], points[:, 13, :2], atol=0.01)
    timer.peer("json, parsing only", lambda: lambda: json.loads(path.read_bytes()))


@task("read OpenPose, two people", "frames", 30, 1000)
def openpose(timer, frames):
    points = _landmarks("body25", frames)
    folder = timer.folder / "frames"
    recordings.openpose(folder, np.stack([points, points * [0.5, 0.5, 1]], axis=1))
    found = timer.python(lambda: lw.read_keypoints(folder, "body25", **FACTS))
    assert np.allclose(found.xy[:, found.names.index("left_knee")], points[:, 13, :2], atol=0.01)
    timer.peer(
        "json, parsing only",
        lambda: lambda: [json.loads(path.read_bytes()) for path in folder.iterdir()],
    )
