"""Sets and holds, as the core finds and describes them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from limbwise.measures.catalogue import Catalogue
from limbwise.measures.results import (
    Hold,
    Jump,
    Moment,
    Reach,
    Repetition,
    RepetitionSet,
    SitToStand,
    Symmetry,
)
from limbwise.measures.signals import HIP, KNEE, SIDES, Signals
from limbwise.support.arrays import Floats

#: Holds that are done on one side. Their prototypes stand on the left leg, or lie on the right.
_SIDE_OF_PROTOTYPE = {"single-leg stance": 0, "side plank": 1}


def find_sets(
    signals: Signals,
    catalogue: Catalogue,
    walking: Floats,
    jumps: Sequence[Jump],
    rises: Sequence[SitToStand],
) -> tuple[list[RepetitionSet], list[Hold], list[Symmetry]]:
    """Each in order of time. `walking` has the start and the end of each stretch of steps."""
    flights = np.array([(jump.take_off, jump.landing) for jump in jumps]).reshape(-1, 2)
    stands = np.array([(rise.start, rise.end, rise.rise) for rise in rises]).reshape(-1, 3)
    found, holds, symmetry = signals.curves.sets(
        catalogue.core, signals.frames_seen, walking, flights, stands, signals.motion.cuts
    )
    sets = []
    for place, start, end, angle, rows in found:
        own = tuple(_repetition(*row) for row in rows)
        sets.append(RepetitionSet(start, end, angle, len(own), own, catalogue.name(place)))
    return (
        sets,
        [_hold(signals, catalogue, *hold) for hold in holds],
        [Symmetry(*entry) for entry in symmetry],
    )


def _repetition(row: Any, most: Any, least: Any, sides: dict[str, Any]) -> Repetition:
    reaches = {side: Reach(Moment(*a), Moment(*b), hid) for side, (a, b, hid) in sides.items()}
    values: Any = (*row, Moment(*most), Moment(*least), reaches)
    return Repetition(*values)


def _hold(
    signals: Signals,
    catalogue: Catalogue,
    place: int,
    start: float,
    end: float,
    mirrored: bool,
    cut_off: bool,
) -> Hold:
    name = catalogue.exercises[place].name
    side = SIDES[_SIDE_OF_PROTOTYPE[name] ^ mirrored] if name in _SIDE_OF_PROTOTYPE else None
    rows = signals.rows(start, end)
    inferred = all(signals.inferred(rows, [HIP + own, KNEE + own]) for own in (0, 1))
    return Hold(start, end, end - start, name, side, cut_off, inferred)
