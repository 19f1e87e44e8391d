import threading

import pytest

import limbwise as lw
from limbwise.support.tasks import SpareThreads


@pytest.mark.parametrize("count", [1, 2])
def test_work_is_done_once_and_its_error_reaches_whoever_asks(count):
    lw.set_threads(count)
    spare, done = SpareThreads(), []
    lw.set_threads(None)
    tasks = [spare.begin(lambda n=n: done.append(n) or 6 // n) for n in (1, 2, 3, 0)]
    assert [task.result() for task in tasks[:3]] == [6, 3, 2]
    with pytest.raises(ZeroDivisionError):
        tasks[3].result()
    assert sorted(done) == [0, 1, 2, 3]


def test_whoever_needs_a_result_does_not_wait_behind_other_work():
    lw.set_threads(2)
    spare, release = SpareThreads(), threading.Event()
    lw.set_threads(None)
    spare.begin(release.wait)
    assert spare.begin(threading.get_ident).result() == threading.get_ident()
    release.set()
