"""The main job: from a video or a motion file to a folder of results."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from limbwise import summary
from limbwise._core import InputError
from limbwise.angles import angle_margins, clinical_angles
from limbwise.detection import Person
from limbwise.files import staged
from limbwise.gestures import GestureModel
from limbwise.inputs import InputOptions, load_people, source_of
from limbwise.library import Library
from limbwise.motion import Motion, Status
from limbwise.motion_file import write_motion
from limbwise.movements import find_movements
from limbwise.options import Progress
from limbwise.postures.form import FormModel
from limbwise.postures.timeline import POSTURES, posture_scores, postures_of
from limbwise.report import write_report
from limbwise.tables import write_angles, write_joints, write_scores
from limbwise.version import VERSION

_OUTPUTS = ("motion.npz", "joints.csv", "angles.csv", "scores.csv")
_Verdict = TypeVar("_Verdict")


@dataclass(frozen=True, kw_only=True)
class Job:
    """How to analyse, whatever the input."""

    input: InputOptions = field(default_factory=InputOptions)
    #: None for the built-in movements.
    library: Library | None = None
    form: FormModel | None = None
    gestures: GestureModel | None = None


@dataclass(frozen=True)
class Result:
    folder: Path
    motion: Motion
    summary: dict[str, Any]


def analyze(
    path: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    job: Job | None = None,
    progress: Progress | None = None,
) -> list[Result]:
    """Write the results for one input into `folder`, whole or not at all.

    For everyone (`job.input.person` None), each person gets a folder `person_N` in it.
    """
    path, folder, job = Path(path), Path(folder), job or Job()
    source = source_of(path).resolve()
    if any((folder / name).resolve() == source for name in ("", *_OUTPUTS)):
        raise InputError(f"the results would replace the input {path}; name another folder")
    with staged(folder) as scratch:
        results = []
        for person, motion in load_people(path, job.input, progress):
            own = f"person_{person.number}" if person and job.input.person is None else ""
            results.append(
                Result(folder / own, motion, _write(scratch / own, motion, path, person, job))
            )
        return results


def _write(
    folder: Path, motion: Motion, source: Path, person: Person | None, job: Job
) -> dict[str, Any]:
    angles = clinical_angles(motion)
    margins = angle_margins(motion) if motion.link_spreads is not None and motion.camera else {}
    movements = find_movements(motion, job.library, job.input.settings.match)
    scores, notes = posture_scores(motion), _notes(motion, person)
    form = _if_possible(job.form.score, motion, "No form score", notes) if job.form else None
    events = _if_possible(job.gestures.spot, motion, "No gestures", notes) if job.gestures else None
    if form and form.unseen:
        unseen = ", ".join(form.unseen).replace("_", " ")
        notes.append(f"The form score leaves out what was not in view: {unseen}.")
    content = {
        "version": summary.VERSION,
        "limbwise": VERSION,
        "input": source.name,
        "person": person and {"number": person.number, "among": person.among},
        "notes": notes,
        "library": job.library is not None,
        **summary.describe(motion, angles, margins, movements),
        "postures": [summary.rounded(asdict(found)) for found in postures_of(scores, motion.times)],
        "form": summary.describe_form(form) if form else None,
        "gestures": None
        if events is None
        else [summary.rounded(asdict(event)) for event in events],
        "settings": asdict(job.input.settings) | {"use_markers": job.input.markers},
    }
    write_motion(motion, folder / "motion.npz")
    write_joints(motion, folder / "joints.csv")
    write_angles(motion, angles, margins, folder / "angles.csv")
    columns = dict(zip(POSTURES, scores.T, strict=True)) | ({"form": form.frames} if form else {})
    write_scores(motion.times, columns, folder / "scores.csv")
    text = json.dumps(content, indent=2, allow_nan=False, default=os.fspath)
    (folder / "summary.json").write_text(text + "\n", encoding="utf-8")
    write_report(motion, angles, margins, content, folder / "report.html")
    return content


def _if_possible(
    judge: Callable[[Motion], _Verdict], motion: Motion, lead: str, notes: list[str]
) -> _Verdict | None:
    """A model that needs joints which were not seen must not cost the user the other results."""
    try:
        return judge(motion)
    except InputError as error:
        notes.append(f"{lead}: {error}.")
        return None


def _notes(motion: Motion, person: Person | None) -> list[str]:
    """What a reader should know before trusting the numbers."""
    notes = []
    if person and person.among > 1:
        notes.append(
            f"This is person {person.number} of {person.among}, counting from the most prominent."
            " Choose with --person."
        )
    if (height := motion.assumed_height) is not None:
        notes.append(
            f"Lengths assume a person {height:.2f} m tall. Give the true one with --height."
        )
    if motion.camera and motion.camera.moves:
        notes.append("The camera moves, so travel across the room is not measured.")
    missing = motion.status == Status.MISSING
    if (absent := missing.all(axis=1).mean()) > 0.005:
        notes.append(f"The person is out of view in {absent:.0%} of the frames.")
    never = [name for name, gone in zip(motion.names, missing.all(axis=0), strict=True) if gone]
    if never:
        notes.append(f"Never seen: {', '.join(never).replace('_', ' ')}.")
    return notes
