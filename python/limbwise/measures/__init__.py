"""Exercises, gait, rises, jumps and clinical tests. See docs/reference/measures.md."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from limbwise.body.curves import spans
from limbwise.body.motion import Motion, checked
from limbwise.measures.catalogue import Catalogue, Exercise, catalogue_for, spelt
from limbwise.measures.clinical_tests import (
    EXERCISE_OF_TEST,
    TESTS,
    check_distance,
    find_tests,
    states_a_seat,
    why_no_test,
)
from limbwise.measures.gait import find_walks
from limbwise.measures.jumps import find_jumps
from limbwise.measures.reasons import why_none
from limbwise.measures.results import Measures
from limbwise.measures.seat import find_sit_to_stands
from limbwise.measures.sets import find_sets
from limbwise.measures.signals import Signals
from limbwise.measures.symmetry import of_walk


def what_is_done(
    exercise: str | Exercise | None, own: Sequence[Exercise], distance: float | None
) -> tuple[Catalogue, str | None]:
    """The catalogue for `measure`'s arguments, and the name of the stated test or exercise."""
    test = spelt(exercise, TESTS) if isinstance(exercise, str) else None
    counted = EXERCISE_OF_TEST.get(test) if test else exercise
    catalogue = catalogue_for(counted, own, TESTS)
    stated = test or (catalogue.stated.name if catalogue.stated else None)
    check_distance(stated, distance)
    return catalogue, stated


def measure(
    motion: Motion,
    exercise: str | Exercise | None = None,
    *,
    catalogue: Sequence[Exercise] = (),
    distance: float | None = None,
) -> Measures:
    """Name what is done, and measure it.

    Parameters
    ----------
    exercise
        States what is done: one of `EXERCISES`, a clinical test, or an `Exercise` of your own.
    catalogue
        Exercises of your own, to look for beside the built-in ones.
    distance
        Metres that are walked, for the test of walking speed.

    Returns
    -------
    Measures
        In seconds, metres and degrees. What does not fit the movement is empty.
    """
    known, stated = what_is_done(exercise, catalogue, distance)
    return measures_of(Signals(checked(motion)), known, stated, distance)


def measures_of(
    signals: Signals, known: Catalogue, stated: str | None, distance: float | None = None
) -> Measures:
    """`measure`, for a caller that has the signals already."""
    walks, busy = find_walks(signals)
    jumps, rises = find_jumps(signals, busy), find_sit_to_stands(signals, states_a_seat(stated))
    walking = signals.times[spans(busy) - np.arange(2)]
    sets, holds, symmetry = find_sets(signals, known, walking, jumps, rises)
    symmetry += [entry for walk in walks for entry in of_walk(signals, walk)]
    found = Measures(
        sets=tuple(sets),
        symmetry=tuple(sorted(symmetry, key=lambda entry: entry.start)),
        walks=tuple(walks),
        sit_to_stands=tuple(rises),
        jumps=tuple(jumps),
        assumed_height=signals.motion.assumed_height,
        holds=tuple(holds),
    )
    tests = find_tests(signals, found, stated, distance)
    found = replace(found, tests=tests)
    reason = why_no_test(tests, stated, distance) or why_none(signals, found, known.stated)
    return replace(found, why_none=reason)
