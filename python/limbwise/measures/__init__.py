"""Exercises, symmetry, gait, rises from a seat and jumps. docs/measures.md defines each."""

from collections.abc import Sequence

from limbwise.body.motion import Motion, checked
from limbwise.measures.catalogue import Catalogue, Exercise, built_in
from limbwise.measures.gait import find_walks
from limbwise.measures.jumps import find_jumps
from limbwise.measures.results import Measures
from limbwise.measures.seat import find_sit_to_stands
from limbwise.measures.sets import find_sets
from limbwise.measures.signals import Signals
from limbwise.measures.symmetry import of_sets, of_walk


def measure(
    motion: Motion, exercise: str | Exercise | None = None, *, catalogue: Sequence[Exercise] = ()
) -> Measures:
    """Returns the `Measures` that fit, in seconds, metres and degrees. The others are empty."""
    known = built_in() if exercise is None and catalogue == () else Catalogue(exercise, catalogue)
    signals = Signals(checked(motion))
    walks, busy = find_walks(signals)
    jumps = find_jumps(signals, busy)
    sets, holds = find_sets(signals, known, busy, jumps)
    symmetry = list(of_sets(signals, sets))
    symmetry += [entry for walk in walks for entry in of_walk(signals, walk)]
    return Measures(
        sets=tuple(sets),
        symmetry=tuple(sorted(symmetry, key=lambda entry: entry.start)),
        walks=tuple(walks),
        sit_to_stands=tuple(find_sit_to_stands(signals)),
        jumps=tuple(jumps),
        assumed_height=motion.assumed_height,
        holds=tuple(holds),
    )
