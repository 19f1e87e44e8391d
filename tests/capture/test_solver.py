import numpy as np
import pytest

import scenes
from limbwise import _core, reference
from limbwise.reference.bone_solver import Problem, solve_block_tridiagonal


@pytest.mark.parametrize("frames", [1, 2, 3, 80])
@pytest.mark.parametrize("from_detector", [False, True])
def test_core_agrees_with_reference(frames, from_detector, vector_level):
    problem = scenes.solver_problem(frames, seed=frames)
    joints, cost = _core.capture.solve_depths(*problem, 3, from_detector)
    expected, expected_cost = reference.solve_depths(*problem, 3, from_detector)
    np.testing.assert_allclose(joints, expected, atol=2e-6)
    assert cost == pytest.approx(expected_cost, rel=1e-5)


@pytest.mark.parametrize("kind", ["prior_terms", "length_terms", "travel_terms"])
def test_slopes_agree_with_finite_differences(kind):
    problem = Problem(*scenes.solver_problem(5))

    def terms(depths):
        found = getattr(problem, kind)(depths)
        return found[0] if isinstance(found, tuple) else found

    for joint in range(16):
        nudge = np.zeros_like(problem.prior)
        nudge[2, joint] = 1e-6
        slope = (
            terms(problem.prior + nudge).residual - terms(problem.prior - nudge).residual
        ) / 2e-6
        np.testing.assert_allclose(slope[2], terms(problem.prior).own[2, :, joint], atol=1e-5)
        np.testing.assert_allclose(slope[3], terms(problem.prior).earlier[3, :, joint], atol=1e-5)


def test_block_elimination_agrees_with_a_dense_solve():
    rng = np.random.default_rng(0)
    halves, coupling = rng.normal(size=(4, 3, 3)), rng.normal(size=(3, 3, 3))
    diagonal, rhs = halves @ halves.transpose(0, 2, 1) + 8 * np.eye(3), rng.normal(size=(4, 3))
    dense = np.zeros((4, 3, 4, 3))
    for t in range(4):
        dense[t, :, t] = diagonal[t]
    for t in range(3):
        dense[t, :, t + 1], dense[t + 1, :, t] = coupling[t], coupling[t].T
    expected = np.linalg.solve(dense.reshape(12, 12), rhs.ravel())
    np.testing.assert_allclose(solve_block_tridiagonal(diagonal, coupling, rhs).ravel(), expected)


@pytest.mark.parametrize("seed", range(5))
def test_steps_lower_the_cost_and_settle(seed):
    problem = scenes.solver_problem(60, seed)
    costs = [_core.capture.solve_depths(*problem, steps)[1] for steps in (1, 2, 4, 12)]
    assert costs[1] < costs[0]
    assert costs[2] == pytest.approx(costs[3], rel=0.03)


def test_both_roots_of_equation_one_are_a_limb_length_away():
    parent, ray = np.array([0.1, 0.2, 4.0]), np.array([0.06, 0.1, 1])
    near, far = _core.capture.limb_depths(parent, ray, 0.4)
    assert near < 4 < far
    for depth in (near, far):
        assert np.linalg.norm(depth * ray - parent) == pytest.approx(0.4)


def test_equation_one_without_a_root_takes_the_nearest_point():
    parent, ray = np.array([0.0, 0.0, 4.0]), np.array([0.2, 0, 1])
    near, far = _core.capture.limb_depths(parent, ray, 0.3)
    assert near == far
    assert (near * ray - parent) @ ray == pytest.approx(0, abs=1e-12)


def test_newton_finds_the_torso_from_a_nearby_start():
    torso = scenes.camera().view(scenes.squat().positions[20, [0, 1, 6, 7]])
    distances = np.linalg.norm(torso[:, None] - torso, axis=-1)
    start = torso[:, 2] + [0.1, 0.06, 0.12, 0.09]
    depths = _core.capture.solve_torso(torso / torso[:, 2:], distances, start)
    np.testing.assert_allclose(depths, torso[:, 2], atol=1e-3)
