"""The main job for many inputs, which carries on where it was interrupted."""

import hashlib
import json
import os
import pickle
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from limbwise._core import InputError
from limbwise.analysis import result_folder as files
from limbwise.analysis.indexing.fingerprints import stamp_of
from limbwise.analysis.indexing.stored_options import serialize
from limbwise.analysis.pipeline import Job, Result, analyze, claim_results
from limbwise.capture.inputs import shared_among
from limbwise.capture.view_inputs import ViewInput
from limbwise.formats.kinds import name_of, source_of
from limbwise.formats.motion_file import read_motion
from limbwise.support.checks import Progress
from limbwise.support.executors import outcomes
from limbwise.support.outputs import require_no_inputs
from limbwise.version import VERSION

#: A folder in the output that notes each finished input, until the batch reaches its end.
JOURNAL = ".unfinished-batch"

#: Given an input's name, shows the progress of work on it.
Watching = Callable[[str], AbstractContextManager[Progress | None]]


def analyze_many(
    paths: Iterable[str | os.PathLike[str]],
    output: str | os.PathLike[str],
    job: Job | None = None,
    executor: Executor | None = None,
    watching: Watching | None = None,
) -> Iterator[tuple[Path, list[Result] | Exception]]:
    """Analyse each input into a folder of its own in `output`; a single one, into `output` itself.

    Yields each input, in order, with its results or its error. Called again after an interruption,
    it reads back what was finished. An executor's workers must see the same files under the same
    paths. `watching` serves only without one. A file in the way of any result is an error at once,
    and so is an option that fits none of the inputs.
    """
    inputs, job = [Path(path) for path in paths], job or Job()
    output, job = Path(output), replace(job, input=shared_among(inputs, job.input))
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
    config = f"{VERSION} {serialize(replace(job.input, detector=None))} {job.match} {job.video}"
    if journal and (library := job.library) is not None:
        config += f" {library.path or library.entries()} {library.revision}"
    if journal:
        config += hashlib.sha256(pickle.dumps((job.form, job.gestures))).hexdigest()
    task = partial(_analyze_once, job, journal, config, None if executor else watching)
    for path, (_, outcome) in zip(inputs, outcomes(task, pairs, executor), strict=True):
        yield path, outcome
    if journal:
        with suppress(OSError):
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
    return outcomes(partial(_analyze_take, output, job, watching), [views], executor)


def _analyze_take(
    output: Path, job: Job, watching: Watching | None, views: Sequence[ViewInput]
) -> list[Result]:
    with watching(f"{len(views)} views") if watching else nullcontext() as progress:
        return analyze(views[0], output, job, progress, views=views[1:])


def _folders(inputs: list[Path], output: Path) -> list[Path]:
    if len(inputs) == 1:
        return [output]
    names, taken = [name_of(path) for path in inputs], {JOURNAL}
    for name in names:
        if name.casefold() in taken:
            raise InputError(f"two inputs are named {name!r}, so their results would collide")
        if not name.strip("."):
            raise InputError(f"an input named {name!r} cannot give its name to a folder")
        taken.add(name.casefold())
    return [output / name for name in names]


def _analyze_once(
    job: Job, journal: Path | None, config: str, watching: Watching | None, pair: tuple[Path, Path]
) -> list[Result]:
    path, folder = pair
    note = None
    # Nothing tells whether the user's own detector is still the same.
    if journal and path.exists() and job.input.detector is None:
        note = journal / stamp_of(source_of(path), f"{config} {path.absolute()}")
        with suppress(OSError, ValueError):  # It was not finished, or its results have changed.
            return [_read_back(folder / own, stamp) for own, stamp in json.loads(note.read_text())]
    with watching(path.name) if watching else nullcontext() as progress:
        results = analyze(path, folder, job, progress)
    if note:
        note.parent.mkdir(exist_ok=True)
        done = [
            (str(r.folder.relative_to(folder)), stamp_of(r.folder / files.REPORT)) for r in results
        ]
        note.write_text(json.dumps(done))
    return results


def _read_back(folder: Path, stamp: str) -> Result:
    if stamp_of(folder / files.REPORT) != stamp:
        raise ValueError("another run has written the folder since")
    summary = json.loads((folder / files.SUMMARY).read_text(encoding="utf-8"))
    return Result(folder, read_motion(folder / files.MOTION), summary)
