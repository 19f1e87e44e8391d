"""Everything that is worked out from one person's motion."""

from dataclasses import dataclass
from typing import Any

from limbwise.arrays import Floats
from limbwise.detection.people import Person
from limbwise.library import Library
from limbwise.measures import Measures
from limbwise.motion import Motion
from limbwise.movements.finding import Movement


@dataclass(frozen=True, kw_only=True)
class Findings:
    motion: Motion
    #: None for a motion file.
    person: Person | None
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
