"""A simulated camera, and the ways in which markers and detectors err."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from bodies import OTHER_SIDE, TO_LINKS, drift, rotations, sample_at, trunk_axes
from captures import Floats

LIMBS = [[2, 4], [3, 5], [8, 10, 12], [9, 11, 13]]


@dataclass(frozen=True)
class Shot:
    """x_camera = rotation @ x_world + translation."""

    rotation: Floats
    translation: Floats

    def see(self, positions: Floats) -> Floats:
        return positions @ self.rotation.T + self.translation


def place_camera(rng: Generator, positions: Floats) -> Shot:
    """Mostly a level phone a few metres off; sometimes high, low, far or rolled."""
    centre = positions[:, 6:8].mean(axis=(0, 1))
    reach = np.linalg.norm((positions - centre)[..., [0, 2]], axis=-1).max()
    odd = rng.random() < 0.2
    pitch = rng.uniform(-20, 50) if odd else rng.uniform(-6, 26)
    roll = rng.normal(0, 12 if odd else 2.5)
    distance = reach + np.exp(rng.uniform(np.log(1.3), np.log(12 if odd else 7)))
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


def landmarks(rng: Generator, positions: Floats) -> Floats:
    """Where a detector puts the joints. Its training images were labelled on the surface, so
    hips come out wider than their centres, and the head is the ears or the nose."""
    links = TO_LINKS @ positions
    offsets = rng.normal(0, 0.011, (18, 3))
    offsets = offsets + offsets[OTHER_SIDE] * [-1, 1, 1] * 0.7
    offsets *= rng.uniform(0.3, 1.1)
    for pair, outward, upward, forward in (
        (slice(0, 2), rng.normal(-0.005, 0.015), rng.normal(0, 0.016), rng.normal(0, 0.012)),
        (slice(6, 8), rng.normal(0.015, 0.015), rng.normal(0.005, 0.02), rng.normal(0, 0.015)),
    ):
        offsets[pair] += [[outward, upward, forward], [-outward, upward, forward]]
    offsets[14:] += rng.normal(0, 0.025, (4, 3))
    offsets[16, 2] += rng.uniform(0, 0.1 if rng.random() < 0.2 else 0.03)
    moved = positions + offsets @ trunk_axes(links)
    # Toe landmarks are at the tip, and the captured toe joints nearer the ball of the foot.
    moved[:, 12:14] += links[:, 11:13] * rng.uniform(0, 0.5)
    moved[:, 10:12] += links[:, 9:11] * rng.normal(0, 0.03)
    moved[:, 8:10] += links[:, 7:9] * rng.normal(0, 0.03)
    return moved


def hidden_by_body(seen: Floats) -> Floats:
    """From 0 to 1: how far each joint is behind the trunk or its twin on the other side."""
    rays = seen[..., :2] / seen[..., 2:] * seen[:, 6:7, 2:]
    blockers = [0, 1, 6, 7, 14]
    gap = np.linalg.norm(rays[:, :, None] - rays[:, None, blockers], axis=-1)
    behind = seen[:, :, None, 2] - seen[:, None, blockers, 2] > 0.1
    hidden = (behind * np.clip(2 - gap / 0.12, 0, 1)).max(axis=-1)
    gap = np.linalg.norm(rays - rays[:, OTHER_SIDE], axis=-1)
    behind = seen[..., 2] - seen[:, OTHER_SIDE, 2] > 0.08
    return np.maximum(hidden, behind * np.clip(2 - gap / 0.1, 0, 1))


def detector_noise(rng: Generator, seen: Floats) -> tuple[Floats, Floats]:
    """Errors in metres across the line of sight, and confidences."""
    frames = len(seen)
    hidden = hidden_by_body(seen)
    uncertainty = (
        hidden * rng.uniform(0.2, 1, 18)
        + 0.25 * drift(rng, frames, 20, (18,)).clip(0) ** 2 * rng.random()
    )
    uncertainty[:, [0, 1, 6, 7, 14, 15, 16, 17]] *= 0.15
    uncertainty = uncertainty.clip(0, 0.9)
    noise = drift(rng, frames, rng.uniform(15, 60), (18, 2)) * rng.uniform(0.003, 0.014)
    noise += drift(rng, frames, rng.uniform(2, 6), (18, 2)) * rng.uniform(0.001, 0.008)
    noise += rng.normal(0, rng.uniform(0.001, 0.008), noise.shape)
    noise *= 1 + rng.uniform(1, 4) * uncertainty[..., None]
    noise += drift(rng, frames, rng.uniform(1, 8), (1, 2)) * rng.uniform(0, 0.005)
    reported = [1, 1, rng.uniform(0.6, 1), 1][rng.integers(4)] * (1 - uncertainty)
    return noise, reported if rng.random() < 0.85 else np.ones_like(uncertainty)


def joints_offered(rng: Generator, from_detector: bool) -> Floats:
    """1 for each joint that the layout has and the picture shows."""
    offered = np.ones(18)
    extras = [[12, 13, 16], [12, 13, 16], [16], [], [12, 13, 16, 17], [12, 13, 15, 16, 17]]
    offered[12:] = 0
    offered[extras[rng.integers(3 if from_detector and rng.random() < 0.7 else 6)]] = 1
    if not from_detector and rng.random() < 0.2:
        offered[12:] = 0
    chance = rng.random()
    if chance < 0.1:
        offered[12:] = rng.random(6) < 0.6
    elif chance < 0.14:
        offered[[8, 10, 10][rng.integers(3)] : 14] = 0
    elif chance < 0.18:
        offered[LIMBS[rng.integers(4)]] = 0
    elif chance < 0.2:
        offered[[2, 3, 4, 5, 16, 17, *([0, 1, 15] if rng.random() < 0.4 else [])]] = 0
    elif chance < 0.23:
        offered[rng.choice(18, rng.integers(1, 7), replace=False)] = 0
    return offered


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
    for stretch in stretches(0.008, 6):
        limb = np.array([[8, 9, 10, 11, 12, 13], [10, 11, 12, 13]][rng.random() < 0.3])
        rays[stretch, limb] = rays[stretch, limb ^ 1]
        confidence[stretch, limb] = confidence[stretch, limb ^ 1]


def observe(
    rng: Generator, positions: Floats, shot: Shot, from_detector: bool
) -> tuple[Floats, Floats]:
    """Rays (time, joint, 2) and confidences (time, joint)."""
    seen = shot.see(landmarks(rng, positions) if from_detector else positions)
    if from_detector:
        noise, confidence = detector_noise(rng, seen)
    else:
        jitter = max(rng.uniform(-0.007, 0.022), 0)
        noise, confidence = rng.normal(0, jitter, (len(seen), 18, 2)), np.ones((len(seen), 18))
        if rng.random() < 0.15:  # markers sit on the skin
            noise += drift(rng, len(seen), 60, (18, 2)) * rng.uniform(0, 0.012)
    rays = (seen[..., :2] + noise) / seen[..., 2:]
    if len(rays) > 8 and rng.random() < 0.06:  # slow footage, interpolated to ticks
        step = rng.uniform(1.2, 3)
        slow = sample_at(rays, np.arange(0, len(rays) - 1 + step, step))
        rays = sample_at(slow, np.arange(len(rays)) / step)
    confidence = confidence * joints_offered(rng, from_detector)
    if rng.random() < 0.4:
        spoil(rng, rays, confidence, 1 / seen[:, 6, 2].mean())
    return rays, confidence
