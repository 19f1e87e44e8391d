"""The job for one recording: the study's, with what its row says."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from limbwise._core import InputError
from limbwise.analysis.journal import Analysis
from limbwise.analysis.pipeline import Job
from limbwise.analysis.studies.entries import Entry
from limbwise.body.camera import Calibration
from limbwise.capture.input_options import InputOptions, refuse
from limbwise.capture.inputs import applying_to
from limbwise.capture.settings import as_tables
from limbwise.capture.view_inputs import ViewInput
from limbwise.formats.calibration import cameras_of_views
from limbwise.measures.catalogue import EXERCISES, Exercise, spelt
from limbwise.measures.clinical_tests import TESTS

_NOTE = ".analysed.json"
_SETTINGS = {"height": "lift.height", "focal": "lift.focal"} | {
    name: f"files.{name}"
    for name in ("start", "end", "fps", "rotate", "mirror", "layout", "image_size", "static")
}
#: Gait is always looked for, and cannot be stated.
_GAITS = ("walk", "walking", "gait", "run", "running")
_SHORT = {
    "tug": "timed up-and-go",
    "cmj": "countermovement jump",
    "5xsts": "five-times sit-to-stand",
    "sts": "sit to stand",
}


def _stating(job: Job, entry: Entry, root: Path) -> Job:
    """With an exercise stated, no other is looked for."""
    if (name := entry.options.get("exercise")) is None:
        return job
    own = {one.name: one for one in job.catalogue}
    known = [*own, *EXERCISES, *TESTS, *_SHORT]
    stated: str | Exercise | None = name
    if found := spelt(name, known) or spelt(name.casefold().removesuffix("s"), known):
        stated = own.get(found) or _SHORT.get(found, found)
    elif spelt(name, _GAITS):
        return replace(job, exercise=None)
    elif Path(name).suffix and (root / name).is_file():
        stated = Exercise.load(root / name)
    distance = entry.options.get("distance", job.distance) if stated == "walking speed" else None
    return replace(job, exercise=stated, catalogue=(), distance=distance)


def _own_settings(entry: Entry) -> dict[str, object]:
    return {name: entry.options[role] for role, name in _SETTINGS.items() if role in entry.options}


def analysis_of(entry: Entry, job: Job, root: Path, folder: Path) -> Analysis:
    """`job` is the study's. A row's lens takes the place of the study's."""
    if entry.error:
        raise InputError(entry.error)
    changes, paths, lens = _own_settings(entry), entry.paths, job.input.calibration
    lenses: Sequence[Calibration | None] = [None] * len(paths)
    if "focal" in entry.options:
        lens = None
    if file := entry.options.get("calibration"):
        changes.setdefault("lift.focal", None)
        found = [calibration for _, calibration in cameras_of_views(file, paths)]
        lens, lenses = (None, found) if paths[1:] else (found[0], lenses)
    options = replace(
        job.input,
        settings=job.input.settings.updated(as_tables(changes)),
        person=entry.options.get("person", job.input.person),
        calibration=lens,
        shared=True,
    )
    offsets = [None, *(entry.options["offsets"] or [None] * len(paths[1:]))]
    views = [
        ViewInput(path, offset=offset, calibration=own)
        for path, offset, own in zip(paths, offsets, lenses, strict=True)
    ]
    return Analysis(
        views, folder, replace(_stating(job, entry, root), input=options), folder / _NOTE
    )


def is_sound(job: Job, root: Path, entry: Entry) -> bool:
    """Whether its row is, as far as can be told without reading the recording."""
    try:
        analysis_of(entry, job, root, root)
    except (InputError, OSError, ImportError):
        return False
    return True


def fitted(entry: Entry, options: InputOptions) -> InputOptions:
    """Without the study's options that this recording does not take. Its row's must all fit.

    A height and a static trial are facts about the person, which a recording may do without.
    """
    own = {*_own_settings(entry), *({"calibration"} & entry.options.keys())}
    own -= {"lift.height", "files.static"}
    own &= options.given().keys()
    if not own and len(entry.paths) == 1:  # This saves reading it twice.
        return options
    taken = {name for path in entry.paths for name in applying_to(path, options).given()}
    refuse(own - taken, entry.cells["file"])
    return options.only(taken)
