"""Reading a small file of settings, and saying why a file cannot be read."""

import re
import tomllib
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
