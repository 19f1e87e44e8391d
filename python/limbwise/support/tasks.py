"""Work that spare threads may do before it is needed. The results are the same without them."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from limbwise.support.runtime import threads

Result = TypeVar("Result")


class Task(Generic[Result]):
    def __init__(self, work: Callable[[], Result], future: "Future[Result] | None" = None) -> None:
        self._work, self._future = work, future

    def result(self) -> Result:
        """Call it once. It does the work itself unless another thread has begun."""
        return (
            self._work() if self._future is None or self._future.cancel() else self._future.result()
        )

    def cancel(self) -> None:
        if self._future:
            self._future.cancel()


class SpareThreads:
    """They start when first needed, and end when this is collected."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(threads() - 1) if threads() > 1 else None

    def begin(self, work: Callable[[], Result]) -> Task[Result]:
        return Task(work, self._pool.submit(work) if self._pool else None)
