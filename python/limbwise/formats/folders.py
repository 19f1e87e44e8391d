"""Finding the inputs in a folder."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from limbwise.formats.kinds import RESULT_FILES, is_input, is_library, is_result, source_of
from limbwise.formats.openpose import frame_of


def _in_order(paths: Iterable[Path]) -> list[Path]:
    def order(path: Path) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name), path.name

    return sorted((path for path in paths if not path.name.startswith(".")), key=order)


def entries_of(folder: Path) -> list[Path]:
    """Visible ones, with take2 before take10."""
    return _in_order(folder.iterdir())


def _is_overlay(path: Path) -> bool:
    """Whether Limbwise drew this video."""
    if path.suffix.lower() != ".mp4" or not path.is_file():
        return False
    if path.name == "overlay.mp4":
        return True
    try:
        from limbwise.formats.video.overlay import may_be_footage
    except ImportError:  # Reading it will name the extra.
        return False
    return path.stat().st_size > 0 and not may_be_footage(path)


def inputs_in(
    folder: Path,
    fail: Callable[[Path, Exception], None] | None = None,
    ignore: Callable[[Path], None] = lambda _: None,
) -> Iterator[Path]:
    """The source of each recording at or below a path, once. Hidden files do not count.

    A result or OpenPose folder is one recording, and whatever else lies in it is looked at too.
    `ignore` hears of other files, of a result's overlays, of libraries and of links to folders.
    `fail` hears of a folder that cannot be listed; without it, that is an error.
    """
    try:
        if is_recording := is_input(folder):
            yield source_of(folder)
        if not folder.is_dir() or is_library(folder):
            if not is_recording:
                ignore(folder)
            return
        entries: Iterable[Path] = folder.iterdir()
        if holds_result := is_result(folder):
            entries = (path for path in entries if path.name not in RESULT_FILES)
        elif is_recording:
            entries = (path for path in entries if not frame_of(path.name))
        for path in _in_order(entries):
            if (path.is_symlink() and path.is_dir()) or (holds_result and _is_overlay(path)):
                ignore(path)
            else:
                yield from inputs_in(path, fail, ignore)
    except OSError as error:
        if fail is None:
            raise
        fail(folder, error)
