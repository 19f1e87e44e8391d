"""Reading a small file of settings, and saying why a file cannot be read."""

import os
import re
import stat
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from limbwise._core import InputError

MAX_TOML_BYTES = 1 << 20
#: Parsing a key such as a.b.c takes the square of its parts in time and memory.
_DEEP_KEY = re.compile(r"^(?:[^.#=,\n]*+\.){100}", re.MULTILINE)


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_file() and path.stat().st_size == 0:
        raise InputError(f"{path} is empty")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TOML_BYTES + 1)
        if _DEEP_KEY.search(text):
            raise ValueError("a key has over 100 parts")
        if len(text) <= MAX_TOML_BYTES:
            return tomllib.loads(text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    raise InputError(f"{path} is over 1 MB, too large for a settings file")


MAX_FILE_BYTES = 2 << 30


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Errors in the block come out as `InputError` and start with the path."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        located = InputError(f"{path}: {error}")
        for note in getattr(error, "__notes__", ()):
            located.add_note(note)
        raise located from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None


def check_file(path: str | Path, largest: int = MAX_FILE_BYTES) -> None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        status = None
    if status is None or not stat.S_ISREG(status.st_mode) or status.st_size == 0:
        require_file(Path(path))
        raise InputError("not a regular file")
    if status.st_size > largest:
        size = f"{largest >> 30} GB" if largest >> 30 else f"{largest >> 20} MB"
        raise InputError(f"it is over {size}")
