"""Walks, rises from a seat and jumps."""

import dataclasses

import numpy as np
import pytest

import limbwise as lw
from exercises import (
    chair_stands,
    figure,
    in_a_row,
    jump,
    moved,
    pulses,
    quick_stands,
    raised,
    run,
    squats,
    uneven,
    walk,
    without,
)
from limbwise.body import mannequin
from limbwise.measures import measure
from scenes import camera, clock, film, mirrored, pelvis

STRIDE = 1.1
CADENCE = 120 / STRIDE


def true_step(motion):
    ends = [np.interp([0.2, 0.2 + 4 * STRIDE], motion.times, axis) for axis in pelvis(motion).T]
    return np.linalg.norm(np.diff(ends)) / 8


@pytest.mark.parametrize("times", [*(clock(6, fps) for fps in (10, 25, 30, 120)), uneven(6)])
def test_a_walk_measures_alike_at_any_rate(times):
    motion = mannequin.pose(times, mannequin.walking(times) | {"heading": 200})
    found = measure(motion)
    (bout,) = found.walks
    assert bout.cadence == pytest.approx(CADENCE, rel=0.01)
    assert bout.step_length == pytest.approx(true_step(motion), rel=0.03)
    assert bout.speed == pytest.approx(2 * true_step(motion) / STRIDE, rel=0.03)
    assert bout.stance_shares.left == pytest.approx(0.6, abs=0.06) and not bout.running
    for step in bout.steps:
        phase = step.heel_strike / STRIDE + (0.5 if step.side == "right" else 0)
        assert abs(phase - round(phase)) < 0.06
    assert not (found.sets or found.jumps or found.sit_to_stands)
    assert not any(entry.exceeds for entry in found.symmetry)


def test_a_stiff_knee_shows_on_its_own_side():
    limp = walk(8, left_knee_flexion=0.6)
    for motion, sign in ((limp, -1), (mirrored(limp), 1)):
        (knee,) = (entry for entry in measure(motion).symmetry if entry.exceeds)
        assert knee.angle == "knee_flexion" and knee.percent == pytest.approx(50 * sign, abs=3)


def test_a_child_walks_the_same_with_shorter_steps():
    adult = walk()
    (bout,) = measure(lw.Motion(adult.positions / 2, lw.JOINTS, adult.times)).walks
    assert bout.step_length == pytest.approx(true_step(adult) / 2, rel=0.03)


def test_no_lengths_on_a_treadmill_or_from_a_moving_camera():
    motion = walk()
    belt = moved(motion, -pelvis(motion) * [1, 0, 1])
    carried = lw.Motion(
        motion.positions, lw.JOINTS, motion.times, camera=dataclasses.replace(camera(), moves=True)
    )
    lifted = [lw.lift(film(belt, camera(place))) for place in ((0, 1.1, 4), (3.5, 1.1, 2))]
    for found in (belt, carried, *lifted):
        (bout,) = measure(found).walks
        assert bout.cadence == pytest.approx(CADENCE, rel=0.02)
        assert bout.step_length is None and bout.speed is None
        assert all(step.length is None for step in bout.steps)


def test_a_lifted_walk_has_its_step_length():
    (bout,) = measure(lw.lift(film(walk(5), jitter=1.5), height=mannequin.HEIGHT)).walks
    assert bout.cadence == pytest.approx(CADENCE, rel=0.02)
    assert bout.step_length == pytest.approx(true_step(walk()), rel=0.05)


def test_bouts_end_at_a_halt_and_at_a_gap():
    halted = in_a_row(walk(4), figure(clock(3), heading=60), walk(4))
    for motion in (halted, without(walk(10), ["ankle"], 4.5, 5.5)):
        first, second = measure(motion).walks
        assert first.end < 4.6 and second.start > 5.4
        assert [first.cadence, second.cadence] == pytest.approx([CADENCE] * 2, rel=0.04)


def test_gait_needs_only_hips_and_ankles():
    (bout,) = measure(without(walk(), ["shoulder", "elbow", "wrist", "toe"])).walks
    assert bout.cadence == pytest.approx(CADENCE, rel=0.01)


def test_walking_backwards_or_up_stairs_is_not_measured():
    motion = walk()
    assert not measure(lw.Motion(motion.positions[::-1], lw.JOINTS, motion.times)).walks
    assert not measure(raised(motion, 0.17 * motion.times * 2 / STRIDE)).walks


def test_a_run_is_a_run_and_no_jump():
    times = clock(4)
    motion = mannequin.pose(times, mannequin.walking(times, period=0.7))
    bounce = 0.95 + 0.05 * np.cos(2 * np.pi * times / 0.35)  # Highest with the legs apart.
    found = measure(raised(motion, bounce - pelvis(motion)[:, 1]))
    (bout,) = found.walks
    assert bout.running and bout.cadence == pytest.approx(120 / 0.7, rel=0.01)
    assert not (found.jumps or found.sets)


@pytest.mark.parametrize("fps", [25, 30, 120])
@pytest.mark.parametrize("contact", [0.18, 0.24, 0.3])
def test_a_run_has_its_contact_and_flight(contact, fps):
    motion = run(clock(6, fps), contact)
    for seen in (motion, moved(motion, -pelvis(motion) * [1, 0, 1])):
        (bout,) = measure(seen).walks
        assert bout.running and bout.contact_time == pytest.approx(contact, abs=0.025)
        assert bout.flight_time == pytest.approx(0.36 - contact, abs=0.025)
        assert bout.overstride == pytest.approx(0.2, abs=0.05)
        contacts = [step.contact_time for step in bout.steps[:-2]]
        assert contacts == pytest.approx([contact] * len(contacts), abs=0.04)


@pytest.mark.parametrize(("toes_up", "part"), [(22, "rearfoot"), (4, "midfoot"), (-9, "forefoot")])
def test_a_run_has_its_foot_strike(toes_up, part):
    (bout,) = measure(run(clock(6), toes_up=toes_up)).walks
    assert bout.foot_strike == part and measure(walk()).walks[0].foot_strike is None


def test_a_camera_that_looks_along_the_walk_gives_no_overstride():
    motion = mannequin.pose(clock(5), mannequin.walking(clock(5)))
    belt = moved(motion, -pelvis(motion) * [1, 0, 1])
    front, side = (
        measure(lw.lift(film(belt, camera(place)))).walks[0] for place in ((0, 1.1, 4), (4, 1.1, 0))
    )
    assert front.overstride is None and front.steps[1].foot_angle is None
    assert side.cycles["left_knee_flexion"].normal and not front.cycles["left_knee_flexion"].normal
    assert side.overstride == pytest.approx(measure(belt).walks[0].overstride, abs=0.06)


def test_angles_are_given_over_the_cycle_beside_a_band():
    (bout,) = measure(walk(8, left_knee_flexion=0.6)).walks
    landed = next(step.heel_strike for step in bout.steps[2:] if step.side == "left")
    true = mannequin.walking(landed + np.linspace(0, STRIDE, 51))["left_knee_flexion"]
    left, right = (bout.cycles[f"{side}_knee_flexion"] for side in ("left", "right"))
    assert left.mean == pytest.approx(0.6 * true, abs=1.5)
    assert right.mean == pytest.approx(true, abs=5)
    assert left.strides >= 5 and max(left.spread) < 1 and "CMU" in bout.normal_source
    assert 50 < max(left.normal.mean) < 70 and min(left.normal.mean) < 10
    assert bout.cycles["trunk_forward_lean"].normal is None and "pelvis_tilt" not in bout.cycles


def test_a_cycles_spread_is_that_between_strides():
    times = clock(14)
    angles = mannequin.walking(times)
    angles["left_elbow_flexion"] = 40 + 10 * (-1) ** np.floor(times / STRIDE)
    (bout,) = measure(without(mannequin.pose(times, angles), ["left_wrist"], 4.8, 6.4)).walks
    elbow = bout.cycles["left_elbow_flexion"]
    assert (elbow.mean[25], elbow.spread[25]) == pytest.approx((40, 10), abs=1.5)
    assert elbow.strides == bout.cycles["left_knee_flexion"].strides - 2


@pytest.mark.parametrize("seed", range(8))
def test_slow_and_shuffling_walks_count(seed):
    rng = np.random.default_rng(seed)
    stride, swing = rng.uniform(0.9, 6), [1, 0.5, 1 / 3, 0.25][seed % 4]
    times = clock(6 * stride)
    angles = {name: swing * angle for name, angle in mannequin.walking(times, stride).items()}
    motion = mannequin.pose(times, angles | {"heading": rng.uniform(0, 360)})
    noisy = motion.positions + rng.normal(0, 0.002, motion.positions.shape)
    (bout,) = measure(lw.Motion(noisy, lw.JOINTS, times)).walks
    assert bout.cadence == pytest.approx(120 / stride, rel=0.02) and not bout.running
    assert len(bout.steps) >= 10


def test_marching_and_pedalling_are_no_walks():
    times = clock(10)
    turn = 2 * np.pi * times / 1.2 + np.array([[0], [np.pi]])
    for hips, knees in (
        (60 * np.sin(turn).clip(0), 85 * np.sin(turn).clip(0)),
        (50 + 22 * np.sin(turn), 70 + 38 * np.sin(turn + 0.5)),
    ):
        angles = {"left_hip_flexion": hips[0], "right_hip_flexion": hips[1]}
        motion = figure(times, **angles, left_knee_flexion=knees[0], right_knee_flexion=knees[1])
        assert not measure(moved(motion, [0, 0.95, 0] - pelvis(motion))).walks


def test_a_rise_needs_no_lean_but_a_squat_or_a_wall_slide_is_none():
    times = clock(14)
    assert len(measure(quick_stands(times, lean=[30, 30, 20, 6, 0])).sit_to_stands) == 5
    assert not measure(squats(times)).sit_to_stands
    bend = pulses(times, 3, 4)[0]
    slide = figure(times, hip_flexion=20 + 70 * bend, knee_flexion=90 * bend)
    assert not measure(slide).sit_to_stands


@pytest.mark.parametrize("times", [clock(15, 15), clock(15), uneven(15)])
def test_rises_are_timed_from_the_first_lean(times):
    found = measure(chair_stands(times, 3))
    rises = [(rise.start, rise.end) for rise in found.sit_to_stands]
    assert np.allclose(rises, np.add([[0], [5], [10]], [1, 2.5]), atol=0.2)
    assert all(rise.rise == pytest.approx(0.42, abs=0.02) for rise in found.sit_to_stands)
    assert [exercise.count for exercise in found.sets] == [3]


def test_five_quick_rises_from_marker_capture(shared):
    found = measure(lw.read_motion(shared / "formats" / "opencap_markers.trc"))
    assert len(found.sit_to_stands) == 5
    assert [(exercise.angle, exercise.count) for exercise in found.sets] == [("knee_flexion", 5)]


@pytest.mark.parametrize("name", ["cmu_10_03", "cmu_10_05"])
def test_rising_out_of_a_kick_is_no_rise_from_a_seat(shared, name):
    positions = np.load(shared / "mocap" / "clips" / f"{name}.npy")
    motion = lw.Motion(positions, lw.JOINTS, np.arange(len(positions)) / 30)
    assert not measure(motion).sit_to_stands
    assert not measure(lw.lift(film(motion, jitter=1.5))).sit_to_stands


def test_a_rise_is_not_timed_across_a_gap():
    assert not measure(without(chair_stands(clock(3)), [""], 1.7, 2.2)).sit_to_stands


@pytest.mark.parametrize("height", [0.1, 0.3, 0.6])
@pytest.mark.parametrize("times", [clock(4, 24), clock(4), clock(4, 240)])
def test_a_jump_has_its_height(times, height):
    found = measure(jump(times, height))
    (one,) = found.jumps
    assert one.take_off == pytest.approx(1.5, abs=0.02)
    assert one.height == pytest.approx(height, abs=0.02)
    assert one.distance < 0.05 and not (found.sets or found.walks or found.sit_to_stands)


@pytest.mark.parametrize("height", [0.2, 0.4])
def test_smoothing_does_not_add_to_a_jump(height):
    motion = jump(clock(4), height)
    blurred = np.apply_along_axis(np.convolve, 0, motion.positions, [1, 4, 6, 4, 1], "valid") / 16
    (one,) = measure(lw.Motion(blurred, lw.JOINTS, motion.times[2:-2])).jumps
    assert one.height == pytest.approx(height, abs=0.02)


@pytest.mark.parametrize("scale", [1.2 / 1.7, 1.7 / 1.2])
def test_a_jumps_height_does_not_depend_on_the_assumed_height(scale):
    motion = jump(clock(4), 0.23)
    (one,) = measure(lw.Motion(motion.positions * scale, lw.JOINTS, motion.times)).jumps
    assert one.height == pytest.approx(measure(motion).jumps[0].height, abs=1e-6)


def test_rising_without_falling_freely_is_no_jump():
    motion = jump(clock(4))
    assert not measure(lw.Motion(motion.positions, lw.JOINTS, motion.times * 2)).jumps
    assert not measure(without(motion, [""], 1.55, 1.9)).jumps
