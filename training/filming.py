"""A simulated camera, and what it gives of a performance: cropped, with gaps and mistakes."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from bodies import rotations
from captures import Floats
from curves import drift, sample_at
from detector import detector_noise, landmarks
from limbwise import JOINTS, LAYOUTS

LIMBS = [[2, 4], [3, 5], [8, 10, 12], [9, 11, 13]]
#: Layouts with equally many points, which users mistake for each other.
ALIKE = [("coco17", "h36m17"), ("body25", "body25b")]


@dataclass(frozen=True)
class Shot:
    """x_camera = rotation @ x_world + translation."""

    rotation: Floats
    translation: Floats

    def see(self, positions: Floats) -> Floats:
        return positions @ self.rotation.T + self.translation


def place_camera(rng: Generator, positions: Floats, nearest: float = 1.3) -> Shot:
    """Mostly a level phone a few metres off; sometimes high, low, far or rolled."""
    centre = positions[:, 6:8].mean(axis=(0, 1))
    reach = np.linalg.norm((positions - centre)[..., [0, 2]], axis=-1).max()
    odd = rng.random() < 0.2
    pitch = rng.uniform(-20, 50) if odd else rng.uniform(-6, 26)
    roll = rng.normal(0, 12 if odd else 2.5)
    distance = reach + np.exp(rng.uniform(np.log(nearest), np.log(12 if odd else 7)))
    if centre[1] < 0.5 and rng.random() < 0.5:  # someone stands by and films down
        pitch = np.degrees(np.arctan2(rng.uniform(0.5, 1.6), distance))
    x, y, z = np.radians(np.eye(3))
    aim = [rng.uniform(-20, 20) * y, rng.uniform(-14, 14) * x]
    turn, tilt, pan, nod, twist = rotations(
        np.array([rng.uniform(0, 360) * y, pitch * x, *aim, roll * z])
    )
    if rng.random() < 0.5:  # a tripod pans about the vertical, so the horizon stays level
        pan = np.diag([1, -1, -1]) @ tilt @ pan @ tilt.T @ np.diag([1, -1, -1])
    off_axis = twist @ nod @ pan
    rotation = off_axis @ np.diag([1, -1, -1]) @ tilt @ turn
    return Shot(rotation, off_axis @ [0, 0, distance] - rotation @ centre)


def carried_round(shot: Shot, centre: Floats, degrees: float) -> Shot:
    """The camera, turned about the vertical through `centre`."""
    rotation = shot.rotation @ rotations(np.radians([0, degrees, 0]))
    return Shot(rotation, shot.see(centre) - rotation @ centre)


def put_back(rng: Generator, shot: Shot, centre: Floats) -> Shot:
    """The camera as someone sets it up again by eye, for a person who faces about the same way."""
    shot = carried_round(shot, centre, rng.normal(0, 5))
    place = -shot.rotation.T @ shot.translation + rng.normal(0, [0.2, 0.1, 0.2])
    rotation = rotations(np.radians(rng.normal(0, [3, 3, 1.5]))) @ shot.rotation
    return Shot(rotation, -rotation @ place)


def joints_offered(rng: Generator, from_detector: bool) -> Floats:
    """1 for each joint that the layout has and nothing hides."""
    offered = np.ones(18)
    extras = [[12, 13, 16], [12, 13, 16], [16], [], [12, 13, 16, 17], [12, 13, 15, 16, 17]]
    offered[12:] = 0
    offered[extras[rng.integers(3 if from_detector and rng.random() < 0.7 else 6)]] = 1
    if not from_detector and rng.random() < 0.2:
        offered[12:] = 0
    chance = rng.random()
    if chance < 0.1:
        offered[12:] = rng.random(6) < 0.6
    elif chance < 0.11:
        offered[[8, 10, 10][rng.integers(3)] : 14] = 0
    elif chance < 0.16:
        offered[LIMBS[rng.integers(4)]] = 0
    elif chance < 0.17:
        offered[[2, 3, 4, 5, 16, 17, *([0, 1, 15] if rng.random() < 0.4 else [])]] = 0
    elif chance < 0.19:
        offered[rng.choice(18, rng.integers(1, 7), replace=False)] = 0
    return offered


def inside_edge(rng: Generator, rays: Floats) -> Floats:
    """How far each joint is within an edge of the picture that cuts the body, in body lengths."""
    outward = [[0, 1], [0, -1], [1, 0], [-1, 0]][rng.choice(4, p=[0.56, 0.32, 0.06, 0.06])]
    along = rays[:, :14] @ outward
    # It leaves at least four joints in every frame.
    nearest, furthest = np.sort(along, axis=1)[:, 3].max(), along.max()
    edge = nearest + rng.uniform(0.05, 0.9) * (furthest - nearest)
    return (edge - rays @ outward) / np.ptp(rays, axis=1).max()


def spoil(rng: Generator, rays: Floats, confidence: Floats, metre: float) -> None:
    """Gaps, outliers and exchanged sides, in place."""
    frames = len(rays)

    def stretches(rate: float, longest: int) -> list[slice]:
        starts = rng.integers(frames, size=rng.poisson(rate * frames))
        return [slice(start, start + rng.integers(1, longest + 1)) for start in starts]

    for stretch in stretches(rng.uniform(0, 0.25), 14):
        confidence[stretch, rng.integers(14)] = 0
    for stretch in stretches(0.003, 70):
        confidence[stretch, LIMBS[rng.integers(4)][rng.integers(2) :]] = 0
    for stretch in stretches(0.002, 12):
        confidence[stretch.start + 1 : stretch.stop] = 0
    for stretch in stretches(0.01, 4):
        rays[stretch, rng.integers(18)] += rng.normal(0, 0.12 * metre, 2)
    for stretch in stretches(0.0012, 120):  # a hand, a foot or the head is taken for something else
        end = [[4], [5], [2, 4], [3, 5], [10, 12], [11, 13], [12], [13], [16]][rng.integers(9)]
        rays[max(stretch.start - 40, 0) : stretch.stop, end] += rng.normal(0, 0.45 * metre, 2)
    for stretch in stretches(0.008, 6):
        limb = np.array([[8, 9, 10, 11, 12, 13], [10, 11, 12, 13]][rng.random() < 0.3])
        rays[stretch, limb] = rays[stretch, limb ^ 1]
        confidence[stretch, limb] = confidence[stretch, limb ^ 1]


def _nearest_joint(keypoint: str) -> int:
    name = keypoint.replace("big_", "").replace("small_", "").replace("heel", "ankle")
    name = name.replace("pelvis", "waist")
    return JOINTS.index(name if name in JOINTS else "head")


def scrambled(rng: Generator, rays: Floats) -> Floats:
    """Points that are no body: a detector's under another layout's names, or dots on nothing."""
    size = np.ptp(rays, axis=1).max()
    if rng.random() < 0.25:
        wander = drift(rng, len(rays), rng.uniform(1, 30), (18, 2)) * rng.uniform(0, 0.3)
        return rays[:, 6:7] + size * (rng.uniform(-0.5, 0.5, (18, 2)) + wander)
    face = rays[:, 16:17] + size * rng.normal(0, 0.025, (5, 2))
    points = np.concatenate([face, rays[:, :12]], axis=1)
    if rng.random() < 0.5:
        return points[:, np.r_[rng.permutation(17), 0]]
    true, said = (LAYOUTS[name] for name in rng.permutation(ALIKE[rng.integers(len(ALIKE))]))
    misread = {new: _nearest_joint(old) for new, old in zip(said, true, strict=True)}
    misread = {JOINTS[_nearest_joint(name)]: joint for name, joint in misread.items()} | misread
    moved = rays[:, [misread.get(name, j) for j, name in enumerate(JOINTS)]]
    return moved + size * rng.normal(0, 0.015, (18, 2))


def observe(
    rng: Generator, positions: Floats, shot: Shot, from_detector: bool, pixel: float, cropped: bool
) -> tuple[Floats, Floats]:
    """Rays (time, joint, 2) and their confidences. One pixel spans the tangent `pixel`."""
    seen = shot.see(landmarks(rng, positions) if from_detector else positions)
    if from_detector:
        noise, confidence = detector_noise(rng, seen, pixel)
    else:
        jitter = max(rng.uniform(-0.007, 0.022), 0)
        noise, confidence = rng.normal(0, jitter, (len(seen), 18, 2)), np.ones((len(seen), 18))
        if rng.random() < 0.15:  # markers sit on the skin
            noise += drift(rng, len(seen), 60, (18, 2)) * rng.uniform(0, 0.012)
    if cropped:
        inside = inside_edge(rng, seen[..., :2] / seen[..., 2:])
        confidence = confidence * (inside > 0)
        noise *= 1 + from_detector * rng.uniform(0, 2) * np.exp(-np.abs(inside) / 0.1)[..., None]
    rays = (seen[..., :2] + noise) / seen[..., 2:]
    if len(rays) > 8 and rng.random() < 0.06:  # slow footage, interpolated to ticks
        step = rng.uniform(1.2, 3)
        slow = sample_at(rays, np.arange(0, len(rays) - 1 + step, step))
        rays = sample_at(slow, np.arange(len(rays)) / step)
    confidence = confidence * joints_offered(rng, from_detector)
    if rng.random() < 0.4:
        spoil(rng, rays, confidence, 1 / seen[:, 6, 2].mean())
    return rays, confidence
