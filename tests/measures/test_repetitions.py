"""Repetitions and their symmetry."""

import json

import numpy as np
import pytest

import limbwise as lw
from exercises import figure, in_a_row, jumping_jacks, lunges, pulses, squats, uneven, walk, without
from limbwise.body import mannequin
from limbwise.measures import measure
from scenes import camera, changed, clock, film

TEN = clock(10)


def counts(motion):
    return [found.count for found in measure(motion).sets]


@pytest.mark.parametrize("times", [*(clock(10, fps) for fps in (10, 24, 29.97, 240)), uneven(10)])
def test_squats_measure_alike_at_any_rate(times):
    motion = squats(times)
    found = measure(motion)
    (squatting,) = found.sets
    assert (squatting.angle, squatting.count) == ("knee_flexion", 4)
    for number, one in enumerate(squatting.repetitions):
        expected = np.array([1, 2, 3]) + 2 * number
        assert [one.start, one.turn, one.end] == pytest.approx(expected, abs=0.08)
        assert one.duration == pytest.approx(2, abs=0.1)
        assert (one.peak, one.range) == pytest.approx((100, 96), abs=1.5)
        assert one.depth == pytest.approx(np.ptp(motion.joint("left_hip")[:, 1]), abs=0.01)
        assert one.ranges["trunk_forward_lean"] == pytest.approx(35, abs=1)
        assert one.side is None and one.margin is None and not (one.inferred or one.cut_off)
    assert not (found.walks or found.jumps or found.sit_to_stands)


def test_rests_are_no_part_of_a_repetition():
    (found,) = measure(squats(clock(16), 3, rest=3)).sets
    assert [one.duration for one in found.repetitions] == pytest.approx([2] * 3, abs=0.1)


def test_one_squat_counts():
    assert counts(squats(clock(4), 1)) == [1]


def test_a_repetition_counts_once_its_turn_is_in_view():
    motion = squats(TEN)
    (found,) = measure(motion.between(1.8, 8.3)).sets
    assert [one.cut_off for one in found.repetitions] == [True, False, False, True]
    assert counts(motion.between(2.5, 7.5)) == [2]


def test_sitting_down_afterwards_is_no_repetition():
    assert counts(in_a_row(squats(TEN), figure(clock(3), knee_flexion=90, hip_flexion=90))) == [4]


@pytest.mark.parametrize(
    ("moving", "size", "held", "angle", "side"),
    [
        ("right_shoulder_abduction", 120, {}, "shoulder_abduction", "right"),
        ("left_shoulder_flexion", -40, {}, "shoulder_flexion", "left"),
        ("elbow_flexion", 120, {}, "elbow_flexion", None),
        ("left_hip_flexion", 70, {}, "hip_flexion", "left"),
        ("left_knee_flexion", -80, {"hip_flexion": 90, "knee_flexion": 90}, "knee_flexion", "left"),
    ],
)
def test_the_leading_angle_and_side_are_named(moving, size, held, angle, side):
    curve = held.get(angle, 0) + size * pulses(TEN, 3, rest=1)[0]
    found = measure(figure(TEN, **held, **{moving: curve}))
    (exercise,) = found.sets
    assert (exercise.angle, exercise.count) == (angle, 3)
    for one in exercise.repetitions:
        assert one.side == side and one.depth is None
        assert one.peak == pytest.approx(held.get(angle, 0) + size, abs=2)
    assert bool(found.symmetry) == (side is None)


def test_shoulder_rotation_is_measured_about_the_upper_arm():
    motion, turn = figure(TEN, heading=0, shoulder_abduction=0), np.radians(70) * pulses(TEN, 4)[0]
    forearm = 0.26 * np.column_stack([np.sin(turn), 0 * turn, np.cos(turn)])
    motion.positions[:, lw.JOINTS.index("left_wrist")] = motion.joint("left_elbow") + forearm
    (found,) = measure(motion).sets
    assert found.angle == "shoulder_rotation"
    assert [one.peak for one in found.repetitions] == pytest.approx([70] * 4, abs=1)


def test_alternate_lunges_are_one_set_and_no_walk():
    found = measure(lunges(clock(14)))
    assert [one.side for one in found.sets[0].repetitions] == ["left", "right"] * 3
    assert found.symmetry and not any(entry.exceeds for entry in found.symmetry)
    assert not (found.walks or found.sit_to_stands)


def test_jumping_jacks_are_repetitions_alone():
    found = measure(jumping_jacks(clock(8)))
    assert [(s.angle, s.count) for s in found.sets] == [("shoulder_abduction", 6)]
    assert not (found.walks or found.jumps)


def test_several_exercises_and_a_walk_in_one_recording():
    raises = figure(TEN, shoulder_abduction=14 + 100 * pulses(TEN, 3)[0])
    found = measure(in_a_row(squats(TEN), raises, walk(), squats(TEN, 2)))
    sets = [(s.angle, s.count) for s in found.sets]
    assert sets == [("knee_flexion", 4), ("shoulder_abduction", 3), ("knee_flexion", 2)]
    assert len(found.walks) == 1


def test_nothing_is_counted_across_a_gap():
    motion = squats(clock(12), 5)
    assert counts(without(motion, [""], 5.5, 6.5)) == [2, 2]
    assert counts(in_a_row(motion.between(0, 5.5), motion.between(6.5, 12), pause=1e6)) == [2, 2]


def test_a_brief_dropout_is_bridged_and_marked():
    (found,) = measure(without(squats(TEN), ["knee"], 3.89, 4.08)).sets
    assert [one.inferred for one in found.repetitions] == [False, True, False, False]
    hidden = squats(TEN)
    status = np.where((abs(TEN - 4) < 0.5)[:, None], 1, hidden.status)
    (found,) = measure(lw.Motion(hidden.positions, lw.JOINTS, TEN, status=status)).sets
    assert [one.inferred for one in found.repetitions] == [False, True, False, False]


@pytest.mark.parametrize("joints", [["elbow", "wrist", "shoulder"], ["left_"], ["toe", "ankle"]])
def test_missing_joints_leave_the_rest_to_count(joints):
    (found,) = measure(without(squats(TEN), joints)).sets
    assert [one.side for one in found.repetitions] == [None] * 4


def test_a_weaker_side_exceeds_its_margin():
    lift = pulses(TEN, 4)[0]
    motion = figure(TEN, left_shoulder_abduction=140 * lift, right_shoulder_abduction=110 * lift)
    (entry,) = measure(motion).symmetry
    assert entry.angle == "shoulder_abduction" and entry.exceeds
    assert (entry.left, entry.right, entry.percent) == pytest.approx((140, 110, 24), abs=1)


def test_a_set_for_each_side_is_compared_if_they_go_the_same_way():
    def raises(side, size):
        return figure(TEN, **{f"{side}_shoulder_flexion": size * pulses(TEN, 4)[0]})

    found = measure(in_a_row(raises("left", 80), raises("right", 60), pause=20))
    (entry,) = found.symmetry
    assert len(found.sets) == 2 and entry.exceeds
    assert (entry.left, entry.right) == pytest.approx((80, 60), abs=3)
    for other in (raises("right", -60), raises("left", 60)):
        assert not measure(in_a_row(raises("left", 80), other, pause=20)).symmetry


def test_a_lifted_motion_without_its_uncertainty_is_not_judged():
    lift = pulses(TEN, 4)[0]
    motion = figure(TEN, left_shoulder_abduction=140 * lift, right_shoulder_abduction=110 * lift)
    margins = np.full(motion.status.shape, 0.05)
    (entry,) = measure(lw.Motion(motion.positions, lw.JOINTS, TEN, margins=margins)).symmetry
    assert entry.margin is None and not entry.exceeds


@pytest.mark.parametrize("seed", range(6))
def test_fidgeting_has_no_measures(seed):
    rng, times = np.random.default_rng(seed), clock(30)

    def wander(size):
        rates, phases = rng.uniform(0.3, 4, 8), rng.uniform(0, 7, 8)
        return size / 3 * np.sin(times[:, None] * rates + phases).sum(axis=1)

    sizes = {
        "shoulder_flexion": 30,
        "shoulder_abduction": 20,
        "elbow_flexion": 40,
        "hip_flexion": 6,
    }
    angles = {
        f"{s}_{name}": size + wander(size)
        for name, size in sizes.items()
        for s in ("left", "right")
    }
    assert measure(figure(times, **angles)).why_none


@pytest.mark.parametrize("names", [lw.JOINTS, lw.JOINTS[:12]])
def test_a_lifted_routine_has_its_walk_and_squats_with_margins(names):
    found = measure(lw.lift(changed(film(mannequin.routine(), jitter=1.5), names=names)))
    (squatting,), (walking,) = found.sets, found.walks
    assert squatting.count == 2 and walking.end < squatting.start
    assert all(abs(one.peak - 105) < one.margin < 20 for one in squatting.repetitions)
    assert walking.cadence == pytest.approx(120 / 1.1, rel=0.05)
    assert not any(entry.exceeds for entry in found.symmetry)
    assert found.assumed_height == 1.7
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["sets"][0]["count"] == 2


@pytest.mark.parametrize("seed", range(12))
def test_any_damage_gives_ordered_finite_results(seed):
    rng = np.random.default_rng(seed)
    motion = in_a_row(squats(TEN), walk(), lunges(TEN, 4), jumping_jacks(clock(8)))
    positions = motion.positions + rng.normal(0, rng.choice([0, 0.01, 0.1]), motion.positions.shape)
    for start in rng.integers(len(motion), size=seed * 3):
        positions[start : start + rng.integers(60), rng.random(18) < 0.3] = rng.choice([np.nan, 0])
    kept = rng.random(len(motion)) < rng.uniform(0.3, 1.5)
    found = measure(lw.Motion(positions[kept], lw.JOINTS, motion.times[kept]))
    json.dumps(found.to_dict(), allow_nan=False)
    for exercise in found.sets:
        assert exercise.count == len(exercise.repetitions) > 0
        assert all(one.start <= one.turn <= one.end for one in exercise.repetitions)


def test_too_little_gives_nothing_and_bad_input_an_error():
    for motion in (squats(clock(0)), squats(clock(0.04)), without(squats(TEN), [""])):
        assert measure(motion).why_none
    assert measure(lw.Motion(np.zeros((50, 18, 3)), lw.JOINTS, np.arange(50) * 1e6)).why_none
    with pytest.raises(lw.InputError, match="expected a Motion"):
        measure("walk.bvh")


def test_real_squats(shared):
    take = np.load(shared / "video" / "lab_squat.npz")
    seen = take["detected"]
    names, size = take["detected_names"], take["image_size"]
    found = measure(lw.lift(lw.Keypoints(seen[..., :2], names, take["times"], size, seen[..., 2])))
    assert [(s.angle, s.count) for s in found.sets] == [("knee_flexion", 5)]
    assert not (found.walks or found.sit_to_stands or found.jumps)


def test_a_repetitions_figures_are_those_of_the_angles_between_its_start_and_end():
    motion = lw.lift(film(squats(TEN), camera((2, 1.1, 5)), jitter=1))
    angles, margins = lw.clinical_angles(motion), lw.angle_margins(motion)
    (found,) = measure(motion).sets
    for one in found.repetitions:
        rows = slice(round(30 * one.start), round(30 * one.end) + 1)
        ranges = {name: np.ptp(angles[name][rows]) for name in angles if "flexion" in name}
        known = {name: size for name, size in ranges.items() if not np.isnan(size)}
        assert {name: one.ranges[name] for name in known} == pytest.approx(known)
        row, knees = round(30 * one.most.time), ("left_knee_flexion", "right_knee_flexion")
        assert (one.most.angle, one.most.margin) in [
            pytest.approx((angles[knee][rows].max(), margins[knee][row])) for knee in knees
        ]
