import numpy as np
import pytest

import limbwise as lw
from limbwise._core import fuzzy as core
from limbwise.reference import OnlineDRFNN, OrthogonalLeastSquares, disturbances, ebf_layer
from limbwise.reference.drfnn import RIDGE
from limbwise.reference.fuzzy import (
    anchor_regressors,
    candidate_regressors,
    independence,
    predict,
    regressors,
)

#: Samples, inputs, rules and outputs. The sizes straddle vectors, tiles, blocks and panels.
SIZES = [(1, 1, 1, 1), (7, 2, 3, 2), (289, 4, 10, 1), (600, 8, 13, 3)]


def problem(samples, inputs, rules, outputs):
    rng = np.random.default_rng(samples)
    parts = (
        rng.normal(size=(rules, inputs)),
        rng.uniform(0.6, 2.5, (rules, inputs)),
        rng.normal(size=(rules, inputs + 1, outputs)),
    )
    return rng.normal(size=(samples, inputs)), rng.normal(size=(samples, outputs)), parts


def network(centres, widths, weights, classes=False):
    inputs, outputs = np.ones(centres.shape[1]), np.ones(weights.shape[2])
    flat = weights.reshape(-1, len(outputs))
    scalings = 0 * inputs, inputs, 0 * outputs, outputs
    return core.Network(centres, widths, flat, *scalings, np.outer([-1e99, 1e99], outputs), classes)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("spread", [1, 1e5])
def test_the_ebf_layer_matches_its_reference_near_and_far(size, spread, vector_level):
    x, _, parts = problem(*size)
    x *= spread
    np.testing.assert_allclose(network(*parts).shares(x), ebf_layer(x, *parts[:2])[0], atol=1e-9)
    np.testing.assert_allclose(network(*parts).predict(x), predict(x, *parts), atol=1e-8 * spread)


@pytest.mark.parametrize("size", SIZES)
def test_error_reduction_matches_its_reference(size, vector_level):
    x, y, parts = problem(*size)
    x[:, -1] = x[:, 0]  # rank deficiency
    terms = size[1] + 1
    columns = regressors(x, parts[0], ebf_layer(x, *parts[:2])[0])
    wanted = OrthogonalLeastSquares(np.tile(np.repeat(RIDGE, [1, size[1]]), size[2]), columns, y)
    found = core.least_squares(network(*parts), x, y)
    expected = wanted.weights(), wanted.residual(), wanted.reductions(terms), wanted.reductions(1)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-5, atol=1e-7)


def test_a_rules_error_reduction_is_the_rise_in_error_without_its_terms():
    x, y, parts = problem(200, 3, 4, 2)
    columns, ridge = regressors(x, parts[0], ebf_layer(x, *parts[:2])[0]), np.repeat(RIDGE, [1, 3])
    _, residual, reductions, _ = core.least_squares(network(*parts), x, y)
    for rule in range(4):
        others = np.delete(columns, np.arange(4) + 4 * rule, axis=1)
        without = OrthogonalLeastSquares(np.tile(ridge, 3), others, y).residual()
        assert reductions[rule] == pytest.approx(without - residual)


@pytest.mark.parametrize("size", SIZES)
def test_bordering_the_factor_gives_what_making_it_again_does(size, vector_level):
    x, y, parts = problem(*size)
    candidates = problem(2, size[1], 3, 1)[2]
    columns = regressors(x, parts[0], ebf_layer(x, *parts[:2])[0])

    def residual(*further):
        ridge = np.tile(np.repeat(RIDGE, [1, size[1]]), size[2] + len(further))
        return OrthogonalLeastSquares(ridge, np.hstack([columns, *further]), y).residual()

    wanted = [
        residual() - residual(candidate_regressors(x, *parts[:2], centre, width))
        for centre, width in zip(*candidates[:2], strict=True)
    ]
    found = core.Factorisation(network(*parts), x, y).reductions_of(network(*candidates))
    np.testing.assert_allclose(found, wanted, rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize(("inputs", "jitter"), [(1, 0), (3, 0.01), (10, 0.1)])
def test_independence_matches_its_reference_and_counts_copies_once(inputs, jitter):
    x, y, _ = problem(150, inputs, 1, 2)
    assert core.independence(x, y, 2).sum() > 130
    rng, rows = np.random.default_rng(0), np.repeat(np.arange(150), np.arange(150) % 4 + 1)
    x, y = x[rows] + rng.normal(0, jitter, (len(rows), inputs)), y[rows]
    weights = core.independence(x, y, 2)
    np.testing.assert_allclose(weights, independence(x, y, 2), rtol=1e-6)
    assert weights.sum() == pytest.approx(150, rel=0.15)
    # Measuring again is no copy.
    assert core.independence(x, rng.normal(size=y.shape), 2).mean() > 0.75


@pytest.mark.parametrize("size", SIZES)
def test_disturbances_match_their_reference(size):
    parts = problem(*size)[2]
    np.testing.assert_allclose(core.disturbances(network(*parts), 0.1), disturbances(*parts, 0.1))


@pytest.mark.parametrize("noise", [0.05, 0.5])
def test_disturbances_agree_with_monte_carlo(noise):
    x, _, (centres, widths, weights) = problem(200_000, 3, 4, 2)

    def terms(points):
        offsets = points[:, None] - centres
        strengths = np.exp(-0.5 * np.square(offsets / widths).sum(axis=2, keepdims=True))
        return strengths * (weights[:, 0] + np.einsum("nri,rio->nro", offsets, weights[:, 1:]))

    moved = x + np.random.default_rng(1).normal(0, noise, x.shape)
    simulated = np.square(terms(moved) - terms(x)).sum(axis=2).mean(axis=0)
    found = core.disturbances(network(centres, widths, weights), noise)
    np.testing.assert_allclose(found, simulated, rtol=0.03)


def numerical_derivatives(function, centres, widths, weights):
    """By weights, centres and log widths, in the core's order."""
    start = np.r_[weights.transpose(2, 0, 1).ravel(), centres.ravel(), np.log(widths).ravel()]

    def at(values):
        w, c, logs = np.split(values, [weights.size, weights.size + centres.size])
        w = w.reshape(-1, *weights.shape[:2]).transpose(1, 2, 0)
        return function(c.reshape(centres.shape), np.exp(logs).reshape(widths.shape), w)

    return (
        np.array([at(start + step) - at(start - step) for step in 1e-6 * np.eye(len(start))]) / 2e-6
    )


def test_normal_equations_match_numerical_derivatives(vector_level):
    x, y, parts = problem(300, 3, 4, 2)
    jacobian = numerical_derivatives(lambda *p: predict(x, *p).ravel(), *parts)
    hessian, descent = core.normal_equations(network(*parts), x, y)
    np.testing.assert_allclose(np.triu(hessian), np.triu(jacobian @ jacobian.T), atol=1e-3)
    np.testing.assert_allclose(descent, jacobian @ (y - predict(x, *parts)).ravel(), atol=1e-3)


def test_the_anchors_equations_match_numerical_derivatives(vector_level):
    x, y, parts = problem(50, 3, 4, 2)

    def gaps(centres, widths, weights):
        columns, tolerances = anchor_regressors(x, centres, widths)
        return (columns @ weights.reshape(-1, 2) / tolerances[:, None]).ravel()

    jacobian = numerical_derivatives(gaps, *parts)
    hessian, descent, gradient = core.anchor_equations(network(*parts), x, y)
    np.testing.assert_allclose(np.triu(hessian), np.triu(jacobian @ jacobian.T), atol=1e-2)
    np.testing.assert_allclose(gradient, jacobian @ gaps(*parts), atol=1e-4)
    np.testing.assert_allclose(descent, -gradient, atol=1e-2)


def test_the_teachers_gradient_matches_numerical_derivatives(vector_level):
    x, y, _ = problem(70, 3, 1, 2)
    logs = np.array([0.3, -0.5, 0, -1, -2])

    def evidence(logs):
        far = np.linalg.norm((x[:, None] - x) * np.exp(logs[:3]), axis=2)
        covariance = (1 + far + far**2 / 3) * np.exp(-far) + 3 + np.exp(logs[3]) * x @ x.T / 3
        covariance += np.exp(logs[4]) * np.eye(70)
        fit = np.sum(y * np.linalg.solve(covariance, y))
        return -y.size / 2 * np.log(fit) - np.linalg.slogdet(covariance)[1]

    wanted = [(evidence(logs + h) - evidence(logs - h)) / 2e-5 for h in 1e-5 * np.eye(5)]
    np.testing.assert_allclose(core.evidence_gradient(x, y, logs), wanted, atol=2e-3)


@pytest.mark.parametrize("classes", [False, True])
def test_the_loss_gradient_matches_numerical_derivatives(classes, vector_level):
    x, y, parts = problem(300, 3, 4, 3)
    y = np.eye(3)[y.argmax(axis=1)]

    def loss(*changed):
        outputs = predict(x, *changed)
        if classes:
            return np.log(np.exp(outputs).sum(axis=1)).sum() - (y * outputs).sum()
        return 0.5 * np.square(outputs - y).sum()

    found = core.loss_gradient(network(*parts, classes), x, y)
    np.testing.assert_allclose(found, numerical_derivatives(loss, *parts), atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_online_learning_matches_its_reference(seed, vector_level):
    rng = np.random.default_rng(seed)
    x = rng.normal(5, [1, 30, 0.1][: 2 + seed % 2], (400, 2 + seed % 2))
    y = np.c_[np.sin(2 * x[:, 0]), np.abs(x[:, 1])][:, : 1 + seed // 2]
    y += rng.normal(0, 0.05, y.shape)
    x[1::5], y[1::5] = x[-80:], y[-80:]
    ours, wanted = lw.DRFNNRegressor(6).partial_fit(x, y), OnlineDRFNN(x.shape[1], y.shape[1], 6)
    wanted.learn(x, y)
    assert ours.n_rules_ == len(wanted.centres) > 1 and ours.history_["pruned"][-1] > 0
    np.testing.assert_allclose(ours.predict(x), wanted.predict(x), atol=1e-5)
