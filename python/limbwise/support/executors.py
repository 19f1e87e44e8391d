"""Running one task for many inputs: here, in other processes, or on other machines."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import partial
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

#: How many tasks are handed out before the oldest one's result is awaited.
TASKS_AHEAD = 256


def outcomes(
    task: Callable[[Item], Value], items: Iterable[Item], executor: Executor | None = None
) -> Iterator[tuple[Item, Value | Exception]]:
    """Each item, in order, with what the task returned or raised for it.

    With no executor, tasks run here one at a time, each on all of the core's threads. An executor
    may run a task twice, so doing that must be harmless.
    """
    if executor is None:
        for item in items:
            yield item, _outcome(task, item)
        return
    pending: deque[tuple[Item, Future[Value | Exception]]] = deque()
    submit = partial(executor.submit, partial(_outcome, task))

    def oldest() -> tuple[Item, Value | Exception]:
        item, future = pending.popleft()
        # The task's own errors come as results, so this one is the executor's: a lost worker, say.
        if (error := future.exception()) and not isinstance(error, BrokenExecutor):
            future = submit(item)
            error = future.exception()
        if error is None:
            return item, future.result()
        if isinstance(error, BrokenExecutor) or not isinstance(error, Exception):
            raise error
        return item, OSError(f"no worker could finish the task: {error!r}")

    try:
        for item in items:
            pending.append((item, submit(item)))
            while pending and (len(pending) >= TASKS_AHEAD or pending[0][1].done()):
                yield oldest()
        while pending:
            yield oldest()
    except BrokenExecutor as error:
        raise OSError(f"a worker died, so the batch stopped; run it again: {error}") from None
    finally:
        for _, future in pending:
            with suppress(RuntimeError):  # The executor has shut down already.
                future.cancel()


def _outcome(call: Callable[[Item], Value], item: Item) -> Value | Exception:
    try:
        return call(item)
    except Exception as error:
        return error
