"""Putting files into a library, and doing so again only for those that have changed."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from limbwise._core import InputError
from limbwise.batch import outcomes
from limbwise.inputs.fingerprints import digest_of, stamp_of
from limbwise.inputs.folders import inputs_in
from limbwise.inputs.loading import InputOptions, load_people, source_of
from limbwise.inputs.recipes import amended, options_of, recipe_of
from limbwise.library.change import Addition, Change, id_of, labels
from limbwise.library.collection import Library
from limbwise.library.plain_folder import name_for, path_below
from limbwise.library.queries import Names

# Work is committed this often, since each commit waits for the disk.
_SECONDS_AT_RISK = 1.0


@dataclass(frozen=True)
class Indexed:
    """What became of one file."""

    path: Path
    status: Literal["added", "replaced", "unchanged", "failed"]
    #: Its name in the library, unless it failed.
    name: str | None = None
    error: Exception | None = None
    #: If it was read: which person was taken, and how many it shows.
    person: int = 1
    among: int = 1


@dataclass(frozen=True)
class _File:
    path: Path
    #: Its path below the folder that was named, or else its bare name.
    relative: Path
    #: Whether it was asked for itself, rather than found in a folder.
    named: bool
    stamp: str = ""
    digest: str = ""
    #: The options to read it with.
    recipe: str = ""
    #: The motion that was made from it, perhaps before it was moved.
    known_as: str | None = None
    must_read: bool = True

    @property
    def source(self) -> bytes:
        return os.fsencode(self.path)


@dataclass(frozen=True)
class _Reading:
    addition: Addition
    person: int = 1
    among: int = 1


def index_files(
    library: Library,
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    tags: Names = (),
    options: InputOptions | None = None,
    reset: Names = (),
    force: bool = False,
    executor: Executor | None = None,
    report: Callable[[Indexed], None] | None = None,
) -> list[Indexed]:
    """Add files, and the inputs in folders, to a library. A bad file stops no other.

    A file that is in the library already is read again only if it changed, if it is named itself
    with new `options`, or with `force`; so an interrupted call resumes. It keeps the options that
    it was read with, except those that `options` sets to other than their defaults, and those named
    in `reset`, such as "person" or "lift.height".

    With an executor, its workers read the files, under the same paths, and this process alone
    writes. `report` hears of each file once it is safe.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    tags, recipe = labels(tags), recipe_of(options or InputOptions())
    known = _Known(library, recipe, labels(reset, "an option's name"), force)
    done: list[Indexed] = []
    ready: list[tuple[_File, _Reading | None]] = []

    def tell(result: Indexed) -> None:
        done.append(result)
        if report:
            report(result)

    def commit() -> None:
        batch, ready[:] = ready[:], []
        if batch:
            with library._changing() as change:
                results = [_enter(change, file, reading, tags) for file, reading in batch]
            for result in results:
                tell(result)

    def to_read() -> Iterator[_File]:
        for file in _files_among([Path(path) for path in given], tell):
            try:
                file = known.identified(file)
            except (InputError, OSError) as error:
                tell(Indexed(file.path, "failed", error=error))
                continue
            if file.must_read:
                yield file
            elif known.is_noted(file, tags):
                tell(Indexed(file.path, "unchanged", file.known_as))
            else:
                ready.append((file, None))

    due = time.monotonic() + _SECONDS_AT_RISK
    try:
        for file, outcome in outcomes(_read, to_read(), executor):
            if isinstance(outcome, Exception):
                tell(Indexed(file.path, "failed", error=outcome))
            else:
                ready.append((file, outcome))
            if time.monotonic() > due:
                commit()
                due = time.monotonic() + _SECONDS_AT_RISK
    finally:
        commit()
    return done


def _read(file: _File) -> _Reading:
    person, motion = load_people(file.path, options_of(file.recipe))[0]
    try:
        addition = Addition(motion)
    except InputError as error:
        raise InputError(f"{file.path}: {error}") from None
    return _Reading(addition, person.number, person.among) if person else _Reading(addition)


def _located(path: Path) -> Path:
    """A link to a file keeps its own name and suffix."""
    if os.path.isdir(path):
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def _files_among(paths: list[Path], tell: Callable[[Indexed], None]) -> Iterator[_File]:
    def fail(path: Path, error: Exception) -> None:
        tell(Indexed(path, "failed", error=error))

    roots = [_located(path) for path in paths]
    named = {source_of(root) for root in roots}
    seen: set[Path] = set()
    for path, root in zip(paths, roots, strict=True):
        if os.path.isdir(root):
            found = list(inputs_in(root, fail))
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
                yield _File(file, path_below(root, file), file in named)


class _Note(NamedTuple):
    """What the catalogue says of a file."""

    source: bytes
    name: str
    stamp: str
    digest: str
    recipe: str


class _Known:
    """The files that a library was made from, and which of them must be read again."""

    def __init__(self, library: Library, recipe: str, reset: list[str], force: bool) -> None:
        self._recipe, self._reset, self._force = recipe, reset, force
        listing = "SELECT source, name, stamp, digest, options FROM motions WHERE source NOT NULL"
        with library._reader.transaction() as database:
            notes = [_Note(*row) for row in database.execute(listing)]
            self._tags = set(database.execute("SELECT name, tag FROM tags"))
        self._by_source = {note.source: note for note in notes}
        self._by_digest: dict[str, list[_Note]] = {}
        for note in notes:
            self._by_digest.setdefault(note.digest, []).append(note)

    def identified(self, file: _File) -> _File:
        stamp, note = stamp_of(file.path), self._by_source.get(file.source)
        is_untouched = note and note.stamp == stamp and not self._force
        digest = note.digest if note and is_untouched else digest_of(file.path)
        file = replace(file, stamp=stamp, digest=digest, recipe=self._recipe)
        if not (note := note or self._claim_moved(digest)):
            return file
        recipe = amended(note.recipe, self._recipe, self._reset)
        if self._force or digest != note.digest or (file.named and recipe != note.recipe):
            return replace(file, recipe=recipe, known_as=note.name, must_read=True)
        return replace(file, recipe=note.recipe, known_as=note.name, must_read=False)

    def _claim_moved(self, digest: str) -> _Note | None:
        twins = self._by_digest.get(digest, [])
        for index, note in enumerate(twins):
            if not os.path.exists(note.source):
                return twins.pop(index)
        return None

    def is_noted(self, file: _File, tags: list[str]) -> bool:
        """Whether there is nothing at all to write."""
        note = self._by_source.get(file.source)
        noted = note == (file.source, file.known_as, file.stamp, file.digest, file.recipe)
        return noted and all((file.known_as, tag) in self._tags for tag in tags)


def _names_for(file: _File) -> Iterator[str]:
    """Ever more telling names, for when another file has the plain one."""
    plain = name_for(file.relative)
    yield plain
    yield name_for(file.path.parents[len(file.relative.parts) - 1].name / file.relative)
    yield from (f"{plain} ({number})" for number in count(2))


def _enter(change: Change, file: _File, reading: _Reading | None, tags: list[str]) -> Indexed:
    database = change.database
    held = database.execute("SELECT name FROM motions WHERE source = ?", [file.source]).fetchone()
    name = held[0] if held else file.known_as
    if reading:
        name = name or next(n for n in _names_for(file) if id_of(database, n) is None)
        change.add(name, reading.addition, replace=True)
    elif name is None or id_of(database, name) is None:
        return Indexed(file.path, "failed", error=InputError(f"{name!r} was removed meanwhile"))
    change.tag(name, tags)
    database.execute(
        "UPDATE motions SET source = ?, stamp = ?, digest = ?, options = ? WHERE name = ?",
        [file.source, file.stamp, file.digest, file.recipe, name],
    )
    if reading is None:
        return Indexed(file.path, "unchanged", name)
    status: Literal["replaced", "added"] = "replaced" if held or file.known_as else "added"
    return Indexed(file.path, status, name, person=reading.person, among=reading.among)
