"""Which recording a file holds, and which of a library's motions came from it."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from limbwise._core import InputError
from limbwise.analysis.indexing.fingerprints import (
    digest_of,
    has_packaging,
    stamp_of,
    unpacked_digest,
)
from limbwise.analysis.indexing.origins import Origin, Origins, are_alike
from limbwise.analysis.indexing.stored_options import (
    amended,
    deserialize,
    in_effect,
    is_versioned,
    values_in,
)
from limbwise.capture.inputs import load_motion
from limbwise.formats.acclaim.amc import skeleton_beside
from limbwise.formats.kinds import is_skeleton
from limbwise.search.store import Store

_SKELETON = "files.skeleton"


@dataclass(frozen=True)
class Identification:
    """A recording, seen at a path."""

    path: Path
    stamp: str
    digest: str
    #: The motion that held the path until now, whichever recording it is of.
    holder: Origin | None
    #: The motion that is to hold it, if it is of a known recording and no mere copy.
    home: Origin | None
    #: The recording's motions. Empty for a new one.
    motions: tuple[Origin, ...]

    def noted(self, origin: Origin) -> Origin:
        """`origin`, last seen here."""
        return origin._replace(source=os.fsencode(self.path), stamp=self.stamp, digest=self.digest)


def _is_amc(path: Path) -> bool:
    return path.suffix.lower() == ".amc" and not path.is_dir()


def _skeletons_stamp(folder: Path) -> str:
    return " ".join(stamp_of(f) for f in sorted(folder.glob("*.[aA][sS][fF]")) if is_skeleton(f))


class Identifier:
    """For one run over some files. It hashes no file that is untouched where it was last seen."""

    def __init__(self, library: Store) -> None:
        self._library = library
        self._skeletons_stamp = cache(_skeletons_stamp)
        #: For each digest, the motions of which it is not yet known whether their file has moved.
        self._unchecked: dict[str, list[Origin]] = {}

    def identify(self, path: Path, config: str, trusts_stamp: bool = True) -> Identification:
        with self._library._reader.transaction() as database:
            holder = Origins(database).at(path)
        stamp = self._stamp(path, config, holder)
        if holder and trusts_stamp and holder.stamp == stamp:
            digest, of_bytes = holder.digest, holder.digest
        else:
            digest, of_bytes = self._digests(path, config)

        def is_of_it(origin: Origin) -> bool:
            if origin.digest == digest:
                return True
            # Older libraries know only a file's bytes. Where those do not settle it, reading does.
            if origin.digest == of_bytes:
                return not _is_amc(path) or self._reads_as(origin, path, config) is not False
            may_be_repacked = path.suffix.lower() == ".npz" and not is_versioned(origin.options)
            return may_be_repacked and self._reads_as(origin, path, config) is True

        digests = dict.fromkeys([digest, of_bytes])
        home = holder if holder and is_of_it(holder) else None
        for known in digests:
            home = home or self._moved(known, is_of_it)
        with self._library._reader.transaction() as database:
            origins = Origins(database)
            placed = [] if home else [*filter(None, map(origins.placed, digests))]
            pathless = [origin for known in digests for origin in origins.pathless(known)]
        first = home or next(filter(is_of_it, placed), None)
        motions = tuple(filter(None, [first, *filter(is_of_it, pathless)]))
        home = home if first else next(iter(motions), None)
        return Identification(path, stamp, digest, holder, home, motions)

    def _stamp(self, path: Path, config: str, holder: Origin | None) -> str:
        if not _is_amc(path):
            # With the added word, one that is known only by its bytes gets looked at once.
            return stamp_of(path, "unpacked" * has_packaging(path))
        skeleton = values_in(amended(holder.options, config) if holder else config).get(_SKELETON)
        if isinstance(skeleton, str) and os.path.isfile(skeleton):
            return stamp_of(path, stamp_of(Path(skeleton)))
        return stamp_of(path, f"beside {self._skeletons_stamp(path.parent)}")

    def _digests(self, path: Path, config: str) -> tuple[str, str]:
        """The recording's; and that of the file's bytes, which is all that older libraries have."""
        of_bytes = digest_of(path)
        if _is_amc(path):
            return self._with_skeleton(path, of_bytes, config), of_bytes
        return unpacked_digest(path) if has_packaging(path) else of_bytes, of_bytes

    def _with_skeleton(self, path: Path, of_bytes: str, config: str) -> str:
        """An AMC file's angles on another skeleton are another recording."""
        if given := values_in(config).get(_SKELETON):
            return f"{of_bytes} {digest_of(Path(given))}"
        with self._library._reader.transaction() as database:
            known = Origins(database).with_skeletons(of_bytes)
        beside = None
        with suppress(InputError), path.open("rb") as file:
            header = file.read(4096).decode(errors="replace").lower()
            beside = f"{of_bytes} {digest_of(skeleton_beside(path, header))}"
        # The skeleton that was once named for this file overrules the one beside it.
        for origin in known:
            if origin.source == os.fsencode(path) and _SKELETON in values_in(origin.options):
                with suppress(OSError, TypeError):
                    return f"{of_bytes} {digest_of(Path(values_in(origin.options)[_SKELETON]))}"
        return beside or (known[0].digest if known else of_bytes)

    def _reads_as(self, origin: Origin, path: Path, config: str) -> bool | None:
        """Whether the file gives this motion, on any skeleton that is named. None if unreadable."""
        skeleton = amended(config, "{}", values_in(config).keys() - {_SKELETON})
        try:
            options = deserialize(amended(in_effect(origin.options, path), skeleton))
            return are_alike(load_motion(path, options), self._library.motion(origin.name))
        except (InputError, OSError):
            return None

    def _moved(self, digest: str, fits: Callable[[Origin], bool]) -> Origin | None:
        """A motion of this digest whose path no longer holds it. Each is offered once."""
        if digest not in self._unchecked:
            with self._library._reader.transaction() as database:
                self._unchecked[digest] = [o for o in Origins(database).of(digest) if o.source][
                    ::-1
                ]
        waiting, misfits, found = self._unchecked[digest], [], None
        while waiting and not found:
            if not fits(origin := waiting.pop()):
                misfits.append(origin)
            elif not self._is_in_place(origin):
                found = origin
        waiting += misfits[::-1]
        return found

    def _is_in_place(self, origin: Origin) -> bool:
        path = Path(os.fsdecode(origin.source or b""))
        try:
            if self._stamp(path, "{}", origin) == origin.stamp:
                return True
            return origin.digest in self._digests(path, "{}")
        except (InputError, OSError):
            return False
