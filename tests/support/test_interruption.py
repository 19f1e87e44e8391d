"""Ctrl-C during long calls."""

import pickle
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

import limbwise as lw
from calls import examples, long

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")


@contextmanager
def signalled_in(name, handler=signal.default_int_handler):
    """Sends a signal once the core's function of that name has begun, which must end by raising."""
    endings = []

    def follow(frame, event, function):
        if (
            event.startswith("c_")
            and function.__name__ == name
            and "limbwise" in str(function.__module__)
        ):
            if event == "c_call":
                signal.setitimer(signal.ITIMER_PROF, 0.02)
            else:
                endings.append(event)

    usual = signal.signal(signal.SIGPROF, handler)
    sys.setprofile(follow)
    try:
        yield
    finally:
        sys.setprofile(None)
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, usual)
    assert endings == ["c_exception"]


@pytest.mark.parametrize(
    ("prepare", "size", "name"),
    [
        (long.lift, 1, "lift"),
        (long.search, 1, "best_matches"),
        (long.fit_fuzzy, 50_000, "fit"),
        (long.train_gestures, 100, "train"),
        (long.segment, 800, "push"),
        (long.segment_image, 3000, "divide"),
        (long.analyze_face, 400, "analyze"),
    ],
)
@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_call_stops(prepare, size, name, threads):
    call = prepare(size)
    lw.set_threads(threads)
    with signalled_in(name), pytest.raises(KeyboardInterrupt):
        call()


def test_an_interrupted_spotter_has_taken_no_frame():
    extend, clip = long.spot_gestures(), examples.gestures()[0][0]
    with signalled_in("push"), pytest.raises(KeyboardInterrupt):
        extend()
    spotter = extend.func.__self__
    assert spotter.extend(clip) + spotter.finish() == examples.gesture_model().spot(clip)


@pytest.fixture
def learning():
    """A model, and a batch that keeps it busy for minutes."""
    inputs = np.random.default_rng(0).normal(size=(200_000, 8))
    targets = np.sin(inputs[:, 0])
    model = lw.DRFNNRegressor(200, memory=100_000).partial_fit(inputs[:400], targets[:400])
    return model, inputs, targets


def test_an_interrupted_learner_goes_on(learning):
    model, inputs, targets = learning
    with signalled_in("learn"), pytest.raises(KeyboardInterrupt):
        model.partial_fit(inputs, targets)
    for learner in (pickle.loads(pickle.dumps(model)), model):
        learner.partial_fit(inputs[:20], targets[:20])
        assert learner.score(inputs[-500:], targets[-500:]) > 0.6


def test_an_interrupted_refinement_changes_nothing():
    inputs = np.random.default_rng(0).normal(size=(1500, 8))
    model = lw.DRFNNRegressor(40).partial_fit(inputs, np.sin(2 * inputs).sum(axis=1))
    before = model.predict(inputs)
    with signalled_in("refine"), pytest.raises(KeyboardInterrupt):
        model.consolidate()
    np.testing.assert_array_equal(model._learner.network().predict(inputs)[:, 0], before)


def test_a_signal_handler_that_uses_the_busy_object_is_refused(learning):
    model, inputs, targets = learning
    with (
        signalled_in("learn", lambda *_: model.consolidate()),
        pytest.raises(RuntimeError, match="in the middle of another call"),
    ):
        model.partial_fit(inputs, targets)


def test_ctrl_c_ends_a_program_in_a_call_that_would_take_hours():
    program = """
import os, signal, threading
from limbwise._core.fuzzy import Learner
import numpy as np
inputs = np.random.default_rng(0).normal(size=(300_000, 12))
targets = np.sin(3 * inputs[:, :1] * inputs[:, 1:2])
learner = Learner(12, 1, 300, 300_000, False, False)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
learner.fit(inputs, targets, True)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=300)
    assert run.returncode == -signal.SIGINT
    assert b"KeyboardInterrupt" in run.stderr
