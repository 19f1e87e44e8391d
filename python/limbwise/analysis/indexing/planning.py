"""What indexing does about each file: which motions it reads from it, and with which options."""

from dataclasses import dataclass
from pathlib import Path

from limbwise.analysis.indexing.fingerprints import stamp_of
from limbwise.analysis.indexing.origins import Origin, Origins
from limbwise.analysis.indexing.recognition import Identification, Identifier
from limbwise.analysis.indexing.stored_options import (
    PERSONAL,
    SELECTORS,
    amended,
    differences,
    fitted_to,
    in_effect,
    inherited,
    kinship,
    same_person,
    same_selection,
    values_in,
)
from limbwise.search.store import Store


@dataclass(frozen=True)
class File:
    path: Path
    #: Its path below the folder that was named, or else its bare name.
    relative: Path
    #: Whether it was asked for itself, rather than found in a folder.
    named: bool


@dataclass(frozen=True)
class Task:
    """One motion of a file."""

    file: File
    seen: Identification
    #: The file's stamp before it was hashed, to tell whether what is read is what was hashed.
    stamp: str
    #: None if the library does not have it yet.
    known: Origin | None
    #: The options to read it with; None if it is not read.
    config: str | None
    #: Options that were given, and that it does not get.
    unapplied: tuple[str, ...] = ()
    #: Options that a known motion must get, should it turn out to hold the same frames.
    demanded: frozenset[str] = frozenset()


class Planner:
    """For one run."""

    def __init__(self, library: Store, config: str, reset: list[str], force: bool) -> None:
        self._library, self._identifier = library, Identifier(library)
        self._config, self._reset, self._force = config, reset, force
        #: The motions that this run has read, which a copy of their file need not give again.
        self.fresh: set[str] = set()

    def identify(self, file: File) -> tuple[str, Identification]:
        stamp = stamp_of(file.path)
        return stamp, self._identifier.identify(file.path, self._config, not self._force)

    def tasks(self, file: File, stamp: str, seen: Identification) -> list[Task]:
        given, motions = self._config, [*seen.motions]
        if not motions:
            return [Task(file, seen, stamp, None, given)]
        stated = frozenset([*values_in(given), *self._reset])
        # A file that is named means one motion: by default, all of person 1.
        if file.named or not stated.isdisjoint(SELECTORS):
            if not any(same_selection(origin.options, given) for origin in motions):
                with self._library._reader.transaction() as database:
                    motions += Origins(database).of(motions[0].digest)
            chosen = [origin for origin in motions if same_selection(origin.options, given)][:1]
            if not chosen:
                sibling = max(motions, key=lambda origin: kinship(origin.options, given))
                config = inherited(in_effect(sibling.options, file.path), given, self._reset)
                demanded = stated if file.named or self._force else frozenset()
                return [Task(file, seen, stamp, None, config, demanded=demanded)]
            motions = chosen
        return [Task(file, seen, stamp, origin, *self._again(file, origin)) for origin in motions]

    def _again(self, file: File, origin: Origin) -> tuple[str | None, tuple[str, ...]]:
        """The config to read a known motion with, if any, and the options that it does not get."""
        is_forced = self._force and origin.name not in self.fresh
        if not is_forced and self._config == "{}" and not self._reset:
            return None, ()
        kept = in_effect(origin.options, file.path)
        given, reset = self._config, self._reset
        withheld: tuple[str, ...] = ()
        if not same_person(kept, given):
            given = amended(given, "{}", PERSONAL)
            withheld = differences(given, self._config)
            reset = [name for name in reset if name not in PERSONAL]
        if (config := amended(kept, given, reset)) != kept:
            kept, config = (fitted_to(options, file.path) for options in (kept, config))
        # What is given for a folder's new files, such as a height, may be wrong for its old ones.
        if is_forced or (file.named and config != kept):
            self.fresh.add(origin.name)
            return config, withheld
        return None, (*differences(kept, config), *withheld)
