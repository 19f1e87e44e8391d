"""Repetitions, symmetry, gait, rises from a seat and jumps. docs/measures.md defines each."""

from dataclasses import replace

from limbwise.body.motion import Motion, checked
from limbwise.measures.clinical_tests import find_tests
from limbwise.measures.excursions import MIN_RANGE
from limbwise.measures.gait import find_walks
from limbwise.measures.jumps import find_jumps
from limbwise.measures.repetitions import describe_set
from limbwise.measures.results import Measures, RepetitionSet
from limbwise.measures.seat import find_sit_to_stands
from limbwise.measures.sets import find_sets
from limbwise.measures.signals import Signals
from limbwise.measures.symmetry import of_sets, of_walk

_AROUND_A_JUMP = 0.5  # Seconds of crouch and recovery, which are no squats.


def _is_large(found: RepetitionSet) -> bool:
    return sum(one.range for one in found.repetitions) > MIN_RANGE * found.count


def measure(motion: Motion) -> Measures:
    """Returns the `Measures` that fit, in seconds, metres and degrees. The others are empty."""
    signals = Signals(checked(motion))
    walks, busy = find_walks(signals)
    jumps = find_jumps(signals, busy)
    for jump in jumps:
        busy[signals.rows(jump.take_off - _AROUND_A_JUMP, jump.landing + _AROUND_A_JUMP)] = True
    sets = [describe_set(signals, cycles) for cycles in find_sets(signals, busy)]
    sets = [found for found in sets if _is_large(found)]
    symmetry = list(of_sets(signals, sets))
    symmetry += [entry for walk in walks for entry in of_walk(signals, walk)]
    measures = Measures(
        sets=tuple(sets),
        symmetry=tuple(sorted(symmetry, key=lambda entry: entry.start)),
        walks=tuple(walks),
        sit_to_stands=tuple(find_sit_to_stands(signals)),
        jumps=tuple(jumps),
        assumed_height=motion.assumed_height,
    )
    return replace(measures, tests=find_tests(signals, measures, None, None))
