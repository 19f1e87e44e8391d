"""From keypoints to 3D joints."""

import numpy as np

import dances
import limbwise as lw
import scenes
from limbwise import _core, reference

from .inputs import clock, exercise, filmed, there_and_back
from .tasks import Task


@Task("`track_people`, three people", "frames", 30, 1000)
def test_tracking(bench, frames):
    xy = filmed(frames).xy
    poses = [np.dstack([xy * size + 400 * size, np.ones(xy.shape[:2])]) for size in (1, 0.6, 0.2)]
    mixed = np.random.default_rng(0).permuted(np.tile(np.arange(3), (frames, 1)), axis=1)
    shuffled = np.stack(poses, axis=1)[np.arange(frames)[:, None], mixed]
    people = bench.python(lambda: lw.track_people(shuffled, lw.JOINTS, clock(frames), (1920, 1080)))
    assert np.allclose([one.xy for one in people], np.array(poses)[..., :2], atol=0.01)


@Task("`lift`", "frames", 30, 3000, "python cpp peer")
def test_lift(bench, frames):
    keypoints = filmed(frames)
    motion = bench.python(lambda: lw.lift(keypoints))
    assert scenes.angle_error(motion, exercise(frames)) < 6
    bench.cpp("lift", motion.positions[..., 1].mean(), times=keypoints.times, xy=keypoints.xy)

    def videopose3d():
        """Its 16.8 million multiply-adds a frame as one bare product, which it cannot beat."""
        inputs, weights = np.ones((frames, 4096), np.float32), np.ones((4096, 4096), np.float32)
        return lambda: inputs @ weights

    bench.peer("VideoPose3D's arithmetic", videopose3d)


@Task("its widest dense layer", "rows", 2, 750, "cpp")
def test_dense(bench, rows):
    rng = np.random.default_rng(0)
    inputs, weights = (rng.random((count, 512), np.float32) for count in (rows, 448))
    bench.cpp("dense", (inputs @ weights.T).mean(), inputs=inputs, weights=weights)
    bench.work("cpp", "float", 2 * rows * weights.size)


@Task("its bone-length solver", "frames", 10, 500, "python reference", is_kernel=True)
def test_bone_length_solver(bench, frames):
    problem = scenes.solver_problem(frames)
    poses, _ = bench.python(lambda: _core.capture.solve_body(*problem, 2))
    bench.reference(
        lambda: reference.solve_body(*problem, 2), lambda own: np.allclose(own[0], poses, 0, 1e-4)
    )


@Task("`lift`, two views", "frames", 60, 3000, "python cpp")
def test_lift_views(bench, frames):
    truth = dances.dance(0, clock(frames))
    views = [scenes.film(truth, scenes.camera(place), 2) for place in ((0, 1, 4), (4, 1, 1))]
    motion = bench.python(lambda: lw.lift(views))
    assert scenes.angle_error(motion, truth) < 6
    arrays = {"times": truth.times, "xy": views[0].xy, "side": views[1].xy}
    bench.cpp("lift_views", motion.positions[..., 1].mean(), **arrays)


@Task("`LiveLifter`", "frames", 10, 200, "python cpp")
def test_live(bench, frames):
    keypoints = filmed(200)
    times, xy = clock(frames), there_and_back(keypoints.xy, frames)

    def stream():
        lifter = lw.LiveLifter(lw.JOINTS, keypoints.image_size, scenes.FOCAL)
        return [lifter.push(*frame) for frame in zip(xy, times, strict=True)][-1]

    pose = bench.python(stream)
    knees = there_and_back(lw.clinical_angles(exercise(200))["left_knee_flexion"], frames)
    assert abs(pose.angles["left_knee_flexion"] - np.interp(pose.time, times, knees)) < 15
    bench.cpp("live", pose.positions[:, 1].mean(), times=times, xy=xy)
