import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import limbwise as lw
from fuzzy_tasks import hills, rings, rmse

DATA = Path(__file__).parents[1] / "data"


@parametrize_with_checks([lw.DRFNNRegressor(), lw.SOFNNRegressor(), lw.DRFNNClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_refinement_beats_online_learning_and_the_baseline(vector_level):
    models = lw.DRFNNRegressor(12), lw.DRFNNRegressor(12, refine=False), lw.SOFNNRegressor(12)
    refined, online, baseline = (rmse(m.fit(*hills(600)), *hills(600, 1)) for m in models)
    assert refined < 0.01 and 3 * refined < min(online, baseline) and max(online, baseline) < 0.2
    assert all(model.n_rules_ <= 12 for model in models)


def test_noise_is_not_fitted_and_a_line_needs_one_rule():
    assert rmse(lw.DRFNNRegressor().fit(*hills(500, noise=0.3)), *hills(500, 1)) < 0.13
    x, _ = hills(400)
    line = lw.DRFNNRegressor().fit(x, 3 * x[:, 0] - x[:, 1] + 7)
    assert line.n_rules_ == 1
    np.testing.assert_allclose(line.predict([[50, -20]]), 177, rtol=1e-4)
    noise = np.random.default_rng(0).normal(size=400)
    assert lw.DRFNNRegressor().fit(x, noise).predict(hills(400, 1)[0]).std() < 0.25


def test_many_outputs_take_the_first_order_path():
    (x, y), (x_new, y_new), shifts = hills(800), hills(300, 1), np.linspace(0, 1, 40)
    model = lw.DRFNNRegressor().fit(x, np.sin(2 * y[:, None] + shifts))
    assert model.n_rules_ * (3 * 40 + 4) > 1200
    assert rmse(model, x_new, np.sin(2 * y_new[:, None] + shifts)) < 0.05


def test_a_stream_gives_the_same_model_however_it_is_cut():
    x, y = hills(700)
    whole, pieces = lw.DRFNNRegressor(memory=200).partial_fit(x, y), lw.DRFNNRegressor(memory=200)
    for rows in np.split(np.arange(700), [1, 2, 3, 100, 101, 650]):
        pieces.partial_fit(x[rows], y[rows])
    np.testing.assert_array_equal(whole.predict(x), pieces.predict(x))


def test_a_sorted_stream_is_not_forgotten_and_can_be_consolidated():
    x, y = hills(6000)
    order = np.argsort(x[:, 0])
    model = lw.DRFNNRegressor(12, memory=500).partial_fit(x[order], y[order])
    assert rmse(model, *hills(500, 1)) < 0.12
    assert rmse(model.consolidate(), *hills(500, 1)) < 0.02


def test_learning_on_after_fit_keeps_what_was_learnt():
    model = lw.DRFNNRegressor(12).fit(*hills(600)).partial_fit(*hills(600, 2))
    assert rmse(model, *hills(500, 1)) < 0.03
    classifier = lw.DRFNNClassifier().fit(*rings(600)).partial_fit(*rings(600, 2))
    assert classifier.score(*rings(500, 1)) > 0.94


def test_a_long_streams_state_stays_bounded():
    model = lw.DRFNNRegressor(2, memory=16).partial_fit(*hills(80_000))
    assert len(model.history_["samples"]) <= 4096 and model.history_["samples"][-1] > 79_000
    assert len(pickle.dumps(model)) < 250_000


def test_classes_get_probabilities_that_mean_what_they_say():
    def sample(seed):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-2, 2, (3000, 2))
        chance = 0.5 + 0.45 * np.sin(2 * x[:, 0])
        return x, rng.random(3000) < chance, chance

    x, _, chance = sample(1)
    found = lw.DRFNNClassifier().fit(*sample(0)[:2]).predict_proba(x)
    assert np.abs(found[:, 1] - chance).mean() < 0.05
    online = lw.DRFNNClassifier().partial_fit(*rings(1500), classes=["core", "rim", "ring"])
    assert online.score(*rings(500, 1)) > 0.9
    with pytest.raises(lw.InputError, match="label moat"):
        online.partial_fit(x[:1], np.array(["moat"]))


@pytest.mark.parametrize("scale", [1e-200, 1e-9, 1e9, 1e200])
def test_units_do_not_matter(scale):
    (x, y), (x_new, y_new) = hills(400), hills(400, 1)
    model = lw.DRFNNRegressor(10).fit((x + 1000) * [scale, 1], y / scale)
    assert np.abs(model.predict((x_new + 1000) * [scale, 1]) * scale - y_new).mean() < 0.02


@pytest.mark.parametrize("kind", [lw.DRFNNRegressor, lw.SOFNNRegressor])
def test_constant_and_duplicate_columns_and_one_sample(kind):
    x, y = hills(500)
    padded = np.c_[x, x[:, 0], np.full(500, 0.1) * 3, np.zeros(500)]
    model = kind().fit(padded, y)
    assert rmse(model, padded, y) < 0.2
    np.testing.assert_array_equal(
        model.predict(padded), model.predict(padded + [0, 0, 0, 5, 5] * np.ones(5))
    )
    assert kind().fit([[1, 2]], [7]).predict([[1, 2], [90, -4]]).tolist() == [7, 7]
    assert kind().fit(x, np.full(500, 2.5)).predict(x[:2]).tolist() == [2.5, 2.5]
    assert np.isfinite(model.predict(np.full((1, 5), 1e299))).all()


def test_a_wild_sample_does_not_break_a_stream():
    x, y = hills(400)
    x[200], y[300] = 1e250, -1e250
    assert np.isfinite(lw.DRFNNRegressor().partial_fit(x, y).predict(x)).all()


def test_bad_input_is_named_and_changes_nothing():
    x, y = hills(100)
    model, spoilt = lw.DRFNNRegressor().fit(x, y), x.copy()
    before, spoilt[40, 1] = model.predict(x), np.nan
    for call in (model.predict, lambda bad: model.partial_fit(bad, y)):
        with pytest.raises(lw.InputError, match="X contains NaN, in row 40, column 1"):
            call(spoilt)
    with pytest.raises(ValueError, match="NaN"):
        lw.DRFNNRegressor().fit(spoilt, y)
    with pytest.raises(lw.InputError, match="differ in length"):
        model.partial_fit(x, y[1:])
    np.testing.assert_array_equal(model.predict(x), before)
    for settings in (
        {"max_rules": 0},
        {"max_rules": 2.5},
        {"memory": 3},
        {"refine": "yes"},
        {"readable": 1},
    ):
        with pytest.raises(lw.InputError, match=next(iter(settings))):
            lw.DRFNNRegressor(**settings).fit(x, y)
    with pytest.raises(lw.InputError, match="1000 inputs"):
        lw.DRFNNRegressor().fit(np.ones((2, 1001)), [0, 1])


def test_results_do_not_depend_on_threads_or_layout():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 8))
    y, many, answers = np.sin(x[:, :4]).prod(axis=1), rng.normal(size=(5000, 8)), []
    for threads in (1, 3):
        lw.set_threads(threads)
        model = lw.DRFNNRegressor(14).fit(x, y)
        answers.append(model.predict(many))
    np.testing.assert_array_equal(*answers)
    np.testing.assert_array_equal(model.predict(np.asfortranarray(many)[::3]), answers[0][::3])


def test_threads_may_feed_one_model():
    model = lw.DRFNNRegressor(5, memory=100).partial_fit(*hills(50))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: model.partial_fit(*hills(200, seed)), range(8)))
    assert 1630 < model.history_["samples"][-1] <= 1650


def test_the_public_rules_are_the_whole_model():
    x, y = hills(300)
    x = x * [30, 0.01] + [90, 1]
    model = lw.DRFNNRegressor(5).fit(x, 10 * y + 3)
    strengths = np.array(
        [np.exp(-0.5 * (((x - r.centre) / r.width) ** 2).sum(1)) for r in model.rules_]
    )
    outputs = np.array([(r.constant + (x - r.centre) @ r.slopes)[:, 0] for r in model.rules_])
    np.testing.assert_allclose(model.rule_shares(x), (strengths / strengths.sum(0)).T, atol=1e-9)
    np.testing.assert_allclose(model.predict(x), (strengths * outputs).sum(0) / strengths.sum(0))


def test_rules_read_in_the_inputs_own_names_and_units():
    knee = np.linspace(60, 120, 61)
    model = lw.DRFNNRegressor().fit(np.c_[knee, 0 * knee], 2 * knee + 5)
    text = model.describe(["knee", "unused"], ["load"], {"knee": "°", "load": "N"})
    assert re.fullmatch(
        r"1\. IF knee is 90° ± \d+° THEN load = 185(\.\d)? N \+ 2 \* \(knee - 90\)", text
    )
    assert re.search(
        r"THEN (core|ring|rim) \(\d+%\)", lw.DRFNNClassifier().fit(*rings(300)).describe()
    )
    with pytest.raises(lw.InputError, match="2 names"):
        model.describe(["knee"])


def test_rules_and_history_plot(tmp_path):
    model = lw.DRFNNRegressor(4).fit(*hills(200))
    figure = model.plot_rules([r"$\frac$", "b"], "m")
    assert [len(axes.collections) for axes in figure.axes] == [model.n_rules_] * 2
    figure.savefig(tmp_path / "rules.png")
    kept = model.plot_history().axes[0].lines[-1].get_ydata()
    np.testing.assert_array_equal(kept, model.history_["grown"] - model.history_["pruned"])


@pytest.mark.parametrize(
    ("kind", "data"),
    [(lw.DRFNNRegressor, hills), (lw.SOFNNRegressor, hills), (lw.DRFNNClassifier, rings)],
)
def test_a_saved_model_answers_the_same_and_holds_samples_only_if_asked(kind, data, tmp_path):
    (x, y), path = data(200), tmp_path / "model.npz"
    model = kind(5).fit(x, y)
    model.save(path)
    assert x[7].tobytes() not in path.read_bytes()
    loaded = kind.load(path)
    np.testing.assert_array_equal(loaded.predict(x), model.predict(x))
    assert (loaded.get_params(), loaded.describe()) == (model.get_params(), model.describe())
    with pytest.raises(lw.InputError, match="without its memory"):
        loaded.partial_fit(x, y)
    model.save(path, with_memory=True)
    assert kind.load(path).partial_fit(x, y).history_["samples"][-1] > 370


def test_a_version_1_file_still_opens():
    model = lw.DRFNNClassifier.load(DATA / "fuzzy-1.npz")
    assert not model.readable
    assert model.predict([[0, 0], [0, 1.2], [-2, 0]]).tolist() == ["core", "ring", "rim"]
    assert model.partial_fit(*rings(50)).score(*rings(200, 1)) > 0.85


def test_damaged_and_foreign_files_are_refused(tmp_path):
    arrays, path = dict(np.load(DATA / "fuzzy-1.npz")), tmp_path / "a.npz"
    with pytest.raises(lw.InputError, match="holds a DRFNNClassifier"):
        lw.DRFNNRegressor.load(DATA / "fuzzy-1.npz")
    changes = [
        {name: value[1:]} for name, value in arrays.items() if value.ndim and name != "history"
    ]
    changes += [
        {"widths": -arrays["widths"]},
        {"weights": arrays["weights"] * np.nan},
        {"version": 2},
    ]
    for change in changes:
        np.savez(path, **arrays | change)
        with pytest.raises(lw.InputError, match=r"a\.npz"):
            lw.DRFNNClassifier.load(path)


def test_scikit_learn_is_imported_only_when_used():
    code = "import sys, limbwise; limbwise.posture_rules(); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_long_noisy_stream_does_not_get_worse():
    model = lw.DRFNNRegressor(12, memory=1000).partial_fit(*hills(3000, noise=0.1))
    early = rmse(model, *hills(500, 1))
    assert rmse(model.partial_fit(*hills(40_000, 2, noise=0.1)), *hills(500, 1)) < 1.3 * early


def test_skewed_columns_give_no_wild_answers():
    for seed in range(3):
        x = np.random.default_rng(seed).lognormal(0, 1.5, (1500, 3))
        y = np.log(x).sum(axis=1)
        assert lw.DRFNNRegressor().fit(x[:1000], y[:1000]).score(x[1000:], y[1000:]) > 0.6
