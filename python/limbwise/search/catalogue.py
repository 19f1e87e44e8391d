"""The SQLite file that says what a library holds. Nothing is in a library until it says so."""

import errno
import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import UnionType
from typing import Any, NamedTuple

from limbwise._core import InputError, search
from limbwise.formats.kinds import CATALOGUE
from limbwise.search.features import BLOCK
from limbwise.search.forks import no_forks

VERSION = 1
APPLICATION_ID = int.from_bytes(b"Limb")
BUSY_TIMEOUT = 3600  # seconds; rebuilding a large library keeps other writers out for minutes

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE state (
    revision INTEGER, generation INTEGER, feature_version INTEGER,
    steps INTEGER, placements INTEGER, last_id INTEGER);
INSERT INTO state VALUES (0, 1, {search.FEATURE_VERSION}, 0, 0, 0);
CREATE TABLE motions (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, frames INTEGER, duration REAL,
    first_step INTEGER, steps INTEGER, first_placement INTEGER, placements INTEGER,
    checksum INTEGER, source BLOB UNIQUE, stamp TEXT, digest TEXT, options TEXT);
CREATE TABLE tags (name TEXT, tag TEXT, PRIMARY KEY (name, tag)) WITHOUT ROWID;
CREATE INDEX by_tag ON tags (tag);
CREATE TABLE removed (id INTEGER PRIMARY KEY, first_step INTEGER, steps INTEGER)
"""
# A rollback journal, unlike a write-ahead log, works on shared and read-only file systems. With no
# spilling, a writer keeps readers out only while it commits.
_PRAGMAS = ("synchronous = EXTRA", "cache_spill = OFF", "trusted_schema = OFF")
_SYSTEM_ERRORS = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_IOERR: errno.EIO,
    sqlite3.SQLITE_READONLY: errno.EROFS,
    sqlite3.SQLITE_CANTOPEN: errno.EACCES,
    sqlite3.SQLITE_BUSY: errno.ETIMEDOUT,
}


class State(NamedTuple):
    revision: int
    #: Numbers the folder of features.
    generation: int
    feature_version: int
    steps: int
    placements: int
    last_id: int

    @property
    def counts(self) -> tuple[int, int, int]:
        """How many records of each field of `Features` belong to the library."""
        return self.steps, self.steps // BLOCK, self.placements


def typed(rows: Iterable[Any], *kinds: type | UnionType) -> list[Any]:
    """The rows, once each value is of its column's kind; SQLite itself lets damage pass."""
    listed = list(rows)
    if not all(all(map(isinstance, row, kinds)) for row in listed):
        raise sqlite3.DatabaseError("a value in its catalogue is of the wrong kind")
    return listed


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _retry_while_busy(database: sqlite3.Connection, statement: str) -> sqlite3.Cursor:
    """Waits for a lock here rather than in SQLite, so that Ctrl-C is heard."""
    deadline = time.monotonic() + BUSY_TIMEOUT
    while True:
        try:
            return database.execute(statement)
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise


class Connection:
    """One thread at a time uses it. It opens on first use, and anew after a fork."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._label = f"the library {folder or 'in memory'}"
        self._lock = threading.RLock()
        self._open: dict[int, sqlite3.Connection] = {}

    def _database(self) -> sqlite3.Connection:
        process = os.getpid() if self._folder else 0
        if process not in self._open:
            path = self._folder / CATALOGUE if self._folder else ":memory:"
            database = sqlite3.connect(
                path, timeout=0.05, isolation_level=None, check_same_thread=False
            )
            for pragma in _PRAGMAS:
                _retry_while_busy(database, f"PRAGMA {pragma}")
            self._open[process] = database
        return self._open[process]

    def close(self) -> None:
        with no_forks, self._lock:
            if self._folder and (database := self._open.pop(os.getpid(), None)):
                database.close()

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if is_exiting():  # Modules may have lost their names by now, and no other thread runs.
            self._close_all()
        else:
            with no_forks:
                self._close_all()

    def _close_all(self) -> None:
        for database in self._open.values():
            database.close()

    @contextmanager
    def transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        """An unchanging view; for a writer, one whose changes are kept all or not at all."""
        with no_forks, self._lock:
            try:
                database = self._database()
                if database.in_transaction:
                    yield database
                    return
                try:
                    _retry_while_busy(database, "BEGIN IMMEDIATE" if writes else "BEGIN")
                    _retry_while_busy(database, "PRAGMA schema_version").fetchall()  # locks
                    yield database
                    _retry_while_busy(database, "COMMIT")
                finally:
                    database.rollback()
            except sqlite3.Error as error:
                if number := _SYSTEM_ERRORS.get(_code(error)):
                    raise OSError(number, f"{self._label}: {error}") from None
                raise self.damaged(error) from None
            except UnicodeDecodeError as error:  # SQLite's own message quotes the damage
                raise self.damaged(error) from None

    def damaged(self, cause: object) -> InputError:
        return InputError(f"{self._label} is damaged or not a Limbwise library: {cause}")

    def is_blank(self) -> bool:
        with self.transaction() as database:
            return not database.execute("SELECT 1 FROM sqlite_master").fetchall()

    def create(self) -> None:
        with self.transaction(writes=True) as database:
            if self.is_blank():  # Another process may have been quicker.
                for statement in _SCHEMA.split(";"):
                    database.execute(statement)

    def check_format(self) -> None:
        with self.transaction() as database:
            if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise self.damaged(f"{CATALOGUE} is not its catalogue")
            if (found := database.execute("PRAGMA user_version").fetchone()[0]) != VERSION:
                raise InputError(f"{self._label}: format version {found} needs a newer Limbwise")

    def state(self) -> State:
        with self.transaction() as database:
            # Were `last_id` too low, stored motions would pass for the remains of a failed change.
            sound = "last_id >= (SELECT coalesce(max(id), 0) FROM motions)"
            columns = ", ".join(State._fields)
            rows = database.execute(f"SELECT {columns} FROM state WHERE {sound}").fetchall()
        if len(rows) != 1 or not all(isinstance(n, int) and 0 <= n < 2**50 for n in rows[0]):
            raise self.damaged("its counts are not valid")
        return State(*rows[0])
