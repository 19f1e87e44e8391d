"""`compare`, and its result."""

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from limbwise._core import InputError
from limbwise.analysis.result_folder import SUMMARY
from limbwise.body.motion import Motion
from limbwise.capture.inputs import Example, as_motion
from limbwise.formats.kinds import RESULT_MOTION, name_of
from limbwise.measures.activities import activities
from limbwise.measures.comparing import text
from limbwise.measures.comparing.alignment import Pairing, align
from limbwise.measures.comparing.angles import compare_angles
from limbwise.measures.comparing.bout_changes import compare_scores
from limbwise.measures.comparing.numbers import compare_measures
from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.results import AngleChange, Change, MovementChange
from limbwise.measures.symmetry import CAPTURE_MARGIN
from limbwise.report.page import is_page
from limbwise.support.arrays import Floats
from limbwise.support.checks import check_number
from limbwise.support.formatting import words
from limbwise.support.json_data import to_json_data, write_json
from limbwise.support.outputs import Outputs, Paths, start_of
from limbwise.version import VERSION

FILES = ("comparison.html", "comparison.json")
_FORMAT_VERSION = 1
_MIN_ROWS = 2


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What changed from one recording to another. Printing it gives a table."""

    before: Motion
    after: Motion
    #: What both show, the longest first. Empty if they are not the same movement.
    movements: tuple[MovementChange, ...]
    #: Those that both have, such as "cadence", "jump_height" and a test's score under its name.
    measures: dict[str, Change]
    #: What a reader should know before trusting the numbers.
    notes: tuple[str, ...]
    names: tuple[str, str]

    @property
    def same_movement(self) -> bool:
        """Whether the two recordings are alike enough to be compared."""
        return bool(self.movements)

    @property
    def angles(self) -> dict[str, AngleChange]:
        """Those of the first movement."""
        return self.movements[0].angles if self.movements else {}

    @property
    def changed(self) -> list[str]:
        """The first movement's angles that changed beyond their margins, the clearest first."""
        return self.movements[0].changed if self.movements else []

    def to_dict(self) -> dict[str, Any]:
        """Returns what `comparison.json` holds."""
        content = {
            "version": _FORMAT_VERSION,
            "limbwise": VERSION,
            "before": self.names[0],
            "after": self.names[1],
            "same_movement": self.same_movement,
            "notes": self.notes,
            "movements": [_described(movement) for movement in self.movements],
            "measures": {name: asdict(change) for name, change in self.measures.items()},
        }
        return to_json_data(content)

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write `comparison.html` and `comparison.json`, whole or not at all. Returns the first.

        Only the files of an earlier comparison are replaced.
        """
        from limbwise.report.comparison import write_comparison

        with outputs_in(Path(folder)).writing() as scratch:
            motions = self.before, self.after
            parts = self.movements, self.measures, self.notes
            write_comparison(scratch / FILES[0], motions, self.names, *parts)
            write_json(self.to_dict(), scratch / FILES[1])
        return Path(folder) / FILES[0]

    def __repr__(self) -> str:
        return "\n".join(text.lines(self.movements, self.measures, self.notes))


def outputs_in(folder: Path, inputs: Paths = ()) -> Outputs:
    def recognises(path: Path) -> bool:
        start = rb'\{\s*"version": 1,\s*"limbwise": "[^"]*",\s*"before": '
        return is_page(path) if path.suffix == ".html" else bool(re.match(start, start_of(path)))

    return Outputs(folder, "compare", lambda: [folder / n for n in FILES], recognises, [*inputs])


def _described(movement: MovementChange) -> dict[str, Any]:
    return {
        "name": movement.name,
        "cycle": movement.cycle,
        "likeness": movement.likeness,
        "before_cycles": movement.before.times[:, [0, -1]].tolist(),
        "after_cycles": movement.after.times[:, [0, -1]].tolist(),
        "duration": movement.duration and asdict(movement.duration),
        "shared_error": movement.shared_error and asdict(movement.shared_error),
        "changed": movement.changed,
        "angles": {name: asdict(angle) for name, angle in movement.angles.items()},
    }


def compare(
    before: Example, after: Example, *, mirror: bool = False, capture_margin: float = CAPTURE_MARGIN
) -> Comparison:
    """Align two recordings of a movement in time, and find what changed, angle by angle.

    They may differ in pace, frame rate, lead-in, rests, number of repetitions, view and body size.

    Parameters
    ----------
    before, after
        Motions, or anything that `limbwise analyze` takes or writes.
    mirror
        Exchange left and right in `after`, to compare one side of the body with the other.
    capture_margin
        The 90% margin in degrees that is assumed for a captured motion, which states none.

    Returns
    -------
    Comparison
        Changes are after minus before, in degrees, seconds and metres, each with its margin.
    """
    check_number("capture_margin, in degrees,", capture_margin, 0.01, 90)
    motions = as_motion(before), as_motion(after)
    first = Recording(motions[0], capture_margin)
    second = Recording(motions[1], capture_margin, mirror)
    for name, recording in (("before", first), ("after", second)):
        if len(recording.present) < _MIN_ROWS:
            raise InputError(f"the recording {name} needs two frames that show a joint's angle")
    pairings, shares = align(first, second)
    movements = tuple(_movement(first, second, pairing) for pairing in pairings)
    if movements:
        notes = text.notes_on(first, second, movements, shares, capture_margin)
    else:
        notes = _differences(first, second, mirror)
    if mirror:
        notes.insert(0, "After is mirrored: what is called left here was its right side.")
    measures: dict[str, Change] = {}
    if movements:
        measures = {**compare_scores(first, second), **compare_measures(first, second, movements)}
    return Comparison(
        first.motion, second.motion, movements, measures, tuple(notes), labels_of(before, after)
    )


def labels_of(before: Example, after: Example) -> tuple[str, str]:
    """Their file names. The folders above often name the person, and are left out.

    Every result calls its motion `motion.npz`, so that goes by the name of what was analysed. Only
    if the two are still alike does it go by its folder.
    """
    given = {"Before": before, "After": after}
    for label_of in (analysed_name, _file_name):
        first, second = (
            default if isinstance(own, Motion) else label_of(Path(os.path.abspath(own)))
            for default, own in given.items()
        )
        if first != second and RESULT_MOTION not in (first, second):
            return first, second
    return (f"{first} (before)", f"{second} (after)") if first == second else (first, second)


def analysed_name(path: Path) -> str:
    if path.name == RESULT_MOTION:
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            return str(json.loads(path.with_name(SUMMARY).read_bytes())["input"])
    return path.name


def _file_name(path: Path) -> str:
    return name_of(path) if path.name == RESULT_MOTION else path.name


def _known_as(recording: Recording, times: Floats) -> str | None:
    """The activity that was done at most of these times."""
    shares: dict[str | None, float] = {}
    for one in activities(recording.measures):
        if not one.nested:
            share = float(((one.start <= times) & (times <= one.end)).mean())
            shares[one.name] = shares.get(one.name, 0) + share
    return next((name for name, share in shares.items() if share > 0.5), None)


def _movement(before: Recording, after: Recording, pairing: Pairing) -> MovementChange:
    angles, early, late, shared = compare_angles((before, after), pairing)
    name = words(pairing.lead)
    if pairing.kind != "stride":
        first, second = _known_as(before, early.times), _known_as(after, late.times)
        side = name.split()[0] if name.startswith(("left ", "right ")) else ""
        name = f"{side} {first}".strip() if first and first == second else name
    return MovementChange(
        name, pairing.kind, pairing.likeness, pairing.duration, angles, early, late, shared
    )


def _differences(before: Recording, after: Recording, mirror: bool) -> list[str]:
    """What may explain why two recordings do not align."""
    if align(before, Recording(after.motion, CAPTURE_MARGIN, mirror=True))[0]:
        advice = "Compare them without mirroring." if mirror else "The mirror option compares them."
        return [f"They look alike if left and right are exchanged. {advice}"]
    names = {
        which: _known_as(recording, recording.motion.times)
        for which, recording in (("Before", before), ("After", after))
    }
    if len(set(names.values())) == 1:
        return []
    return [f"{which} looks like: {name}." for which, name in names.items() if name]
