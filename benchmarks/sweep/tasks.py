"""The list of what is timed: a task is a row of the table."""

from collections.abc import Callable
from dataclasses import dataclass

SIZES = ("tiny", "usual", "large")


@dataclass(frozen=True)
class Task:
    #: Takes a `Timer` and a size, makes the input, times it, and asserts that the answer is right.
    run: Callable
    title: str
    unit: str
    sizes: tuple[int, int, int]
    all_cores: bool

    @property
    def name(self):
        return f"{self.run.__module__.rpartition('.')[2]}.{self.run.__name__}"


TASKS: list[Task] = []


def task(title, unit, tiny, usual, all_cores=False):
    def register(run):
        TASKS.append(Task(run, title, unit, (tiny, usual, 10 * usual), all_cores))
        return run

    return register
