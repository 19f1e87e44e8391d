"""Measures made by hand, for the tests of what shows them."""

from dataclasses import replace

import numpy as np

from limbwise.measures import results as r


def repetition(start, lasts=2.0, most=100.0, least=2.0, side=None, rises=False):
    """If it `rises`, it rests where the angle is largest."""
    turn, end = start + lasts / 2, start + lasts
    times = (start, turn) if rises else (turn, start)
    return r.Repetition(
        *(start, turn, end, lasts, side, least if rises else most, most - least, 6.0, 0.4, {}),
        cut_off=False,
        inferred=False,
        most=r.Moment(times[0], most, 6.0),
        least=r.Moment(times[1], least, 3.0),
    )


def set_of(exercise, count, first=1.0, lasts=2.0, angle="knee_flexion", **more):
    more |= {"rises": exercise == "sit to stand"}
    done = tuple(repetition(first + i * lasts, lasts, **more) for i in range(count))
    return r.RepetitionSet(done[0].start, done[-1].end, angle, count, done, exercise)


def rises(count, first=1.0, every=2.0):
    starts = first + every * np.arange(count)
    return tuple(
        r.SitToStand(start, start + 0.9, 0.9, 0.42, False, start + 0.3, None)
        for start in starts.tolist()
    )


def jumps(count, first=1.8, every=2.0):
    starts = (first + every * np.arange(count)).tolist()
    return tuple(
        r.Jump(start, start + 0.4, 0.4, 0.2 + i / 100, None, False)
        for i, start in enumerate(starts)
    )


def hold(exercise, start, lasts, side=None, cut_off=False):
    return r.Hold(start, start + lasts, lasts, exercise, side, cut_off, False)


def named_test(name, start, lasts, score=None, unit="s", phases=(), side=None, **details):
    """Its phases are equally long."""
    edges = np.linspace(start, start + lasts, len(phases) + 1).tolist()
    own = tuple(map(r.Phase, phases, edges, edges[1:]))
    score = lasts if score is None else score
    return r.ClinicalTest(
        name, start, start + lasts, lasts, score, unit, None, side, own, details, False
    )


def walk(first, count, every=0.5):
    steps = tuple(
        r.Step(("left", "right")[i % 2], time, time + every, every, 0.6, False)
        for i, time in enumerate((first + every * np.arange(count)).tolist())
    )
    means = r.Sides(0.6, 0.6), r.Sides(every, every), r.Sides(0.6, 0.62)
    end = first + count * every
    return r.Walk(first, end, False, steps, 60 / every, 0.6, 0.6 / every, *means, False)


def run(first, count):
    """With all that gait may have."""
    wave = 0.5 - 0.5 * np.cos(np.linspace(0, 2 * np.pi, 51))
    normal = r.Band(tuple(15 + 80 * wave), (8.0,) * 51)
    cycles = {
        "left_knee_flexion": r.AngleCycle(tuple(10 + 90 * wave), (3.0,) * 51, 4, normal, False),
        "right_knee_flexion": r.AngleCycle(tuple(10 + 60 * wave), None, 1, normal, True),
        "trunk_forward_lean": r.AngleCycle(tuple(5 + wave), (1.0,) * 51, 4, None, False),
    }
    plain = walk(first, count, 0.35)
    means = {"contact_time": 0.23, "flight_time": 0.12, "overstride": 0.14, "foot_angle": 12.0}
    return replace(
        plain,
        running=True,
        steps=tuple(replace(step, **means) for step in plain.steps),
        stance_shares=r.Sides(0.33, 0.35),
        foot_strike="rearfoot",
        cycles=cycles,
        normal_source="The normal bands are of 12 <adults>.",
        **means,
    )


def five_rises():
    """The counter misses the last rise, after which nobody sits down."""
    phases = [f"rise {count}" for count in range(1, 6)]
    test = named_test("five-times sit-to-stand", 1, 11.7, phases=phases, mean_rise_time=0.9)
    sets = (set_of("sit to stand", 4, lasts=2.7, most=92.0),)
    return r.Measures(sets=sets, sit_to_stands=rises(5, every=2.7), tests=(test,))


def up_and_go():
    phases = ["stand up", "walk out", "turn", "walk back", "turn and sit down"]
    test = named_test("timed up-and-go", 1, 9.8, phases=phases, distance=3.0, steps=12)
    return r.Measures(walks=(walk(2, 6), walk(6, 6)), sit_to_stands=rises(1), tests=(test,))
