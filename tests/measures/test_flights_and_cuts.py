"""No jump without a flight, and nothing across a cut."""

import numpy as np
import pytest

import limbwise as lw
import scenes
from exercises import chair_stands, figure, jump, pulses, raised, squats
from limbwise._core.postures import flights
from scenes import clock


def claims_a_jump(motion):
    return bool(lw.measure(motion).jumps) or "jumping" in {p.name for p in lw.find_postures(motion)}


@pytest.mark.parametrize("fps", [15, 30, 120])
@pytest.mark.parametrize("height", [0.1, 0.3, 0.6])
def test_a_jump_is_one_flight(fps, height):
    motion = jump(clock(4, fps), height)
    ((start, end),) = flights(motion.times, motion.positions)
    assert (start, end) == pytest.approx((1.5, 1.5 + np.sqrt(8 * height / 9.81)), abs=0.1)
    assert claims_a_jump(motion)


def test_hands_that_stay_on_a_bar_are_no_flight():
    motion = jump(clock(4))
    motion.positions[:, 4:6, 1] = 2.1
    assert not claims_a_jump(motion)


def test_a_body_that_no_leg_pushes_is_no_flight():
    times = clock(4)
    thrown = np.maximum(9.81 / 2 * (times - 1.5) * (2 - times), 0)
    assert not claims_a_jump(raised(figure(times), thrown))


def test_a_slow_rise_is_no_flight():
    times = clock(8)
    assert not claims_a_jump(raised(squats(times, 3), 0.5 * pulses(times, 3, first=2)[0]))


@pytest.mark.parametrize("seen", [(0, 1.85), (1.6, 4)])
def test_a_flight_needs_its_take_off_and_its_landing(seen):
    assert not claims_a_jump(jump(clock(4)).between(*seen))


def spans(motion):
    found = lw.measure(motion)
    yield from ((one.start, one.end) for each in found.sets for one in each.repetitions)
    yield from ((one.start, one.end) for one in (*found.walks, *found.sit_to_stands))
    yield from ((one.take_off, one.landing) for one in found.jumps)
    yield from ((one.start, one.end) for one in lw.find_postures(motion))
    yield from ((one.start, one.end) for one in lw.find_movements(motion))
    library = lw.Library()
    library.add(motion, "cut")
    whole = lw.Motion(motion.positions, motion.names, motion.times)
    yield from ((one.start, one.end) for one in library.search(whole.between(1, 3)))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("make", [squats, scenes.walk, chair_stands, jump])
def test_nothing_is_measured_across_a_cut(make, seed):
    rng = np.random.default_rng(seed)
    whole = make(clock(10, rng.choice([24, 30, 60])))
    motion = whole._with(cuts=[rng.uniform(1.6, 1.9), rng.uniform(4, 8)])
    found = np.array(list(spans(motion)))
    assert len(found) > 3
    for cut in motion.cuts:
        assert not ((found[:, 0] < cut - 1e-6) & (found[:, 1] > cut + 1e-6)).any()


def test_whole_repetitions_on_both_sides_of_a_cut_count():
    motion = squats(clock(14), 4, rest=1.0)._with(cuts=[6.5])
    assert sum(found.count for found in lw.measure(motion).sets) == 4
