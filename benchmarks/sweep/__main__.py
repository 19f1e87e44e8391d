"""Time Limbwise through Python, C++ and the command line, beside its references and peers."""

import argparse
import sys
import tempfile
import time
import traceback
from importlib import import_module
from os.path import abspath
from pathlib import Path

from . import table
from .tasks import SIZES, TASKS
from .timer import WAYS, Timer, cores, run_core

PARTS = """video lifting analysis notebooks reading writing libraries search fuzzy gestures
segmentation faces"""


def parsed():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="parts or tasks, such as `search` or `search.poses`; default: all")
    add("--list", action="store_true", help="only name the tasks")
    add("--write", action="store_true", help="put the rows into docs/speed.md")
    add(
        "--core",
        type=abspath,
        metavar="PROGRAM",
        help="the built core_sweep, for C++ and the peaks",
    )
    add(
        "--clip", type=abspath, metavar="VIDEO", help="of one person, for detection without markers"
    )
    add("--mediapipe", metavar="PYTHON", help="of an environment with MediaPipe 0.10.21")
    add("--sizes", nargs="+", choices=SIZES, default=SIZES)
    add("--ways", nargs="+", choices=WAYS, default=WAYS)
    add("--cpu", action="store_true", help="count processor time, for a busy machine")
    options = parser.parse_args()
    known = {name for task in TASKS for name in (task.name, task.name.partition(".")[0])}
    if unknown := set(options.names) - known:
        parser.error(f"no task {min(unknown)}; see --list")
    if options.write and (options.sizes, options.ways) != (SIZES, WAYS):
        parser.error("--write needs all sizes and ways")
    return options


def measured(task, options):
    figures = {}
    for name, size in zip(SIZES, task.sizes, strict=True):
        if name in options.sizes:
            with tempfile.TemporaryDirectory() as folder, cores(task.all_cores):
                timer = Timer(options, Path(folder), is_usual=name == "usual")
                task.run(timer, size)
            figures[name] = timer.figures
    return figures


def main():
    for part in PARTS.split():
        import_module(f"benchmarks.sweep.{part}")
    options = parsed()
    if options.list:
        print("\n".join(f"{task.name:<28}{task.title}" for task in TASKS))
        return 0
    peaks, rows, failed, start = None, {}, [], time.monotonic()
    with cores(every=True) as count, cores(every=False):
        if options.core:
            found = run_core(options.core, "peaks")
            peaks = dict(zip(("float", "double", "memory"), found, strict=True))
    heading = table.machine(peaks, count, options.cpu)
    print(heading, table.HEAD, sep="\n", end="")
    for task in TASKS:
        if options.names and not {task.name, task.name.partition(".")[0]} & set(options.names):
            continue
        try:
            figures = measured(task, options)
        except Exception:  # One wrong answer should not cost the other rows.
            traceback.print_exc()
            failed.append(task.name)
            continue
        if any(one.seconds for one in figures.values()):
            rows[task.name] = table.row(task, figures, peaks)
            print(rows[task.name], end="", flush=True)
    if options.write:
        table.write(rows, heading)
    print(f"\n{time.monotonic() - start:.0f} s in all.")
    return f"Failed: {', '.join(failed)}" if failed else 0


sys.exit(main())
