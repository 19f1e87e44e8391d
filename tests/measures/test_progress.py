"""One person's measures over their visits."""

import numpy as np
import pytest

import exercises
import limbwise as lw
import scenes
from limbwise.body import mannequin
from limbwise.measures.comparing.bout_changes import Measure, Trial
from limbwise.measures.comparing.bouts import bouts_of
from limbwise.measures.comparing.progress import course_of
from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.series import series_of
from studies import squats

KNEE = Measure("peak", "°", 0, "left_knee_flexion")


def courses(*visits, name="take"):
    """Each visit is a list of motions."""
    trials = []
    for number, motions in enumerate(visits):
        for place, motion in enumerate(motions):
            recording = Recording(motion, 3)
            trials += [
                Trial(f"{name}{number}{place}", number, str(number), bout, lambda r=recording: r)
                for bout in bouts_of(recording.measures)
            ]
    return {own[0].bout.movement: course_of("", own) for own in series_of(trials)}


def change(course, measure=KNEE):
    return course.visits[-1].points[measure].since_first.change


def filmed(knee, place, seed):
    return lw.lift(scenes.film(squats(knee, 3), scenes.camera(place), jitter=1, seed=seed))


def test_margins_are_those_of_compare_and_know_the_viewpoint():
    first = filmed(90, (0, 1.1, 4), 0)
    margins = []
    for place in ((0, 1.1, 4), (4, 1.1, 1)):
        second = filmed(105, place, 1)
        course = courses([first], [second])["squat"]
        expected = lw.compare(first, second).angles[KNEE.angle].peak
        assert change(course).difference == pytest.approx(expected.difference, abs=0.2)
        assert change(course).margin == pytest.approx(expected.margin, rel=0.1)
        margins.append((change(course).margin, course.visits[1].view))
    assert margins[0][0] < margins[1][0] / 2 and margins[0][1] < 10 < 60 < margins[1][1]


def test_each_measure_is_held_against_the_first_and_the_previous_visit_that_have_it():
    hidden = exercises.without(squats(90), ["left_ankle"])
    takes = [hidden], [squats(95)], [squats(110)], [hidden], [squats(111)]
    visits = courses(*takes, name="squat")["squat"].visits
    assert [KNEE in visit.points for visit in visits] == [False, True, True, False, True]
    last = visits[-1].points[KNEE]
    assert (last.since_first.visit, last.since_first.change.exceeds) == ("1", True)
    assert (last.since_previous.visit, last.since_previous.change.exceeds) == ("2", False)
    assert visits[-1].curves[KNEE.angle].mean.max() == pytest.approx(111, abs=1)


def test_trials_are_averaged_and_three_show_how_much_the_person_varies():
    steady = change(courses(*([squats(k)] * 3 for k in (90, 100)))["squat"])
    erratic = change(courses(*([squats(k + d) for d in (-9, 0, 9)] for k in (95, 105)))["squat"])
    assert [one.difference for one in (steady, erratic)] == pytest.approx([10, 10], abs=0.3)
    assert steady.exceeds and not erratic.exceeds


def test_more_short_trials_narrow_a_margin():
    def uneven(knee):
        return exercises.in_a_row(squats(knee - 5, 1), squats(knee + 5, 1))

    one, three = (change(courses([uneven(90)] * n, [uneven(105)] * n)["squat"]) for n in (1, 3))
    assert three.exceeds and not one.exceeds


def test_a_timed_test_has_a_margin():
    motion = exercises.up_and_go(scenes.clock(14, 20))
    slower = [lw.Motion(motion.positions, motion.names, motion.times * k) for k in (1.03, 1.3)]
    visits = courses([motion], *([one] for one in slower))["timed up-and-go"].visits
    found = [visit.points[Measure("score", "s", 1)].since_first.change for visit in visits[1:]]
    assert [one.exceeds for one in found] == [False, True]


def stooped_squats(knee, lean):
    times = scenes.clock(7.5)
    depth = 0.5 - 0.5 * np.cos(2 * np.pi * times / 2.5)
    angles = {"knee_flexion": knee, "ankle_flexion": 0.3 * knee, "hip_flexion": 0.7 * knee + lean}
    angles["trunk_forward_lean"] = lean
    return mannequin.pose(times, {name: size * depth for name, size in angles.items()})


def test_only_the_files_name_overrules_the_name_of_an_exercise():
    shallow = Recording(stooped_squats(60, 46), 3)
    assert [bout.movement for bout in bouts_of(shallow.measures)] == ["deadlift"]
    visits = [shallow.motion], [stooped_squats(90, 42)]
    assert list(courses(*visits)) == ["deadlift", "squat"]
    (course,) = courses(*visits, name="Squats_").values()
    assert [visit.names for visit in course.visits] == [["deadlift"], ["squat"]]
    jacks = exercises.jumping_jacks(scenes.clock(6), 4)
    assert list(courses([jacks], [squats()], name="squat")) == ["squat", "jumping jack"]
