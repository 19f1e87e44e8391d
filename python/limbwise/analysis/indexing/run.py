"""Putting files into a library. A recording is its content; a path is where it was last seen."""

import dataclasses
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from pathlib import Path

from limbwise._core import InputError
from limbwise.analysis.indexing.fingerprints import stamp_of
from limbwise.analysis.indexing.origins import Origins
from limbwise.analysis.indexing.planning import File, Planner, Task
from limbwise.analysis.indexing.registration import Indexed, IndexWriter, Loaded, unchanged
from limbwise.analysis.indexing.stored_options import deserialize, serialize
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import open_input, require_applied
from limbwise.formats.folders import inputs_in
from limbwise.formats.kinds import source_of
from limbwise.search.change import Addition, labels
from limbwise.search.library import Library
from limbwise.search.plain_folder import path_below
from limbwise.search.queries import Names
from limbwise.support.checks import error_prefix
from limbwise.support.executors import outcomes

# Work is committed this often, since each commit waits for the disk.
_COMMIT_INTERVAL = 1.0


def index_files(
    library: Library,
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    tags: Names = (),
    options: InputOptions | None = None,
    reset: Names = (),
    force: bool = False,
    replace: bool = False,
    executor: Executor | None = None,
    report: Callable[[Indexed], None] | None = None,
    ignore: Callable[[Path], None] = lambda _: None,
) -> list[Indexed]:
    """Add files, and the inputs in folders, to a library. A bad file stops no other.

    A recording is known by its content, wherever it lies, so an interrupted call resumes. New
    content at an old path is added beside the old motion, or with `replace` takes its name and
    tags. Another person or stretch of a known recording is another motion; a file that is named
    itself means all of person 1, unless `options` choose otherwise.

    A known motion is read again only if its file is named itself with new `options`, or with
    `force`. It keeps the options that it was read with, except those that `options` sets to other
    than their defaults, and those named in `reset`, such as "lift.height". Each file takes the
    options that fit it, and one that fits none is an error.

    With an executor, its workers read the files, under the same paths, and this process alone
    writes. `report` hears of each file once it is safe, and `ignore` of whatever in a folder is not
    taken for an input.

    Returns
    -------
    list of Indexed
        What became of each file, or of each motion of a file that has several.
    """
    given = [Path(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    options = options_for(given, options or InputOptions())
    planner = Planner(library, serialize(options), labels(reset, "an option's name"), force)
    run = _Run(library, planner, labels(tags), replace, executor, report)
    # What depends on the other files waits until those are in.
    waiting: list[File] = []
    run.index(_files_among(given, run.fail, ignore), waiting)
    run.index(waiting, None)
    return run.done


def options_for(paths: list[Path], options: InputOptions) -> InputOptions:
    """To be shared among the inputs at and below these paths. Each must fit one of them."""
    if options.given() and not options.shared:
        files = _files_among(paths, lambda *_: None, lambda _: None)
        require_applied([file.path for file in files], options)
    return dataclasses.replace(options, shared=True)


class _Run:
    def __init__(
        self,
        library: Library,
        planner: Planner,
        tags: list[str],
        replaces: bool,
        executor: Executor | None,
        report: Callable[[Indexed], None] | None,
    ) -> None:
        self._library, self._planner, self._index_writer = (
            library,
            planner,
            IndexWriter(tags, replaces),
        )
        self._tags, self._replaces, self._executor, self._report = tags, replaces, executor, report
        self._ready: list[tuple[Task, Loaded | None]] = []
        self._due = time.monotonic() + _COMMIT_INTERVAL
        self.done: list[Indexed] = []
        with library._reader.transaction() as database:
            has_index = Origins(database).has_index()
        if not has_index:
            with library._writer.transaction(writes=True) as database:
                Origins(database).make_index()

    def index(self, files: Iterable[File], waiting: list[File] | None) -> None:
        try:
            for task, outcome in outcomes(_read, self._to_read(files, waiting), self._executor):
                if isinstance(outcome, Exception):
                    self.fail(task.file.path, outcome)
                elif _has_changed(task):
                    cause = f"{task.file.path} changed while it was read; index it again"
                    self.fail(task.file.path, InputError(cause))
                else:
                    self._ready.append((dataclasses.replace(task, config=outcome.config), outcome))
                self._commit_if_due()
        finally:
            self._commit()

    def fail(self, path: Path, error: Exception) -> None:
        self._announce(Indexed(path, "failed", error=error))

    def _announce(self, result: Indexed) -> None:
        self.done.append(result)
        if self._report:
            self._report(result)

    def _to_read(self, files: Iterable[File], waiting: list[File] | None) -> Iterator[Task]:
        """A copy of a file that is being read waits. So does a replacement, since the motion that
        it would replace may turn up under another name."""
        under_way: set[str] = set()
        for file in files:
            try:
                stamp, seen = self._planner.identify(file)
                would_replace = self._replaces and seen.holder and not seen.motions
                if waiting is not None and (would_replace or seen.digest in under_way):
                    under_way.add(seen.digest)
                    waiting.append(file)
                    continue
                tasks = self._planner.tasks(file, stamp, seen)
            except (InputError, OSError) as error:
                self.fail(file.path, error)
                continue
            for task in tasks:
                if task.config is not None:
                    under_way.add(seen.digest)
                    yield task
                elif task.known and self._is_up_to_date(task, task.known.name):
                    self._announce(unchanged(task, task.known))
                else:
                    self._ready.append((task, None))
            self._commit_if_due()

    def _is_up_to_date(self, task: Task, name: str) -> bool:
        """Whether there is nothing at all to write."""
        seen = task.seen
        if seen.holder != (seen.home and seen.noted(seen.home)):
            return False
        with self._library._reader.transaction() as database:
            return not Origins(database).lacks_tag(name, self._tags)

    def _commit_if_due(self) -> None:
        if time.monotonic() > self._due:
            self._commit()

    def _commit(self) -> None:
        batch, self._ready = self._ready, []
        if batch:
            with self._library._changing() as change:
                results = [self._index_writer.write(change, *entry) for entry in batch]
            for result in results:
                if result.name and result.status != "unchanged":
                    self._planner.fresh.add(result.name)
                self._announce(result)
        self._due = time.monotonic() + _COMMIT_INTERVAL


def _read(task: Task) -> Loaded:
    path = task.file.path
    source = open_input(path, deserialize(task.config or ""))
    (person, motion), config = source.people()[0], serialize(source.options)
    with error_prefix(path):
        addition = Addition(motion)
    if not person:
        return Loaded(addition, config)
    rate = person.capture_rate, person.rate_from_tag
    return Loaded(addition, config, person.number, person.among, *rate, person.turned)


def _has_changed(task: Task) -> bool:
    try:
        return stamp_of(task.file.path) != task.stamp
    except OSError:
        return True


def _located(path: Path) -> Path:
    """A link to a file keeps its own name and suffix."""
    if os.path.isdir(path):
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def _files_among(
    paths: list[Path], fail: Callable[[Path, Exception], None], ignore: Callable[[Path], None]
) -> Iterator[File]:
    roots = [_located(path) for path in paths]
    named = {source_of(root) for root in roots}
    seen: set[Path] = set()
    for path, root in zip(paths, roots, strict=True):
        if os.path.isdir(root):
            found = list(inputs_in(root, fail, ignore))
        elif os.path.isfile(root):
            found = [root]
        else:
            fail(path, InputError(f"{path} does not exist, or is neither a file nor a folder"))
            continue
        if not found:
            fail(path, InputError(f"{path} holds no video, motion or keypoint files"))
        for file in found:
            if file not in seen:
                seen.add(file)
                yield File(file, path_below(root, file), file in named)
