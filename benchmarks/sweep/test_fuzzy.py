"""The fuzzy network and its parts."""

import numpy as np

import limbwise as lw
from limbwise import reference
from limbwise._core import fuzzy as core
from limbwise.reference.drfnn import RIDGE
from limbwise.reference.fuzzy import candidate_regressors, predict, regressors

from .tasks import Task

INPUTS, RULES = 16, 30
TERMS = RULES * (INPUTS + 1)


def _data(samples, inputs=4, seed=0):
    x = np.random.default_rng(seed).normal(size=(samples, inputs))
    return x, np.sin(x[:, 0] + x[:, 1]) * np.tanh(x[:, 2])


def _has_learnt(model, share):
    x, y = _data(500, seed=1)
    return np.std(model.predict(x).ravel() - y) < share * y.std()


def _network(rules=RULES, seed=0):
    """Random rules, as the core's and as the reference's."""
    rng, zeros, ones = np.random.default_rng(seed), np.zeros(INPUTS), np.ones(INPUTS)
    centres, widths = rng.normal(size=(rules, INPUTS)), rng.uniform(1, 3, (rules, INPUTS))
    weights = rng.normal(size=(rules, INPUTS + 1, 1))
    scalings = (zeros, ones, [0], [1], [[-99], [99]])
    network = core.Network(centres, widths, weights.reshape(-1, 1), *scalings, False)
    return network, (centres, widths, weights)


def _anfis(x, y):
    from anfis_toolbox import ANFISRegressor

    return lambda: ANFISRegressor(n_mfs=2, epochs=10).fit(x, y)


@Task("`DRFNNRegressor.fit`, 4 inputs, 10 rules", "samples", 200, 1000, "python peer")
def test_fit(bench, samples):
    x, y = _data(samples)
    model = bench.python(lambda: lw.DRFNNRegressor(10).fit(x, y))
    assert _has_learnt(model, 0.7)
    bench.peer("ANFIS", lambda: _anfis(x, y), lambda peer: _has_learnt(peer, 1))


@Task("its `partial_fit`", "samples", 200, 1000, "python cpp reference")
def test_online(bench, samples):
    x, y = _data(samples)
    model = bench.python(lambda: lw.DRFNNRegressor(10).partial_fit(x, y))
    assert _has_learnt(model, 1)
    bench.cpp("fuzzy", np.square(model.predict(x)).mean(), inputs=x, targets=y)

    def in_numpy():
        (own := reference.OnlineDRFNN(4, 1, 10)).learn(x, y[:, None])
        return own

    bench.reference(in_numpy, lambda own: _has_learnt(own, 0.7))


@Task("its `predict`", "samples", 1, 10_000, "python peer")
def test_prediction(bench, samples):
    model, (x, y) = lw.DRFNNRegressor(10).fit(*_data(1000)), _data(samples, seed=2)
    assert np.abs(bench.python(lambda: model.predict(x)) - y).mean() < 0.2

    def peer():
        trained = _anfis(*_data(300))()
        return lambda: trained.predict(x)

    bench.peer("ANFIS", peer)


@Task("`DRFNNClassifier.fit`, 3 classes, 10 rules", "samples", 200, 1000)
def test_classes(bench, samples):
    (x, y), (others, truth) = _data(samples), _data(500, seed=1)
    model = bench.python(lambda: lw.DRFNNClassifier(10).fit(x, np.digitize(y, [-0.15, 0.15])))
    assert model.score(others, np.digitize(truth, [-0.15, 0.15])) > 0.6


@Task("EBF layer, 16 inputs, 30 rules", "samples", 1, 5000, "python reference", is_kernel=True)
def test_ebf_layer(bench, samples):
    (network, parts), (x, _) = _network(), _data(samples, INPUTS)
    found = bench.python(lambda: network.predict(x))
    assert np.allclose(found[:9], predict(x[:9], *parts))
    bench.reference(lambda: predict(x, *parts), lambda own: np.allclose(own, found))
    bench.work("python", "double", samples * RULES * INPUTS * 6)


@Task("its error reduction of a new rule", "samples", 100, 5000, "python reference", is_kernel=True)
def test_error_reduction(bench, samples):
    """The core borders the factorisation that it has. The reference makes it again."""
    (network, (centres, widths, _)), (x, y) = _network(), _data(samples, INPUTS)
    candidate, (centre, width, _) = _network(1, seed=1)
    factorisation = core.Factorisation(network, x, y[:, None])
    found = bench.python(lambda: factorisation.reductions_of(candidate))
    assert found > 0

    def in_numpy():
        present = regressors(x, centres, reference.ebf_layer(x, centres, widths)[0])
        columns = np.hstack([present, candidate_regressors(x, centres, widths, *centre, *width)])
        ridge = np.tile(np.repeat(RIDGE, [1, INPUTS]), RULES + 1)
        factor = reference.OrthogonalLeastSquares(ridge, columns, y[:, None]).factor
        return np.square(factor[TERMS:-1, -1]).sum()

    bench.reference(in_numpy, lambda own: np.allclose(own, found, rtol=1e-3))
    bench.work("python", "double", 2 * samples * TERMS * (INPUTS + 1))


@Task("the same of all rules, afresh", "samples", 100, 5000, "python reference", is_kernel=True)
def test_factorisation(bench, samples):
    (network, (centres, widths, _)), (x, y) = _network(), _data(samples, INPUTS)
    found = bench.python(lambda: core.least_squares(network, x, y[:, None]))[2]
    assert (found > 0).all()

    def in_numpy():
        columns = regressors(x, centres, reference.ebf_layer(x, centres, widths)[0])
        ridge = np.tile(np.repeat(RIDGE, [1, INPUTS]), RULES)
        return reference.OrthogonalLeastSquares(ridge, columns, y[:, None]).reductions(INPUTS + 1)

    bench.reference(in_numpy, lambda own: np.allclose(own, found, rtol=1e-3))
    bench.work("python", "double", samples * TERMS**2)


@Task("its disturbances, for pruning", "rules", 2, 30, "python reference", is_kernel=True)
def test_disturbance_pruning(bench, rules):
    network, parts = _network(rules)
    found = bench.python(lambda: core.disturbances(network, 0.1))
    assert (found > 0).all()
    bench.reference(
        lambda: reference.disturbances(*parts, 0.1), lambda own: np.allclose(own, found, atol=0)
    )
