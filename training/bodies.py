"""New people and new movements, made from the few that were captured."""

import numpy as np
from numpy.random import Generator

from captures import FEET, RATE, STATURE, Capture, Floats, Performance
from curves import drift, sample_at
from limbwise import _core

OTHER_SIDE = [j ^ 1 for j in range(14)] + [14, 15, 16, 17]
MIRROR_TURN = np.array([1, -1, -1])

# Joints to links, and back from the pelvis.
TO_LINKS = np.zeros((17, 18))
for _link, _ends in enumerate(_core.body.LINKS):
    np.add.at(TO_LINKS[_link], list(_ends), [-0.5, -0.5, 0.5, 0.5])
FROM_LINKS = np.linalg.inv(np.vstack([TO_LINKS, np.eye(18)[6:8].mean(axis=0)]))[:, :17]
HIPS, TRUNK, SHOULDERS, NAPE = 0, 1, 2, 14
BEARING = [0, 1, 4, 5, 6, 7, 8, 9, 10, 11]  # joints
ABOVE_HINGE, BELOW_HINGE = [3, 4, 7, 8], [5, 6, 9, 10]
USUAL_LEAST_BENDS = np.radians([12, 12, 4, 4])
ARMS, LEGS = slice(3, 7), slice(7, 11)

# Adult link lengths in metres, their relative spread, and which links are a left-right pair.
USUAL = np.array(
    [180, 500, 360, 295, 295, 268, 268, 410, 410, 425, 425, 135, 135, 172, 0, 155, 118]
)
USUAL = USUAL / 1000
SPREAD = np.array([11, 5, 7, 5, 5, 8, 8, 6, 6, 4, 4, 13, 13, 5, 0, 7, 7]) / 100
PAIR = np.array([0, 1, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11])
# Sources and people differ in how they hold each link; radians.
POSTURE_SPREAD = np.radians([1, 2, 2, 7, 7, 9, 9, 2, 2, 2, 2, 6, 6, 4, 0, 5, 5])


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)[..., None]


def rotations(vectors: Floats) -> Floats:
    """Rotation matrices from axis-times-angle vectors."""
    angle = np.linalg.norm(vectors, axis=-1)[..., None, None]
    cross = np.cross(np.eye(3), unit(vectors)[..., None, :])
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * (cross @ cross)


def trunk_axes(links: Floats) -> Floats:
    """Rows: the trunk's left, up and forward."""
    up = unit(links[:, TRUNK])
    forward = unit(np.cross(unit(links[:, HIPS]) + unit(links[:, SHOULDERS]), up))
    return np.stack([np.cross(up, forward), up, forward], axis=1)


def hinge_bends(links: Floats) -> Floats:
    """Radians by which both elbows and both knees are bent."""
    cosines = (unit(links[:, ABOVE_HINGE]) * unit(links[:, BELOW_HINGE])).sum(axis=-1)
    return np.arccos(cosines.clip(-1, 1))


def excess_bends(captures: list[Capture]) -> dict[str, Floats]:
    """For each subject, how far from straight their rig holds a straight elbow and knee.

    People straighten their knees at every step, but most of CMU's rigs show under 20 degrees only
    a tenth of the time. A network that learnt that would see every straight leg as bent.
    """
    excess = {}
    for subject in {capture.subject for capture in captures}:
        positions = np.concatenate([c.positions for c in captures if c.subject == subject])
        least = np.percentile(hinge_bends(TO_LINKS @ positions), 10, axis=0)
        excess[subject] = (least - USUAL_LEAST_BENDS).clip(1e-3, np.radians(24))
    return excess


def straighten(links: Floats, excess: Floats) -> None:
    """Takes `excess` off each hinge, in place. Both bones turn, so the limb points as it did."""
    bends, upper, lower = hinge_bends(links), links[:, ABOVE_HINGE], links[:, BELOW_HINGE]
    removed = excess * np.tanh(bends / excess) * (1 - bends / np.pi)
    turn = rotations(unit(np.cross(upper, lower)) * removed[..., None] / 2)
    links[:, ABOVE_HINGE] = np.einsum("tkij,tkj->tki", turn, upper)
    links[:, BELOW_HINGE] = np.einsum("tkji,tkj->tki", turn, lower)


class Troupe:
    """Draws varied performances from a set of captures."""

    def __init__(self, captures: list[Capture]) -> None:
        captures = [capture for capture in captures if len(capture.positions) >= 12]
        self.clips = [self._with_contact(capture.positions) for capture in captures]
        self.floors = [np.percentile(clip[:, 10:12, 1].min(axis=1), 5) for clip in self.clips]
        excess = excess_bends(captures)
        self.excess = [excess[capture.subject] for capture in captures]
        # Long takes repeat themselves, and the rehabilitation takes ten times over.
        odds = np.array([len(c.positions) ** 0.7 for c in captures])
        odds *= [0.3 if "uiprmd" in c.subject else 1 for c in captures]
        # The few captures of floor work are all that shows how it really looks.
        odds *= [1 + 8 * np.mean(c.positions[:, :2, 1] < 0.7) for c in captures]
        self.odds = np.cumsum(odds / odds.sum())

    @staticmethod
    def _with_contact(positions: Floats) -> Floats:
        """The clip, with a fourth axis that says which joints stand still near the ground."""
        speed = np.linalg.norm(np.gradient(positions, axis=0), axis=-1) * RATE
        lowest = np.percentile(positions[:, :, 1], 5, axis=0)
        planted = (speed < 0.25) & (positions[:, :, 1] < lowest + 0.05)
        return np.concatenate([positions, planted[..., None]], axis=-1)

    def _excerpt(self, rng: Generator, frames: int) -> tuple[Floats, int]:
        index = int(np.searchsorted(self.odds, rng.random() * self.odds[-1]))
        clip, pace = self.clips[index], np.exp(rng.normal(-0.03, 0.17))
        if rng.random() < 0.06:
            pace *= rng.uniform(0.05, 0.6)
        frames = min(frames, int((len(clip) - 1) / pace) + 1)
        steps = rng.uniform(0, max(len(clip) - 1 - (frames - 1) * pace, 0))
        excerpt = sample_at(clip, steps + pace * np.arange(frames))
        if rng.random() < 0.5:
            excerpt = excerpt[:, OTHER_SIDE] * [-1, 1, 1, 1]
        return excerpt[::-1] if rng.random() < 0.15 else excerpt, index

    def _borrow_arms(self, rng: Generator, local: Floats) -> None:
        donor = TO_LINKS @ self._excerpt(rng, len(local))[0][..., :3]
        donor = donor @ trunk_axes(donor).transpose(0, 2, 1)
        donor = np.pad(donor, [(0, len(local) - len(donor)), (0, 0), (0, 0)], mode="symmetric")
        taken = [3, 4, 5, 6] if rng.random() < 0.8 else [[3, 5], [4, 6]][rng.integers(2)]
        local[:, taken] = (
            unit(donor[:, taken]) * np.linalg.norm(local[:1, taken], axis=-1)[..., None]
        )

    @staticmethod
    def _reshape(rng: Generator, local: Floats) -> Floats:
        own = np.linalg.norm(local, axis=-1).mean(axis=0)
        wanted = USUAL * np.exp(SPREAD * rng.standard_normal(12)[PAIR] + rng.normal(0, 0.018, 17))
        factor = wanted / np.maximum(own, 1e-3)
        factor[NAPE] = rng.random()
        if own[SHOULDERS] > 0.3 and rng.random() < 0.25:
            factor **= 0.3
        return local * factor[:, None]

    @staticmethod
    def _restyle(rng: Generator, local: Floats, variety: float) -> Floats:
        """Turns each link a little, and each whole limb by a slowly changing amount."""
        turns = rng.standard_normal((17, 3)) * POSTURE_SPREAD[:, None] * rng.uniform(0.3, 1.3)
        # People mostly hold both sides alike, and the network should be able to count on it.
        turns[4:13:2] = turns[3:13:2] * MIRROR_TURN + 0.35 * turns[4:13:2]
        turns *= variety
        local = np.einsum("kij,tkj->tki", rotations(turns), local, optimize=False)
        if rng.random() < 0.5 * variety:
            sway = drift(rng, len(local), rng.uniform(15, 60), (4, 3)) * rng.uniform(0, 1)
            if rng.random() < 0.6:
                sway[:, 1::2] = sway[:, 0::2] * MIRROR_TURN
            turn = rotations(sway * np.radians([22, 22, 6, 6])[:, None])[
                :, [0, 1, 0, 1, 2, 3, 2, 3, 2, 3]
            ]
            local[:, 3:13] = (turn @ local[:, 3:13, :, None])[..., 0]
        return local

    def draw(self, rng: Generator, frames: int, variety: float, as_rigged: bool) -> Performance:
        """At most `frames` frames of a person `STATURE` tall. `variety` scales invented changes."""
        excerpt, index = self._excerpt(rng, frames)
        source, contact = excerpt[..., :3] - [0, self.floors[index], 0], excerpt[:, FEET, 3]
        links = TO_LINKS @ source
        if not as_rigged:
            shared = self.excess[index].reshape(2, 2).mean(axis=1).repeat(2)
            straighten(links, shared * rng.uniform(0.8, 1.6))
        axes = trunk_axes(links)
        local = links @ axes.transpose(0, 2, 1)
        if rng.random() < 0.3 * variety:
            self._borrow_arms(rng, local)
        local = self._restyle(rng, self._reshape(rng, local), variety)
        body = FROM_LINKS @ (local @ axes)
        body *= (STATURE - 0.07) / (np.median(_core.body.stature(body[::4])) - 0.07)

        # Carry the new body on the old one's lowest joints, so that they stay planted.
        leg = [np.linalg.norm(x[0, LEGS], axis=-1).sum() for x in (TO_LINKS @ body[:1], links)]
        source = source * (leg[0] / leg[1])
        heights = source[:, BEARING, 1]
        support = np.exp((heights.min(axis=1, keepdims=True) - heights) / 0.04)
        support /= support.sum(axis=1, keepdims=True)
        carry = source[:, BEARING] - body[:, BEARING]
        steps = (np.diff(carry, axis=0) * (support[1:] + support[:-1])[..., None] / 2).sum(axis=1)
        pelvis = np.cumsum(np.vstack([np.zeros(3), steps]), axis=0)
        pelvis[:, 1] = (carry[..., 1] * support).sum(axis=1)
        if rng.random() < 0.04:  # a treadmill
            pelvis[:, [0, 2]] -= np.linspace(0, pelvis[-1, [0, 2]], len(pelvis))
        positions = body + pelvis[:, None]
        if len(positions) > 1:
            speed = np.linalg.norm(np.gradient(positions[:, FEET], axis=0), axis=-1) * RATE
            contact = contact * (speed < 0.35)
        return Performance(positions, contact, -0.07)


def turned_any_way(rng: Generator, performance: Performance) -> Performance:
    """The same movement of the limbs, by someone who lies or tumbles on the floor."""
    body = performance.positions - performance.positions[:, 6:8].mean(axis=1, keepdims=True)
    axis = unit(rng.standard_normal(3) * [1, 0.5, 1])
    tumble = drift(rng, len(body), rng.uniform(20, 90), (3,)) * rng.choice([0, 0.3, 1])
    body = body @ rotations(axis * rng.uniform(0.6, np.pi)) @ rotations(tumble)
    body[..., 1] += 0.05 - body[..., 1].min(axis=1, keepdims=True)
    return Performance(body, np.zeros_like(performance.contact), 0)
