"""Finding the inputs in a folder."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from limbwise.formats.kinds import is_input, is_library
from limbwise.inputs.loading import source_of


def entries_of(folder: Path) -> list[Path]:
    """Visible ones, with take2 before take10."""

    def order(path: Path) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name), path.name

    return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=order)


def inputs_in(
    folder: Path,
    fail: Callable[[Path, Exception], None] | None = None,
    ignore: Callable[[Path], None] = lambda _: None,
) -> Iterator[Path]:
    """The source of each recording at or below a path, once. Hidden files do not count.

    `ignore` hears of other files, of libraries and of links to folders. `fail` hears of a folder
    that cannot be listed; without it, that is an error.
    """
    try:
        if is_input(folder):
            yield source_of(folder)
        elif is_library(folder) or not folder.is_dir():
            ignore(folder)
        else:
            for path in entries_of(folder):
                if path.is_symlink() and path.is_dir():
                    ignore(path)
                else:
                    yield from inputs_in(path, fail, ignore)
    except OSError as error:
        if fail is None:
            raise
        fail(folder, error)
