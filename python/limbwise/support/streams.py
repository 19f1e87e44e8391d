"""What the objects that take a stream have in common: threads, copies and other processes."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from limbwise._core.support import ForkSafeLock

Core = TypeVar("Core")


class Stream(Generic[Core]):
    """Calls from several threads take turns. It can be pickled and copied until its first frame."""

    def __init__(self, make: Callable[[], Core]) -> None:
        """`make` gives a new core, and must pickle."""
        self._make, self._core, self._turn, self._started = make, make(), ForkSafeLock(), False

    def __getstate__(self) -> dict[str, Any]:
        if self._started:
            raise TypeError(
                f"a {type(self).__name__} cannot be pickled or copied in the middle of a stream;"
                " do that before its first frame"
            )
        return {name: value for name, value in vars(self).items() if name not in ("_core", "_turn")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        Stream.__init__(self, self._make)
