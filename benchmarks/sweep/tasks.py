"""A task is a row of the table. Each of its sizes and ways is one benchmark."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw
from limbwise.formats.video.writer import write_video

PACKAGE = Path(lw.__file__).parent


@dataclass(frozen=True)
class Task:
    """Decorates a test that takes a `Bench` and a size, makes the input, and checks the answer."""

    title: str
    unit: str
    tiny: int
    usual: int
    #: Those of python, cpp, command, reference and peer that the test uses.
    ways: str = "python"
    all_cores: bool = False
    #: Whether the reference runs at every size.
    is_kernel: bool = False

    def __call__(self, test):
        return pytest.mark.task.with_args(self)(test)

    @property
    def sizes(self):
        return {"tiny": self.tiny, "usual": self.usual, "large": 10 * self.usual}

    def cases(self, rivals_size):
        for name, size in self.sizes.items():
            for way in self.ways.split():
                is_rival = way == "peer" or (way == "reference" and not self.is_kernel)
                if name == rivals_size or not is_rival:
                    yield pytest.param(way, size, id=f"{name}-{way}")


class Bench:
    """A method for each way of doing a task. Only the one that is `way` is timed."""

    def __init__(self, benchmark, way, folder, rounds, is_long):
        self.benchmark, self.way, self.folder = benchmark, way, folder
        # A call of several seconds needs no calibration, and varies little.
        self.rounds, self.timed = (1, benchmark.pedantic) if is_long else (rounds, benchmark)

    def python(self, call):
        """Returns the answer, which the other ways are checked against."""
        return self.timed(call) if self.way == "python" else call()

    def command(self, *arguments, shows):
        """`limbwise ARGUMENTS`, run in the task's folder, must print or write `shows`."""
        if self.way == "command":
            line = [sys.executable, "-m", "limbwise", *map(str, arguments)]
            # With the same Limbwise, also where that is not installed.
            found = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}
            how = {"cwd": self.folder, "env": found, "capture_output": True, "text": True}
            # A new process has nothing to warm up or calibrate.
            done = self.benchmark.pedantic(subprocess.run, (line,), how, rounds=self.rounds)
            assert done.returncode == 0, done.stderr
            assert shows in done.stdout or (self.folder / shows).exists(), done.stdout

    def cpp(self, job, expected, **arrays):
        """A job of core_sweep.cpp. Its summary of the answer must be near `expected`."""
        if self.way == "cpp":
            for name, values in arrays.items():
                np.asarray(values, np.float64).tofile(self.folder / name)
            run = getattr(pytest.importorskip("core_sweep"), job)
            found = run(self.benchmark, f"{self.folder}/", f"{PACKAGE}/data/")
            assert np.isclose(found, expected, rtol=1e-3), f"C++ gives {found}, not {expected}"

    def reference(self, call, agrees):
        if self.way == "reference":
            assert agrees(self.benchmark(call)), "the reference disagrees"

    def peer(self, name, prepare, is_right=lambda answer: answer is not None):
        """`prepare` imports the peer and returns its call."""
        if self.way == "peer":
            self.benchmark.extra_info["peer"] = name
            try:
                call = prepare()
            except ModuleNotFoundError as error:
                pytest.skip(str(error))
            assert is_right(self.benchmark(call)), f"{name} gives a wrong answer"

    def video(self, name, frames):
        """A file of these frames. It is encoded once for all the ways that give this name."""
        if not (path := self.folder.parent / f"{name}.mp4").exists():
            write_video(path, frames)
        return path

    def work(self, way, peak, amount):
        """The operations or bytes of one call, for its share of that peak."""
        if self.way == way:
            self.benchmark.extra_info.update(peak=peak, work=amount)
