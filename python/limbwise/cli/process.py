"""Setting up a process that the command owns: its own, or a worker's."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from limbwise.support import runtime


@contextmanager
def _muted_once() -> Iterator[None]:
    runtime.litert_start, saved = nullcontext, os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def set_up_process(threads: int | None) -> None:
    runtime.set_threads(threads)
    runtime.litert_start = _muted_once
