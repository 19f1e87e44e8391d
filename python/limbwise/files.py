"""Reading settings, and writing so that a failure leaves nothing half written."""

import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from limbwise._core import InputError

LARGEST_TOML = 1 << 20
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
            text = file.read(LARGEST_TOML + 1)
        if _DEEP_KEY.search(text):
            raise ValueError("a key has over 100 parts")
        if len(text) <= LARGEST_TOML:
            return tomllib.loads(text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from None
    raise InputError(f"{path} is over 1 MB, too large for a settings file")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` only if the block succeeds."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".limbwise-", dir=folder))
    try:
        yield scratch
        moves = {
            file: folder / file.relative_to(scratch)
            for file in scratch.rglob("*")
            if file.is_file()
        }
        for target in moves.values():
            if target.is_dir():
                raise InputError(f"{target} is a folder, so the result cannot be written there")
            target.parent.mkdir(parents=True, exist_ok=True)
        for file, target in moves.items():
            os.replace(file, target)
    finally:
        shutil.rmtree(scratch)
        for path in created:
            with suppress(OSError):  # It is not empty, so it stays.
                path.rmdir()


def require_no_input(output: Path, inputs: Iterable[str | os.PathLike[str]]) -> None:
    if output.exists() and any(os.path.exists(path) and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is an input, and would be overwritten")
