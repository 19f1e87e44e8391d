"""A library as one search sees it, unchanged by whatever is written meanwhile."""

import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.search.catalogue import Connection, State, typed
from limbwise.search.change import EXTENT, recomputed
from limbwise.search.features import BLOCK, WIDTHS, Features
from limbwise.search.storage import DiskStorage, MemoryStorage

Integers = NDArray[np.int64]

_NAMES_IN_LOOKUP = 200


class KnownNames:
    """Motions' names by id. An id is never used again, so none goes out of date.

    In a small library, a lookup takes nearly as long as the search.
    """

    def __init__(self, about: int) -> None:
        self._names: dict[int, str] = {}
        # By then, single lookups have taken as long as reading every name does.
        self._lookups_left = about // _NAMES_IN_LOOKUP

    def of(self, clips: set[int], reader: Connection) -> dict[int, str] | None:
        """At least theirs, or None if one of them is gone."""
        if not clips <= self._names.keys():
            with reader.transaction() as database:
                chosen = f"WHERE id IN ({', '.join(map(str, clips))})" if self._lookups_left else ""
                self._lookups_left -= 1
                self._names.update(database.execute(f"SELECT id, name FROM motions {chosen}"))
        return self._names if clips <= self._names.keys() else None


class Scope(NamedTuple):
    """What one search reads."""

    features: Features
    #: The steps to search, as rows of first and end.
    runs: Integers
    #: Of the motions, in the order of `Library.names`. They may be left out if not asked for.
    ids: Integers
    names: KnownNames


def features_in_memory(
    database: sqlite3.Connection, storage: DiskStorage | MemoryStorage, state: State
) -> Features:
    """Stands in for outdated features that could not be replaced. Each keeps its place."""
    listing = f"SELECT id, name, {EXTENT} FROM motions ORDER BY first_step"
    motions = typed(database.execute(listing), int, str, *[int] * 4)
    (removed,) = database.execute("SELECT total(steps) FROM removed").fetchone()
    if state.steps != removed + sum(steps for _, _, _, steps, *_ in motions):
        raise InputError("the library's catalogue is damaged: its counts of steps do not add up")
    counts = state.steps, state.steps // BLOCK, 0
    whole = Features(*(np.zeros(shape, np.uint8) for shape in zip(counts, WIDTHS, strict=True)))
    placements = [whole.placements]
    for clip, name, first, steps, *_ in motions:
        own = recomputed(storage, clip, name).placed(first, clip)
        room = whole.cut(first, steps, 0, 0)
        if (len(room.steps), len(room.boxes)) != (len(own.steps), len(own.boxes)):
            raise InputError(f"the library's catalogue does not fit its motion {name!r}")
        room.steps[:], room.boxes[:] = own.steps, own.boxes
        placements.append(own.placements)
    return whole._replace(placements=np.concatenate(placements))


class Snapshot:
    """It reads no more of the catalogue than it must, so that a large library opens at once."""

    def __init__(self, database: sqlite3.Connection, state: State, features: Features) -> None:
        self.state, self.features = state, features
        self._removed = self._extents(database, "FROM removed", [])
        self._whole = self._between(self._removed)
        self._ids, self._has_ids = np.empty(0, np.int64), False
        self._names = KnownNames(state.placements)
        self._database, self._changes = database, database.total_changes

    def scope(
        self, database: sqlite3.Connection, tags: list[str], exclude: list[str], with_ids: bool
    ) -> Scope:
        """Of the motions with all of `tags`. It needs a transaction that still sees `state`."""
        if with_ids and not self._has_ids:
            rows = database.execute("SELECT id FROM motions ORDER BY id")
            self._ids = np.array([clip for (clip,) in typed(rows, int)], np.int64)
            self._has_ids = True
        return Scope(self.features, self._runs(database, tags, exclude), self._ids, self._names)

    def whole_if_unchanged(self, with_ids: bool) -> Scope | None:
        """Only for a library in memory, whose one connection sees every change.

        This saves a transaction, which takes longer than searching a small library.
        """
        is_known = self._database.total_changes == self._changes and self._has_ids >= with_ids
        return Scope(self.features, self._whole, self._ids, self._names) if is_known else None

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
