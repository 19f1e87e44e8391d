import numpy as np
import pytest

import scenes
from limbwise import _core, reference
from limbwise._core.capture import solve_body
from limbwise.body import mannequin
from limbwise.reference.articulated_body import COORDINATES, postures_like
from limbwise.reference.bone_solver import solve_block_tridiagonal
from limbwise.reference.solver_residuals import Residuals

KINDS = ["network_depths", "pelvis_and_trunk", "reprojection", "smoothness", "joint_limits"]
KINDS += ["contact", "floor"]


def surroundings(frames, seed=0):
    """A floor into which the estimate sinks."""
    truth = scenes.solver_truth(frames, seed)[1]
    return {"floor": scenes.solver_floor(truth, 0.04)}


def held_pose(angles, frames=10):
    """A problem whose estimate is exactly this pose, facing the camera."""
    times = np.arange(frames) / 30
    joints = scenes.camera().view(mannequin.pose(times, angles).positions)
    joints = joints.astype(np.float32).astype(float)
    spreads = np.full((frames, 18), 0.01), np.full((frames, 17), 0.08)
    still = np.zeros((frames, 3)), np.zeros((frames, 4))
    return times, joints, *spreads, *still, scenes.body_lengths(joints[0])


def assert_agree(problem, iterations, **given):
    joints, summary = solve_body(*problem, iterations, **given)
    expected, other = reference.solve_body(*problem, iterations, **given)
    np.testing.assert_allclose(joints, expected, rtol=0, atol=2e-5)
    assert (summary.stop, summary.iterations) == (other.stop, other.iterations)
    assert summary.initial_cost == pytest.approx(other.initial_cost, rel=1e-5)
    assert summary.last_cost == pytest.approx(other.last_cost, rel=1e-3)
    assert summary.last_move == pytest.approx(other.last_move, abs=5e-5)


@pytest.mark.parametrize("frames", [1, 2, 3, 60])
@pytest.mark.parametrize("extras", ["", "floor"])
def test_core_agrees_with_reference(frames, extras, vector_level):
    given = {name: surroundings(frames, frames)[name] for name in extras.split()}
    assert_agree(scenes.solver_problem(frames, frames), 3, **given)


def test_core_agrees_with_reference_past_the_joints_limits():
    angles = {"knee_flexion": -25, "elbow_flexion": 170, "hip_flexion": -75, "ankle_flexion": 70}
    assert_agree(held_pose(angles), 3)


@pytest.mark.parametrize("kind", KINDS)
def test_derivatives_agree_with_finite_differences(kind):
    problem = scenes.solver_problem(4)
    terms = getattr(Residuals(*problem, **surroundings(4)), kind)
    body = postures_like(*problem[:2], problem[-1])
    found = list(terms(body))
    assert found
    for coordinate in range(COORDINATES):
        nudge = np.zeros((4, COORDINATES))
        nudge[1, coordinate] = 1e-6
        nudged = zip(found, terms(body.moved(nudge)), terms(body.moved(-nudge)), strict=True)
        for at, above, below in nudged:
            expected = np.zeros_like(at.residual)
            expected[1] = at.own[1, :, coordinate]
            if at.earlier is not None:
                expected[2] = at.earlier[2, :, coordinate]
            counted = at.weights() > 0
            slopes = (above.residual - below.residual) / 2e-6
            if kind in ("joint_limits", "floor"):  # These have a slope also while they are idle.
                counted[:] = True
            np.testing.assert_allclose(slopes[counted], expected[counted], atol=1e-6)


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
    summaries = [solve_body(*problem, steps)[1] for steps in (1, 2, 4, 100)]
    assert (np.diff([summary.last_cost for summary in summaries]) < 0).all()
    # A bone that swung from side to side in depth would move by centimetres for ever.
    assert summaries[-1].last_move < 0.005


@pytest.mark.parametrize("iterations", [0, 1, 10])
def test_bones_keep_their_lengths_exactly(iterations):
    problem = scenes.solver_problem(40)
    joints, _ = solve_body(*problem, iterations, **surroundings(40))
    errors = scenes.body_lengths(joints) - problem[-1]
    assert np.abs(errors[:, :-2]).max() < 1e-12  # The trunk's length and width are no bones.


def test_the_solution_turns_with_the_estimate_even_to_behind_the_camera():
    times, joints, rays, links, velocity, *rest = scenes.solver_problem(20)
    about = np.array([-1, 1, -1])
    ahead = solve_body(times, joints, rays, links, velocity, *rest, 3)[0]
    behind = solve_body(times, joints * about, rays, links, velocity * about, *rest, 3)[0]
    np.testing.assert_allclose(behind * about, ahead, atol=1e-4)


def test_a_knee_bent_backwards_is_brought_to_its_limit():
    problem = held_pose({"left_knee_flexion": -25, "right_knee_flexion": 25})

    def knees(joints):
        thighs, shanks = joints[:, 8:10] - joints[:, 6:8], joints[:, 10:12] - joints[:, 8:10]
        bend = np.cross(thighs, shanks)[..., 0], (thighs * shanks).sum(axis=-1)
        return np.degrees(np.arctan2(*bend)).mean(axis=0)

    assert knees(problem[1]) == pytest.approx([-25, 25], abs=0.1)
    left, right = knees(solve_body(*problem, 10)[0])
    assert -11 < left < -7
    assert right == pytest.approx(25, abs=2)


# Lying down, the neck is held to the floor, and the head, which has no joint of its own, loses
# some of its clearance.
@pytest.mark.parametrize(("lean", "tolerance"), [(0, 0.002), (90, 0.02)])
def test_nothing_stays_under_the_floor(lean, tolerance):
    problem = held_pose({"trunk_forward_lean": lean, "knee_flexion": 10, "heading": 40})
    up, anchors, heights = scenes.solver_floor(problem[1], 0.08)

    def lowest(joints):
        return (joints @ up - heights[:, None] - _core.capture.CLEARANCES).min()

    assert lowest(problem[1]) < -0.03
    joints, _ = solve_body(*problem, 10, floor=(up, np.full_like(anchors, np.nan), heights))
    assert -tolerance < lowest(joints) < 0.02
    assert (joints @ up > heights[:, None]).all()


def test_anchors_hold():
    times, joints, *rest = held_pose({"knee_flexion": 40, "hip_flexion": 20, "ankle_flexion": 20})
    up, _, heights = scenes.solver_floor(joints)
    anchors = joints[:, 10:14].copy()
    sliding = joints + np.linspace(-0.02, 0.02, len(times))[:, None, None] * [1, 0, 1]
    free, held = (
        np.abs(solve_body(times, sliding, *rest, 5, floor=floor)[0][:, 10:14] - anchors).max()
        for floor in (None, (up, anchors, heights))
    )
    assert held < 0.001
    assert free > 0.015


@pytest.mark.parametrize("solve", [solve_body, reference.solve_body])
class TestSummary:
    def test_it_converges(self, solve):
        _, summary = solve(*scenes.solver_problem(10), 100)
        assert summary.stop == "converged"
        assert 1 < summary.iterations < 100
        assert summary.last_move < 0.0005
        assert summary.last_cost < summary.initial_cost

    def test_it_runs_out_of_iterations(self, solve):
        _, summary = solve(*scenes.solver_problem(10), 1)
        assert (summary.stop, summary.iterations) == ("iteration limit", 1)
        assert summary.last_move > 0.0005

    def test_a_numerical_failure_keeps_the_last_sound_poses(self, solve):
        problem = scenes.solver_problem(10)
        start, _ = solve(*problem, 0)
        problem[3][-1, 4] = np.nan  # a link's spread
        joints, summary = solve(*problem, 5)
        assert (summary.stop, summary.iterations) == ("numerical failure", 0)
        np.testing.assert_array_equal(joints, start)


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
