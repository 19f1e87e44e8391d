"""A simulated detector: where it puts the joints, and how it errs."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from bodies import OTHER_SIDE, TO_LINKS, TRUNK, trunk_axes, unit
from captures import RATE, Floats
from curves import drift

TORSO_AND_HEAD = [0, 1, 6, 7, 14, 15, 16, 17]
#: The link that leads to each limb joint, from the elbows to the toes.
LIMB_JOINTS, LIMB_LINKS = [2, 3, 4, 5, 8, 9, 10, 11, 12, 13], [3, 4, 5, 6, 7, 8, 9, 10, 11, 12]

# A joint shares its error with the one that it hangs from, and a shoulder or hip with its twin.
_SHARED = np.eye(18)
for _joint, _from in [(1, 0), (7, 6), *((j, j - 2) for j in LIMB_JOINTS), (17, 16)]:
    _SHARED[_joint] = 0.87 * _SHARED[_joint] + 0.5 * _SHARED[_from]


class Habits(Generator):
    """The draws that decide how a detector reads one person, on one visit.

    Each is distributed as a plain generator's is. Those of two visits of one `person` have the
    correlation `kept` (a Gaussian copula); the rest stands for other clothes and other light.
    """

    def __init__(self, person: int, visit: int, kept: float) -> None:
        super().__init__(np.random.PCG64([person, visit, 1]))
        #: For draws that no visit changes.
        self.lasting, self._kept = np.random.default_rng(person), kept

    def standard_normal(self, size: Any = None, *_: Any, **__: Any) -> Any:
        old, new = self.lasting.standard_normal(size), super().standard_normal(size)
        return math.sqrt(self._kept) * old + math.sqrt(1 - self._kept) * new

    def normal(self, loc: Any = 0, scale: Any = 1, size: Any = None) -> Any:
        return loc + scale * self.standard_normal(size)

    def uniform(self, low: Any = 0, high: Any = 1, size: Any = None) -> Any:
        draws = self.standard_normal(np.shape(high) if size is None else size)
        return low + np.subtract(high, low) * np.vectorize(math.erfc)(-draws / math.sqrt(2)) / 2


def lasting(habits: Generator) -> Generator:
    return habits.lasting if isinstance(habits, Habits) else habits


def bend(a: Floats, b: Floats) -> Floats:
    """From 0 for vectors in line to 1 for opposite ones."""
    return (1 - (unit(a) * unit(b)).sum(axis=-1, keepdims=True)) / 2


def landmarks(rng: Generator, positions: Floats) -> Floats:
    """Where a detector puts the joints. Its training images were labelled on the surface, so
    hips come out wider than their centres, and the head is the ears or the nose."""
    links = TO_LINKS @ positions
    offsets = rng.normal(0, 0.011, (18, 3))
    offsets = offsets + offsets[OTHER_SIDE] * [-1, 1, 1] * 0.7
    offsets *= rng.uniform(0.4, 1.3)
    for pair, outward, upward, forward in (
        (slice(0, 2), rng.normal(-0.005, 0.015), rng.normal(0, 0.016), rng.normal(0, 0.012)),
        (slice(6, 8), rng.normal(0.015, 0.015), rng.normal(0.005, 0.02), rng.normal(0, 0.015)),
    ):
        offsets[pair] += [[outward, upward, forward], [-outward, upward, forward]]
    offsets[14:] += rng.normal(0, 0.025, (4, 3))
    offsets[16, 2] += rng.uniform(0, 0.1 if lasting(rng).random() < 0.2 else 0.03)
    moved = positions + offsets @ trunk_axes(links)
    # Toe landmarks are at the tip, and the captured toe joints nearer the ball of the foot.
    moved[:, 12:14] += links[:, 11:13] * rng.uniform(0, 0.5)
    moved[:, 10:12] += links[:, 9:11] * rng.normal(0, 0.03)
    moved[:, 8:10] += links[:, 7:9] * rng.normal(0, 0.03)
    # Landmarks slide with the skin: a bent hip's goes to its crease, a bent knee's up the thigh,
    # and a raised arm takes the shoulder's along.
    trunk, (arms, thighs, shanks) = (
        unit(links[:, [TRUNK]]),
        (links[:, k : k + 2] for k in (3, 7, 9)),
    )
    slide = rng.uniform(0, [0.3, 0.15, 0.2])
    moved[:, 6:8] += slide[0] * bend(-trunk, thighs) * thighs
    moved[:, 8:10] -= slide[1] * bend(thighs, shanks) * thighs
    moved[:, 0:2] += (slide[2] - 0.05) * bend(-trunk, arms) * arms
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


def misreading(rng: Generator, links: Floats) -> Floats:
    """Errors of unit size that depend on how the body looks, so that a pose that is held or
    repeated is misread in the same way. It is a Gaussian process, by random Fourier features."""
    looks = links[:, :11].reshape(len(links), -1)
    own = lasting(rng)
    phases = looks @ own.normal(0, own.uniform(0.8, 2.5), (33, 12)) + own.uniform(0, 2 * np.pi, 12)
    errors = _SHARED @ rng.standard_normal((12, 18, 2)) / np.sqrt(6)
    return (np.cos(phases) @ errors.reshape(12, -1)).reshape(-1, 18, 2)


def detector_noise(
    rng: Generator, seen: Floats, pixel: float, habits: Habits | None = None
) -> tuple[Floats, Floats]:
    """Errors in metres across the line of sight, and confidences.

    `seen` is in the camera's frame, and `pixel` the tangent that one pixel spans. With
    `habits`, only jitter and drift come from `rng`.
    """
    own = habits or rng
    frames, links, hidden = len(seen), TO_LINKS @ seen, hidden_by_body(seen)
    # Poor light, loose clothes and few pixels all show as jitter and as lower confidence.
    poorness = np.hypot(np.exp(own.normal(-0.18, 0.35)), 130 * pixel * seen[:, 6, 2].mean())
    # The whole far side of the body is doubted, whether or not anything hides it.
    far = (seen[:, [0, 1, 6, 7], 2] - seen[:, [1, 0, 7, 6], 2]) / [0.33, 0.33, 0.18, 0.18]
    far_side = far[:, [0, 1] * 3 + [2, 3] * 6].clip(0, 1) ** 3 * own.uniform(0, 0.8)
    doubt = np.maximum(hidden, far_side) * (own.uniform(0.1, 0.8) + own.uniform(0, 0.45, 18))
    doubt += 0.2 * poorness * drift(rng, frames, 20, (18,)).clip(0) ** 2 * rng.random()
    doubt[:, TORSO_AND_HEAD] *= 0.15
    doubt = doubt.clip(0, 0.97)

    # Harder to read: a hidden joint, a blurred one, a limb seen end on, a body that is not upright.
    flat = seen[..., :2] / seen[..., 2:] * seen[:, 6, 2].mean()
    speed = np.linalg.norm(np.gradient(flat, axis=0), axis=-1) * RATE if frames > 1 else 0
    hardness = 1 + own.uniform(1, 5) * doubt**2 + own.uniform(0.1, 0.5) * speed
    end_on = (unit(links[:, LIMB_LINKS]) * unit(seen[:, LIMB_JOINTS])).sum(axis=-1) ** 4
    hardness[:, LIMB_JOINTS] += own.uniform(0, 1.2) * end_on
    hardness += own.uniform(0.3, 2.5) * bend(links[:, TRUNK], np.array([0, -1, 0]))

    noise = misreading(own, links) * own.uniform(0.005, 0.018)
    noise += drift(rng, frames, rng.uniform(2, 10), (18, 2)) * rng.uniform(0.001, 0.005)
    noise += rng.normal(0, rng.uniform(0.001, 0.0045), noise.shape)
    noise *= poorness * hardness[..., None]
    noise += drift(rng, frames, rng.uniform(1, 8), (1, 2)) * rng.uniform(0, 0.005)
    # A limb that is hard to see is drawn onto its twin, if that is near.
    to_twin = flat[:, OTHER_SIDE] - flat
    near = np.exp(-(to_twin**2).sum(axis=-1) / 0.3**2)
    noise += (own.uniform(0, 0.8) * doubt * near)[..., None] * to_twin
    kind = lasting(own)  # of detector
    reported = [1, 1, kind.uniform(0.6, 1), 1][kind.integers(4)] * (1 - doubt)
    return noise, reported if kind.random() < 0.85 else np.ones_like(doubt)
