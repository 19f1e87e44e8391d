"""The benchmarks' options and fixtures."""

import os
from contextlib import suppress
from pathlib import Path

import pytest

from sweep.table import Table
from sweep.tasks import Bench


def pytest_addoption(parser):
    add = parser.getgroup("limbwise").addoption
    add("--write", action="store_true", help="put the rows that ran whole into the manual")
    add("--clip", type=os.path.abspath, help="a video of one person, for detection")
    add("--mediapipe", metavar="PYTHON", help="of an environment with MediaPipe 0.10.21")
    add("--analyze", metavar="ARGUMENTS", help="for report_cost.py: an input, and any options")
    add("--mocap", type=Path, help="for search_scale.py: a folder with index.tsv and clips/")
    add("--libraries", type=Path, help="for search_scale.py: a folder to keep 11 GB in")


def pytest_configure(config):
    if config.option.write and config.option.benchmark_disable:
        raise pytest.UsageError("--write needs times, and --benchmark-disable takes none")
    config.pluginmanager.register(Table(config))


def pytest_generate_tests(metafunc):
    if mark := metafunc.definition.get_closest_marker("task"):
        # Rivals are slow, so they run at one size: the least, where only their answers are wanted.
        cases = mark.args[0].cases("tiny" if metafunc.config.option.benchmark_disable else "usual")
        metafunc.parametrize(("way", metafunc.function.__code__.co_varnames[1]), list(cases))


def _pin(cores):
    """Every thread, since a peer's pool may have been started by an earlier row."""
    for thread in os.listdir("/proc/self/task"):
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), cores)


@pytest.fixture
def one_core():
    """Holds this process and its children, peers included, to one core."""
    allowed = os.sched_getaffinity(0)
    _pin({max(allowed)})
    yield
    _pin(allowed)


@pytest.fixture
def bench(request, benchmark, way, tmp_path):
    task = request.node.get_closest_marker("task").args[0]
    if not task.all_cores:
        request.getfixturevalue("one_core")
    benchmark.group = f"{request.node.path.stem}.{request.node.originalname}".replace("test_", "")
    is_large = request.node.callspec.id.startswith("large")
    # A short command's time is mostly its start, which varies more.
    rounds = request.config.option.benchmark_min_rounds + (not is_large)
    return Bench(benchmark, way, tmp_path, rounds, is_long=is_large and task.all_cores)


@pytest.fixture
def clip(request):
    return request.config.option.clip or pytest.skip("needs --clip=VIDEO")
