"""One writer's changes to a library, which the catalogue then commits all together."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field

from limbwise._core import InputError, search
from limbwise.body.motion import Motion, checked
from limbwise.search.catalogue import State, typed
from limbwise.search.features import Features
from limbwise.search.storage import REBUILD_HINT, DiskStorage, MemoryStorage
from limbwise.support.checks import error_prefix

LONGEST_LABEL = 4096
MAX_MOTION_BYTES = 4 << 30  # bytes of positions; a larger one's file might not read back
EXTENT = "first_step, steps, first_placement, placements"
_STEPS_AT_ONCE = 1 << 20


def label(text: object, what: str = "a motion's name") -> str:
    """A name or a tag that the catalogue can hold."""
    if not isinstance(text, str) or not 0 < len(text) <= LONGEST_LABEL:
        raise InputError(f"{what} must be text of 1 to {LONGEST_LABEL} characters: {text!r:.80}")
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise InputError(f"{what} must be valid Unicode with no null character: {text!r:.80}")
    return str(text)


def labels(texts: str | Iterable[str], what: str = "a tag") -> list[str]:
    several = isinstance(texts, Iterable) and not isinstance(texts, str)
    return list(dict.fromkeys(label(text, what) for text in (texts if several else [texts])))


def id_of(database: sqlite3.Connection, name: str) -> int | None:
    found = database.execute("SELECT id FROM motions WHERE name = ?", [label(name)]).fetchone()
    return found[0] if found else None


def required_id(database: sqlite3.Connection, name: str) -> int:
    if (clip := id_of(database, name)) is None:
        raise InputError(f"the library has no motion named {name!r}")
    return clip


def is_outdated(state: State) -> bool:
    return state.feature_version < search.FEATURE_VERSION


def recomputed(storage: DiskStorage | MemoryStorage, clip: int, name: str) -> Features:
    with error_prefix(f"remove or replace the motion {name!r}"):
        return Features.of(storage.motion(clip))


def require_current(state: State) -> None:
    if state.feature_version != search.FEATURE_VERSION:
        raise InputError(f"another release of Limbwise made the library's features; {REBUILD_HINT}")


@dataclass
class Addition:
    """A motion made ready, which takes most of the time, before any lock is held."""

    motion: Motion
    features: Features = field(init=False)

    def __post_init__(self) -> None:
        if checked(self.motion).positions.nbytes > MAX_MOTION_BYTES:
            raise InputError("one motion's positions may take at most 4 GB; add it in parts")
        self.features = Features.of(self.motion)


class ChangeSet:
    def __init__(
        self, database: sqlite3.Connection, storage: DiskStorage | MemoryStorage, state: State
    ) -> None:
        self.database, self._storage = database, storage
        self._state = self._flushed = state
        self._motions: dict[int, Motion] = {}
        self._features: list[Features] = []
        #: Motions whose files may go once the change is committed.
        self.dropped: list[int] = []

    def add(self, name: str, addition: Addition, replace: bool) -> None:
        """A replacement keeps the old motion's tags."""
        require_current(self._state)
        if (old := id_of(self.database, name)) is not None:
            if not replace:
                raise InputError(f"the library already has a motion named {name!r}")
            self._retire(old)
        clip, motion = self._state.last_id + 1, addition.motion
        self._state = self._state._replace(last_id=clip)
        self._motions[clip] = motion
        self.database.execute(
            "INSERT INTO motions (id, name, frames, duration) VALUES (?, ?, ?, ?)",
            [clip, name, len(motion), motion.duration],
        )
        self._place(clip, addition.features)

    def remove(self, name: str) -> None:
        clip, execute = required_id(self.database, name), self.database.execute
        place = execute("SELECT source, stamp, digest FROM motions WHERE id = ?", [clip]).fetchone()
        self._retire(clip)
        execute("DELETE FROM tags WHERE name = ?", [name])
        if place[0] is not None:  # Another motion of the same recording now keeps its path.
            heir = "SELECT min(id) FROM motions WHERE digest = ? AND source IS NULL"
            execute(f"UPDATE motions SET source = ?, stamp = ? WHERE id = ({heir})", place)

    def motion(self, name: str) -> Motion:
        """Also one that this change added."""
        clip = required_id(self.database, name)
        return self._motions[clip] if clip in self._motions else self._storage.motion(clip)

    def tag(self, name: str, tags: list[str]) -> None:
        required_id(self.database, name)
        rows = [(name, tag) for tag in tags]
        self.database.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?)", rows)

    def untag(self, name: str, tags: list[str]) -> None:
        required_id(self.database, name)
        rows = [(name, tag) for tag in tags]
        self.database.executemany("DELETE FROM tags WHERE name = ? AND tag = ?", rows)

    def upgrade(self) -> None:
        """Recompute features that an earlier release made."""
        if is_outdated(self._state):
            self.rewrite(recompute=True)

    def rewrite(self, recompute: bool) -> None:
        """Start a new generation of features, without those of removed motions."""
        old = None
        if not (recompute or is_outdated(self._state)):
            require_current(self._state)
            old = self._storage.features(self._state)
        self._state = self._flushed = self._state._replace(
            generation=self._state.generation + 1,
            feature_version=search.FEATURE_VERSION,
            steps=0,
            placements=0,
        )
        listing = f"SELECT id, name, checksum, {EXTENT} FROM motions ORDER BY id"
        for clip, name, checksum, *extent in typed(
            self.database.execute(listing), int, str, *[int] * 5
        ):
            features = old.cut(*extent) if old else None
            if features is None or features.checksum() != checksum:
                features = recomputed(self._storage, clip, name)
            self._place(clip, features)
        gone = self.database.execute("SELECT id FROM removed EXCEPT SELECT id FROM motions")
        self.dropped += [clip for (clip,) in typed(gone, int)]
        self.database.execute("DELETE FROM removed")

    def finish(self) -> None:
        """Everything reaches the disk before the catalogue mentions it."""
        if self._motions:
            self._storage.put_motions(self._motions)
        self._flush_features()
        columns = ", ".join(f"{column} = ?" for column in State._fields)
        state = self._state._replace(revision=self._state.revision + 1)
        self.database.execute(f"UPDATE state SET {columns}", state)

    def _retire(self, clip: int) -> None:
        execute = self.database.execute
        execute(
            "INSERT INTO removed SELECT id, first_step, steps FROM motions WHERE id = ?", [clip]
        )
        execute("DELETE FROM motions WHERE id = ?", [clip])
        self.dropped.append(clip)

    def _place(self, clip: int, features: Features) -> None:
        state = self._state
        features = features.placed(state.steps, clip)
        steps, placements = len(features.steps), len(features.placements)
        self.database.execute(
            f"UPDATE motions SET ({EXTENT}, checksum) = (?, ?, ?, ?, ?) WHERE id = ?",
            [state.steps, steps, state.placements, placements, features.checksum(), clip],
        )
        self._features.append(features)
        self._state = state._replace(
            steps=state.steps + steps, placements=state.placements + placements
        )
        if self._state.steps - self._flushed.steps > _STEPS_AT_ONCE:
            self._flush_features()

    def _flush_features(self) -> None:
        if self._features:
            self._storage.append(self._flushed, Features.joined(self._features))
        self._features, self._flushed = [], self._state
