import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import gesturing
import limbwise as lw
import scenes
from limbwise.body import mannequin
from limbwise.cli import main

TIMES = scenes.clock(5)
EVERY_JOINT = ("shoulder", "elbow", "trunk", "hip", "knee")


def squats(seed=0, knee=105, **faults):
    rng = np.random.default_rng(seed)
    angles = mannequin.squatting(TIMES, rng.uniform(2, 3), knee + rng.normal(0, 3))
    angles = {name: value + rng.normal(0, 2) for name, value in angles.items()}
    for name, extra in faults.items():
        angles[name] = (
            angles.get(name, angles[name.removeprefix("left_").removeprefix("right_")]) + extra
        )
    return mannequin.pose(TIMES, angles | {"heading": rng.uniform(0, 360)})


@pytest.fixture(scope="module")
def model():
    return lw.FormModel.train([squats(seed) for seed in range(1, 5)], EVERY_JOINT)


def test_the_arms_are_free_where_the_legs_do_the_work(model):
    of_legs = lw.FormModel.train([squats(seed) for seed in range(1, 5)])
    assert of_legs.joints == ("trunk", "hip", "knee") and model.joints == EVERY_JOINT
    other_arms = squats(elbow_flexion=100, shoulder_flexion=-60)
    assert model.score(other_arms).score < 0.2 and of_legs.score(other_arms).score > 0.9
    assert of_legs.score(squats(right_knee_flexion=30)).costliest == "right_knee_flexion"


@pytest.mark.parametrize(("shoulder", "knee"), [(150, 0), (150, 50), (0, 0)])
def test_the_arms_count_where_they_lead_or_nothing_moves(shoulder, knee):
    share = 0.5 - 0.5 * np.cos(2 * TIMES)
    angles = {"shoulder_abduction": shoulder * share, "knee_flexion": knee * share}
    assert lw.FormModel.train([mannequin.pose(TIMES, angles)]).joints == EVERY_JOINT


def test_named_joints_alone_are_judged():
    knees = lw.FormModel.train([squats(1), squats(2)], ["knee", "ankle"])
    assert knees.angles == ("left_knee_flexion", "right_knee_flexion")
    assert knees.score(squats(trunk_forward_lean=30)).score > 0.85
    for joints, cause in ((["nose"], "no joint 'nose'"), (["ankle"], "other than"), ([], "name a")):
        with pytest.raises(lw.InputError, match=cause):
            lw.FormModel.train([squats()], joints)


def test_a_good_take_scores_well_as_captured_and_as_lifted(model):
    assert model.score(squats()).score > 0.9
    assert model.score(lw.lift(scenes.film(squats(), jitter=1))).score > 0.7


@pytest.mark.parametrize(
    "fault", ["left_elbow_flexion", "right_knee_flexion", "trunk_forward_lean"]
)
def test_the_score_falls_with_a_fault_and_names_it(model, fault):
    verdicts = [model.score(squats(**{fault: extra})) for extra in (0, 20, 40)]
    assert verdicts[0].score > verdicts[1].score + 0.05 > verdicts[2].score + 0.2
    assert verdicts[1].costliest == verdicts[2].costliest == fault


def test_shallow_standing_and_unrelated_takes_score_badly(model):
    shallow = model.score(squats(knee=60))
    assert shallow.reach < 0.3 and shallow.costliest.endswith(("knee_flexion", "hip_flexion"))
    assert model.score(squats().between(0, 0)).score < 0.01
    wild = mannequin.pose(
        TIMES, {"shoulder_abduction": 170, "hip_abduction": 80, "elbow_flexion": 140}
    )
    assert model.score(wild).frames.max() < 0.1


def test_the_other_side_of_the_body_counts_the_same():
    lift = 40 - 40 * np.cos(2 * TIMES)
    left, right = (
        mannequin.pose(TIMES, {f"{side}_hip_flexion": lift}) for side in ("left", "right")
    )
    model = lw.FormModel.train([left, right])
    assert [model.score(take).mirrored for take in (left, right)] == [False, True]
    assert model.score(right).score == pytest.approx(model.score(left).score)
    bent = mannequin.pose(TIMES, {"right_hip_flexion": lift, "right_knee_flexion": 35})
    assert model.score(bent).costliest == "right_knee_flexion"


def test_angles_out_of_view(model):
    armless = squats()
    armless.positions[:, 4:6] = np.nan
    verdict = model.score(armless)
    assert verdict.score > 0.9 and verdict.unseen == ("left_elbow_flexion", "right_elbow_flexion")
    faulty = squats(trunk_forward_lean=40)
    seen, faulty.positions[20:, 4] = model.score(faulty).score, np.nan
    assert model.score(faulty).score == pytest.approx(seen, abs=0.05)
    assert set(model.angles) - set(lw.FormModel.train([armless], EVERY_JOINT).angles) == {
        "left_elbow_flexion",
        "right_elbow_flexion",
    }
    for takes, cause in (([], "no takes"), ([squats().between(0, 0.05)], "take 1 has under")):
        with pytest.raises(lw.InputError, match=cause):
            lw.FormModel.train(takes)


def test_models_are_stored_and_sent_whole(model, tmp_path):
    model.save(tmp_path / "squat.form")
    for copy in (lw.FormModel.load(tmp_path / "squat.form"), pickle.loads(pickle.dumps(model))):
        assert copy.score(squats()).costs == model.score(squats()).costs
    first_version = lw.FormModel.load(Path(__file__).parents[1] / "data" / "form-1.npz")
    assert first_version.score(squats(left_elbow_flexion=40)).costliest == "left_elbow_flexion"


def test_train_and_analyze(tmp_path, capsys):
    for seed in (1, 2):
        lw.write_motion(squats(seed), tmp_path / "good" / f"{seed}.npz")
    take, model, out = tmp_path / "take.npz", str(tmp_path / "squat.npz"), tmp_path / "out"
    lw.write_motion(squats(left_elbow_flexion=40), take)
    assert main(["train", "form", str(tmp_path / "good"), "-o", str(take)]) == 1
    assert len(lw.read_motion(take)) == len(TIMES)
    assert main(["train", "form", str(tmp_path / "good"), "-o", model]) == 0
    assert "8 angles (trunk, hip, knee), as for the exercise squat" in capsys.readouterr().out
    joints = ["--judge", *EVERY_JOINT]
    assert main(["train", "form", str(tmp_path / "good"), "-o", model, *joints]) == 0
    assert main(["analyze", str(take), "--form", model, "-o", str(out)]) == 0
    assert "left elbow flexion cost most" in capsys.readouterr().out
    summary = json.loads((out / "summary.json").read_text())
    assert summary["form"]["costliest"] == "left_elbow_flexion"
    assert "squatting" in {posture["name"] for posture in summary["postures"]}
    scores = np.genfromtxt(out / "scores.csv", delimiter=",", names=True)
    assert scores["form"].mean() == pytest.approx(summary["form"]["posture"], abs=0.002)
    assert "left elbow flexion" in (out / "report.html").read_text()


def test_analyze_adds_gestures_and_survives_models_that_do_not_apply(model, tmp_path):
    script = list(gesturing.GESTURES)[:2]
    motion = gesturing.perform(script, np.random.default_rng(0))[0]
    lw.write_motion(motion, tmp_path / "whole.npz")
    lw.write_motion(
        lw.Motion(motion.positions[:, :2], lw.JOINTS[:2], motion.times), tmp_path / "part.npz"
    )
    model.save(tmp_path / "form")
    gesturing.trained().save(tmp_path / "gestures.npz")
    models = ["--form", tmp_path / "form", "--gestures", tmp_path / "gestures.npz"]
    arguments = [tmp_path / "whole.npz", tmp_path / "part.npz", *models, "-o", tmp_path]
    assert main(["analyze", *map(str, arguments)]) == 0
    whole, part = (
        json.loads((tmp_path / n / "summary.json").read_text()) for n in ("whole", "part")
    )
    assert [event["name"] for event in whole["gestures"]] == script
    assert script[0] in (tmp_path / "whole" / "report.html").read_text()
    assert part["form"] is None and any(note.startswith("No form") for note in part["notes"])


def joined(*parts):
    positions = np.concatenate(parts)
    return lw.Motion(positions, lw.JOINTS, np.arange(len(positions)) / 30)


def test_every_repetition_counts_for_reach_and_rest_does_not(model):
    deep, shallow = (scenes.squat(knee=knee).positions for knee in (105, 55))
    rest = np.repeat(deep[:1], 900, axis=0)
    assert model.score(joined(rest, deep, rest)).reach > 0.95
    assert model.score(joined(deep, *[shallow] * 5)).reach < 0.3


def test_one_stray_take_is_pointed_out_and_does_not_become_good_form():
    model = lw.FormModel.train([scenes.walk(TIMES), *(squats(seed) for seed in range(1, 6))])
    assert model.score(scenes.walk(TIMES)).score < 0.3 < 0.8 < model.score(squats()).score


def test_copies_of_takes_change_nothing():
    takes = [squats(seed, trunk_forward_lean=12 * seed) for seed in range(3)]
    again = [
        lw.Motion(
            take.positions + np.random.default_rng(0).normal(0, 0.002, take.positions.shape),
            take.names,
            take.times,
        )
        for take in takes
    ]
    once, often = lw.FormModel.train(takes), lw.FormModel.train(takes + again + takes)
    assert once.tolerances.max() > 8
    np.testing.assert_array_equal(often.tolerances, once.tolerances)
    assert often.score(squats(9)).score == once.score(squats(9)).score
