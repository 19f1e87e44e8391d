"""Named tests are scored when the movement fits their protocol, or the user states them."""

import numpy as np
import pytest

import limbwise as lw
from exercises import (
    drop_jump,
    eased,
    figure,
    in_a_row,
    jump,
    pulses,
    quick_stands,
    squats,
    up_and_go,
    walk,
    without,
)
from limbwise.body import mannequin
from limbwise.measures.clinical_tests import TESTS, find_tests, why_no_test
from limbwise.measures.results import Hold, Measures, Moment, Repetition, RepetitionSet
from limbwise.measures.signals import Signals
from scenes import clock, film, mirrored, pelvis


def scored(motion, stated=None, distance=None, measures=None):
    if measures is None:
        return lw.measure(motion, stated, distance=distance).tests
    return find_tests(Signals(motion), measures, stated, distance)


def set_of(exercise, angle, turns, peaks, side=None):
    repetitions = tuple(
        Repetition(
            t - 1,
            t,
            t + 1,
            2,
            side,
            peak,
            peak - 5,
            None,
            None,
            {},
            False,
            False,
            Moment(t, peak, 4.0),
            Moment(t - 1, 5, 3.0),
        )
        for t, peak in zip(turns, peaks, strict=True)
    )
    found = RepetitionSet(turns[0] - 1, turns[-1] + 1, angle, len(turns), repetitions, exercise)
    return Measures(sets=(found,))


@pytest.mark.parametrize("period", [1.4, 2.2, 4.5])
def test_five_rises_are_timed_from_the_first_lean_to_the_fifth_stand(period):
    motion = quick_stands(clock(3 + 5 * period), period=period, lean=[30, 30, 30, 30, 6])
    for seen in (motion, lw.lift(film(motion, jitter=1))):
        (test,) = scored(seen)
        assert (test.name, test.unit, len(test.phases)) == ("five-times sit-to-stand", "s", 5)
        assert test.score == test.duration == pytest.approx(4.5 * period, rel=0.03)


def test_other_numbers_of_rises_are_no_test_unless_stated():
    name = "five-times sit-to-stand"
    four, seven = (quick_stands(clock(18), count) for count in (4, 7))
    assert not scored(four) and not scored(seven) and not scored(four, name)
    assert scored(seven, name)[0].score == pytest.approx(9.9, abs=0.2)
    assert "five rises" in why_no_test((), name, None)
    assert why_no_test(scored(seven, name), name, None) is why_no_test((), "squat", None) is None


def test_a_stated_seat_need_only_be_touched():
    motion = squats(clock(12), 5)
    assert not scored(motion) and scored(motion, "five-times sit-to-stand")


@pytest.mark.parametrize(("period", "count"), [(2.2, 14), (2.3, 13), (2.48, 12), (3.5, 9)])
def test_a_chair_stand_counts_the_rises_that_are_half_done_in_30_seconds(period, count):
    (test,) = scored(quick_stands(clock(36), int(30 / period) + 1, period))
    assert (test.name, test.score, test.unit) == ("30-second chair stand", count, "rises")
    assert test.duration == pytest.approx(30)


def test_a_chair_stand_needs_its_whole_time_in_view():
    name = "30-second chair stand"
    assert not scored(quick_stands(clock(20), 8), name)
    assert scored(quick_stands(clock(33), 3), name)[0].score == 3


def test_an_up_and_go_has_its_time_and_phases():
    motion = up_and_go(clock(14))
    for seen in (motion, without(motion, [""], 5.6, 6.6)):
        (test,) = scored(seen)
        assert test.name == "timed up-and-go" and test.score == pytest.approx(11.5, abs=0.2)
        starts = [phase.start for phase in test.phases]
        assert starts == pytest.approx([1, 2.5, 5.7, 6.5, 10.3], abs=0.3)
        assert test.inferred == (seen is not motion)


def test_an_up_and_go_needs_its_turn_its_end_and_no_cut():
    motion = up_and_go(clock(14))
    for other in (up_and_go(clock(14), turn=0), motion.between(0, 11), motion._with(cuts=[6])):
        assert not scored(other) and not scored(other, "timed up-and-go")


def test_walking_speed_rests_on_the_stated_distance():
    motion = walk(6)
    covered = np.linalg.norm(pelvis(motion)[-1] - pelvis(motion)[0])
    too_tall = lw.Motion(1.12 * motion.positions, lw.JOINTS, motion.times)
    for seen, distance in ((motion, covered), (too_tall, covered), (motion, covered / 2)):
        (test,) = scored(seen, distance=distance)
        assert (test.name, test.unit) == ("walking speed", "m/s")
        assert test.score == pytest.approx(covered / motion.duration, rel=0.04)
    assert not scored(motion) and not scored(motion, distance=2 * covered)


@pytest.mark.parametrize(
    ("stated", "distance"), [("walking speed", None), ("plank", 4), (None, 0), (None, np.nan)]
)
def test_a_distance_is_applied_or_refused(stated, distance):
    with pytest.raises(lw.InputError, match="distance"):
        scored(walk(3), stated, distance)


def test_holds_are_scored_by_their_time():
    seated = 85.0 * (clock(30) < 12)
    motion = figure(clock(30), knee_flexion=seated, hip_flexion=seated, right_knee_flexion=85)
    holds = (
        Hold(1, 11, 10, "wall sit", None, False, False),
        Hold(14, 29, 15, "single-leg stance", "left", True, False),
    )
    sit, stance = scored(motion, measures=Measures(holds=holds))
    assert (sit.name, sit.score, sit.details) == (
        "wall sit",
        10,
        {"knee_flexion": pytest.approx(85)},
    )
    assert (stance.score, stance.side, stance.details) == (15, "left", {"cut_off": 1})
    assert scored(motion, "wall sit", measures=Measures(holds=holds)) == (sit,)


def test_a_countermovement_jump_starts_from_a_still_stand():
    (test,) = scored(jump(clock(4), 0.3))
    assert (test.name, test.unit) == ("countermovement jump", "cm")
    assert test.score == pytest.approx(30, abs=2)
    assert [phase.start for phase in test.phases] == pytest.approx([1, 1.25, 1.5], abs=0.1)
    again = in_a_row(jump(clock(2.3)), jump(clock(3), take_off=0.3))
    assert len(lw.measure(again).jumps) == 2 and len(scored(again)) == 1
    assert len(scored(again, "countermovement jump")) == 2


@pytest.mark.parametrize(("box", "contact"), [(0.2, 0.25), (0.3, 0.3), (0.5, 0.5)])
def test_a_drop_jump_has_its_contact_time(box, contact):
    (test,) = scored(drop_jump(clock(5), box, contact))
    assert test.name == "drop jump" and test.score == pytest.approx(25, abs=2)
    assert test.details["contact_time"] == pytest.approx(contact, abs=0.025)
    assert test.details["drop"] == pytest.approx(box, abs=0.03)
    assert test.details["reactive_strength_index"] == pytest.approx(0.25 / contact, rel=0.15)


def test_a_single_leg_squat_has_the_standing_knees_valgus():
    times = clock(7)
    depth = pulses(times, 2)[0]
    motion = figure(
        times,
        left_knee_flexion=60 * depth,
        left_hip_flexion=35 * depth,
        right_knee_flexion=110,
        hip_abduction=0,
        heading=0,
    )
    motion.positions[:, 8, 0] -= 0.05 * depth
    measures = set_of("single-leg squat", "knee_flexion", [2, 4], [60, 60])
    inwards = np.degrees(np.arctan(0.05 / 0.42 / np.cos(np.radians([35, 25]))).sum())
    for seen, side in ((motion, "left"), (mirrored(motion), "right")):
        (test,) = scored(seen, measures=measures)
        assert (test.side, test.details["repetitions"]) == (side, 2)
        assert test.score == pytest.approx(inwards, abs=0.5)


def test_range_of_motion_is_given_only_when_asked_for():
    measures = set_of("heel slide", "knee_flexion", [2, 4], [95, 110], "left")
    still = figure(clock(6))
    assert not scored(still, measures=measures) and not scored(still, "range of motion")
    for stated in ("range of motion", "heel slide"):
        (test,) = scored(still, stated, measures=measures)
        assert (test.name, test.score, test.margin, test.side) == (
            "range of motion",
            105,
            5,
            "left",
        )
    raising = figure(clock(4), right_shoulder_flexion=130 * eased(clock(4), 1, 3))
    (test,) = scored(raising, "range of motion", measures=Measures())
    assert test.details["most_right_shoulder_flexion"] == pytest.approx(130, abs=1)


@pytest.mark.parametrize("stated", [name for name in TESTS if name != "walking speed"])
def test_stating_a_test_invents_none(stated):
    for times in (clock(3), clock(3)[:1]):
        assert not scored(mannequin.pose(times, mannequin.standing(times)), stated)
