"""Making sure, before any work, that an output destroys nothing of the user's."""

from pathlib import Path

from limbwise._core import InputError
from limbwise.archive import is_archive


def require_replaceable(path: Path, kind: str) -> None:
    """A model may replace only one of its own `kind`, the name of its archive's format."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file for the model")
    if path.exists() and not is_archive(path, kind):
        raise InputError(f"{path} exists and is no {kind} model; name another file")
