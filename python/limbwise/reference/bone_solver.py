"""The bone-length solver, as in cpp/capture/include/limbwise/lift/bone_solver.hpp."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from limbwise.reference.articulated_body import (
    COORDINATES,
    ENDS,
    HIPS,
    MOVED_SEGMENTS,
    STARTS,
    TURNED,
    WAIST,
    Postures,
    postures_like,
)
from limbwise.reference.solver_residuals import Floor, Residuals, Terms
from limbwise.support.arrays import Floats

# The core's constants; cpp/capture/src/lift/bone_solver.cpp explains them.
CONVERGED, LARGEST_TURN = 0.0005, 0.5
DAMPING, RELATIVE_DAMPING = 1, 2e-6


@dataclass
class Summary:
    """As the core's `SolverSummary`."""

    stop: str = "iteration limit"
    iterations: int = 0
    initial_cost: float = 0
    last_cost: float = 0
    last_move: float = 0


def normal_equations(kinds: Iterable[Terms], frames: int) -> tuple[Floats, Floats, Floats]:
    """The arguments of `solve_block_tridiagonal` for a Gauss-Newton step."""
    diagonal = np.zeros((frames, COORDINATES, COORDINATES))
    coupling, rhs = np.zeros_like(diagonal[1:]), np.zeros((frames, COORDINATES, 1))
    for terms in kinds:
        weights, residual = terms.weights()[..., None], terms.residual[..., None]
        own = np.swapaxes(weights * terms.own, 1, 2)
        diagonal += own @ terms.own
        rhs -= own @ residual
        if terms.earlier is not None:
            earlier = np.swapaxes(weights * terms.earlier, 1, 2)[1:]
            diagonal[:-1] += earlier @ terms.earlier[1:]
            coupling += earlier @ terms.own[1:]
            rhs[:-1] -= earlier @ residual[1:]
    return diagonal, coupling, rhs[..., 0]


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


def tension(body: Postures, forces: Floats) -> Floats:
    """The stiffness (time, coordinate) that bones gain where forces pull their ends apart."""
    joints, forces = body.joints, forces.copy()
    for segment in reversed(range(1, MOVED_SEGMENTS)):
        forces[:, STARTS[segment]] += forces[:, ENDS[segment]]

    def stretching(force: Floats, bone: Floats) -> Floats:
        return np.maximum((force * bone).sum(axis=-1), 0)

    bones = stretching(forces[:, ENDS], joints[:, ENDS] - joints[:, STARTS])
    left, right = HIPS
    hips = stretching(forces[:, left] - forces[:, right], joints[:, left] - body.pelvis)
    back = stretching(forces[:, WAIST], joints[:, WAIST] - body.pelvis)
    return np.column_stack(
        [np.zeros((len(back), 3)), back, hips, back + hips, bones[:, TURNED[3:]]]
    )


def gauss_newton_step(residuals: Residuals, body: Postures) -> tuple[Floats, float]:
    """The step (time, coordinate) from these postures, and their cost."""
    (rays,), (depths,) = residuals.reprojection(body), residuals.network_depths(body)
    changes = list(residuals.smoothness(body))
    kinds = [
        rays,
        depths,
        *residuals.pelvis_and_trunk(body),
        *changes,
        *residuals.joint_limits(body),
        *residuals.contact(body),
        *residuals.floor(body),
    ]
    diagonal, coupling, rhs = normal_equations(kinds, len(body.joints))
    stiffness = np.einsum("tii->ti", diagonal)  # a view
    stiffness += RELATIVE_DAMPING * stiffness + DAMPING * residuals.share
    stiffness += tension(body, residuals.forces(rays, depths, changes))
    step = solve_block_tridiagonal(diagonal, coupling, rhs)
    step[:, 3:] = step[:, 3:].clip(-LARGEST_TURN, LARGEST_TURN)
    return step, sum(terms.cost() for terms in kinds)


def solve_body(
    times: Floats,
    joints: Floats,
    ray_spread: Floats,
    link_spread: Floats,
    velocity: Floats,
    contact: Floats,
    lengths: Floats,
    iterations: int,
    floor: Floor | None = None,
) -> tuple[Floats, Summary]:
    """The joints (time, 18, 3) of the body that best fits the estimate, and why it stopped.

    `lengths` has each segment's bone, the hips' width, and the trunk's length and width.
    """
    estimate = joints, ray_spread, link_spread, velocity, contact
    residuals = Residuals(times, *estimate, lengths, floor)
    body, summary = postures_like(times, joints, lengths), Summary()
    while summary.iterations < iterations:
        step, summary.last_cost = gauss_newton_step(residuals, body)
        if summary.iterations == 0:
            summary.initial_cost = summary.last_cost
        if not np.isfinite(step).all():
            summary.stop = "numerical failure"
            break
        before, body = body, body.moved(step)
        summary.iterations += 1
        summary.last_move = np.linalg.norm(body.joints - before.joints, axis=-1).max()
        if summary.last_move < CONVERGED:
            summary.stop = "converged"
            break
    return body.joints, summary
