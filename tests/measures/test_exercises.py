"""Naming exercises, holds, the user's own, and counting live."""

import sys
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw
from exercises import chair_stands, figure, in_a_row, jump, pulses, squats, without
from limbwise.cli import main
from scenes import camera, clock, film

sys.path.append(str(Path(__file__).parents[2] / "training"))

from generator import performer
from generator.exercises import EXERCISES as DECLARED

TEN = clock(10)


def named(motion, *stated, **options):
    return [(one.exercise, one.count) for one in lw.measure(motion, *stated, **options).sets]


def performed(name, seed=0, form=0):
    rng = np.random.default_rng(seed)
    (take,) = performer.perform(rng, [performer.script_of(rng, DECLARED[name][form])])
    return lw.Motion(take.positions, lw.JOINTS, np.arange(len(take.positions)) / 30)


def held(name, seconds=8):
    pose = performed(name).positions[:1]
    return lw.Motion(np.repeat(pose, len(clock(seconds)), axis=0), lw.JOINTS, clock(seconds))


def hugs(count=4, size=85):
    """No built-in exercise: arms that are held out ahead open wide, and close again."""
    return figure(TEN, shoulder_flexion=90, shoulder_abduction=size * pulses(TEN, count)[0])


def live_tallies(motion, **options):
    keypoints = film(motion, camera((0, 1.1, 5)), jitter=1)
    lifter, counter = (
        lw.LiveLifter(keypoints.names, keypoints.image_size),
        lw.LiveCounter(**options),
    )
    poses = filter(None, map(lifter.push, keypoints.xy, keypoints.times))
    return [(pose.time, counter.push(pose)) for pose in poses]


def test_the_catalogue_has_over_thirty_exercises_and_each_but_the_jump_has_prototypes():
    assert len(lw.EXERCISES) > 30 and lw.EXERCISES["push-up"].angle == "elbow_flexion"
    assert [name for name, one in lw.EXERCISES.items() if not len(one.prototypes.means)] == ["jump"]


@pytest.mark.parametrize(
    "name",
    [
        "squat",
        "heel slide",
        "sit-up",
        "push-up",
        "pull-up",
        "bench press",
        "overhead press",
        "dip",
        "row",
    ],
)
def test_a_new_performance_is_named_and_led_by_its_own_angle(name):
    (found,) = lw.measure(performed(name, seed=5)).sets
    assert (found.exercise, found.count, found.angle) == (name, 4, lw.EXERCISES[name].angle)


@pytest.mark.parametrize("name", ["shoulder flexion", "shoulder abduction"])
def test_an_arm_that_goes_overhead_is_named_by_its_way_there(name):
    assert named(figure(TEN, **{name.replace(" ", "_"): 10 + 160 * pulses(TEN, 4)[0]})) == [
        (name, 4)
    ]


def test_a_name_does_not_rest_on_legs_that_are_out_of_view():
    raises = figure(TEN, shoulder_abduction=10 + 150 * pulses(TEN, 4)[0])
    assert named(without(raises, ["hip", "knee", "ankle", "toe"])) == [("shoulder abduction", 4)]


@pytest.mark.parametrize(("period", "fps"), [(0.4, 60), (5, 30), (60, 10)])
def test_any_pace_counts(period, fps):
    (found,) = lw.measure(squats(clock(2 + 4 * period, fps), period=period)).sets
    assert (found.exercise, found.count) == ("squat", 4)
    assert [one.duration for one in found.repetitions] == pytest.approx([period] * 4, rel=0.1)


def test_squats_that_are_held_for_twenty_seconds_are_one_set():
    times = clock(126, 15)
    phase = (times - 1) % 25
    depth = np.clip(np.minimum(phase, 22 - phase), 0, 1) * (times > 1)
    bends = {"knee_flexion": 100, "hip_flexion": 100, "trunk_forward_lean": 35, "ankle_flexion": 35}
    found = lw.measure(figure(times, **{name: size * depth for name, size in bends.items()}))
    (squatting,) = found.sets
    assert squatting.count == 5 and not found.holds
    assert [(r.most.angle, r.least.angle) for r in squatting.repetitions] == [
        pytest.approx((100, 0), abs=2)
    ] * 5


def test_rising_from_a_seat_is_no_squat_and_the_last_rise_counts():
    assert named(chair_stands(clock(23), 5)) == [("sit to stand", 5)]


def test_jumps_are_counted_by_their_flights():
    assert named(in_a_row(*[jump(clock(3))] * 3)) == [("jump", 3)]
    assert named(jump(clock(3))) == []


def test_an_unknown_movement_is_counted_with_no_name():
    (found,) = lw.measure(hugs()).sets
    assert (found.exercise, found.count) == (None, 4) and found.angle.startswith("shoulder")


@pytest.mark.parametrize(
    ("name", "side"), [("plank", None), ("side plank", "right"), ("single-leg stance", "left")]
)
def test_a_hold_is_timed(name, side):
    (hold,) = lw.measure(in_a_row(figure(clock(2)), held(name), figure(clock(2)))).holds
    assert (hold.exercise, hold.side, hold.cut_off) == (name, side, False)
    assert hold.duration == pytest.approx(8, abs=0.2)


def test_standing_is_no_hold_even_if_one_is_stated():
    found = lw.measure(figure(TEN), "single-leg stance")
    assert not found.holds and "single-leg stance" in found.why_none


@pytest.mark.parametrize(
    ("motion", "cause"),
    [
        (figure(TEN), "keeps still"),
        (figure(clock(0.5)), "shorter than a second"),
        (without(squats(TEN), [""], 1, 9), "out of view"),
        (figure(TEN, shoulder_flexion=9 * TEN), "go out and come back"),
    ],
)
def test_it_says_why_nothing_was_measured(motion, cause):
    assert cause in lw.measure(motion).why_none


def test_a_stated_exercise_rules_however_it_is_spelt():
    raises = figure(
        TEN, shoulder_abduction=10 + 90 * pulses(TEN, 4)[0], shoulder_flexion=15 * pulses(TEN, 4)[0]
    )
    assert named(raises, "Shoulder_Scaption") == [("shoulder scaption", 4)]
    assert lw.measure(squats(TEN), "push up").why_none.startswith("No push-up was found")
    with pytest.raises(
        lw.InputError, match=r"no exercise 'sqat'; there are squat,.*timed up-and-go"
    ):
        lw.measure(raises, "sqat")


def test_an_exercise_is_learnt_from_one_take_and_survives_a_file(tmp_path):
    lw.learn_exercise("open arms", [hugs()]).save(tmp_path / "arms.exercise")
    own = lw.Exercise.load(tmp_path / "arms.exercise")
    assert own.angle.startswith("shoulder") and "knee" not in own.joints
    assert named(hugs(3, 70), catalogue=[own]) == [("open arms", 3)]
    assert named(squats(TEN), catalogue=[own]) == [("squat", 4)]


def test_a_hold_is_learnt():
    star = figure(TEN, shoulder_abduction=130, hip_abduction=25)
    own = lw.learn_exercise("star", [star], held=True)
    assert [hold.exercise for hold in lw.measure(star, catalogue=[own]).holds] == ["star"]
    assert not lw.measure(figure(TEN), catalogue=[own]).holds


@pytest.mark.parametrize(
    ("name", "takes", "cause"),
    [
        ("a", [], "1 to 64 takes"),
        ("a", [figure(TEN)], "take 1 shows no repeated"),
        ("\n", [hugs()], "one line"),
    ],
)
def test_what_cannot_be_learnt_is_refused(name, takes, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.learn_exercise(name, takes)


def test_the_commands_learn_an_exercise_and_use_it(tmp_path, capsys):
    lw.write_motion(hugs(), take := str(tmp_path / "take.npz"))
    assert main(["train", "exercise", "open arms", take, "-o", own := str(tmp_path / "own")]) == 0
    for option in ("--exercise", "--catalogue"):
        capsys.readouterr()
        assert main(["analyze", take, "-o", str(tmp_path / "out"), option, own]) == 0
        assert "Open arms" in capsys.readouterr().out
    assert main(["analyze", take, "-o", str(tmp_path / "none"), "--exercise", "bend"]) == 1
    assert not (tmp_path / "none").exists()


def test_a_live_count_keeps_up_and_never_goes_down():
    tallies = live_tallies(squats(clock(12), 5))
    counts = np.array([tally.repetitions for _, tally in tallies])
    assert (np.diff(counts) >= 0).all() and tallies[-1][1] == (5, "squat", 0)
    assert [tallies[np.argmax(counts >= n)][0] for n in range(2, 6)] == pytest.approx(
        [5, 7, 9, 11], abs=0.9
    )


def test_a_long_recording_gives_what_its_parts_do():
    part = in_a_row(squats(TEN), figure(clock(100)))
    assert named(in_a_row(*[part] * 4)) == [("squat", 4)] * 4


@pytest.mark.parametrize("name", ["cmu_13_15", "cmu_14_26", "cmu_29_05", "cmu_29_23"])
def test_lively_gestures_are_no_named_exercise(shared, name):
    positions = np.load(shared / "mocap" / "clips" / f"{name}.npy")
    found = named(lw.Motion(positions, lw.JOINTS, np.arange(len(positions)) / 30))
    assert not any(exercise for exercise, _ in found)


def test_what_is_done_between_two_rises_is_kept():
    rise, raises = (
        chair_stands(clock(3)),
        figure(clock(22), shoulder_abduction=10 + 100 * pulses(clock(22), 10)[0]),
    )
    motion = in_a_row(rise, raises, chair_stands(clock(5)).between(3, 5), rise)
    assert ("shoulder abduction", 10) in named(motion)


def test_a_set_of_jumps_ends_at_a_cut_and_has_no_name_if_another_is_stated():
    jumps = in_a_row(*[jump(clock(3))] * 4)
    assert (
        named(lw.Motion(jumps.positions, lw.JOINTS, jumps.times, cuts=jumps.times[[182]]))
        == [("jump", 2)] * 2
    )
    assert named(jumps, "curl") == [(None, 4)]


def test_a_set_that_goes_on_for_minutes_stays_one():
    assert named(squats(clock(602, 15), 300)) == [("squat", 300)]


def test_a_learnt_hold_of_the_arms_is_timed_and_needs_the_legs():
    out = figure(TEN, shoulder_abduction=90)
    own = lw.learn_exercise("arms out", [out], held=True)
    (hold,) = lw.measure(in_a_row(figure(clock(5)), out, figure(clock(5))), own).holds
    assert (hold.start, hold.end) == pytest.approx((5, 15), abs=0.2)
    with pytest.raises(lw.InputError, match="both legs"):
        lw.learn_exercise("arms out", [without(out, ["ankle"])], held=True)
