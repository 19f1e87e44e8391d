"""The time and memory that `limbwise study` takes, and takes again when nothing has changed.

Each participant has five visits, with a squat and a walk at each. A recording's results fill 5 MB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import limbwise as lw
from limbwise.body import mannequin


def make_study(folder, count):
    rng, times = np.random.default_rng(0), np.arange(301) / 30
    for number in range(count):
        participant, (visit, is_walk) = number // 10, divmod(number % 10, 2)
        if is_walk:
            angles = mannequin.walking(times)
            angles["left_knee_flexion"] = angles["left_knee_flexion"] * rng.uniform(0.7, 1)
        else:
            angles = mannequin.squatting(times, knee=rng.uniform(90, 110))
        path = folder / f"P{participant:03}/week{visit}/{'walk' if is_walk else 'squat'}.npz"
        lw.write_motion(mannequin.pose(times, angles), path)


def measured(folder):
    """Seconds of processor time, and the peak of memory in MB on Linux."""
    command = [sys.executable, "-m", "limbwise", "study", "study", "--threads", "1"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    assert status == 0
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[10, 100, 1000])
    for count in parser.parse_args().counts:
        with tempfile.TemporaryDirectory() as folder:
            make_study(Path(folder, "study"), count)
            print(f"{count} recordings: {measured(folder)}; again: {measured(folder)}", flush=True)


if __name__ == "__main__":
    main()
