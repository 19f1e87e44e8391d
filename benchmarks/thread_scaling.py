"""The same calls shared among 1, 2, 4... Python threads: `pytest benchmarks/thread_scaling.py`."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
import pytest

import limbwise as lw
from calls import examples, long, streams

CORES = lw.threads()
NAMES = ["lift", "search", "fit", "predict", "spot", "segment", "analyze_face", "LiveLifter"]


@cache
def calls():
    minute = long.hours_of(examples.motion(), 1 / 60)
    library, rng = lw.Library(), np.random.default_rng(0)
    library.add(long.hours_of(examples.motion(), 2, fps=15), "squats")
    inputs = rng.normal(size=(2000, 4))
    fitted = lw.DRFNNRegressor(8).fit(inputs, np.sin(inputs).sum(axis=1))
    frames = examples.frames(12).repeat(8, axis=1).repeat(8, axis=2)
    return {
        "lift": long.lift(1 / 60),
        "search": partial(library.search, examples.motion()),
        "fit": lambda: lw.DRFNNRegressor(8).fit(inputs, np.sin(inputs).sum(axis=1)),
        "predict": partial(fitted.predict, rng.normal(size=(100_000, 4))),
        "spot": partial(examples.gesture_model().spot, minute),
        "segment": lambda: list(lw.segment(frames, lw.SegmentOptions(skeletons=False))),
        "analyze_face": partial(lw.analyze_face, examples.scan()),
        "LiveLifter": lambda: [*map(streams.live_lifter(), range(200))],
    }


@pytest.mark.parametrize("threads", sorted({CORES, *(2**n for n in range(CORES.bit_length()))}))
@pytest.mark.parametrize("name", NAMES)
def test_threads(benchmark, name, threads):
    lw.set_threads(1)
    benchmark.group, call = name, calls()[name]
    with ThreadPoolExecutor(threads) as pool:
        answers = benchmark(lambda: list(pool.map(lambda _: call(), range(4 * CORES))))
    assert all(answer is not None for answer in answers)
