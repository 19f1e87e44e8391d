"""Forks, spawned processes, pickles and copies."""

import copy
import multiprocessing
import pickle
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import limbwise as lw
from calls import examples
from calls.call import Call, plain
from calls.sharing import PATIENCE, calls, disagreements, meanwhile, needs_fork, readers

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
#: They take or give objects of the extension, and are not for users to call.
INTERNAL = {"FormModel", "GestureModel", "GestureSpotter", "GestureOptions.for_core"}


def in_fork(task):
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(task()))
    child.start()
    theirs.close()
    try:
        assert ours.poll(PATIENCE), "the child hangs"
        return ours.recv()
    finally:
        child.kill()
        child.join()


@needs_fork
def test_a_fork_works_while_other_threads_are_in_calls():
    work = readers()
    with meanwhile(lambda: disagreements(work), lambda: disagreements(work[::-1])):
        assert in_fork(lambda: disagreements(work)) == []


@needs_fork
@pytest.mark.parametrize("on_disk", [False, True])
def test_a_fork_can_use_a_library_that_other_threads_are_using(tmp_path, on_disk):
    library, motion = examples.library(tmp_path if on_disk else None), examples.motion()

    def use():
        library.add(motion, "child", replace=True)
        return library.search(motion, 1)[0].name, library.check()

    def write():
        library.tag("squat", examples.new_name())
        time.sleep(0.02)

    with meanwhile(write, lambda: library.search(motion)):
        for _ in range(4):
            assert in_fork(use) == ("squat", [])


@needs_fork
def test_a_fork_refuses_an_object_that_a_thread_was_changing():
    model = lw.DRFNNRegressor(2).partial_fit(*examples.samples())
    entered, leave = threading.Event(), threading.Event()

    class Slow:
        def __array__(self, *_, **__):
            entered.set(), leave.wait()
            return examples.samples()[0]

    def use():
        with pytest.raises(RuntimeError, match="when the process forked"):
            model.consolidate()
        return model.predict(examples.samples()[0]).shape

    with ThreadPoolExecutor(1) as pool:
        learning = pool.submit(model.partial_fit, Slow(), examples.samples()[1])
        assert entered.wait(PATIENCE)
        try:
            assert in_fork(use) == (60,)
        finally:
            leave.set()
    assert learning.result() is model


def test_calls_and_their_results_travel_to_a_spawned_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        futures = [
            pool.submit(Call(call.name, call.function, (), {}).outcome, given)
            for call, given, _ in readers()
        ]
        found = [plain(future.result()) for future in futures]
        assert found == [alone for *_, alone in readers()]
        with pytest.raises(lw.InputError, match="lift takes Keypoints"):
            pool.submit(lw.lift, None).result()


def test_every_result_pickles_and_copies():
    for name, call in calls().items():
        if "plot" in name or name in INTERNAL:
            continue
        result = call.outcome()  # A new function may need its inputs named in calls/public.py.
        for twin in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
            assert plain(twin) == plain(result), name


def test_a_copied_face_serves_as_the_neutral_one():
    face = examples.face()
    twin, places = pickle.loads(pickle.dumps(face, 0)), face.landmarks
    np.testing.assert_array_equal(twin.deformation.field(places), face.deformation.field(places))
    found = [lw.analyze_face(examples.scan(), neutral=neutral) for neutral in (face, twin)]
    assert plain(found[0]) == plain(found[1])


@pytest.mark.parametrize(
    "name", ["LiveLifter", "MovementWatcher", "GestureSpotter", "LiveSegmenter"]
)
def test_a_stream_is_copied_only_before_its_first_frame(name):
    push = calls()[f"{name}.push"]
    given = push.given()
    twins = [pickle.loads(pickle.dumps(given[0])), copy.deepcopy(given[0]), copy.copy(given[0])]
    first = plain(push(given))
    assert [plain(push(given | {0: twin})) for twin in twins] == [first] * 3
    with pytest.raises(TypeError, match=f"{name} cannot be pickled or copied in the middle"):
        pickle.dumps(given[0])


def test_stored_state_is_checked():
    face = examples.face()
    for stored, place in ((face._head, 4), (face.deformation.field._field, 3)):
        kind, state = stored.__reduce__()
        with pytest.raises(lw.InputError):
            kind(*state[:place], state[place] * np.nan, *state[place + 1 :])
