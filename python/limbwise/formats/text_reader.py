"""Reading text and JSON files, up to a limit of size."""

import codecs
import json
from pathlib import Path
from typing import Any

from limbwise._core import InputError
from limbwise.support.files import MAX_FILE_BYTES, check_file

#: Parsed JSON takes up to ten times its size.
MAX_JSON_BYTES = 1 << 30


def _read_bytes(path: Path, largest: int) -> bytes:
    check_file(path, largest)
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def read_text(path: Path, largest: int = MAX_FILE_BYTES) -> bytes:
    text = _read_bytes(path, largest)
    if b"\0" in text[:256]:
        raise InputError("it is not UTF-8 text; if it is UTF-16, save it as UTF-8")
    return text.removeprefix(codecs.BOM_UTF8)


def read_json(path: Path) -> Any:
    text = _read_bytes(path, MAX_JSON_BYTES)
    try:
        # The hook lets Ctrl-C and other threads in, but would slow a folder of small files.
        return json.loads(text, object_hook=(lambda one: one) if len(text) > 1 << 20 else None)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None
