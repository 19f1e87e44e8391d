"""What the catalogue says of where motions came from.

A recording is its content, told by a digest, and may give several motions: one for each person and
stretch. One of those holds the path where the recording was last seen.
"""

import os
import sqlite3
from pathlib import Path
from typing import NamedTuple

import numpy as np

from limbwise.body.motion import Motion
from limbwise.search.catalogue import typed

_INDEX = "by_digest"


class Origin(NamedTuple):
    name: str
    source: bytes | None
    stamp: str | None
    digest: str
    #: The config that it was read with, as stored.
    options: str


class Origins:
    """Each call is one look-up in an index, so that a library's size does not matter."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def has_index(self) -> bool:
        return any(self._execute("SELECT 1 FROM sqlite_master WHERE name = ?", [_INDEX]).fetchall())

    def make_index(self) -> None:
        self._execute(f"CREATE INDEX IF NOT EXISTS {_INDEX} ON motions (digest, source)")

    def _where(self, condition: str, *values: object) -> list[Origin]:
        listing = f"SELECT {', '.join(Origin._fields)} FROM motions WHERE {condition}"
        rows = typed(self._execute(listing, values), str, bytes | None, str | None, str, str)
        return [Origin(*row) for row in rows]

    def _first(self, condition: str, *values: object) -> Origin | None:
        return next(iter(self._where(f"{condition} LIMIT 1", *values)), None)

    def named(self, name: str) -> Origin | None:
        return self._first("name = ? AND digest NOT NULL", name)

    def at(self, path: Path) -> Origin | None:
        return self._first("source = ?", os.fsencode(path))

    def of(self, digest: str) -> list[Origin]:
        return self._where("digest = ? ORDER BY id", digest)

    def placed(self, digest: str) -> Origin | None:
        """A motion of this recording that holds a path."""
        return self._first("digest = ? AND source > x''", digest)

    def pathless(self, digest: str) -> list[Origin]:
        return self._where("digest = ? AND source IS NULL ORDER BY id", digest)

    def with_skeletons(self, digest: str) -> list[Origin]:
        """Those of an AMC file, whose own digest is followed by a space and its skeleton's."""
        return self._where("digest > ? AND digest < ? ORDER BY id", digest, f"{digest}!")

    def of_length(self, digest: str, frames: int) -> list[Origin]:
        return self._where("digest = ? AND frames = ? ORDER BY id", digest, frames)

    def lacks_tag(self, name: str, tags: list[str]) -> bool:
        own = self._execute("SELECT tag FROM tags WHERE name = ?", [name]) if tags else ()
        return not {tag for (tag,) in own}.issuperset(tags)

    def write(self, origin: Origin) -> None:
        """Whichever motion held its path no longer does."""
        self.vacate(origin.source)
        columns = ", ".join(f"{column} = ?" for column in Origin._fields[1:])
        self._execute(f"UPDATE motions SET {columns} WHERE name = ?", [*origin[1:], origin.name])

    def vacate(self, source: bytes | None) -> None:
        self._execute("UPDATE motions SET source = NULL, stamp = NULL WHERE source = ?", [source])


def same_frames(a: Motion, b: Motion) -> bool:
    """Whether two readings of a recording took the same frames, at whatever frame rates."""
    scale = a.duration / b.duration if b.duration else 1
    return len(a) == len(b) and np.allclose(a.times, b.times * scale, 1e-6, 1e-9)


def are_alike(a: Motion, b: Motion) -> bool:
    """Whether two readings gave the same, as far as arithmetic repeats itself."""
    return (
        a.positions.shape == b.positions.shape
        and np.allclose(a.times, b.times, 0, 1e-9)
        and np.allclose(a.positions, b.positions, 0, 1e-6, equal_nan=True)
    )
