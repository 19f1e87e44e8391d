"""Batches on any executor: the same results, also when a worker or the whole batch is killed."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import pytest

import limbwise as lw
from dances import dance, library_of
from limbwise.batch_analysis import analyze_many
from limbwise.cli import main
from limbwise.support.executors import outcomes
from scenes import clock

QUERIES = [dance(seed, 1 + clock(1)) for seed in (1, 4, 99)]


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / "takes" / f"{seed}.npz" for seed in range(6)]
    for seed, path in enumerate(paths):
        lw.write_motion(dance(seed, clock(3)), path)
    paths[3].write_text("damaged")
    return paths


def batches(files, folder, executor):
    """What indexing, search over shards and analysis each give."""
    shards = [folder / "one", folder / "two"]
    indexed = [
        (result.name, result.status)
        for shard, own in zip(shards, (files[:2], files[2:]), strict=True)
        for result in lw.index_files(lw.Library(shard), own, executor=executor)
    ]
    found = lw.search_shards(shards, QUERIES, 4, executor=executor)
    matches = [[vars(m) | {"library": m.library.name} for m in own] for own in found]
    analysed = [
        str(outcome) if isinstance(outcome, Exception) else json.dumps(outcome[0].summary)
        for _, outcome in analyze_many(files, folder / "out", executor=executor)
    ]
    written = sorted(str(path.relative_to(folder)) for path in (folder / "out").rglob("*"))
    return sorted(indexed, key=str), matches, analysed, written


def test_shards_search_as_one_library(tmp_path):
    motions = {str(seed): dance(seed % 5, clock(5)) for seed in range(6)}
    shards = [tmp_path / str(number) for number in range(3)]
    for number, shard in enumerate(shards):
        lw.Library(shard).add_many(dict(list(motions.items())[2 * number : 2 * number + 2]))
    found = lw.search_shards(shards, QUERIES, 7, parts="legs")
    expected = library_of(*motions.values()).search_many(QUERIES, 7, parts="legs")
    assert [[vars(m) for m in own] for own in found] == [
        [vars(m) | {"library": shards[int(m.name) // 2]} for m in own] for own in expected
    ]
    with pytest.raises(lw.InputError, match="absent"):
        lw.search_shards([*shards, tmp_path / "absent"], QUERIES)


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))]
)
def test_any_executor_gives_the_same_results(files, tmp_path, pool):
    expected = batches(files, tmp_path / "here", None)
    assert [status for _, status in expected[0]].count("added") == 5
    with pool(2) as executor:
        assert batches(files, tmp_path / "there", executor) == expected


def test_a_pool_that_lost_a_worker_stops_the_batch():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool, pytest.raises(OSError, match="died"):
        list(outcomes(os._exit, [1], pool))


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as running:
        yield running


class Sabotaged:
    """An executor on which the second task of each kind kills its worker, once."""

    def __init__(self, executor, folder):
        self.executor, self.folder, self.seen = executor, folder, {}

    def submit(self, task, item):
        kind = getattr(task.args[0], "func", task.args[0]).__name__
        self.seen[kind] = self.seen.get(kind, 0) + 1
        mark = self.folder / f"killed{kind}" if self.seen[kind] == 2 else None

        def run():
            result = task(item)
            if mark and not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return self.executor.submit(run)


def test_dask_gives_the_same_results_though_workers_are_killed(cluster, files, tmp_path):
    with cluster.get_client() as client:
        executor = Sabotaged(client.get_executor(pure=False), tmp_path)
        found = batches(files, tmp_path / "there", executor)
    assert len(list(tmp_path.glob("killed*"))) == 3
    assert found == batches(files, tmp_path / "here", None)


def test_the_commands_take_a_scheduler(cluster, files, tmp_path, capsys):
    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, capsys.readouterr().out

    remote, library = ["--scheduler", cluster.scheduler_address], tmp_path / "library"
    assert run("index", library, *files, *remote)[1].startswith(
        "5 added, 0 replaced, 0 unchanged, 1"
    )
    assert run("search", library, files[1], *remote) == run("search", library, files[1])
    assert run("analyze", *files[:2], "--library", library, "-o", tmp_path / "out", *remote)[0] == 0
    summary = json.loads((tmp_path / "out" / "1" / "summary.json").read_text())
    assert [match["name"] for match in summary["matches"]] == ["1"]
    assert run("search", library, files[1], "--scheduler", "nonsense://")[0] == 1
    status, printed = run(
        "study", tmp_path, "--pattern", "{participant}/{visit}", "-o", tmp_path / "study", *remote
    )
    assert status == 1 and "5 analysed, 0 unchanged, 1 failed" in printed
    assert (tmp_path / "study/participants/takes.html").is_file()


def test_an_interrupted_index_resumes(files, tmp_path):
    def interrupt(result):
        if result.status == "failed":
            raise KeyboardInterrupt

    library = lw.Library(tmp_path / "library")
    with pytest.raises(KeyboardInterrupt):
        lw.index_files(library, files, report=interrupt)
    again = {result.path.stem: result.status for result in lw.index_files(library, files)}
    assert [again[name] for name in "012345"] == ["unchanged"] * 3 + ["failed", "added", "added"]


def test_a_killed_analysis_resumes_and_redoes_only_what_changed(files, tmp_path):
    out = tmp_path / "out"
    lw.write_motion(dance(3, clock(900)), files[3])
    arguments = ["analyze", *map(str, files), "-o", str(out)]
    with subprocess.Popen([sys.executable, "-m", "limbwise", *arguments]) as process:
        while not ((out / "2/report.html").exists() and list(out.glob("3/.*"))):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    written = [(out / name / "report.html").stat().st_ino for name in "012"]
    lw.write_motion(dance(3, clock(3)), files[3])
    lw.write_motion(dance(1, clock(2)), files[1])
    assert main(arguments) == 0
    now = [(out / name / "report.html").stat().st_ino for name in "012"]
    assert [a == b for a, b in zip(written, now, strict=True)] == [True, False, True]
    assert sorted(os.listdir(out)) == list("012345") and not list(out.glob("*/.limbwise-*"))
