"""The main job: from a video or a motion file to a folder of results."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from limbwise._core import InputError
from limbwise.analysis import result_folder as files
from limbwise.analysis import summary
from limbwise.analysis.settings import Settings
from limbwise.analysis.summary import Note, write_repetitions
from limbwise.analysis.view_summary import describe_views, how_joined, notes_on_views
from limbwise.body.angles import clinical_angles, known_margins
from limbwise.body.motion import Motion, Status
from limbwise.capture.detection import Person
from limbwise.capture.detector import Detector, detector_name
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import Input, holds_motion, open_input
from limbwise.capture.view_inputs import (
    Contribution,
    Take,
    ViewInput,
    ViewLike,
    as_view,
    contributions_of,
)
from limbwise.formats.csv.writer import write_angles, write_joints, write_scores
from limbwise.formats.kinds import source_of
from limbwise.formats.motion_file import write_motion
from limbwise.gestures import GestureModel
from limbwise.measures import measure, what_is_done
from limbwise.measures.catalogue import Exercise
from limbwise.postures.form import FormModel
from limbwise.postures.timeline import POSTURES, posture_scores, postures_of
from limbwise.report.findings import Findings
from limbwise.report.recording import write_report
from limbwise.search.library import Library
from limbwise.search.movements import find_movements
from limbwise.search.options import MatchOptions
from limbwise.support.checks import Progress, check_type
from limbwise.support.formatting import in_words
from limbwise.support.json_data import to_json_data, write_json
from limbwise.support.outputs import Outputs
from limbwise.version import VERSION

_Verdict = TypeVar("_Verdict")


@dataclass(frozen=True, kw_only=True)
class Job:
    """How to analyse, whatever the input."""

    input: InputOptions = field(default_factory=InputOptions)
    match: MatchOptions = field(default_factory=MatchOptions)
    #: None for the built-in movements.
    library: Library | None = None
    form: FormModel | None = None
    gestures: GestureModel | None = None
    #: Whether the report of a video holds its footage.
    video: bool = True
    #: These three are as for `measure`.
    exercise: str | Exercise | None = None
    catalogue: Sequence[Exercise] = ()
    distance: float | None = None

    def __post_init__(self) -> None:
        # A misspelt name must not wait for the video to be analysed.
        what_is_done(self.exercise, self.catalogue, self.distance)


@dataclass(frozen=True)
class Result:
    folder: Path
    motion: Motion
    summary: dict[str, Any]


def analyze(
    path: ViewLike,
    folder: str | os.PathLike[str],
    job: Job | None = None,
    progress: Progress | None = None,
    *,
    views: Sequence[ViewLike] = (),
    detector: Detector | None = None,
) -> list[Result]:
    """Write the results for one input into `folder`, whole or not at all.

    It does what `limbwise analyze` does, and replaces only an earlier run's files.

    Parameters
    ----------
    path
        A video, a motion or keypoint file, or a result folder.
    job : optional
        A `limbwise.analysis.Job`. For everyone (`job.input.person` None), each person gets a folder
        `person_N`.
    progress
        For a video, called after each frame with the number done and the number expected, or None.
    views
        Further videos or keypoint files of the same take, from other cameras. The results keep the
        clock of `path`. Any of them, and `path` too, may be a `ViewInput`, which
        adds options for that view alone.
    detector
        A `Detector` of your own, for every video among them.

    Returns
    -------
    list of Result
        One for each person, with its `folder`, its `motion` and the content of its `summary`.
    """
    check_type("views", views, list | tuple, "a list of files")
    if isinstance(path, ViewInput) and not views:
        raise InputError("a ViewInput is one of several; give further views, or a plain path")
    inputs = [as_view(view) for view in (path, *views)]
    (path, *others), folder, job = (Path(view.path) for view in inputs), Path(folder), job or Job()
    if detector is not None:
        job = replace(job, input=replace(job.input, detector=detector))
    with claim_results(folder, job, path, others).writing() as scratch:
        results = []
        for source, person, motion, joined in _people(inputs, job, progress):
            if not person and (motion.status == Status.MISSING).all():
                raise InputError(f"{path}: no joint is known in any frame")
            own = f"person_{person.number}" if person and job.input.person is None else ""
            content = _write(scratch / own, motion, path.name, source, person, job, joined)
            results.append(Result(folder / own, motion, content))
    return results


def _people(
    inputs: Sequence[ViewInput], job: Job, progress: Progress | None
) -> Sequence[tuple[Input, Person | None, Motion, list[Contribution]]]:
    if len(inputs) > 1:
        take = Take(inputs, job.input)
        return [(take.sources[0], *found) for found in take.people(progress, job.video)]
    source = open_input(inputs[0].path, job.input)
    people = source.people(progress, job.video)
    return [(source, person, motion, contributions_of(motion)) for person, motion in people]


def claim_results(folder: Path, job: Job, path: Path, views: Sequence[Path] = ()) -> Outputs:
    """What `job` writes in a folder for an input. It refuses footage that would stay there."""
    source = source_of(path)
    # A motion file has one person, whose results go in the folder itself.
    everyone = job.input.person is None and not holds_motion(source, job.input)
    if not job.video:
        files.require_no_footage(folder, files.person_folders(folder) if everyone else [folder])
    return files.results_in(folder, everyone, [source, *map(source_of, views)])


def _write(
    folder: Path,
    motion: Motion,
    name: str,
    source: Input,
    person: Person | None,
    job: Job,
    views: Sequence[Contribution] = (),
) -> dict[str, Any]:
    angles = clinical_angles(motion)
    margins = known_margins(motion)
    _, stated = what_is_done(job.exercise, job.catalogue, job.distance)
    measures = measure(motion, job.exercise, catalogue=job.catalogue, distance=job.distance)
    movements = find_movements(motion, job.library, job.match)
    on_views = notes_on_views(views, motion) if views else None
    scores = summary.with_measured_gait(posture_scores(motion), motion.times, measures)
    notes = summary.notes_on(motion, person, on_views)
    form = _if_possible(job.form.score, motion, "No form score", notes) if job.form else None
    events = _if_possible(job.gestures.spot, motion, "No gestures", notes) if job.gestures else None
    if form and form.unseen:
        unseen = in_words(form.unseen)
        notes.append(Note(f"The form score leaves out what was not in view: {unseen}."))
    detector = source.options.detector
    content = {
        "version": summary.VERSION,
        "limbwise": VERSION,
        "input": name,
        "person": person and {"number": person.number, "among": person.among},
        "notes": [" ".join(note).strip() for note in [*how_joined(views), *notes]],
        "views": describe_views(views),
        "library": job.library is not None,
        **summary.describe(motion, angles, margins, movements),
        "measures": measures.to_dict(),
        "postures": to_json_data(postures_of(scores, motion.times, motion.cuts)),
        "form": summary.describe_form(form) if form else None,
        "gestures": to_json_data(events),
        "settings": summary.describe_settings(
            Settings(**vars(source.options.settings), match=job.match)
        )
        | {"use_markers": source.options.markers, "exercise": stated, "distance": job.distance}
        | ({} if detector is None else {"detector": detector_name(detector)}),
    }
    write_motion(motion, folder / files.MOTION)
    write_joints(motion, folder / files.JOINTS)
    write_angles(motion, angles, margins, folder / files.ANGLES)
    columns = dict(zip(POSTURES, scores.T, strict=True)) | ({"form": form.frames} if form else {})
    write_scores(motion.times, columns, folder / files.SCORES)
    if measures.sets:
        write_repetitions(measures, folder / files.REPETITIONS)
    write_json(content, folder / files.SUMMARY)
    findings = Findings(
        motion=motion,
        person=person,
        views=views,
        angles=angles,
        margins=margins,
        measures=measures,
        movements=movements,
        library=job.library,
        notes=[note.fact for note in notes],
        summary=content,
    )
    write_report(findings, folder / files.REPORT)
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
