"""Left against right in a walk. That of the sets comes with them."""

from limbwise._core import measures
from limbwise.measures.results import Symmetry, Walk
from limbwise.measures.signals import Signals

#: Degrees by which the angles of a captured motion are taken to be off, nine times in ten.
CAPTURE_MARGIN = measures.CAPTURE_MARGIN


def of_walk(signals: Signals, walk: Walk) -> list[Symmetry]:
    strikes = [step.heel_strike for step in walk.steps]
    return [
        Symmetry(*one) for one in signals.curves.symmetry_of_walk(walk.start, walk.end, strikes)
    ]
