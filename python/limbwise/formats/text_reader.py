"""Reading a file, up to a limit of size."""

import codecs
from pathlib import Path

from limbwise._core import InputError
from limbwise.support.files import MAX_FILE_BYTES, check_file


def read_bytes(path: str | Path, largest: int) -> bytes:
    check_file(path, largest)
    with open(path, "rb", buffering=0) as file:
        return file.readall()


def read_text(path: Path, largest: int = MAX_FILE_BYTES) -> bytes:
    text = read_bytes(path, largest)
    if b"\0" in text[:256]:
        raise InputError("it is not UTF-8 text; if it is UTF-16, save it as UTF-8")
    return text.removeprefix(codecs.BOM_UTF8)
