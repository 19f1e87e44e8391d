import copy
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import gesturing
import limbwise as lw
import scenes
from limbwise._core import gestures
from limbwise.gestures import cross_validate
from limbwise.gestures.options import STEPS

QUICK = {"effort": 0.15, "spotting": False}
KNOWN, LABELS = gesturing.examples(3, seed=1)
NEW, NEW_LABELS = gesturing.examples(5, seed=2)


def arrays(motions):
    return [motion.positions for motion in motions]


def moved(motion, positions):
    return lw.Motion(positions, motion.names, motion.times)


def quick(**options):
    return lw.GestureClassifier(0, **QUICK | options)


@pytest.fixture(scope="module")
def on_arrays():
    return quick().fit(arrays(KNOWN), LABELS)


def test_new_performances_are_named_with_confidence():
    found = gesturing.trained().classify(NEW)
    assert list(found.labels) == list(NEW_LABELS)
    assert found.known.all() and found.probabilities.max(axis=1).min() > 0.9


def test_vector_levels_agree():
    found = []
    for level in lw.vector_levels():
        lw.set_vector_level(level)
        found.append(gesturing.trained().classify(NEW).familiarity)
    np.testing.assert_allclose(found[0], found[-1], atol=1e-4)


@pytest.mark.parametrize("without", [(), "ensemble"])
def test_a_seed_gives_one_model_on_any_number_of_threads(without):
    def content(seed, threads):
        lw.set_threads(threads)
        options = lw.GestureOptions(seed=seed, effort=0.03, without=without)
        return lw.GestureModel.train(KNOWN, LABELS, options)._core.content()

    assert content(5, threads=1) == content(5, threads=3) != content(6, threads=1)


def test_place_size_and_heading_do_not_matter():
    rng, model = np.random.default_rng(0), gesturing.trained()
    for motion in NEW[::4]:
        cos, sin = np.cos(angle := rng.uniform(0, 7)), np.sin(angle)
        turned = motion.positions @ [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]
        other = moved(motion, turned * 10 ** rng.uniform(-3, 3) + rng.normal(0, 1e5, 3))
        assert np.ptp(model.classify([motion, other]).familiarity) < 1e-3


@pytest.mark.parametrize("manner", [{"fps": 12}, {"fps": 240}, {"rest": 20}])
def test_rate_and_idle_ends_do_not_matter(manner):
    motions, labels = gesturing.examples(1, seed=3, **manner)
    found = gesturing.trained().classify(motions)
    assert list(found.labels) == list(labels) and found.known.all()


def test_the_moving_extent_is_found_through_gaps():
    motion, [(_, start, end)] = gesturing.perform(["squat"], np.random.default_rng(0), rest=5)
    motion.positions[:20] = motion.positions[::3, 4] = np.nan
    found = gestures.moving_extent((motion.times, motion.positions))
    assert found == pytest.approx((start, end), abs=0.25)


def with_gaps(motions, rng):
    for motion in motions:
        positions = motion.positions.copy()
        positions[rng.random(positions.shape[:2]) < 0.3] = np.nan
        positions[rng.integers(len(motion) - 5) :][:5] = np.nan
        positions[:, rng.integers(12, 18)] = np.nan
        yield moved(motion, positions)


def test_gaps_in_training_and_prediction():
    rng = np.random.default_rng(0)
    assert quick().fit(with_gaps(KNOWN, rng), LABELS).score(with_gaps(NEW, rng), NEW_LABELS) == 1


def test_a_gesture_whose_limb_is_hidden_is_unknown():
    positions = NEW[5].positions.copy()
    positions[:, [2, 4]] = np.nan  # the left arm, which is the one that moves
    assert not gesturing.trained().classify([moved(NEW[5], positions)]).known[0]


def test_untaught_movements_and_stillness_are_unknown(tmp_path):
    gesturing.trained().save(tmp_path / "model")
    kicks, _ = gesturing.examples(3, seed=0, names=["kick"])
    clips = [NEW[0], *kicks, NEW[0].between(0, 0.3)]
    asking = lw.GestureClassifier.load(tmp_path / "model", unknown="something else")
    assert list(asking.predict(clips)) == ["bow"] + ["something else"] * 4
    assert set(asking.set_params(unknown=None).predict(clips)) <= set(LABELS)
    with pytest.raises(lw.InputError, match="also the name of a class"):
        asking.set_params(unknown="bow").predict(clips)


def test_confidence_follows_accuracy_when_labels_are_unreliable():
    motions, labels = gesturing.examples(30, seed=4, names=["bow", "squat"])
    guessed = np.random.default_rng(0).permutation(labels)
    doubtful, sure = (
        quick(effort=0.3).fit(motions, y).predict_proba(NEW[:5]) for y in (guessed, labels)
    )
    assert doubtful.max(axis=1).mean() < 0.72 and sure.max(axis=1).mean() > 0.9


def test_bones_and_sides_are_found_without_names():
    order = np.random.default_rng(0).permutation(18)
    core = quick(effort=0.01).fit([a[:, order] for a in arrays(KNOWN)], LABELS).model_._core
    names = [lw.JOINTS[order[source]] for source in core.sources]
    twins = {name: names[twin] for name, twin in zip(names, core.twins, strict=True)}
    parents = {name: names[parent] for name, parent in zip(names, core.parents, strict=True)}
    assert all(twins[name] == name.replace("left", "right") for name in names if "left" in name)
    assert twins["head"] == "head"
    assert (parents["left_wrist"], parents["right_toe"]) == ("left_elbow", "right_ankle")


def test_the_other_side_is_learnt_unless_it_is_another_gesture():
    one_sided = quick().fit(*gesturing.examples(3, 0, ["bow", "left arm", "squat"]))
    right_arms = NEW[10:15]
    assert one_sided.predict_proba(right_arms)[:, 1].min() > 0.9
    assert gesturing.trained().classify(right_arms).probabilities[:, 1].max() < 0.05


def test_keypoints_in_two_dimensions():
    def filmed(motions):
        for motion in motions:
            x, _, z = motion.positions[0, 0] - motion.positions[0, 1]
            yield scenes.film(motion, scenes.camera((-14 * z, 1, 14 * x)))

    assert quick().fit(filmed(KNOWN), LABELS).score(filmed(NEW), NEW_LABELS) == 1


def test_the_path_of_one_point():
    rng = np.random.default_rng(0)

    def circle(sense):
        angles = sense * np.linspace(0, 6, rng.integers(20, 60))
        return np.c_[np.cos(angles), np.sin(angles)][:, None] * rng.uniform(1, 99) + rng.random(2)

    senses = [1, -1] * 3
    classifier = quick(unknown="?").fit(map(circle, senses), senses)
    assert list(classifier.predict([*map(circle, senses), np.ones((9, 1, 2))])) == [*senses, "?"]


def test_single_poses_are_named_but_not_spotted():
    def peaks(motions):
        return [positions[len(positions) // 2][None] for positions in arrays(motions)]

    classifier = quick(spotting=True).fit(peaks(KNOWN), LABELS)
    assert classifier.score(peaks(NEW), NEW_LABELS) == 1
    with pytest.raises(lw.InputError, match="single poses"):
        classifier.spot(NEW[0].positions)


def test_one_example_of_each_is_enough(vector_level):
    assert quick().fit(KNOWN[::3], LABELS[::3]).score(NEW, NEW_LABELS) == 1


@pytest.mark.parametrize("step", [step for step in STEPS if step != "networks"])
def test_each_step_can_be_left_out(step, on_arrays):
    without = quick(without=[step]).fit(arrays(KNOWN), LABELS)
    assert without.score(arrays(NEW), NEW_LABELS) >= 0.9
    assert not np.allclose(*(c.predict_proba(arrays(NEW)) for c in (without, on_arrays)))


def test_joints_go_by_name():
    model, motion = gesturing.trained(), NEW[0]
    positions = np.concatenate([motion.positions, motion.positions[:, :1]], axis=1)
    reordered = lw.Motion(positions[:, ::-1], [*lw.JOINTS, "nose"][::-1], motion.times)
    assert np.ptp(model.classify([motion, reordered]).familiarity) == 0
    with pytest.raises(lw.InputError, match=r"clip 1: .*lacks.*head_top"):
        model.classify([motion, lw.Motion(motion.positions[:, :17], lw.JOINTS[:17], motion.times)])
    with pytest.raises(lw.InputError, match="go by name"):
        model.classify([motion.positions])
    some = quick(joints=lw.JOINTS[:12]).fit(KNOWN, LABELS)
    assert (
        some.predict([lw.Motion(motion.positions[:, :12], lw.JOINTS[:12], motion.times)]) == "bow"
    )


def test_any_memory_layout_gives_the_same(on_arrays):
    clip = NEW[0].positions.astype(np.float32)
    frozen = np.asfortranarray(clip)
    frozen.flags.writeable = False
    found = on_arrays.predict_proba([clip, frozen, clip.repeat(2, axis=0)[::2], clip.tolist()])
    assert np.ptp(found, axis=0).max() == 0
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-12)
    assert on_arrays.predict_proba([]).shape == (0, 4)


@pytest.mark.parametrize(
    ("clip", "cause"),
    [
        (np.zeros((0, 18, 3)), "no frames"),
        (np.full((9, 18, 3), np.nan), "shows no body"),
        (np.zeros((9, 18, 3)), "shows no body"),
        (NEW[0].positions[:, :15], "15 joints in 3D; expected 18 joints in 3D"),
        (NEW[0].positions[..., :2], "18 joints in 2D"),
        (np.ones((9, 18, 4)), "2 or 3 coordinates"),
        (np.ones((9, 54)), "shape"),
        (NEW[0].positions + np.inf, "infinite"),
        (NEW[0].positions * 1e30, "beyond"),
        (NEW[0], "name"),
    ],
)
def test_a_bad_clip_is_named(on_arrays, clip, cause):
    clips = [NEW[0].positions, clip]
    with pytest.raises(lw.InputError, match=f"clip 1: .*{cause}"):
        on_arrays.predict(clips)
    with pytest.raises(lw.InputError, match=cause):
        quick().fit(clips, [0, 1])


@pytest.mark.parametrize(
    ("clips", "labels", "options", "cause"),
    [
        (KNOWN, ["wave"] * 12, {}, "only one class"),
        ([], [], {}, "no clips"),
        (KNOWN, LABELS[1:], {}, "there are 12 clips"),
        (KNOWN[:2], [0.5, np.nan], {}, "whole numbers"),
        (KNOWN[:2], ["a", None], {}, "all text"),
        (KNOWN[0], ["a"], {}, "list of clips"),
        (KNOWN, LABELS, {"effort": 0}, "effort"),
        (KNOWN, LABELS, {"without": ["magic"]}, "no step"),
        (KNOWN, LABELS, {"without": ["dense", "similarity"]}, "both"),
        (KNOWN, LABELS, {"without": ["kernels", "networks"]}, "both"),
        (KNOWN, LABELS, {"without": ["networks", "prelu"]}, "without networks"),
        (KNOWN, LABELS, {"joints": ["tail"]}, "tail"),
    ],
)
def test_a_bad_request_is_explained(clips, labels, options, cause):
    with pytest.raises(lw.InputError, match=cause):
        quick(**options).fit(clips, labels)


def test_progress_is_reported_and_can_stop_training():
    reports = []
    quick(effort=0.3).fit(KNOWN, LABELS, progress=lambda *report: reports.append(report))
    assert len(reports) > 1 and reports == sorted(reports) and reports[-1][0] == reports[-1][1]
    with pytest.raises(ZeroDivisionError):
        quick().fit(KNOWN, LABELS, progress=lambda *_: 1 / 0)


def test_it_works_with_scikit_learn(on_arrays):
    assert cross_val_score(quick(), KNOWN, LABELS, cv=2).mean() == 1
    clips = arrays(NEW)
    assert (copy.deepcopy(on_arrays).predict_proba(clips) == on_arrays.predict_proba(clips)).all()
    with pytest.raises(NotFittedError):
        clone(on_arrays).predict(clips)


def test_the_package_does_not_import_scikit_learn():
    code = "import sys, limbwise.cli; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_cross_validation_tests_each_clip_on_a_model_that_has_not_seen_it():
    motions, labels = gesturing.examples(4, seed=5, names=["bow", "squat", "kick"])
    labels[0] = "squat"
    confusion = cross_validate(motions[:9], labels[:9], lw.GestureOptions(effort=0.15), folds=5)
    assert list(confusion.classes) == ["bow", "kick", "squat"]
    assert confusion.predicted[0] == 0 and confusion.predicted[8] == -1
    assert confusion.counts.sum(axis=1).tolist() == [3, 0, 5]
    assert cross_validate(motions[3:5], labels[3:5]) is None
