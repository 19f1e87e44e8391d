"""The bone-length solver, as in cpp/capture/include/limbwise/lift/bone_solver.hpp."""

from dataclasses import dataclass

import numpy as np

from limbwise import _core
from limbwise.support.arrays import Floats

# The core's constants; cpp/capture/src/lift/bone_solver.cpp explains them.
LINK_SHARE, LANDMARK_LINK_SHARE, LINK_TIME_CONSTANT = 0.75, 0.5, 0.33
DISTANCE_SPREAD, DISTANCE_TIME_CONSTANT = 0.03, 2.0
BONE_TOLERANCE, TRUNK_TOLERANCE, LENGTH_TIME_CONSTANT = 0.003, 0.006, 0.11
PELVIS_DRIFT, FOOT_DRIFT = 0.1, 0.012
HUBER_THRESHOLD = 2.5

JOINTS, MEASURED_LINKS = 16, 14
_ENDS = np.eye(18)[_core.body.LINKS]
# Rows: the 15 links below the head, then the pelvis, as combinations of the joints.
COORDINATES = np.vstack(
    [(_ENDS[:15, 2:] - _ENDS[:15, :2]).mean(axis=1), np.eye(18)[6:8].mean(axis=0)]
)[:, :JOINTS]
# Rows: the pelvis, then ankles and toes.
DRIFT_ROWS = np.vstack([COORDINATES[-1], np.eye(JOINTS)[10:14]])


@dataclass(frozen=True)
class Terms:
    """One kind of residual in every frame, and its slopes in that frame's and the last's depths."""

    residual: Floats  # (time, term)
    variance: Floats
    share: Floats  # how much of a measurement each is
    own: Floats  # (time, term, joint)
    earlier: Floats
    bend: float = HUBER_THRESHOLD  # deviations past which the loss is linear

    def weights(self) -> Floats:
        size = np.abs(self.residual) / np.sqrt(self.variance)
        return self.share / self.variance / np.maximum(size / self.bend, 1)

    def cost(self) -> float:
        size = np.abs(self.residual) / np.sqrt(self.variance)
        inner = np.minimum(size, self.bend)
        return float((self.share * inner * (2 * size - inner)).sum())


def _earlier(values: Floats) -> Floats:
    return np.roll(values, 1, axis=0)


class Problem:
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
        from_detector: bool = False,
    ) -> None:
        pelvis = joints[:, 6:8].mean(axis=1)
        self.aim = pelvis / np.linalg.norm(pelvis, axis=1, keepdims=True)
        self.prior = np.einsum("tjx,tx->tj", joints[:, :JOINTS], self.aim)
        self.rays = joints[:, :JOINTS] / self.prior[..., None]
        share = LANDMARK_LINK_SHARE if from_detector else LINK_SHARE
        self.spread = np.c_[
            share * link_spread[:, :15], DISTANCE_SPREAD * self.prior @ COORDINATES[-1]
        ]
        self.lateral = ray_spread**2 @ _ENDS.sum(axis=1)[:MEASURED_LINKS].T / 2
        self.steps = np.r_[np.inf, np.diff(times)][:, None]
        self.spans = np.gradient(times) if len(times) > 1 else np.array([LENGTH_TIME_CONSTANT])
        self.velocity, self.contact, self.lengths = velocity, contact, lengths

    def prior_terms(self, depths: Floats) -> Terms:
        kept = np.exp(-self.steps / np.r_[[LINK_TIME_CONSTANT] * 15, DISTANCE_TIME_CONSTANT])
        errors = (depths - self.prior) @ COORDINATES.T / self.spread
        own = COORDINATES / self.spread[..., None]
        residual = errors - kept * _earlier(errors)
        return Terms(
            residual, 1 - kept**2, np.ones(1), own, -kept[..., None] * _earlier(own), np.inf
        )

    def length_terms(self, depths: Floats) -> tuple[Terms, Floats]:
        """Also the second derivative of each length in its link's depth."""
        links = COORDINATES[:MEASURED_LINKS] @ (self.rays * depths[..., None])
        length = np.linalg.norm(links, axis=-1)
        direction = links / length[..., None]
        across = 1 - np.einsum("tkx,tx->tk", direction, self.aim) ** 2
        own = COORDINATES[:MEASURED_LINKS] * np.einsum("tkx,tjx->tkj", direction, self.rays)
        share = np.minimum(self.spans / LENGTH_TIME_CONSTANT, 1)[:, None]
        variance = (
            np.r_[BONE_TOLERANCE, TRUNK_TOLERANCE, TRUNK_TOLERANCE, [BONE_TOLERANCE] * 11] ** 2
            + across * self.lateral
        )
        residual = length - self.lengths[:MEASURED_LINKS]
        return Terms(residual, variance, share, own, 0 * own), across / length

    def travel_terms(self, depths: Floats) -> Terms:
        now, before = (
            np.einsum("tjx,tx->tj", r, self.aim) for r in (self.rays, _earlier(self.rays))
        )
        follows = np.isfinite(self.steps)
        steps = np.where(follows, self.steps, 1)
        residual = (now * depths - before * _earlier(depths)) @ DRIFT_ROWS.T
        residual[:, 0] -= ((self.velocity + _earlier(self.velocity)) / 2 * self.aim * steps).sum(
            axis=1
        )
        share = np.c_[np.ones(len(depths)), (self.contact * _earlier(self.contact)) ** 2] * follows
        variance = np.r_[PELVIS_DRIFT, [FOOT_DRIFT] * 4] ** 2 * steps
        return Terms(
            residual, variance, share, DRIFT_ROWS * now[:, None], -DRIFT_ROWS * before[:, None]
        )

    def step(self, depths: Floats) -> tuple[Floats, float]:
        """The Gauss-Newton step from these depths, and their cost."""
        lengths, curvature = self.length_terms(depths)
        stiffness = lengths.weights() * np.maximum(lengths.residual, 0) * curvature
        diagonal = np.einsum("tk,ki,kj->tij", stiffness, *[COORDINATES[:MEASURED_LINKS]] * 2)
        coupling, rhs, cost = np.zeros_like(diagonal[1:]), np.zeros_like(depths), 0.0
        for terms in (self.prior_terms(depths), lengths, self.travel_terms(depths)):
            own, earlier = (
                np.swapaxes(terms.weights()[..., None] * s, 1, 2)
                for s in (terms.own, terms.earlier)
            )
            diagonal += own @ terms.own
            diagonal[:-1] += (earlier @ terms.earlier)[1:]
            coupling += (earlier @ terms.own)[1:]
            rhs -= np.einsum("tjk,tk->tj", own, terms.residual)
            rhs[:-1] -= np.einsum("tjk,tk->tj", earlier, terms.residual)[1:]
            cost += terms.cost()
        return solve_block_tridiagonal(diagonal, coupling, rhs), cost


def solve_block_tridiagonal(diagonal: Floats, coupling: Floats, rhs: Floats) -> Floats:
    """`coupling[t]` joins frame t's equations to frame t + 1's unknowns."""
    diagonal, solution = diagonal.copy(), rhs.copy()
    for t in range(len(coupling)):
        factor = np.linalg.solve(diagonal[t], coupling[t]).T
        diagonal[t + 1] -= factor @ coupling[t]
        solution[t + 1] -= factor @ solution[t]
    solution[-1] = np.linalg.solve(diagonal[-1], solution[-1])
    for t in reversed(range(len(coupling))):
        solution[t] = np.linalg.solve(diagonal[t], solution[t] - coupling[t] @ solution[t + 1])
    return solution


def solve_depths(
    times: Floats,
    joints: Floats,
    ray_spread: Floats,
    link_spread: Floats,
    velocity: Floats,
    contact: Floats,
    lengths: Floats,
    iterations: int,
    from_detector: bool = False,
) -> tuple[Floats, float]:
    """The joints (time, 18, 3) at their solved depths, and the cost before the last step."""
    problem = Problem(
        times, joints, ray_spread, link_spread, velocity, contact, lengths, from_detector
    )
    depths, cost = problem.prior, 0.0
    for _ in range(iterations):
        change, cost = problem.step(depths)
        depths = depths + change
    growth = (depths / problem.prior)[:, [*range(JOINTS), 15, 15]]  # the head rides on the neck
    return joints * growth[..., None], cost
