"""Calls from several Python threads."""

import itertools
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import limbwise as lw
from calls import examples, streams
from calls.core import core_calls
from calls.sharing import PATIENCE, disagreements, meanwhile, readers

LONG = """lift push limb_angles clinical_angles angle_margins encode best_matches nearest_poses
learn fit refine predict scores score_form train classify locate pose read_amc read_table analyze
denoise fill_holes remove_spikes curvature deformation divide merge add"""


def test_threads_that_share_their_arguments_agree():
    with ThreadPoolExecutor(3) as pool:
        for reader in readers():
            assert not any(pool.map(disagreements, [[reader]] * 3))


def test_long_calls_release_the_gil():
    turns, usual = [], sys.getswitchinterval()
    chosen = [call for call in core_calls() if call.name.removeprefix("_core:") in LONG.split()]
    sys.setswitchinterval(PATIENCE)  # The GIL now changes hands only when it is released.
    try:
        with meanwhile(lambda: (turns.append(0), time.sleep(1e-4))):
            for call in chosen:
                for _ in range(100_000):
                    given, before = call.given(), len(turns)
                    if (call(given), len(turns))[1] > before:
                        break
                else:
                    pytest.fail(f"{call.name} holds the GIL")
    finally:
        sys.setswitchinterval(usual)


@pytest.mark.parametrize("stream", streams.STREAMS)
def test_a_stream_survives_several_threads(stream):
    """A frame that another thread has overtaken is refused."""
    step, numbers = stream(), itertools.count()

    def push(_):
        try:
            step(next(numbers))
        except lw.InputError as error:
            return str(error)

    with ThreadPoolExecutor(4) as pool:
        refusals = [message for message in pool.map(push, range(300)) if message]
    assert all("time" in message for message in refusals)
    assert push(0) is None


def test_a_learner_counts_every_thread_s_samples():
    model, (inputs, targets) = lw.DRFNNRegressor(3), examples.samples()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: model.partial_fit(inputs, targets), range(12)))
    alone = lw.DRFNNRegressor(3).partial_fit(np.tile(inputs, (12, 1)), np.tile(targets, 12))
    np.testing.assert_array_equal(model.predict(inputs), alone.predict(inputs))


def test_python_exits_cleanly_while_a_daemon_thread_is_in_a_call():
    program = """
import threading, time
import numpy as np
from limbwise import _core
poses = np.ones((300, 18, 3))
def work():
    while True: _core.body.limb_angles(poses)
for _ in range(3): threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=PATIENCE).returncode == 0
