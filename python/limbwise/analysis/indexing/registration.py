"""Writing what indexing has read. Another process may have changed the library since it looked."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal

from limbwise._core import InputError
from limbwise.analysis.indexing.origins import Origin, Origins, same_frames
from limbwise.analysis.indexing.planning import Task
from limbwise.analysis.indexing.stored_options import (
    SELECTORS,
    amended,
    differences,
    in_effect,
    is_versioned,
    same_person,
    same_selection,
    values_in,
    versioned,
)
from limbwise.search.change import Addition, ChangeSet, id_of
from limbwise.search.plain_folder import name_for

_SAME_TIME = 0.1  # seconds; another detector may find the person a frame or two sooner


@dataclass(frozen=True)
class Indexed:
    """What became of one file; of each of its motions, if it has several."""

    path: Path
    status: Literal["added", "replaced", "unchanged", "failed"]
    #: Its name in the library, unless it failed.
    name: str | None = None
    error: Exception | None = None
    #: If it was read: which person was taken, and how many it shows.
    person: int = 1
    among: int = 1
    #: Options that were given but not applied, since it is in the library with others.
    unapplied: tuple[str, ...] = ()
    #: The motion of another recording that was at this path before. It stays in the library.
    displaced: str | None = None
    #: If it is a copy, the file that holds the same recording.
    copy_of: Path | None = None
    #: If a video was read and retimed: the rate of filming, and whether the file's tag gave it.
    capture_rate: float | None = None
    rate_from_tag: bool = False
    #: If it was read: degrees clockwise by which its picture was turned unasked.
    turned: int = 0


@dataclass(frozen=True)
class Loaded:
    addition: Addition
    #: The options that went into it.
    config: str
    person: int = 1
    among: int = 1
    capture_rate: float | None = None
    rate_from_tag: bool = False
    turned: int = 0


def unchanged(task: Task, known: Origin) -> Indexed:
    source = None if task.seen.home else next((o.source for o in task.seen.motions), None)
    original = Path(os.fsdecode(source)) if source else None
    return Indexed(
        task.file.path, "unchanged", known.name, unapplied=task.unapplied, copy_of=original
    )


def _choice_in(config: str) -> str:
    """Which person and stretch, in words."""
    values = values_in(config)
    forms = {"person": "person {}", "files.start": "from {:g} s", "files.end": "to {:g} s"}
    return " ".join(form.format(values[name]) for name, form in forms.items() if values.get(name))


class IndexWriter:
    """For one run."""

    def __init__(self, tags: list[str], replaces: bool) -> None:
        self._tags, self._replaces = tags, replaces
        # Numbering goes on where it stopped, however many files share a name.
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def write(self, change: ChangeSet, task: Task, reading: Loaded | None) -> Indexed:
        origins, seen = Origins(change.database), task.seen
        holder = origins.at(seen.path)
        is_own = holder and (holder.digest == seen.digest or holder == seen.home)
        displaced = None if is_own else holder
        try:
            result = self._stored(change, task, reading, displaced)
        except InputError as error:
            return Indexed(seen.path, "failed", error=InputError(f"{seen.path}: {error}"))
        assert result.name is not None
        change.tag(result.name, self._tags)
        if displaced:
            origins.vacate(displaced.source)
        if home := seen.home and self._still(origins, seen.home, seen.digest):
            origins.write(seen.noted(home))
        elif (own := origins.named(result.name)) and not origins.placed(own.digest):
            origins.write(seen.noted(own))
        if displaced and result.status == "added":
            return replace(result, displaced=displaced.name)
        return result

    @staticmethod
    def _still(origins: Origins, origin: Origin, digest: str) -> Origin | None:
        """As it is now, unless it was removed or its name has gone to something else."""
        now = origins.named(origin.name)
        return now if now and now.digest in (origin.digest, digest) else None

    def _stored(
        self, change: ChangeSet, task: Task, reading: Loaded | None, displaced: Origin | None
    ) -> Indexed:
        origins, seen = Origins(change.database), task.seen
        known = task.known and self._still(origins, task.known, seen.digest)
        if reading is None or task.config is None:
            if known is None:
                raise InputError("its motion was removed meanwhile; index it again")
            return unchanged(task, known)
        origin = Origin("", None, None, seen.digest, versioned(task.config))
        if duplicate := self._duplicate(change, replace(task, known=known), reading):
            kept = in_effect(duplicate.options, seen.path)
            unapplied = {*differences(kept, amended(kept, task.config))}.difference(SELECTORS)
            if not known and unapplied.isdisjoint(task.demanded):
                return unchanged(replace(task, unapplied=tuple(sorted(unapplied))), duplicate)
            if known or {*differences(kept, task.config)} - {*SELECTORS, *task.demanded}:
                raise InputError(
                    f"read so, it would hold the same frames as {duplicate.name!r}; remove that"
                    " first, or choose another stretch"
                )
            known = duplicate
        if known:
            self._require_same_times(change, known, task, reading)
            origin = origin._replace(name=known.name, source=known.source, stamp=known.stamp)
        elif self._replaces and displaced and not seen.motions:
            origin = origin._replace(name=self._to_replace(origins, displaced, task.config))
        status: Literal["replaced", "added"] = "replaced" if origin.name else "added"
        if not origin.name:
            names = self._names(task)
            origin = origin._replace(name=next(n for n in names if not id_of(change.database, n)))
        change.add(origin.name, reading.addition, replace=True)
        origins.write(origin)
        return Indexed(
            seen.path,
            status,
            origin.name,
            person=reading.person,
            among=reading.among,
            unapplied=task.unapplied,
            capture_rate=reading.capture_rate,
            rate_from_tag=reading.rate_from_tag,
            turned=reading.turned,
        )

    @staticmethod
    def _duplicate(change: ChangeSet, task: Task, reading: Loaded) -> Origin | None:
        """The same motion: another process was quicker, or two choices come to one stretch."""
        motion, config = reading.addition.motion, task.config or ""
        origins = Origins(change.database)
        for origin in () if task.known else origins.of(task.seen.digest):
            if same_selection(origin.options, config):
                return origin
        for origin in origins.of_length(task.seen.digest, len(motion)):
            if same_person(origin.options, config) and not same_selection(origin.options, config):
                with suppress(InputError):  # It is damaged.
                    if same_frames(change.motion(origin.name), motion):
                        return origin
        return None

    @staticmethod
    def _to_replace(origins: Origins, holder: Origin, config: str) -> str:
        """The old recording's only motion, or else that of the same person and stretch."""
        old = [holder, *origins.pathless(holder.digest)]
        return next((o.name for o in old if len(old) == 1 or same_selection(o.options, config)), "")

    def _require_same_times(
        self, change: ChangeSet, known: Origin, task: Task, reading: Loaded
    ) -> None:
        """A file's clock may be read otherwise than when an older release stored its motion."""
        if self._replaces or is_versioned(known.options):
            return
        if "files.fps" in differences(in_effect(known.options, task.file.path), task.config or ""):
            return
        try:
            old, new = change.motion(known.name).times, reading.addition.motion.times
        except InputError:  # It is damaged, and this mends it.
            return
        if max(abs(old[0] - new[0]), abs(old[-1] - new[-1])) > _SAME_TIME:
            raise InputError(
                f"read again, it runs from {new[0]:.2f} to {new[-1]:.2f} s, but {known.name!r} from"
                f" {old[0]:.2f} to {old[-1]:.2f} s; give --replace to take the new times"
            )

    def _names(self, task: Task) -> Iterator[str]:
        """Ever more telling names, for when another motion has the plain one."""
        file = task.file
        plain = name_for(file.relative)
        yield plain
        if motions := task.seen.motions:
            usual = "whole" if same_person(motions[0].options, "{}") else "person 1"
            yield (plain := f"{plain} ({_choice_in(task.config or '') or usual})")
        elif not task.seen.holder:  # Else the folder is the same.
            yield name_for(file.path.parents[len(file.relative.parts) - 1].name / file.relative)
        for number in self._numbers[plain]:
            yield f"{plain} ({number})"
