"""The measures as one account of what was done."""

from dataclasses import replace

import numpy as np
import pytest

import limbwise as lw
from measured import five_rises, hold, jumps, rises, set_of, up_and_go, walk


def told(measures):
    return [(one.name, one.count) for one in lw.activities(measures) if not one.nested]


def test_rises_and_their_set_are_one_thing_with_the_tests_time():
    (one,) = lw.activities(five_rises())
    assert (one.name, one.unit, one.count, one.duration) == ("sit to stand", "rise", 5, 11.7)
    assert [bool(part.repetition) for part in one.parts] == [True] * 4 + [False]


@pytest.mark.parametrize("name", ["jump", None])
def test_jumps_and_their_set_are_one_thing(name):
    assert told(lw.Measures(sets=(set_of(name, 4),), jumps=jumps(3))) == [("jump", 4)]


def test_the_catalogues_name_rules():
    squats = lw.Measures(sets=(set_of("squat", 3),), sit_to_stands=rises(2))
    assert [one.name for one in lw.activities(squats)] == ["squat"]
    burpees = lw.Measures(sets=(set_of("burpee", 3),), jumps=jumps(4))
    assert told(burpees) == [("burpee", 3), ("jump", 1)]
    assert [one.count for one in lw.activities(burpees) if one.nested] == [3]


def test_an_up_and_go_holds_its_rise_and_walks_but_not_a_rise_after_it():
    assert told(up_and_go()) == [("timed up-and-go", 0)]
    again = replace(up_and_go(), sit_to_stands=rises(2, every=10.5))
    assert told(again) == [("timed up-and-go", 0), ("sit to stand", 1)]


def test_a_long_rest_ends_a_bout_but_not_within_a_set():
    assert told(lw.Measures(sit_to_stands=rises(2, every=20))) == [("sit to stand", 1)] * 2
    slow = lw.Measures(sets=(set_of("sit to stand", 2, lasts=30),))
    assert told(slow) == [("sit to stand", 2)]


@pytest.mark.parametrize("seed", range(20))
def test_every_repetition_jump_and_step_is_counted_once(seed):
    rng = np.random.default_rng(seed)
    names = rng.choice(["squat", "jump", "sit to stand", None], 3)
    measures = lw.Measures(
        sets=tuple(set_of(name, rng.integers(1, 6), 12.0 * i) for i, name in enumerate(names)),
        jumps=jumps(rng.integers(9), rng.uniform(0, 20), rng.uniform(1, 5)),
        sit_to_stands=rises(rng.integers(9), rng.uniform(0, 20), rng.uniform(1, 5)),
        walks=(walk(rng.uniform(0, 40), 6),),
        holds=(hold("plank", rng.uniform(0, 40), 5),),
    )
    found = lw.activities(measures)
    parts = [part for one in found for part in one.parts]
    assert sum(bool(p.repetition) for p in parts) == sum(one.count for one in measures.sets)
    assert sum(isinstance(p.event, lw.Jump) for p in parts) == len(measures.jumps)
    assert sum(one.count for one in found) == len(parts) + 6
    assert all(one.start <= time <= one.end for one in found for time in one.counted_at)


def test_a_motion_is_refused_in_place_of_its_measures():
    with pytest.raises(lw.InputError, match="what `measure` returns"):
        lw.activities("squat.npz")
