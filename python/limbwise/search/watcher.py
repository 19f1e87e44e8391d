"""Naming movements as they happen."""

from collections.abc import Iterable
from functools import partial

from numpy.typing import ArrayLike

from limbwise._core import InputError, search
from limbwise.body.motion import JOINTS, Motion
from limbwise.search.change import labels
from limbwise.search.library import Library
from limbwise.search.movements import prototypes
from limbwise.search.options import MatchOptions
from limbwise.search.queries import Match, Names, query_of
from limbwise.support.arrays import distinct_names, floats, timestamps
from limbwise.support.checks import error_prefix
from limbwise.support.streams import Stream


def _new_core(
    movements: list[tuple[str, Motion]], parts: Names | None, options: MatchOptions, patience: float
) -> search.Watcher:
    queries, names = [], [name for name, _ in movements]
    for name, motion in movements:
        with error_prefix(f"cannot watch for {name!r}"):
            queries.append(query_of(motion, parts))
    if not queries:
        raise InputError("the library is empty, so there is nothing to watch for")
    numbers = [names.index(name) for name in names]
    return search.Watcher(queries, numbers, options.max_distance, options.mirror, patience)


class MovementWatcher(Stream[search.Watcher]):
    """Push one pose at a time; get each known movement shortly after it ends.

    Parameters
    ----------
    library : optional
        Each of its motions is one movement to look for, whole. By default, the built-in ones.
    options : optional
        Its `max_distance` and `mirror` apply.
    names
        The joints of the poses that will be pushed.
    parts : optional
        Compare only these of `BODY_PARTS`.
    patience
        Seconds to wait for a better match before reporting one.
    """

    def __init__(
        self,
        library: Library | None = None,
        options: MatchOptions | None = None,
        *,
        names: Iterable[str] = JOINTS,
        parts: Names | None = None,
        patience: float = search.OPTIONS["patience"],
    ) -> None:
        options = options or MatchOptions()
        search.OPTIONS.check({"patience": patience})
        self.names = distinct_names(names)
        movements = list(
            prototypes() if library is None else ((n, library.motion(n)) for n in library.names)
        )
        self._movements = [name for name, _ in movements]
        parts = parts if parts is None else labels(parts, "a body part")
        super().__init__(partial(_new_core, movements, parts, options, patience))

    def push(self, positions: ArrayLike, time: float) -> list[Match]:
        """`positions` is (joint, 3) in metres, NaN where unseen.

        Returns the movements that have just been settled; their `start` and `end` are on the
        stream's clock.
        """
        pose = floats(positions, "positions", (len(self.names), 3))
        if self.names != JOINTS:
            pose = Motion(pose[None], self.names, [0]).body()[0]
        found = self._core.push(timestamps([time]).item(), pose)
        self._started = True
        return self._matches(found)

    def finish(self) -> list[Match]:
        """End the stream, as when the person leaves. Returns the `Match`es still pending."""
        return self._matches(self._core.finish())

    def _matches(self, rows: list[tuple[int, float, float, float, bool, int, int]]) -> list[Match]:
        return [Match(self._movements[row[0]], *row[1:5]) for row in rows]
