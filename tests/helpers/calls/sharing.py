"""What the tests of threads and of processes share."""

import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from calls.call import plain
from calls.public import public_calls
from limbwise.capture.markerless.model_files import cache_folder

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
PATIENCE = 300  # seconds, after which a child counts as hung

#: Calls that share weights, a model or a library on disk.
READERS = [
    *("lift", "find_movements", "posture_scores", "FormModel.score", "GestureModel.classify"),
    *("GestureModel.spot", "analyze_face", "segment", "segment_image", "search_shards"),
    *("read_motion", "detect_people", "Library.search", "DRFNNRegressor.predict"),
]


@cache
def _folder():
    return tempfile.TemporaryDirectory()


@cache
def calls():
    made = public_calls(Path(_folder().name), cache_folder().is_dir())
    return {call.name: call for call in made}


@cache
def readers():
    """Each call, its arguments, and its result when it runs alone."""
    chosen = [(calls()[name], calls()[name].given()) for name in READERS if name in calls()]
    return [(call, given, plain(call.outcome(given))) for call, given in chosen]


def disagreements(readers):
    return [call.name for call, given, alone in readers if plain(call.outcome(given)) != alone]


@contextmanager
def meanwhile(*tasks):
    """Runs each task over and over on a thread of its own."""
    stop, running = threading.Event(), threading.Barrier(len(tasks) + 1)

    def repeat(task):
        running.wait()
        while not stop.is_set():
            task()

    with ThreadPoolExecutor(len(tasks)) as pool:
        futures = [pool.submit(repeat, task) for task in tasks]
        running.wait()
        try:
            yield
        finally:
            stop.set()
    for future in futures:
        future.result()
