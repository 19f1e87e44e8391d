"""What real data do to a learner: rows repeat, samples are scarce, targets drift, and people read
the rules."""

import pickle

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold

import limbwise as lw
from fuzzy_tasks import hill_heights, hills, rings, rmse
from limbwise._core.fuzzy import Learner


def repeated(x, y, how):
    """The rows that the copies are made of, and then the copies."""
    rng, rows, jitter = np.random.default_rng(0), np.arange(len(x)), 0.0
    if how == "bootstrap":
        rows = rng.integers(len(x), size=len(x))
    elif how == "twice":
        rows = np.tile(rows, 2)
    elif how == "frames":
        rows, jitter = np.repeat(rows, 4), 0.05
    elif how == "rest":
        rows, jitter = np.r_[rows, np.zeros(600, int)], 0.01
    copies = x[rows] + jitter * x.std(axis=0) * rng.normal(size=(len(rows), x.shape[1]))
    return (x[np.unique(rows)], y[np.unique(rows)]), (copies, y[rows])


@pytest.mark.parametrize("how", ["bootstrap", "twice", "frames", "rest"])
@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_repeated_rows_cost_the_regressor_little(how, method):
    x, y = load_diabetes(return_X_y=True)
    scores = [
        [
            getattr(lw.DRFNNRegressor(), method)(*rows).score(x[tested], y[tested])
            for rows in repeated(x[taught], y[taught], how)
        ]
        for taught, tested in KFold(3).split(x)
    ]
    once, often = np.mean(scores, axis=0)
    assert often > max(once - 0.05, 0.38)


@pytest.mark.parametrize("how", ["twice", "frames", "rest"])
def test_repeated_rows_do_not_make_the_classifier_too_sure(how):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2300, 6))
    y = x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=2300) > 0
    once, often = (
        np.square(lw.DRFNNClassifier().fit(*rows).predict_proba(x[300:])[:, 1] - y[300:]).mean()
        for rows in repeated(x[:300], y[:300], how)
    )
    assert (often - once) / y.var() < 0.05


def test_levels_of_an_experiment_and_dense_regions_are_no_copies():
    rng = np.random.default_rng(0)
    corners = np.tile([[0.0, 0], [0, 1], [1, 0], [1, 1]], (100, 1))
    odd = corners.sum(axis=1) % 2
    assert rmse(lw.DRFNNRegressor().fit(corners, odd + rng.normal(0, 0.3, 400)), corners, odd) < 0.1
    assert lw.DRFNNClassifier().fit(corners, odd).score(corners, odd) == 1
    radii, x = rng.uniform(0, 2, 2000), rng.normal(size=(2000, 14))
    x *= (radii / np.linalg.norm(x, axis=1))[:, None]
    grades = np.exp(-(radii**2))
    assert lw.DRFNNRegressor(6).fit(x[:1500], grades[:1500]).score(x[1500:], grades[1500:]) > 0.95


def test_scarce_noisy_samples_among_idle_inputs():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (1300, 8))
    y = hill_heights(x)
    model = lw.DRFNNRegressor().fit(x[:300], y[:300] + rng.normal(0, 0.1, 300))
    assert rmse(model, x[300:], y[300:]) < 0.06


def conclusions(model, points):
    pairs = zip(model.rules_, points, strict=True)
    return np.array([rule.constant + (point - rule.centre) @ rule.slopes for rule, point in pairs])


def where_rules_fire_most(model, x):
    return np.array([rule.centre for rule in model.rules_]), x[model.rule_shares(x).argmax(axis=0)]


@pytest.mark.parametrize("rules", [3, 20])
@pytest.mark.parametrize("seed", range(4))
def test_a_rule_concludes_what_the_network_answers_where_it_fires_most(rules, seed):
    angles = np.random.default_rng(seed).uniform(0, 120, (1000, 2))
    load = np.sin(np.radians(2 * angles[:, 0])) * (300 + angles[:, 1])
    model = lw.DRFNNRegressor(rules).fit(angles[:500], load[:500])
    assert model.score(angles[500:], load[500:]) > 0.995
    places = where_rules_fire_most(model, angles[:500])
    for points, limit in zip(places, (0.2, 0.41), strict=True):
        gaps = conclusions(model, points)[:, 0] - model.predict(points)
        assert np.abs(gaps).max() < limit * load[:500].std()
    assert ((places[0] >= 0) & (places[0] <= 120)).all() and "all rules" not in model.describe()


def test_readable_rules_never_wreck_an_exact_fit():
    for seed in range(8):
        assert rmse(lw.DRFNNRegressor().fit(*hills(600, seed)), *hills(500, 9)) < 0.01


def test_a_streams_and_a_classifiers_rules_can_be_read():
    x, y = hills(2000, noise=0.1)
    model = lw.DRFNNRegressor().partial_fit(x, y)
    centres = where_rules_fire_most(model, x)[0]
    assert np.abs(conclusions(model, centres)[:, 0] - model.predict(centres)).max() < 0.5 * y.std()
    x, y = rings(600)
    model = lw.DRFNNClassifier().fit(x, y)
    for points in where_rules_fire_most(model, x):
        own = softmax(conclusions(model, points), axis=1)
        assert np.abs(own - model.predict_proba(points)).max() < 0.2


def test_free_rules_fit_more_closely_and_say_where_they_mislead():
    tied, free = (lw.DRFNNRegressor(5, readable=own).fit(*hills(600)) for own in (True, False))
    assert rmse(free, *hills(500, 1)) < rmse(tied, *hills(500, 1)) < 0.05
    assert "all rules give" in free.describe()
    assert "all rules give" in lw.DRFNNClassifier(readable=False).fit(*rings(600)).describe()


@pytest.mark.parametrize("memory", [300, 4000])
@pytest.mark.parametrize("changed", [np.negative, lambda y: y + 1, np.abs])
def test_a_stream_follows_a_sudden_change(changed, memory):
    model = lw.DRFNNRegressor(memory=memory).partial_fit(*hills(6000, noise=0.1))
    model = pickle.loads(pickle.dumps(model))
    x, y = hills(2000, 1)
    model.partial_fit(x[:1500], changed(y[:1500]) + np.random.default_rng(0).normal(0, 0.1, 1500))
    assert rmse(model, x[1500:], changed(y[1500:])) < 0.15


def test_a_stream_follows_a_slow_change_however_it_is_cut():
    x, y = hills(6000, noise=0.1)
    y += np.linspace(0, 2, 6000)
    whole, pieces = lw.DRFNNRegressor().partial_fit(x, y), lw.DRFNNRegressor()
    for rows in np.array_split(np.arange(6000), 83):
        pieces.partial_fit(x[rows], y[rows])
    assert rmse(whole, x, hill_heights(x) + 2) < 0.25
    np.testing.assert_array_equal(whole.predict(x), pieces.predict(x))


def test_a_classifier_follows_changed_labels():
    (x, y), (x_new, y_new) = rings(3000), rings(2000, 1)
    y_new = np.select([y_new == "core", y_new == "rim"], ["rim", "core"], "ring")
    model = lw.DRFNNClassifier().partial_fit(x, y, np.unique(y))
    assert model.partial_fit(x_new[:1500], y_new[:1500]).score(x_new[1500:], y_new[1500:]) > 0.88


@pytest.mark.parametrize("order", ["random", "by input", "by target", "noisier", "repeated"])
def test_nothing_is_forgotten_where_nothing_has_changed(order):
    x, y = hills(3000, noise=0.1)
    if order == "noisier":
        y[1500:] += np.random.default_rng(1).normal(0, 0.5, 1500)
    keys = {"by input": x[:, 0], "by target": y}
    rows = np.argsort(keys[order]) if order in keys else np.arange(3000)
    rows = rows // 10 if order == "repeated" else rows
    learner = Learner(2, 1, 20, 4000, False, False)
    learner.learn(x[rows], y[rows, None])
    assert len(learner.memory()[0]) == 3000


def test_pruning_and_error_reduction_keep_the_rules_few():
    x, noise = hills(1000)[0], np.random.default_rng(1).normal(0, 0.3, (1000, 1))

    def rules_without(part):
        learner = Learner(2, 1, 20, 4000, False, False, without=part)
        learner.learn(x, x[:, :1] + noise)
        return learner.network().rule_count

    assert rules_without("") + 5 < min(rules_without("pruning"), rules_without("error reduction"))
    with pytest.raises(lw.InputError, match="can do without"):
        rules_without("rules")
