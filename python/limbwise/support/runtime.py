"""How much of the machine the core uses."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from limbwise import _core

#: Entered while LiteRT starts a model. It prints one line a process and has no switch for that.
#: Only the command line, which owns standard error, puts a filter here.
litert_start: Callable[[], AbstractContextManager[None]] = nullcontext


def set_threads(count: int | None) -> None:
    """Use at most `count` threads a call; None or 0 means all cores. Results do not change."""
    _core.support.set_threads(count or 0)


def threads() -> int:
    """Returns how many threads a call may use."""
    return _core.support.threads()


def vector_levels() -> list[str]:
    """Returns the instruction sets that this processor can run. The last is the default."""
    return _core.support.vector_levels()


def set_vector_level(name: str) -> None:
    """Use one of `vector_levels()`. Results change only by rounding."""
    _core.support.set_vector_level(name)
