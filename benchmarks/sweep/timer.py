"""Timing one task at one size, in each of the ways that it can be done."""

import os
import resource
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import limbwise as lw

PACKAGE = Path(lw.__file__).parent
WAYS = ("python", "cpp", "command", "reference", "peer")
#: A call is repeated until it has had this many seconds, and its best time counts.
PATIENCE = 0.25


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _pin(cores):
    """Every thread, since a peer's pool may have been started by an earlier row."""
    for thread in os.listdir("/proc/self/task"):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), cores)


@contextmanager
def cores(every):
    """Holds this process and its children, peers included, to one core unless `every`."""
    allowed = os.sched_getaffinity(0)
    _pin(allowed if every else {max(allowed)})
    try:
        yield len(os.sched_getaffinity(0))
    finally:
        _pin(allowed)


def run_core(program, *arguments):
    """The numbers that the C++ program prints."""
    return [float(word) for word in subprocess.check_output([program, *arguments]).split()]


@dataclass
class Figures:
    #: By way.
    seconds: dict[str, float] = field(default_factory=dict)
    peer_name: str | None = None
    #: The way, the kind of peak, and the operations or bytes of one call.
    work: tuple[str, str, float] | None = None


class Timer:
    """Each method times one way, and returns its answer for the task to check."""

    def __init__(self, options, folder, is_usual):
        self.options, self.folder, self.figures = options, folder, Figures()
        # Python's answer is always needed. Slow rivals run at the usual size only.
        self._ways = set(options.ways) - (set() if is_usual else {"reference", "peer"})

    def _best(self, way, call, patience=PATIENCE, waits=False):
        clock = processor_time if self.options.cpu or waits else time.perf_counter
        spent = []
        # A first call may load models or compile, so it stands alone only if it is long.
        while sum(spent) < patience or (len(spent) < 2 and sum(spent) < 2):
            start = clock()
            answer = call()
            spent.append(clock() - start)
        self.figures.seconds[way] = min(spent)
        return answer

    def python(self, call):
        return self._best("python", call)

    def command(self, *arguments, shows, waits=False):
        """`limbwise ARGUMENTS`, run in the task's folder, must print or write `shows`.

        One that `waits` for its input is timed by the processor time that it takes.
        """
        if "command" in self._ways:
            line = [sys.executable, "-m", "limbwise", *map(str, arguments)]
            # With the same Limbwise, also where that is not installed.
            found = {"PYTHONPATH": str(PACKAGE.parent)}
            how = {"cwd": self.folder, "env": os.environ | found, "capture_output": True}
            done = self._best("command", lambda: subprocess.run(line, text=True, **how), 0.6, waits)
            assert done.returncode == 0, done.stderr
            assert shows in done.stdout or (self.folder / shows).exists(), done.stdout

    def cpp(self, job, expected, **arrays):
        """A job of core_sweep.cpp. Its summary of the answer must be near `expected`."""
        if "cpp" in self._ways and self.options.core:
            for name, values in arrays.items():
                np.asarray(values, np.float64).tofile(self.folder / name)
            wall, cpu, found = run_core(self.options.core, job, self.folder, PACKAGE / "data")
            assert np.isclose(found, expected, rtol=1e-3), f"C++ gives {found}, not {expected}"
            self.figures.seconds["cpp"] = cpu if self.options.cpu else wall

    def reference(self, call, agrees):
        if "reference" in self._ways:
            assert agrees(self._best("reference", call)), "the reference disagrees"

    def peer(self, name, prepare, is_right=lambda answer: answer is not None):
        """`prepare` imports the peer and returns its call, or else seconds that it has timed."""
        if "peer" in self._ways:
            self.figures.peer_name = name
            try:
                call = prepare()
            except ModuleNotFoundError:
                return
            if isinstance(call, float):
                self.figures.seconds["peer"] = call
            else:
                assert is_right(self._best("peer", call)), f"{name} gives a wrong answer"

    def work(self, way, peak, amount):
        self.figures.work = (way, peak, amount)
