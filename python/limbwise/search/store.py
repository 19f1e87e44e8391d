"""Keeping motions: a catalogue and its storage, in step with each other whatever happens."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.formats.kinds import CATALOGUE, is_library
from limbwise.search import catalogue
from limbwise.search.catalogue import typed
from limbwise.search.change import (
    EXTENT,
    Addition,
    ChangeSet,
    id_of,
    is_outdated,
    label,
    labels,
    required_id,
)
from limbwise.search.storage import REBUILD_HINT, DiskStorage, MemoryStorage, flush
from limbwise.support.checks import error_prefix

# Removed motions' features are cleared out once they are over half of all, and this many steps.
_STEPS_WORTH_COMPACTING = 100_000


@dataclass(frozen=True)
class Entry:
    """What a library's catalogue says of one motion."""

    name: str
    frames: int
    #: Seconds.
    duration: float
    tags: tuple[str, ...]
    #: Where the recording that it was indexed from was last seen, unless another is there now.
    source: str | None


def _make_room(folder: Path, create: bool) -> None:
    """Refuses any folder that holds other things, so that none of them is ever touched."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"the library {folder} is not a folder")
    harmless = (".", CATALOGUE, "lost+found")
    if folder.exists() and not all(name.startswith(harmless) for name in os.listdir(folder)):
        raise InputError(
            f"{folder} is not a Limbwise library, or has lost its {CATALOGUE};"
            " a new one needs an empty folder"
        )
    if not create:
        raise InputError(f"there is no library at {folder}; `limbwise index` makes one")
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(PermissionError):  # A folder may be ours though its parent is not.
        flush(folder.parent)


class Store:
    """The part of `Library` that keeps motions."""

    def __init__(self, path: str | os.PathLike[str] | None = None, *, create: bool = True) -> None:
        if not isinstance(path, str | os.PathLike | None) or path == "":
            raise InputError(f"a library's path must name a folder, not {path!r:.80}")
        #: The library's folder; None in memory.
        self.path = None if path is None else Path(path).absolute()
        self._reader = catalogue.Connection(self.path)
        # With a connection of its own, a long write keeps no other thread from reading.
        self._writer = catalogue.Connection(self.path) if self.path else self._reader
        self._storage = DiskStorage(self.path) if self.path else MemoryStorage()
        if not self._exists():
            try:
                if self.path:
                    _make_room(self.path, create)
            except InputError:
                if not self._exists():  # Another process may just have made and filled it.
                    raise
            self._writer.create()
        self._reader.check_format()
        if is_outdated(self._reader.state()):
            # Where this fails, as in a read-only folder, a search computes the features in memory.
            with suppress(InputError, OSError):
                with self._changing() as change:
                    change.upgrade()
                self._tidy()

    def _exists(self) -> bool:
        return self.path is not None and is_library(self.path) and not self._reader.is_blank()

    @property
    def names(self) -> list[str]:
        """The motions' names, in the order of adding."""
        with self._reader.transaction() as database:
            return [name for (name,) in database.execute("SELECT name FROM motions ORDER BY id")]

    @property
    def revision(self) -> int:
        """Rises with every change."""
        return self._reader.state().revision

    def entries(self, tags: str | Iterable[str] = ()) -> list[Entry]:
        """Returns an `Entry` for each motion that has all of `tags`, in the order of adding."""
        wanted = set(labels(tags))
        tags_of: dict[str, list[str]] = {}
        with self._reader.transaction() as database:
            for name, tag in typed(
                database.execute("SELECT name, tag FROM tags ORDER BY 1, 2"), str, str
            ):
                tags_of.setdefault(name, []).append(tag)
            listing = "SELECT name, frames, duration, source, digest FROM motions ORDER BY id"
            rows = typed(database.execute(listing), str, int, float, bytes | None, str | None)
        # Of one recording's motions, only one holds the path.
        paths = {digest: os.fsdecode(source) for *_, source, digest in rows if source}
        return [
            Entry(name, frames, seconds, own, os.fsdecode(source) if source else paths.get(digest))
            for name, frames, seconds, source, digest in rows
            if wanted.issubset(own := tuple(tags_of.get(name, ())))
        ]

    def motion(self, name: str) -> Motion:
        """Returns the motion of that name, exactly as it was added."""
        with self._reader.transaction() as database:
            return self._storage.motion(required_id(database, name))

    def add(
        self, motion: Motion, name: str, *, tags: str | Iterable[str] = (), replace: bool = False
    ) -> None:
        """Add a motion. On disk, it is safe once this returns.

        A name that is taken is an error, unless `replace` is set; the old tags then stay.
        """
        self.add_many({label(name): motion}, tags=tags, replace=replace)

    def add_many(
        self,
        motions: Mapping[str, Motion],
        *,
        tags: str | Iterable[str] = (),
        replace: bool = False,
    ) -> None:
        """`add` for several motions by name, all or none. On disk it is much faster."""
        if not isinstance(motions, Mapping):
            raise InputError(
                f"expected a mapping of names to motions, not {type(motions).__name__}"
            )
        tags, additions = labels(tags), {}
        for name, motion in motions.items():
            with error_prefix(f"cannot add {name!r:.80}"):
                additions[label(name)] = Addition(motion)
        with self._changing() as change:
            for name, addition in additions.items():
                change.add(name, addition, replace)
                change.tag(name, tags)

    def remove(self, *names: str) -> None:
        """Remove motions, all or none."""
        with self._changing() as change:
            for name in labels(names, "a motion's name"):
                change.remove(name)

    def tag(self, name: str, *tags: str) -> None:
        """Give a motion these tags."""
        with self._changing() as change:
            change.tag(name, labels(tags))

    def untag(self, name: str, *tags: str) -> None:
        """Take these tags from a motion."""
        with self._changing() as change:
            change.untag(name, labels(tags))

    def compact(self) -> None:
        """Free the space of removed motions' features now."""
        with self._changing() as change:
            change.rewrite(recompute=False)
        self._tidy()

    def rebuild(self) -> None:
        """Compute all features again from the stored motions."""
        with self._changing() as change:
            change.rewrite(recompute=True)
        self._tidy()

    def check(self) -> list[str]:
        """Read every byte of the library. Returns a sentence for each damage that it finds."""
        with self._reader.transaction() as database:
            verdicts = [verdict for (verdict,) in database.execute("PRAGMA integrity_check")]
        problems = [f"the catalogue: {verdict}" for verdict in verdicts if verdict != "ok"]
        for name in self.names:
            # A transaction for each, so that writers get their turn.
            with self._reader.transaction() as database:
                problems += self._damage_of(database, name)
        return list(dict.fromkeys(problems))

    def _damage_of(self, database: sqlite3.Connection, name: str) -> Iterator[str]:
        listing = f"SELECT id, checksum, {EXTENT} FROM motions WHERE name = ?"
        for clip, checksum, *extent in typed(database.execute(listing, [name]), *[int] * 6):
            try:
                self._storage.motion(clip)
            except InputError as error:
                yield f"the motion {name!r}: {error}"
            if is_outdated(state := self._reader.state()):  # Such features are never read.
                continue
            try:
                if self._storage.features(state).cut(*extent).checksum() != checksum:
                    yield f"the features of {name!r} are damaged; {REBUILD_HINT}"
            except InputError as error:
                yield str(error)

    @contextmanager
    def _changing(self) -> Iterator[ChangeSet]:
        try:
            with self._writer.transaction(writes=True) as database:
                state = self._writer.state()
                self._storage.tidy(state)
                change = ChangeSet(database, self._storage, state)
                yield change
                change.finish()
        except Exception:
            self._tidy()
            raise
        # The change is made, so what follows must not report a failure. It only frees space.
        with suppress(InputError, OSError):
            for clip in change.dropped:
                self._storage.drop_motion(clip)
            if change.dropped and self._mostly_removed():
                self.compact()

    def _tidy(self) -> None:
        """Frees space early. If that fails, the next change does it."""
        with suppress(InputError, OSError), self._writer.transaction(writes=True):
            self._storage.tidy(self._writer.state())

    def _mostly_removed(self) -> bool:
        with self._writer.transaction() as database:
            (removed,) = database.execute("SELECT total(steps) FROM removed").fetchone()
            return bool(removed > max(self._writer.state().steps / 2, _STEPS_WORTH_COMPACTING))

    def close(self) -> None:
        """Let go of the library's files. Any later call opens them again."""
        self._reader.close()
        self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __contains__(self, name: str) -> bool:
        with self._reader.transaction() as database, suppress(InputError):  # no possible name
            return id_of(database, name) is not None
        return False

    def __len__(self) -> int:
        with self._reader.transaction() as database:
            return database.execute("SELECT count(*) FROM motions").fetchone()[0]
