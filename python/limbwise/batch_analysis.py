"""The main job for many inputs, which carries on where it was interrupted."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from limbwise._core import InputError
from limbwise.analysis import result_folder as files
from limbwise.analysis.journal import Analysis, Watching, key_of
from limbwise.analysis.pipeline import Job, Result, claim_results
from limbwise.analysis.result_names import distinct, names_below
from limbwise.capture.inputs import shared_among
from limbwise.capture.view_inputs import ViewInput
from limbwise.formats.folders import inputs_in
from limbwise.formats.kinds import is_input, name_of, source_of
from limbwise.formats.motion_file import read_motion
from limbwise.support.executors import outcomes
from limbwise.support.outputs import require_no_inputs
from limbwise.support.staging import clear_stale_scratch

#: A folder in the output that notes each finished input, until the batch reaches its end.
JOURNAL = ".unfinished-batch"


def analyze_many(
    paths: Iterable[str | os.PathLike[str]],
    output: str | os.PathLike[str],
    job: Job | None = None,
    executor: Executor | None = None,
    watching: Watching | None = None,
) -> Iterator[tuple[Path, list[Result] | Exception]]:
    """Analyse each input into a folder of its own in `output`; a single one, into `output` itself.

    If two have the same name, the folders that they lie in are kept, as in P01/trial1.

    Yields each input, in order, with its results or its error. Called again after an interruption,
    it reads back what was finished. An executor's workers must see the same files under the same
    paths. `watching` serves only without one. A file in the way of any result is an error at once,
    and so is an option that fits none of the inputs.
    """
    inputs, job, output = [Path(path) for path in paths], job or Job(), Path(output)
    _refuse_folders(inputs, output)
    job = replace(job, input=shared_among(inputs, job.input))
    pairs = list(zip(inputs, _folders(inputs, output), strict=True))
    if executor:
        pairs = [(path.absolute(), folder.absolute()) for path, folder in pairs]
    journal = output.absolute() / JOURNAL if len(inputs) > 1 else None
    if journal:  # A single input is checked as it is analysed.
        claims = [claim_results(folder, job, path) for path, folder in pairs]
        places = [place for claim in claims for place in claim.places()]
        require_no_inputs(places, map(source_of, inputs))
        for claim in claims:
            claim.check()
        if not job.video:
            files.require_no_footage(output, {place.parent for place in places})
    tasks = [
        Analysis([ViewInput(path)], folder, job, journal and journal / key_of(str(path.absolute())))
        for path, folder in pairs
    ]
    found = outcomes(partial(_results_of, None if executor else watching), tasks, executor)
    for path, (_, outcome) in zip(inputs, found, strict=True):
        yield path, outcome
    if journal:
        with suppress(OSError):
            clear_stale_scratch(journal)
            for note in journal.iterdir():
                if re.fullmatch("[0-9a-f]{64}", note.name):
                    note.unlink()
            journal.rmdir()


def analyze_views(
    views: Sequence[ViewInput],
    output: Path,
    job: Job,
    executor: Executor | None = None,
    watching: Watching | None = None,
) -> Iterator[tuple[Sequence[ViewInput], list[Result] | Exception]]:
    """As `analyze_many`, for one take with several views."""
    if executor:
        views = [replace(view, path=Path(view.path).absolute()) for view in views]
        output, watching = output.absolute(), None
    task = Analysis(views, output, job)
    for _, outcome in outcomes(partial(_results_of, watching), [task], executor):
        yield views, outcome


def _above(paths: Sequence[Path]) -> Path:
    """The nearest folder that holds them all."""
    try:
        return Path(os.path.commonpath([Path(os.path.abspath(path)).parent for path in paths]))
    except ValueError:  # several drives
        return Path()


def _refuse_folders(inputs: list[Path], output: Path) -> None:
    for path in inputs:
        if path.is_dir() and not is_input(path) and any(inputs_in(path, lambda *_: None)):
            root = str(path) if len(inputs) == 1 else os.path.relpath(_above(inputs))
            command = shlex.join(["limbwise", "study", root, "-o", str(output)])
            raise InputError(f"{path} is a folder of recordings; to analyse them all: {command}")


def _folders(inputs: list[Path], output: Path) -> list[Path]:
    if len(inputs) == 1:
        return [output]
    seen = set()
    for path in inputs:
        if (source := os.path.abspath(source_of(path))) in seen:
            raise InputError(f"{path} is given twice, so its results would collide")
        seen.add(source)
    names = [name_of(path) for path in inputs]
    if distinct([JOURNAL, *names])[1:] != names or not all(name.strip(".") for name in names):
        names = names_below(_above(inputs), inputs)
    return [output / name for name in names]


def _results_of(watching: Watching | None, task: Analysis) -> list[Result]:
    if folders := task.finished():
        with suppress(OSError, ValueError):  # They have been damaged since.
            return [_read_back(folder) for folder in folders]
    return task.run(watching)


def _read_back(folder: Path) -> Result:
    summary = json.loads((folder / files.SUMMARY).read_text(encoding="utf-8"))
    return Result(folder, read_motion(folder / files.MOTION), summary)
