"""A folder holds one whole run, whatever happens to the runs that write in it."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import limbwise as lw
import scenes
from limbwise.support.outputs import MANIFEST, Outputs
from limbwise.support.staging import clear_stale_scratch, whole_file

NAMES = {"first": ["a", "b", "sub/c"], "second": ["a", "b", "other/d"]}
MOVES = 9  # Four files go out and four come in, with the manifests; one move marks the middle.


def outputs(folder):
    return Outputs(folder, "test", lambda: [folder / n for n in {*NAMES["first"], "other/d"}])


def write(folder, run, content=None):
    with outputs(folder).writing() as scratch:
        for name in NAMES[run]:
            (scratch / name).parent.mkdir(exist_ok=True)
            (scratch / name).write_text(content or run)


def visible(folder):
    files = (path for path in folder.glob("**/[a-d]") if ".limbwise-" not in str(path))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def whole(run):
    return dict.fromkeys(NAMES[run], run)


def hidden(folder):
    return [path.name for path in folder.glob(".*")]


def failing_at(move, failure):
    replace, count = os.replace, iter(range(1000))

    def fail_once(source, target):
        if next(count) == move:
            failure()
        replace(source, target)

    return fail_once


@pytest.mark.parametrize("error", [PermissionError(13, "in use"), KeyboardInterrupt()])
@pytest.mark.parametrize("move", range(MOVES))
def test_a_move_that_fails_leaves_the_last_run(tmp_path, monkeypatch, move, error):
    def fail():
        raise error

    write(tmp_path, "first")
    monkeypatch.setattr(os, "replace", failing_at(move, fail))
    with pytest.raises(type(error)) as raised:
        write(tmp_path, "second")
    assert visible(tmp_path) == whole("first") and hidden(tmp_path) == [MANIFEST]
    assert not (tmp_path / "other").exists()
    if move == 1 and isinstance(error, OSError):
        assert f"{tmp_path / 'a'} (in use)" in str(raised.value)
    write(tmp_path, "second")
    assert visible(tmp_path) == whole("second") and not (tmp_path / "sub").exists()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("move", range(MOVES))
def test_a_kill_mixes_nothing_and_the_next_run_makes_it_whole(tmp_path, move):
    write(tmp_path, "first")
    if (child := os.fork()) == 0:
        try:
            os.replace = failing_at(move, lambda: os._exit(9))
            write(tmp_path, "second")
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    assert len(set(visible(tmp_path).values())) <= 1
    clear_stale_scratch(tmp_path)
    assert visible(tmp_path) == whole("first" if move <= 4 else "second")
    assert hidden(tmp_path) == [MANIFEST]
    outputs(tmp_path).check()


def test_runs_at_once_leave_one_of_them_whole(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        for _ in range(10):
            list(pool.map(write, [tmp_path] * 6, [*NAMES] * 3, "123456"))
            found = visible(tmp_path)
            assert len(set(found.values())) == 1 and sorted(found) in NAMES.values()
    assert hidden(tmp_path) == [MANIFEST]


def test_a_run_under_way_is_not_stale(tmp_path):
    with whole_file(tmp_path / "e") as scratch:
        scratch.write_text("under way")
        write(tmp_path, "first")
    assert (tmp_path / "e").read_text() == "under way"


def test_a_file_that_appears_during_the_work_stays(tmp_path):
    with pytest.raises(lw.InputError, match="was not written"), outputs(tmp_path).writing() as new:
        (new / "a").write_text("ours")
        (tmp_path / "a").write_text("theirs")
    assert visible(tmp_path) == {"a": "theirs"} and hidden(tmp_path) == []


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGQUIT"])
def test_a_signal_leaves_nothing_behind(tmp_path, name):
    lw.write_motion(scenes.squat(scenes.clock(1)), tmp_path / "a.npz")
    code = f"""
import signal, sys, limbwise.analysis.pipeline, limbwise.cli
signal.signal(signal.{name}, signal.SIG_DFL)
limbwise.analysis.pipeline.write_report = lambda *_: signal.raise_signal(signal.{name})
sys.exit(limbwise.cli.main(["analyze", "a.npz"]))
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path)
    assert done.returncode == 128 + signal.Signals[name]
    assert [path.name for path in tmp_path.iterdir()] == ["a.npz"]
