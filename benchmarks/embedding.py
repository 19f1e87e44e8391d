"""The figures of docs/how-to/embed.md.

python benchmarks/embedding.py ctrl-c     the longest that a signal waits during each long call
python benchmarks/embedding.py leaks      memory gained over a million calls of each stream
"""

import argparse
import contextlib
import inspect
import signal
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import limbwise as lw

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))
from calls import long, streams


def detect(folder):
    import clips

    return partial(lw.detect_people, clips.encode(folder / "noise.mp4", clips.noise(300)))


def longest_wait(call, most_seconds):
    """Processor time on one thread, so that other programs do not count; and where it ended."""
    heard, start = [], time.thread_time()

    def hear(_, frame):
        heard.append(
            (time.thread_time(), f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}")
        )
        if heard[-1][0] - start > most_seconds:
            signal.setitimer(signal.ITIMER_PROF, 0)
            raise KeyboardInterrupt

    signal.signal(signal.SIGPROF, hear)
    signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)
    with contextlib.suppress(KeyboardInterrupt, lw.InputError):
        call()
    signal.setitimer(signal.ITIMER_PROF, 0)
    heard.append((time.thread_time(), "the end"))
    waits = np.diff([start, *(moment for moment, _ in heard)])
    return waits.max(), heard[waits.argmax()][1], waits.sum()


def ctrl_c(args):
    lw.set_threads(1)
    for prepare in [*long.LONG_CALLS, detect]:
        if args.only not in prepare.__name__:
            continue
        with tempfile.TemporaryDirectory() as folder:
            has_files = "folder" in inspect.signature(prepare).parameters
            call = prepare(Path(folder)) if has_files else prepare()
            wait, place, total = longest_wait(call, args.seconds)
        print(f"{prepare.__name__:15} {wait:5.2f} s of {total:4.1f} s, until {place}", flush=True)


def leaks(args):
    lw.set_threads(1)
    for stream in streams.STREAMS:
        if args.only in stream.__name__:
            size, blocks = streams.growth(stream(), 5000, args.calls)
            print(f"{stream.__name__:17} {size:+} bytes, {blocks:+} Python objects", flush=True)


if __name__ == "__main__":
    jobs = {"ctrl-c": ctrl_c, "leaks": leaks}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--only", default="", help="a part of the rows' names")
    parser.add_argument("--calls", type=int, default=1_000_000, help="for leaks")
    parser.add_argument("--seconds", type=float, default=10, help="of each call, for ctrl-c")
    arguments = parser.parse_args()
    jobs[arguments.job](arguments)
