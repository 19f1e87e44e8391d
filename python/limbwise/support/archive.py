"""Limbwise's own files: NumPy archives that name their format and version."""

import sys
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib.format import read_array
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.support.files import require_file
from limbwise.support.staging import whole_file

MAX_CONTENT_BYTES = 8 << 30
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OSError,
    OverflowError,
    MemoryError,
    TypeError,
    ValueError,
    RuntimeError,
    # NumPy parses an array's header as Python.
    SyntaxError,
    TokenError,
)


def write_archive(path: Path, kind: str, version: int, arrays: Mapping[str, Any]) -> None:
    """Write whole or not at all. Entries that are None are left out."""
    given = {name: array for name, array in arrays.items() if array is not None}
    with whole_file(path) as scratch, scratch.open("wb") as file:
        np.savez(file, format=f"limbwise-{kind}", version=version, **given)


class _Arrays(Mapping[str, NDArray[Any]]):
    """An archive's entries, each read when it is asked for."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._entries = {e.filename.removesuffix(".npy"): e for e in archive.infolist()}
        self._size = sum(entry.file_size for entry in archive.infolist())
        if self._size > MAX_CONTENT_BYTES:
            raise InputError("it holds over 8 GB")

    def __getitem__(self, name: str) -> NDArray[Any]:
        # With other methods, `zipfile` unpacks without regard to an entry's stated size.
        if self._entries[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{name} is compressed in a way that NumPy does not write")
        with self._archive.open(self._entries[name]) as entry:
            array = read_array(entry, allow_pickle=False)  # type: ignore[no-untyped-call, unused-ignore]
        # An array of no bytes can claim any length.
        if array.dtype.kind not in "biufSU" or max(array.shape, default=0) > self._size:
            raise ValueError(f"{name} is no array of real numbers or text")
        if array.dtype.kind == "U":
            codes = np.frombuffer(array.tobytes(), f"{array.dtype.byteorder}u4")
            if codes.max(initial=0) > sys.maxunicode:
                raise ValueError(f"{name} is not Unicode")
        return array

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def are_of(self, kind: str) -> bool:
        return "format" in self and str(self["format"]) == f"limbwise-{kind}"


def is_archive(path: Path, kind: str) -> bool:
    """Whether the file says that it is of this kind, in any version."""
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return _Arrays(archive).are_of(kind)
    except _DAMAGE:
        return False


@contextmanager
def read_archive(path: Path, kind: str, version: int) -> Iterator[Mapping[str, Any]]:
    """The file's arrays. Whatever goes wrong with them in the block is reported as damage."""
    require_file(path)
    with path.open("rb") as file:
        try:
            arrays = _Arrays(zipfile.ZipFile(file))
            if not arrays.are_of(kind):
                raise InputError(f"not a Limbwise {kind} file")
            if not 1 <= (found := int(arrays["version"].item())) <= version:
                raise InputError(f"format version {found} needs a newer Limbwise")
            yield arrays
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except _DAMAGE as error:
            raise InputError(f"{path} is damaged or not a Limbwise {kind} file: {error}") from None
