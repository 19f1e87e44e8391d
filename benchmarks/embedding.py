"""The figures of docs/embedding.md.

python benchmarks/embedding.py scaling    calls a second from 1, 2, ... Python threads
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
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import limbwise as lw

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))
from calls import examples, long, streams


def usual_calls():
    """Each function gives one thread its call."""
    minute = long.hours_of(examples.motion(), 1 / 60)
    library, rng = lw.Library(), np.random.default_rng(0)
    library.add(long.hours_of(examples.motion(), 2, fps=15), "squats")
    inputs = rng.normal(size=(2000, 4))
    fitted = lw.DRFNNRegressor(8).fit(inputs, np.sin(inputs).sum(axis=1))
    frames = examples.frames(12).repeat(8, axis=1).repeat(8, axis=2)
    shared = {
        "lift": long.lift(1 / 60),
        "search": partial(library.search, examples.motion()),
        "fuzzy fit": lambda: lw.DRFNNRegressor(8).fit(inputs, np.sin(inputs).sum(axis=1)),
        "fuzzy predict": partial(fitted.predict, rng.normal(size=(100_000, 4))),
        "spot gestures": partial(examples.gesture_model().spot, minute),
        "segment": lambda: list(lw.segment(frames)),
        "analyze_face": partial(lw.analyze_face, examples.scan()),
    }

    def live():
        step, numbers = streams.live_lifter(), iter(range(10**9))
        return lambda: step(next(numbers))

    return {name: lambda call=call: call for name, call in shared.items()} | {"LiveLifter": live}


def calls_a_second(make, threads, seconds=2):
    def repeat(call):
        count, start = 0, time.perf_counter()
        while (spent := time.perf_counter() - start) < seconds:
            call()
            count += 1
        return count / spent

    with ThreadPoolExecutor(threads) as pool:
        return sum(pool.map(repeat, [make() for _ in range(threads)]))


def scaling(args):
    cores = lw.threads()
    counts = sorted({cores, *(2**power for power in range(cores.bit_length()))})
    lw.set_threads(1)
    for name, make in usual_calls().items():
        if args.only in name:
            make()()
            rates = [calls_a_second(make, count) for count in counts]
            gains = (f"{n} threads {r / rates[0]:.2f}x" for n, r in zip(counts, rates, strict=True))
            print(f"{name:14} {rates[0]:9.1f} calls/s  ", "  ".join(list(gains)[1:]), flush=True)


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
    jobs = {"scaling": scaling, "ctrl-c": ctrl_c, "leaks": leaks}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--only", default="", help="a part of the rows' names")
    parser.add_argument("--calls", type=int, default=1_000_000, help="for leaks")
    parser.add_argument("--seconds", type=float, default=10, help="of each call, for ctrl-c")
    arguments = parser.parse_args()
    jobs[arguments.job](arguments)
