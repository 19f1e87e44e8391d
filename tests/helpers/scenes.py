"""Known motions, cameras and error measures for the tests."""

import numpy as np

import limbwise as lw
from limbwise import _core
from limbwise.body import mannequin

FOCAL = 1400


def clock(seconds, fps=30):
    return np.arange(round(seconds * fps) + 1) / fps


def squat(times=None, heading=45, **shape):
    times = clock(2.5) if times is None else times
    return mannequin.pose(times, mannequin.squatting(times, **shape) | {"heading": heading})


def walk(times=None, heading=60, **shape):
    times = clock(2.5) if times is None else times
    return mannequin.pose(times, mannequin.walking(times, **shape) | {"heading": heading})


def camera(place=(0, 1.1, 4), target=(0, 0.9, 0), focal=FOCAL, size=(1920, 1080)):
    return mannequin.camera_at(place, target, focal, size)


def film(motion, view=None, jitter=0.0, seed=0):
    """Keypoints with `jitter` pixels of noise. By default the camera faces the path's middle."""
    middle = motion.joint("waist").mean(axis=0) * [1, 0, 1]
    view = view or camera(np.add(middle, [0, 1.1, 5]), np.add(middle, [0, 0.9, 0]))
    keypoints = mannequin.film(motion, view)
    keypoints.xy += np.random.default_rng(seed).normal(0, jitter, keypoints.xy.shape)
    return keypoints


def changed(keypoints, rows=slice(None), names=None, **fields):
    """A copy with some rows, some joints or other fields."""
    names = names or keypoints.names
    columns = [keypoints.names.index(name) for name in names]
    given = {"xy": keypoints.xy[rows][:, columns], "times": keypoints.times[rows]} | fields
    return lw.Keypoints(names=names, image_size=keypoints.image_size, **given)


def mirrored(motion):
    order = [j ^ 1 for j in range(14)] + [14, 15, 16, 17]
    return lw.Motion(motion.positions[:, order] * [-1, 1, 1], lw.JOINTS, motion.times)


def angle_error(found, truth):
    return np.abs(lw.limb_angles(found) - lw.limb_angles(truth)).mean()


def pelvis(motion):
    return motion.positions[:, 6:8].mean(axis=1)


def _as_singles(*arrays):
    """The core's inputs are single precision, and the reference is to get the same numbers."""
    return tuple(array.astype(np.float32).astype(float) for array in arrays)


def body_lengths(joints):
    """The solver's `lengths` in each pose (..., 18, 3): the bones, then hips, trunk, shoulders."""
    bones = [(start, start, end, end) for _, start, end, _ in _core.capture.SEGMENTS]
    ends = joints[..., [(6, 7, 14, 14), *bones[1:], *_core.body.LINKS[:3]], :]
    return np.linalg.norm(ends[..., 2:, :].mean(axis=-2) - ends[..., :2, :].mean(axis=-2), axis=-1)


def solver_truth(frames, seed=0):
    """Uneven times, and a walk on the spot in the axes of `camera()`."""
    times = np.cumsum(np.random.default_rng(seed).uniform(0.01, 0.06, frames))
    body = walk(times).positions
    return times, camera().view(body - body[:, 6:7] * [1, 0, 1])


def solver_problem(frames, seed=0):
    """The first arguments of `solve_body`: `solver_truth` with errors in depth."""
    rng = np.random.default_rng([seed, 1])
    times, joints = solver_truth(frames, seed)
    estimate = _as_singles(
        joints * (1 + rng.normal(0, 0.01, (frames, 18, 1))),
        rng.uniform(0.003, 0.02, (frames, 18)),
        rng.uniform(0.01, 0.08, (frames, 17)),
        rng.normal(0, 0.3, (frames, 3)),
        rng.random((frames, 4)),
    )
    return times, *estimate, body_lengths(joints[0])


def solver_floor(joints, raised=0.0):
    """A floor for `solve_body`, on which the left foot is planted while it is down."""
    origin, above = camera().view(np.array([[0.0, 0, 0], [0, 1, 0]]))
    up, feet = above - origin, joints[:, 10:14]
    planted = ((feet[:, :1] - origin) @ up < 0.075) & [True, False, True, False]
    anchors = np.where(planted[..., None], feet + raised * up, np.nan)
    return up, *_as_singles(anchors, np.full(len(joints), origin @ up + raised))
