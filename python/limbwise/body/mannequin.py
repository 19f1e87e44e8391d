"""A jointed figure that moves by formula, so that its true motion is known exactly."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from limbwise.body.camera import Calibration, Camera
from limbwise.body.keypoints import Keypoints
from limbwise.body.motion import JOINTS, Motion
from limbwise.support.arrays import Floats

HEIGHT = 1.7
Angles = dict[str, Floats | float]
#: The angles at any times.
Act = Callable[[Floats], Angles]

_FOOT_SLOPE = 20


def _turn(axis: int, degrees: ArrayLike) -> Floats:
    radians = np.radians(degrees)
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.broadcast_to(np.eye(3), (*radians.shape, 3, 3)).copy()
    matrix[..., a, a] = matrix[..., b, b] = np.cos(radians)
    matrix[..., b, a], matrix[..., a, b] = np.sin(radians), -np.sin(radians)
    return matrix


def pose(times: Floats, angles: Mapping[str, Floats | float]) -> Motion:
    """The figure with these clinical angles, carried along by its lower foot.

    A name without a side, such as "knee_flexion", sets both. At a "heading" of 0 it faces +Z.
    """

    def angle(name: str, side: str = "") -> Floats:
        return np.zeros(len(times)) + angles.get(f"{side}_{name}", angles.get(name, 0))

    trunk = _turn(1, angle("heading")) @ _turn(0, angle("trunk_forward_lean"))
    spine = {"waist": 0.17, "neck": 0.51, "head": 0.66, "head_top": 0.79}
    joints = {name: trunk @ [0, height, 0] for name, height in spine.items()}
    for side, outward in (("left", 1), ("right", -1)):
        for root, place, chain in (
            ("shoulder", [0.18, 0.5, 0], [("elbow", 0.3, -1), ("wrist", 0.26, 0)]),
            ("hip", [0.09, 0, 0], [("knee", 0.42, 1), ("ankle", 0.42, -1)]),
        ):
            point = joints[f"{side}_{root}"] = trunk @ np.multiply(place, [outward, 1, 1])
            axes = trunk @ _turn(0, -angle(f"{root}_flexion", side))
            axes = axes @ _turn(2, outward * angle(f"{root}_abduction", side))
            for name, length, bends in chain:
                point = joints[f"{side}_{name}"] = point + axes @ [0, -length, 0]
                axes = axes @ _turn(0, bends * angle(f"{name}_flexion", side))
        joints[f"{side}_toe"] = point + axes @ _turn(0, _FOOT_SLOPE) @ [0, 0, 0.135]
    body = np.stack([joints[name] for name in JOINTS], axis=1)

    ankles = body[:, 10:12]
    heights = ankles[..., 1]
    support = np.exp((heights.min(axis=1, keepdims=True) - heights) / 0.004)
    support /= support.sum(axis=1, keepdims=True)
    slides = (np.diff(ankles, axis=0) * (support[1:] + support[:-1])[..., None] / 2).sum(axis=1)
    pelvis = -np.cumsum(np.vstack([np.zeros(3), slides]), axis=0)
    pelvis[:, 1] = 0.07 - heights.min(axis=1)
    return Motion(body + pelvis[:, None], JOINTS, times, foot_slopes=[_FOOT_SLOPE] * 2)


def standing(times: Floats) -> Angles:
    return {"shoulder_abduction": 14, "elbow_flexion": 16, "hip_abduction": 3, "knee_flexion": 4}


def squatting(times: Floats, period: float = 2.5, knee: Floats | float = 105) -> Angles:
    """From standing down to `knee` degrees of flexion and up again, each `period` seconds."""
    depth = 0.5 - 0.5 * np.cos(2 * np.pi * times / period)
    bend = 4 + (knee - 4) * depth
    lean, shank = 35 * depth, 0.32 * bend
    return {
        "knee_flexion": bend,
        "ankle_flexion": shank,
        "trunk_forward_lean": lean,
        "hip_flexion": bend - shank + lean,
        "hip_abduction": 6,
        "shoulder_flexion": 105 * depth,
        "shoulder_abduction": 12,
        "elbow_flexion": 16,
    }


def walking(times: Floats, period: float = 1.1) -> Angles:
    """A stride each `period` seconds, with curves shaped like those of normal gait."""
    angles: Angles = {"trunk_forward_lean": 3, "shoulder_abduction": 11}
    for side, offset in (("left", 0), ("right", 0.5)):
        phase = times / period + offset  # 0 is heel strike

        def bump(centre: float, width: float, phase: Floats = phase) -> Floats:
            return np.exp((np.cos(2 * np.pi * (phase - centre)) - 1) / (2 * np.pi * width) ** 2)

        swing = np.cos(2 * np.pi * phase)
        angles[f"{side}_hip_flexion"] = 9 + 19 * swing + 11 * bump(0.8, 0.09)
        angles[f"{side}_knee_flexion"] = 4 + 14 * bump(0.14, 0.07) + 58 * bump(0.72, 0.11)
        angles[f"{side}_ankle_flexion"] = 10 * bump(0.44, 0.1) - 18 * bump(0.64, 0.06)
        angles[f"{side}_shoulder_flexion"] = -4 - 14 * swing
        angles[f"{side}_elbow_flexion"] = 26 - 9 * swing
    return angles


def squatting_to(knees: Sequence[float]) -> Act:
    """A squat of 2.5 seconds to each of these knee angles."""
    return lambda times: squatting(
        times, 2.5, np.take(knees, (times // 2.5).astype(int), mode="clip")
    )


def in_turn(times: Floats, acts: Sequence[tuple[float, Act]]) -> Angles:
    """From standing, each act fades in at its start, which is 0 on its own clock."""
    angles = standing(times)
    for start, act in acts:
        share = 0.5 - 0.5 * np.cos(np.pi * np.clip((times - start) / 0.6, 0, 1))
        new = act(times - start)
        angles = {
            name: (1 - share) * _either(angles, name) + share * _either(new, name)
            for name in angles | new
        }
    return angles


def routine(fps: float = 30, squats: Sequence[float] = (105, 105)) -> Motion:
    """Stands facing the camera, walks a few steps, and squats to each of these knee angles."""
    times: Floats = np.arange(0, 5.5 + 2.5 * len(squats), 1 / fps, dtype=float)
    acts = [
        (0.5, walking),
        (3.6, standing),
        (4.6, squatting_to(squats)),
        (4.6 + 2.5 * len(squats), standing),
    ]
    return pose(times, in_turn(times, acts) | {"heading": np.interp(times, [0.5, 1.6], [0, 38])})


def _either(angles: Angles, name: str) -> Floats | float:
    return angles.get(name, angles.get(name.removeprefix("left_").removeprefix("right_"), 0))


def camera_at(
    place: ArrayLike, target: ArrayLike, focal: float, image_size: tuple[int, int]
) -> Camera:
    """An upright camera at `place` that looks at `target`."""
    ahead = np.subtract(target, place, dtype=float)
    right = np.cross(ahead, [0, 1, 0])
    axes = np.array([right, np.cross(ahead, right), ahead])
    rotation = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    matrix = np.array([[focal, 0, image_size[0] / 2], [0, focal, image_size[1] / 2], [0, 0, 1]])
    return Camera(rotation, -rotation @ np.asarray(place, float), Calibration(matrix, image_size))


def film(motion: Motion, camera: Camera) -> Keypoints:
    """The exact pixels of the motion's joints."""
    size = camera.calibration.image_size
    return Keypoints(camera.project(motion.positions), motion.names, motion.times, size)
