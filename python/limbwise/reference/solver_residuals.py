"""The solver's residuals. The files in cpp/capture/src/lift/residuals/ explain each of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from limbwise import _core
from limbwise.reference.articulated_body import BONES, FEET, HIPS, PARENTS, Postures
from limbwise.support.arrays import Floats

# The core's constants.
ERROR_TIME_CONSTANT, HUBER_THRESHOLD = 0.11, 2.5
LINK_SHARE, LINK_TIME_CONSTANT = 0.7, 0.15
DISTANCE_SPREAD, DISTANCE_TIME_CONSTANT = 0.03, 2.0
PELVIS_DRIFT, TRUNK_TOLERANCE = 0.1, 0.012
RAY_TOLERANCE = 0.005
CORRECTION_DRIFT = 0.06
LIMIT_TOLERANCE = 0.05
FOOT_DRIFT, ANCHOR_TOLERANCE = 0.012, 0.001
FLOOR_TOLERANCE, TOUCHING, SOFT_HEEL = 0.001, 0.02, 0.01

SEEN_JOINTS, FOOT_JOINTS = 16, slice(10, 14)
# Rows are combinations of the joints.
_ENDS = np.eye(18)[_core.body.LINKS]
LINKS = (_ENDS[:, 2:] - _ENDS[:, :2]).mean(axis=1)
PELVIS = np.eye(18)[HIPS].mean(axis=0)
TRUNK_LINKS, LIMB_LINKS, LINKS_BELOW_HEAD = slice(1, 3), slice(13), slice(15)
DEPTHS = np.vstack([LINKS[LINKS_BELOW_HEAD], PELVIS])
CORRECTIONS = np.vstack([LINKS[LIMB_LINKS], PELVIS])

#: Up, where the ankles and toes are planted or NaN (time, 4, 3), and the floor's height (time,).
Floor = tuple[Floats, Floats, Floats]


@dataclass(frozen=True)
class Terms:
    """Residuals of one kind in every frame, and their derivatives."""

    residual: Floats  # (time, term)
    deviation: Floats | float
    share: Floats | float  # how much of a measurement each is
    own: Floats  # (time, term, coordinate), in the frame's own step
    earlier: Floats | None = None  # in the step of the frame before
    huber_threshold: float = np.inf

    def weights(self) -> Floats:
        size = np.abs(self.residual) / self.deviation
        weights: Floats = (
            self.share / self.deviation**2 / np.maximum(size / self.huber_threshold, 1)
        )
        return weights

    def cost(self) -> float:
        size = np.abs(self.residual) / self.deviation
        inner = np.minimum(size, self.huber_threshold)
        return float((self.share * inner * (2 * size - inner)).sum())


def _earlier(values: Floats) -> Floats:
    return np.roll(values, 1, axis=0)


def _along(directions: Floats, vectors: Floats) -> Floats:
    """Dot products of one direction a frame with (time, term, 3) or their derivatives."""
    products: Floats = np.einsum("tx,tkx...->tk...", directions, vectors)
    return products


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units


class Residuals:
    """The arguments are the fields of the core's `Estimate`, with a row for each frame."""

    def __init__(
        self,
        times: Floats,
        joints: Floats,
        ray_spread: Floats,
        link_spread: Floats,
        velocity: Floats,
        contact: Floats,
        lengths: Floats,
        floor: Floor | None = None,
    ) -> None:
        self.estimated, self.ray_spread = joints, ray_spread
        self.velocity, self.planted, self.lengths = velocity, contact, lengths
        self.aim = _unit(PELVIS @ joints)
        right = _unit(np.asarray(np.cross([0, 1, 0], self.aim), float))
        self.across = right, np.asarray(np.cross(self.aim, right), float)
        self.follows = (np.arange(len(times)) > 0).astype(float)[:, None]
        self.steps = np.r_[1, np.diff(times)][:, None]
        spans = np.gradient(times) if len(times) > 1 else np.array([ERROR_TIME_CONSTANT])
        self.share = np.minimum(spans / ERROR_TIME_CONSTANT, 1)[:, None]
        distance = np.linalg.norm(PELVIS @ joints, axis=1)
        self.spread = np.c_[
            LINK_SHARE * link_spread[:, LINKS_BELOW_HEAD], DISTANCE_SPREAD * distance
        ]
        time_constants = np.r_[[LINK_TIME_CONSTANT] * (len(DEPTHS) - 1), DISTANCE_TIME_CONSTANT]
        self.kept = self.follows * np.exp(-self.steps / time_constants)
        self.ground = floor
        self.anchors = floor[1] if floor else np.full((len(times), 4, 3), np.nan)
        self.anchored = ~np.isnan(self.anchors[..., 0])
        self.touching = np.zeros((len(times), 20), bool)  # joints, then heels

    def network_depths(self, body: Postures) -> Iterator[Terms]:
        errors = _along(self.aim, body.joints - self.estimated) @ DEPTHS.T / self.spread
        own = DEPTHS @ _along(self.aim, body.jacobian) / self.spread[..., None]
        drift, earlier = (
            errors - self.kept * _earlier(errors),
            -self.kept[..., None] * _earlier(own),
        )
        yield Terms(drift, np.sqrt(1 - self.kept**2), 1, own, earlier)

    def pelvis_and_trunk(self, body: Postures) -> Iterator[Terms]:
        travel = self.steps * (self.velocity + _earlier(self.velocity)) / 2
        stray = _along(self.aim, (body.pelvis - _earlier(body.pelvis) - travel)[:, None])
        own = _along(self.aim, body.pelvis_jacobian[:, None])
        deviation = PELVIS_DRIFT * np.sqrt(self.steps)
        yield Terms(stray, deviation, self.follows, own, -own, HUBER_THRESHOLD)

        links = LINKS[TRUNK_LINKS] @ body.joints
        stretch = np.linalg.norm(links, axis=-1) - self.lengths[-2:]
        own = np.einsum(
            "tkx,kj,tjxc->tkc", _unit(links), LINKS[TRUNK_LINKS], body.jacobian, optimize=True
        )
        lateral = self.ray_spread**2 @ _ENDS[TRUNK_LINKS].sum(axis=1).T / 2
        deviation = np.sqrt(TRUNK_TOLERANCE**2 + lateral)
        yield Terms(stretch, deviation, self.share, own, None, HUBER_THRESHOLD)

    def reprojection(self, body: Postures) -> Iterator[Terms]:
        """Terms are x and y of each joint in turn."""
        count = len(body.joints)
        aimed = np.stack([*self.across, self.aim], axis=1)
        points, due = (
            x[:, :SEEN_JOINTS] @ aimed.swapaxes(1, 2) for x in (body.joints, self.estimated)
        )
        seen = (points[..., 2:] > 0.01) & (due[..., 2:] > 0.01)
        depths, due_depths = (np.where(seen, x[..., 2:], 1) for x in (points, due))
        found = points[..., :2] / depths
        slopes = (aimed[:, None, :2] - found[..., None] * aimed[:, None, 2:]) / depths[..., None]
        spreads = np.hypot(self.ray_spread[:, :SEEN_JOINTS, None], RAY_TOLERANCE) / due_depths
        yield Terms(
            (found - due[..., :2] / due_depths).reshape(count, -1),
            np.where(seen, spreads, np.inf)[..., 0].repeat(2, axis=1),
            self.share,
            (slopes @ body.jacobian[:, :SEEN_JOINTS]).reshape(count, 2 * SEEN_JOINTS, -1),
            huber_threshold=HUBER_THRESHOLD,
        )

    def smoothness(self, body: Postures) -> Iterator[Terms]:
        for axis in self.across:
            correction = _along(axis, body.joints - self.estimated) @ CORRECTIONS.T
            own = CORRECTIONS @ _along(axis, body.jacobian)
            change = correction - _earlier(correction)
            deviation = CORRECTION_DRIFT * np.sqrt(self.steps)
            yield Terms(change, deviation, self.follows, own, -_earlier(own))

    def joint_limits(self, body: Postures) -> Iterator[Terms]:
        excesses, rows = [], []
        for segment, own_axis, cosine in _core.capture.JOINT_LIMITS:
            bone, bone_jacobian = body.direction(segment, BONES[segment])
            axis, axis_jacobian = body.direction(PARENTS[segment], np.array(own_axis))
            sine = np.sqrt(1 - cosine**2)
            excesses.append((cosine - (bone * axis).sum(axis=1)) / sine)
            rows.append(-(axis[:, None] @ bone_jacobian + bone[:, None] @ axis_jacobian) / sine)
        excess = np.transpose(excesses)
        yield Terms(excess, LIMIT_TOLERANCE, self.share * (excess > 0), np.hstack(rows))

    def contact(self, body: Postures) -> Iterator[Terms]:
        feet, jacobian = body.joints[:, FOOT_JOINTS], body.jacobian[:, FOOT_JOINTS]
        planted = self.planted * _earlier(self.planted)
        yield Terms(
            _along(self.aim, feet - _earlier(feet)),
            FOOT_DRIFT * np.sqrt(self.steps),
            self.follows * (planted >= 0.01) * ~self.anchored * planted**2,
            _along(self.aim, jacobian),
            -_along(self.aim, _earlier(jacobian)),
            HUBER_THRESHOLD,
        )
        if self.ground:
            miss = np.nan_to_num(feet - self.anchors).reshape(len(feet), -1)
            share = self.share * self.anchored.repeat(3, axis=1)
            yield Terms(miss, ANCHOR_TOLERANCE, share, jacobian.reshape(*miss.shape, -1))

    def floor(self, body: Postures) -> Iterator[Terms]:
        """It remembers which points have been under the floor, and holds those that are near."""
        if not self.ground:
            return
        up, _, heights = self.ground
        heels, heel_jacobians = zip(*(body.heel(foot) for foot in FEET), strict=True)
        points = np.hstack([body.joints, np.stack(heels, axis=1)])
        own = up @ np.hstack([body.jacobian, np.stack(heel_jacobians, axis=1)])
        gaps = points @ up - heights[:, None] - [*_core.capture.CLEARANCES, -SOFT_HEEL, -SOFT_HEEL]
        held = gaps < self.touching * TOUCHING
        held[:, FOOT_JOINTS] &= ~self.anchored
        held[:, -2:] &= ~self.anchored[:, :2]
        self.touching |= held
        yield Terms(gaps, FLOOR_TOLERANCE, self.share * held, own)

    def forces(self, rays: Terms, depths: Terms, changes: Sequence[Terms]) -> Floats:
        """How the terms of `reprojection`, `network_depths` and `smoothness` pull on each joint."""
        forces = np.zeros_like(self.estimated)
        drifts = [(depths, self.kept, DEPTHS, self.spread, self.aim)]
        for terms, axis in zip(changes, self.across, strict=True):
            drifts.append((terms, self.follows, CORRECTIONS, np.ones(1), axis))
        for terms, kept, rows, unit, direction in drifts:
            pulls = -terms.weights() * terms.residual
            pulls[:-1] -= (kept * pulls)[1:]
            forces += (pulls / unit @ rows)[..., None] * direction[:, None]
        # A residual's slope in the pelvis's shift is also its slope in its own joint's place.
        pulls = (rays.weights() * rays.residual)[..., None] * rays.own[..., :3]
        forces[:, :SEEN_JOINTS] -= pulls[:, ::2] + pulls[:, 1::2]
        return forces
