"""Keeping forks out of transactions.

SQLite notes in memory which locks its process holds. A process forked while another thread is in a
transaction would inherit that note, and wait for ever for a thread that it does not have.
"""

import os
from threading import get_ident
from time import sleep

_PAUSE = 0.001  # seconds


class _Gate:
    """A context that `os.fork` on another thread waits for.

    Each side announces itself and then looks for the other, so no lock can be left held.
    """

    def __init__(self) -> None:
        self._depths: dict[int, int] = {}
        self._forking: set[int] = set()

    def __enter__(self) -> None:
        thread = get_ident()
        depth = self._depths[thread] = self._depths.get(thread, 0) + 1
        while self._forking and depth == 1 and thread not in self._forking:
            del self._depths[thread]
            sleep(_PAUSE)
            self._depths[thread] = 1

    def __exit__(self, *error: object) -> None:
        thread = get_ident()
        self._depths[thread] -= 1
        if not self._depths[thread]:
            del self._depths[thread]

    def close(self) -> None:
        self._forking.add(thread := get_ident())
        # If this thread is inside, the others may be waiting for it.
        while self._depths and thread not in self._depths:
            sleep(_PAUSE)

    def open(self) -> None:
        self._forking.discard(get_ident())

    def forget_other_threads(self) -> None:
        self._forking.clear()
        self._depths = {thread: n for thread, n in self._depths.items() if thread == get_ident()}


no_forks = _Gate()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=no_forks.close,
        after_in_parent=no_forks.open,
        after_in_child=no_forks.forget_other_threads,
    )
