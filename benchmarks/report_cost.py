"""How much the report adds to `limbwise analyze`, each run in a new process.

python benchmarks/report_cost.py INPUT... [--markers]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

COMMAND = "import sys; from limbwise.cli import main; sys.exit(main())"
# Neither importing the report's code nor encoding its video is counted in the baseline.
NO_REPORT = (
    "import sys, types; sys.argv.append('--no-video');"
    " sys.modules['limbwise.report.recording'] ="
    " types.SimpleNamespace(write_report=lambda *_: None); "
)


def seconds_of(code, arguments):
    """On the clock, and of CPU."""

    def now():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), used.ru_utime + used.ru_stime])

    start = now()
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, stdout=subprocess.DEVNULL)
    return now() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=3)
    args, passed_on = parser.parse_known_args()
    for path in args.inputs:
        with tempfile.TemporaryDirectory() as folder:
            arguments = ["analyze", str(path), "-o", folder, *passed_on]
            runs = [
                [seconds_of(code, arguments) for code in (NO_REPORT + COMMAND, COMMAND)]
                for _ in range(args.runs)
            ]
            megabytes = (Path(folder) / "report.html").stat().st_size / 1e6
        without, whole = np.min(runs, axis=0)
        figures = [
            f"{name} {without[i]:.2f} s to {whole[i]:.2f} s ({whole[i] / without[i] - 1:+.0%})"
            for i, name in enumerate(("clock", "CPU"))
        ]
        print(f"{path.name}: {', '.join(figures)}, {megabytes:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
