"""A library as one search sees it, unchanged by whatever is written meanwhile."""

import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.search.catalogue import State, typed
from limbwise.search.features import BLOCK, Features

Integers = NDArray[np.int64]


class Scope(NamedTuple):
    """What one search reads."""

    features: Features
    #: The steps to search, as rows of first and end.
    runs: Integers
    #: Of the motions, in the order of `Library.names`. They may be left out if not asked for.
    ids: Integers


class Snapshot:
    """It reads no more of the catalogue than it must, so that a large library opens at once."""

    def __init__(self, database: sqlite3.Connection, state: State, features: Features) -> None:
        self.state, self.features = state, features
        self._removed = self._extents(database, "FROM removed", [])
        self._whole = self._between(self._removed)
        self._ids, self._has_ids = np.empty(0, np.int64), False
        self._database, self._changes = database, database.total_changes

    def scope(
        self, database: sqlite3.Connection, tags: list[str], exclude: list[str], with_ids: bool
    ) -> Scope:
        """Of the motions with all of `tags`. It needs a transaction that still sees `state`."""
        if with_ids and not self._has_ids:
            rows = database.execute("SELECT id FROM motions ORDER BY id")
            self._ids = np.array([clip for (clip,) in typed(rows, int)], np.int64)
            self._has_ids = True
        return Scope(self.features, self._runs(database, tags, exclude), self._ids)

    def whole_if_unchanged(self, with_ids: bool) -> Scope | None:
        """Only for a library in memory, whose one connection sees every change.

        This saves a transaction, which takes longer than searching a small library.
        """
        is_known = self._database.total_changes == self._changes and self._has_ids >= with_ids
        return Scope(self.features, self._whole, self._ids) if is_known else None

    def _runs(self, database: sqlite3.Connection, tags: list[str], exclude: list[str]) -> Integers:
        if not tags and not exclude:
            return self._whole
        gaps = [self._removed]
        gaps += [self._extents(database, "FROM motions WHERE name = ?", [name]) for name in exclude]
        for tag in tags:
            tagged = self._extents(
                database, "FROM tags JOIN motions USING (name) WHERE tag = ?", [tag]
            )
            gaps.append(self._between(tagged))
        return self._between(np.concatenate(gaps))

    def _extents(self, database: sqlite3.Connection, source: str, values: list[str]) -> Integers:
        rows = database.execute(f"SELECT first_step, first_step + steps {source}", values)
        extents = np.array(rows.fetchall() or np.empty((0, 2), np.int64))
        if (
            extents.dtype != np.int64
            or ((extents % BLOCK != 0) | (extents < 0) | (extents > self.state.steps)).any()
        ):
            raise InputError("the library's catalogue is damaged: it names steps that do not exist")
        return extents

    def _between(self, gaps: Integers) -> Integers:
        """The runs of steps outside `gaps`, which may overlap."""
        gaps = gaps[np.argsort(gaps[:, 0])]
        firsts = np.concatenate([[0], np.maximum.accumulate(gaps[:, 1])])
        runs = np.column_stack([firsts, np.append(gaps[:, 0], self.state.steps)])
        return runs[runs[:, 0] < runs[:, 1]]
