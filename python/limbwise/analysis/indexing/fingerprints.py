"""Telling whether an input has changed, and whether two inputs hold the same."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from limbwise.formats.npz import VERSION
from limbwise.formats.openpose import frame_files
from limbwise.support.archive import read_archive


def _files_of(path: Path) -> list[Path]:
    """Some inputs are folders, with a file for each frame."""
    return sorted(file for file in path.iterdir() if file.is_file()) if path.is_dir() else [path]


def stamp_of(path: Path, salt: str = "") -> str:
    """Changes whenever the input may have, or `salt` has. It reads no content."""
    stats = [(file.name, file.stat()) for file in _files_of(path)]
    facts = [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats]
    return hashlib.sha256(ascii((salt, facts)).encode()).hexdigest()


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for name in files:
        with name.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def digest_of(path: Path) -> str:
    """Changes with any byte of the input."""
    return _digest(_files_of(path))


def has_packaging(path: Path) -> bool:
    """Whether some of its bytes are not the recording's: a ZIP's dates, a folder's other files."""
    return path.suffix.lower() == ".npz" or path.is_dir()


def unpacked_digest(path: Path) -> str:
    """Of the recording alone, for an input that `has_packaging`."""
    if path.is_dir():
        return _digest(sorted(path / name for name in frame_files(path)))
    digest = hashlib.sha256()
    with read_archive(path, "motion", VERSION) as arrays:
        for name in sorted(arrays):
            array = arrays[name]
            digest.update(ascii((name, array.dtype.str, array.shape)).encode())
            digest.update(array.tobytes())
    return digest.hexdigest()
