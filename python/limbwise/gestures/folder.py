"""Examples on disk: a subfolder for each gesture, and optionally one inside it for each person."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from limbwise._core import InputError
from limbwise.formats.folders import entries_of, inputs_in
from limbwise.formats.kinds import source_of


@dataclass
class Examples:
    paths: list[Path] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    #: Empty for a file that is not in a person's folder.
    people: list[str] = field(default_factory=list)
    #: Whatever is neither a video nor a motion file.
    ignored: list[Path] = field(default_factory=list)

    @property
    def groups(self) -> list[str] | None:
        """Who did each, if that is known for all and there are several."""
        return self.people if all(self.people) and len(set(self.people)) > 1 else None

    def _add(self, entry: Path, label: str) -> None:
        """`entry` is one clip, even if it is a folder, or else a person's clips."""
        for path in inputs_in(entry, ignore=self.ignored.append):
            self.paths.append(path)
            self.labels.append(label)
            self.people.append("" if path == source_of(entry) else entry.name)


def find_examples(folder: Path) -> Examples:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    examples = Examples()
    for gesture in filter(Path.is_dir, entries_of(folder)):
        for entry in entries_of(gesture):
            examples._add(entry, gesture.name)
        if examples.labels[-1:] != [gesture.name]:
            raise InputError(f"{gesture} holds no video or motion file")
    if (count := len(set(examples.labels))) < 2:
        raise InputError(
            f"{folder} needs a subfolder for each of at least two gestures; it has {count}"
        )
    return examples


@contextmanager
def naming_files(paths: Sequence[Path]) -> Iterator[None]:
    """Errors about a clip give its file instead of its number."""
    try:
        yield
    except InputError as error:
        if found := re.match(r"clip (\d+)(:.*)", str(error), re.DOTALL):
            raise InputError(f"{paths[int(found[1])]}{found[2]}") from None
        if len(paths) == 1:
            raise InputError(f"{paths[0]}: {error}") from None
        raise
