"""The main job: from a video or a motion file to a folder of results."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from limbwise import summary
from limbwise._core import InputError
from limbwise.angles import clinical_angles, known_margins
from limbwise.detection import Person
from limbwise.files import staged
from limbwise.findings import Findings
from limbwise.gestures import GestureModel
from limbwise.inputs import InputOptions, load_people, source_of
from limbwise.library import Library
from limbwise.measures import measure
from limbwise.motion import Motion
from limbwise.motion_file import write_motion
from limbwise.movements import find_movements
from limbwise.options import Progress
from limbwise.postures.form import FormModel
from limbwise.postures.timeline import POSTURES, posture_scores, postures_of
from limbwise.repetition_table import REPETITIONS, remove_repetitions, write_repetitions
from limbwise.report.recording import write_report
from limbwise.summary import Note
from limbwise.tables import write_angles, write_joints, write_scores
from limbwise.version import VERSION

_OUTPUTS = ("motion.npz", "joints.csv", "angles.csv", "scores.csv", REPETITIONS)
_Verdict = TypeVar("_Verdict")


@dataclass(frozen=True, kw_only=True)
class Job:
    """How to analyse, whatever the input."""

    input: InputOptions = field(default_factory=InputOptions)
    #: None for the built-in movements.
    library: Library | None = None
    form: FormModel | None = None
    gestures: GestureModel | None = None
    #: Whether the report of a video holds its footage.
    video: bool = True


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
        for person, motion in load_people(path, job.input, progress, job.video):
            own = f"person_{person.number}" if person and job.input.person is None else ""
            results.append(
                Result(folder / own, motion, _write(scratch / own, motion, path, person, job))
            )
    for result in results:
        if not result.summary["measures"]["sets"]:
            remove_repetitions(result.folder / REPETITIONS)
    return results


def _write(
    folder: Path, motion: Motion, source: Path, person: Person | None, job: Job
) -> dict[str, Any]:
    angles = clinical_angles(motion)
    margins, measures = known_margins(motion), measure(motion)
    movements = find_movements(motion, job.library, job.input.settings.match)
    scores, notes = posture_scores(motion), summary.notes_on(motion, person)
    form = _if_possible(job.form.score, motion, "No form score", notes) if job.form else None
    events = _if_possible(job.gestures.spot, motion, "No gestures", notes) if job.gestures else None
    if form and form.unseen:
        unseen = ", ".join(form.unseen).replace("_", " ")
        notes.append(Note(f"The form score leaves out what was not in view: {unseen}."))
    content = {
        "version": summary.VERSION,
        "limbwise": VERSION,
        "input": source.name,
        "person": person and {"number": person.number, "among": person.among},
        "notes": [" ".join(note).strip() for note in notes],
        "library": job.library is not None,
        **summary.describe(motion, angles, margins, movements),
        "measures": measures.to_dict(),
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
    if measures.sets:
        write_repetitions(measures, folder / REPETITIONS)
    text = json.dumps(content, indent=2, allow_nan=False, default=os.fspath)
    (folder / "summary.json").write_text(text + "\n", encoding="utf-8")
    findings = Findings(
        motion=motion,
        person=person,
        angles=angles,
        margins=margins,
        measures=measures,
        movements=movements,
        library=job.library,
        notes=[note.fact for note in notes],
        summary=content,
    )
    write_report(findings, folder / "report.html")
    return content


def _if_possible(
    judge: Callable[[Motion], _Verdict], motion: Motion, lead: str, notes: list[Note]
) -> _Verdict | None:
    """A model that needs joints which were not seen must not cost the user the other results."""
    try:
        return judge(motion)
    except InputError as error:
        notes.append(Note(f"{lead}: {error}."))
        return None
