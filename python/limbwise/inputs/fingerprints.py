"""Telling whether an input has changed since last time."""

import hashlib
from pathlib import Path


def _files_of(path: Path) -> list[Path]:
    """Some inputs are folders, with a file for each frame."""
    return sorted(file for file in path.iterdir() if file.is_file()) if path.is_dir() else [path]


def stamp_of(path: Path, recipe: str = "") -> str:
    """Changes whenever the input may have, or `recipe` has. It reads no content."""
    stats = [(file.name, file.stat()) for file in _files_of(path)]
    facts = [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats]
    return hashlib.sha256(ascii((recipe, facts)).encode()).hexdigest()


def digest_of(path: Path) -> str:
    """Changes only if the input's content has."""
    digest = hashlib.sha256()
    for name in _files_of(path):
        with name.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
