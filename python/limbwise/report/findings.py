"""Everything that is worked out from one person's motion."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from limbwise.body.motion import Motion
from limbwise.capture.detection import Person
from limbwise.capture.view_inputs import Contribution
from limbwise.measures.results import Measures
from limbwise.search.library import Library
from limbwise.search.movements import Movement
from limbwise.support.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class Findings:
    motion: Motion
    #: None for a motion file.
    person: Person | None
    #: Empty unless there were several.
    views: Sequence[Contribution] = ()
    angles: dict[str, Floats]
    #: Empty unless the motion was lifted.
    margins: dict[str, Floats]
    measures: Measures
    movements: list[Movement]
    #: Where the movements were looked up; None for the built-in ones.
    library: Library | None
    #: The summary's notes, without their advice on arguments.
    notes: list[str]
    #: The content of `summary.json`.
    summary: dict[str, Any]


def seconds_in(stretches: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """The time spent under each name, longest first."""
    seconds: dict[str, float] = {}
    for one in stretches:
        seconds[one["name"]] = seconds.get(one["name"], 0) + one["end"] - one["start"]
    return dict(sorted(seconds.items(), key=lambda entry: -entry[1]))
