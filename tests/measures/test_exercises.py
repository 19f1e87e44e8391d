"""Naming exercises, holds, the user's own, and counting live."""

import sys
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw
from exercises import (
    chair_stands,
    eased,
    figure,
    in_a_row,
    jump,
    jumping_jacks,
    moved,
    pulses,
    raised,
    run,
    squats,
    walk,
    without,
)
from limbwise.analysis.demo import workout
from limbwise.body import mannequin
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
    pose = performed(name, form=name == "single-leg stance").positions[:1]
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


def sliding(times, bent, **more):
    """Lying on the back, with the right heel drawn up by the share `bent`."""
    legs = {"right_hip_flexion": 60 * bent, "right_knee_flexion": 4 + 120 * bent}
    return figure(times, trunk_forward_lean=-90, **legs, **more)


def test_a_stated_repetition_that_is_held_and_then_cut_off_is_read_from_its_rest():
    bent = eased(TEN, 3, 4.5) - eased(TEN, 9.3, 11)
    (found,) = lw.measure(sliding(TEN, bent), "heel slide").sets
    (one,) = found.repetitions
    assert (one.side, one.cut_off, one.peak) == ("right", True, pytest.approx(124, abs=1))
    assert named(sliding(TEN, eased(TEN, 3, 4.5)), "heel slide") == []


def test_a_gesture_that_ends_as_a_leg_starts_to_move_is_no_repetition_of_that_leg():
    arm = 70 * (eased(TEN, 2, 3) - eased(TEN, 3, 5))
    motion = sliding(TEN, eased(TEN, 3.6, 5), left_elbow_flexion=arm)
    hidden = np.outer(TEN < 2.5, [name in ("right_knee", "right_ankle") for name in motion.names])
    status = np.where(hidden, lw.Status.INFERRED, lw.Status.SEEN).astype(np.uint8)
    assert named(lw.Motion(motion.positions, motion.names, TEN, status=status), "heel slide") == []


def test_rising_from_a_seat_is_no_squat_and_the_last_rise_counts():
    assert named(chair_stands(clock(23), 5)) == [("sit to stand", 5)]


def test_jumps_are_counted_by_their_flights():
    assert named(in_a_row(*[jump(clock(3))] * 3)) == [("jump", 3)]
    assert named(jump(clock(3))) == []


def step_ups(count=4, period=5):
    """The left foot goes onto a step of 25 cm, the body follows, and both come down again."""
    times = clock(1 + count * period)
    phase = np.where(times < count * period, times % period, 0)
    up = eased(phase, 1.5, 2.3) - eased(phase, 2.8, 3.6)
    bent = eased(phase, 0.6, 1.4) - eased(phase, 3.7, 4.5) - up
    return raised(
        figure(
            times,
            left_hip_flexion=70 * bent,
            left_knee_flexion=75 * bent,
            trunk_forward_lean=8 * bent,
        ),
        0.25 * up,
    )


def test_a_step_up_counts_once_for_the_way_up_and_the_way_down():
    (found,) = lw.measure(step_ups()).sets
    assert (found.exercise, found.count) == ("step-up", 4)
    assert [one.range for one in found.repetitions] == pytest.approx([75] * 4, abs=3)
    assert live_tallies(step_ups())[-1][1].repetitions == 4


def test_shallow_heel_raises_count():
    assert named(figure(TEN, ankle_flexion=-16 * pulses(TEN, 4)[0])) == [("heel raise", 4)]


def test_one_small_sway_of_the_arms_is_no_repetition():
    assert named(figure(clock(4), shoulder_flexion=-17 * pulses(clock(4), 1)[0])) == []


def test_arms_that_flail_for_a_moment_are_no_set():
    times = clock(1.6)
    flail, number = pulses(times, 2, 0.6, 0.3)
    arms = {
        "shoulder_flexion": 20 + flail * np.where(number == 0, 60, 30),
        "shoulder_abduction": 50 * times * (1 + flail),
        "elbow_flexion": 30 + 50 * flail,
    }
    assert named(figure(times, **arms, left_hip_abduction=15 * times)) == []


def test_two_jumping_jacks_count_though_other_movement_follows():
    times = clock(3)
    turning = {
        "trunk_forward_lean": 30 * times,
        "shoulder_flexion": 50 * times,
        "knee_flexion": 25 * times,
        "hip_flexion": 40 * times,
    }
    motion = in_a_row(jumping_jacks(clock(3.1), 2), figure(times, **turning), figure(clock(1)))
    assert named(motion) == [("jumping jack", 2)]


def test_strokes_that_are_each_different_and_off_any_beat_are_no_set():
    times, rng = clock(40), np.random.default_rng(0)
    phase = np.interp(times, np.cumsum(rng.uniform(0.7, 2.5, 60)) - 2.5, np.arange(60))
    stroke = 0.5 - 0.5 * np.cos(2 * np.pi * phase)

    def varied(usual, spread):
        return stroke * rng.normal(usual, spread, 60)[phase.astype(int)]

    wiping = {"right_shoulder_abduction": varied(45, 20), "right_elbow_flexion": 60 + varied(0, 39)}
    assert named(figure(times, right_shoulder_flexion=70 + varied(0, 26), **wiping)) == []


def test_knees_that_are_lifted_in_turn_count_each():
    lift, number = pulses(clock(14), 8, 1.5)
    angles = {
        f"{side}_{joint}_flexion": 90 * lift * (number % 2 == own)
        for own, side in enumerate(("left", "right"))
        for joint in ("hip", "knee")
    }
    assert named(figure(clock(14), **angles)) == [("knee lift", 8)]


def test_a_repetition_that_goes_another_way_counts_on_the_beat():
    out, number = pulses(clock(14), 6)
    odd = number == 3
    arm = {"left_shoulder_abduction": 80 * out * ~odd, "left_shoulder_flexion": -30 * out * odd}
    assert [count for _, count in named(figure(clock(14), **arm))] == [6]


def test_an_arm_that_is_raised_just_before_squats_is_no_squat():
    motion = workout.workout(workout.arm_raises(1, "right_"), workout.squats(105, 108, 103))
    assert named(motion)[-1] == ("squat", 3)


@pytest.mark.parametrize(("knee", "lean", "arms"), [(45, 15, 0), (60, 25, 90), (75, 35, 90)])
def test_a_shallow_squat_is_no_deadlift(knee, lean, arms):
    times = clock(10)
    depth = 0.5 - 0.5 * np.cos(2 * np.pi * times / 2.5)
    angles = {"knee_flexion": knee, "ankle_flexion": 0.4 * knee, "hip_flexion": 0.6 * knee + lean}
    angles |= {"trunk_forward_lean": lean, "shoulder_flexion": arms or lean}
    motion = mannequin.pose(times, {name: size * depth for name, size in angles.items()})
    assert named(motion) == [("squat", 4)]


def test_a_set_does_not_run_on_into_another_exercise_at_the_same_pace():
    times = clock(18)
    out, number = pulses(times, 8)
    arms = {
        "shoulder_abduction": 10 + 120 * out * (number < 4),
        "elbow_flexion": 120 * out * (number >= 4),
    }
    assert named(figure(times, **arms)) == [("shoulder abduction", 4), ("curl", 4)]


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


@pytest.mark.parametrize("gait", [run(clock(12)), walk(12)], ids=["run", "walk"])
def test_steps_on_a_treadmill_are_not_counted_live(gait):
    travel = gait.positions[:, 6:8].mean(axis=1) * [1, 0, 1]
    tallies = live_tallies(in_a_row(moved(gait, -travel), squats(TEN)))
    assert not any(tally.repetitions for time, tally in tallies if time < 13)
    assert tallies[-1][1] == (4, "squat", 0)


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
