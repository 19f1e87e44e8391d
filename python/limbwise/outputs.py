"""Making sure, before any work, that an output is no input."""

import os
from collections.abc import Iterable
from pathlib import Path

from limbwise._core import InputError


def require_no_input(output: Path, inputs: Iterable[str | os.PathLike[str]]) -> None:
    if output.exists() and any(os.path.exists(path) and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is an input, and would be overwritten")
