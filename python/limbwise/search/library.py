"""Motions to search by example."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from limbwise._core import InputError
from limbwise._core.search import Query, best_matches, nearest_poses
from limbwise.body.motion import Motion, checked
from limbwise.capture.inputs import Example
from limbwise.formats.kinds import is_library
from limbwise.search.change import is_outdated, labels, require_current
from limbwise.search.plain_folder import motions_in
from limbwise.search.queries import Match, Names, PoseMatches, listed, part_bits, query_of
from limbwise.search.snapshot import Scope, Snapshot, features_in_memory
from limbwise.search.storage import REBUILD_HINT
from limbwise.search.store import Store
from limbwise.support.checks import check_number, error_prefix

MAX_POSE_MATCHES = 100_000_000
# The core is called for this many at a time, so that Ctrl-C is heard in between.
_QUERIES_AT_ONCE, _POSES_AT_ONCE = 128, 1024
_MISNUMBERED = f"the library's features name a motion that it does not hold; {REBUILD_HINT}"


class Library(Store):
    """Motions to search by example.

    Parameters
    ----------
    path : optional
        The library's folder. Without one, the library lives in memory.
    create
        Whether to make the library if there is none at `path`.

    Any number of threads, and on disk of processes, may read and write at once.
    """

    _latest: Snapshot | None = None

    @classmethod
    def from_folder(cls, folder: str | os.PathLike[str]) -> Self:
        """Returns the library in a folder; or else, in memory, every motion file in it and below.

        Those are named by their path there, a result of `limbwise analyze` after its folder. A
        video, keypoints or a file that needs options is an error: use `index_files` for those.
        """
        root = Path(folder)
        if not root.is_dir():
            raise InputError(f"the library {root} is not a folder")
        if is_library(root) or any(root.glob("features-*/steps.bin")):
            return cls(root, create=False)
        library = cls()
        library.add_many(motions_in(root))
        return library

    def search(
        self,
        query: Example,
        k: int = 10,
        *,
        mirror: bool = True,
        parts: Names | None = None,
        tags: Names = (),
        exclude: Names = (),
        max_distance: float | None = None,
    ) -> list[Match]:
        """The `k` stretches most like `query`, best first. No two overlap.

        Place, heading, body size and frame rate do not matter, and pace matters little. Limbs that
        the query lacks are not compared.

        Parameters
        ----------
        query
            A motion, or the path of a video or other input. One frame searches for a pose.
        mirror
            Also match the movement done with the other side of the body.
        parts : optional
            Compare only these of `BODY_PARTS`.
        tags
            Search only motions that have all of these.
        exclude
            Names of motions not to search.
        max_distance : optional
            In degrees. Leave out what is further.

        Returns
        -------
        list of Match
            At most `k`. Times are seconds on each motion's own clock, and distances degrees.
        """
        return self._find([query_of(query, parts)], k, mirror, tags, exclude, max_distance)[0]

    def search_many(
        self,
        queries: Iterable[Example],
        k: int = 10,
        *,
        mirror: bool = True,
        parts: Names | None = None,
        tags: Names = (),
        exclude: Names = (),
        max_distance: float | None = None,
    ) -> list[list[Match]]:
        """Returns a list of `Match`es for each query. They share one reading of the library."""
        parts = parts if parts is None else labels(parts, "a body part")
        prepared = []
        for number, query in enumerate(listed(queries), 1):
            with error_prefix(f"query {number}"):
                prepared.append(query_of(query, parts))
        return self._find(prepared, k, mirror, tags, exclude, max_distance)

    def nearest_poses(
        self,
        motion: Motion,
        k: int = 1,
        *,
        parts: Names | None = None,
        tags: Names = (),
        exclude: Names = (),
    ) -> PoseMatches:
        """Returns `PoseMatches`, (time, k): the nearest poses to each frame, not mirrored.

        The library has 15 poses a second, and neighbouring ones all count. A frame without
        shoulders and hips gets none. The other parameters are those of `search`.
        """
        body, bits = checked(motion).body(), part_bits(parts)
        check_number("k", k, 1, max(MAX_POSE_MATCHES // len(body), 1), whole=True)
        tags, exclude = labels(tags), labels(exclude, "a motion's name")
        features, runs, ids, _ = self._scope(tags, exclude, True)
        found = PoseMatches(np.full((len(body), k), -1), *np.full((2, len(body), k), np.nan))
        for first in range(0, len(body), _POSES_AT_ONCE):
            poses = body[first : first + _POSES_AT_ONCE]
            table = nearest_poses(features, runs, poses, k, bits)
            frames, ranks, clips = table[:, :3].T.astype(np.int64)
            numbers = ids.searchsorted(clips)
            if len(clips) and not (len(ids) and (ids.take(numbers, mode="clip") == clips).all()):
                raise InputError(_MISNUMBERED)
            cells = (first + frames, ranks)
            found.clips[cells] = numbers
            found.times[cells], found.distances[cells] = table[:, 3:].T
        return found

    def _find(
        self,
        queries: Sequence[Query],
        k: int,
        mirror: bool,
        tags: Names = (),
        exclude: Names = (),
        max_distance: float | None = None,
    ) -> list[list[Match]]:
        check_number("k", k, 1, 1e9, whole=True)
        limit = np.inf if max_distance is None else max_distance
        check_number("max_distance", limit, 0, np.inf)
        tags, exclude = labels(tags), labels(exclude, "a motion's name")

        def attempt(batch: Sequence[Query]) -> list[list[Match]] | None:
            features, runs, _, known = self._scope(tags, exclude, False)
            found = best_matches(features, runs, batch, k, bool(mirror), limit)
            names = known.of({row[0] for rows in found for row in rows}, self._reader)
            if names is None:
                return None
            return [[Match(names[row[0]], *row[1:5]) for row in rows] for rows in found]

        results: list[list[Match]] = []
        for first in range(0, len(queries), _QUERIES_AT_ONCE):
            batch = queries[first : first + _QUERIES_AT_ONCE]
            if (matches := attempt(batch)) is None:
                with self._reader.transaction():  # A match was just removed; now writers wait.
                    matches = attempt(batch)
            if matches is None:
                raise InputError(_MISNUMBERED)
            results += matches
        return results

    def _scope(self, tags: list[str], exclude: list[str], with_ids: bool) -> Scope:
        snapshot, is_plain = self._latest, not (self.path or tags or exclude)
        if is_plain and snapshot and (scope := snapshot.whole_if_unchanged(with_ids)):
            return scope
        with self._reader.transaction() as database:
            state, snapshot = self._reader.state(), self._latest
            if not is_outdated(state):
                require_current(state)
                self._storage.require_whole(state)
            if snapshot is None or snapshot.state != state:
                features = (
                    features_in_memory(database, self._storage, state)
                    if is_outdated(state)
                    else self._storage.features(state)
                )
                snapshot = self._latest = Snapshot(database, state, features)
            return snapshot.scope(database, tags, exclude, with_ids)

    def close(self) -> None:
        """Let go of the library's files. Any later call opens them again."""
        self._latest = None
        super().close()

    def __reduce__(self) -> tuple[Any, ...]:
        """To another process, a library on disk travels as its path."""
        if self.path:
            return _reopened, (self.path,)
        with self._reader.transaction():
            return _refilled, ([(e.name, self.motion(e.name), e.tags) for e in self.entries()],)

    def __repr__(self) -> str:
        return f"<Library: {len(self)} motions {f'at {self.path}' if self.path else 'in memory'}>"


def _reopened(path: Path) -> Library:
    return Library(path, create=False)


def _refilled(motions: list[tuple[str, Motion, tuple[str, ...]]]) -> Library:
    library = Library()
    for name, motion, tags in motions:
        library.add(motion, name, tags=tags)
    return library
