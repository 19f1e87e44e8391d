"""A text file's bytes, and errors that name the file."""

import codecs
import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from limbwise._core import InputError
from limbwise.files import require_file

LARGEST_FILE = 2 << 30
#: Parsed JSON takes up to ten times its size.
LARGEST_JSON = 1 << 30


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Errors in the block come out as `InputError` and start with the path."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None


def check_file(path: Path, largest: int = LARGEST_FILE) -> None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        status = None
    if status is None or not stat.S_ISREG(status.st_mode) or status.st_size == 0:
        require_file(path)
        raise InputError("not a regular file")
    if status.st_size > largest:
        size = f"{largest >> 30} GB" if largest >> 30 else f"{largest >> 20} MB"
        raise InputError(f"it is over {size}")


def _read_bytes(path: Path, largest: int) -> bytes:
    check_file(path, largest)
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def read_text(path: Path, largest: int = LARGEST_FILE) -> bytes:
    text = _read_bytes(path, largest)
    if b"\0" in text[:256]:
        raise InputError("it is not UTF-8 text; if it is UTF-16, save it as UTF-8")
    return text.removeprefix(codecs.BOM_UTF8)


def read_json(path: Path) -> Any:
    text = _read_bytes(path, LARGEST_JSON)
    try:
        # The hook lets Ctrl-C and other threads in, but would slow a folder of small files.
        return json.loads(text, object_hook=(lambda one: one) if len(text) > 1 << 20 else None)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
