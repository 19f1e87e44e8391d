"""Real processes that are killed, run out of room, or use one library at once."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import library_writer
import limbwise as lw
from dances import same_motion
from library_writer import motion_named


def command(*arguments):
    return [sys.executable, library_writer.__file__, *map(str, arguments)]


@pytest.fixture
def start():
    processes = []

    def started(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command(*arguments), **pipes))
        return processes[-1]

    yield started
    for process in processes:
        with process:
            process.kill()


def assert_whole(path, promised):
    """It holds what was promised, each motion in it is found, and it can be written to."""
    with lw.Library(path) as library:
        names = library.names
        assert set(promised) <= set(names) and library.check() == []
        motions = [motion_named(name) for name in names]
        assert all(map(same_motion, map(library.motion, names), motions))
        found = library.search_many(motions, 1)
        assert [(best.name, best.distance) for (best,) in found] == [(name, 0) for name in names]
        library.add(motion_named("after"), "after")
        assert library.search(motion_named("after"), 1)[0].distance == 0
        library.remove("after")
        library.compact()
    assert len(list(path.glob("motions/*/*"))) == len(names)
    assert len(list(path.glob("features-*"))) == bool(names)


def test_a_kill_while_an_old_library_is_rebuilt_loses_nothing(tmp_path):
    old = shutil.copytree(Path(__file__).parents[1] / "data" / "library-1", tmp_path / "old")
    opening = "import library_writer as w; w.signal_at_sync({}, 9); w.lw.Library({!r})"
    for wait in (1, 3, 5):
        code = [sys.executable, "-c", opening.format(wait, str(old))]
        killed = subprocess.run(code, cwd=Path(library_writer.__file__).parent, check=False)
        assert killed.returncode == -signal.SIGKILL
    with lw.Library(old) as library:
        assert library.names == ["walk", "dance é"] and library.check() == []
        assert library.search(library.motion("walk"), 1)[0].distance == 0
    assert len(list(old.glob("features-*"))) == 1


def test_a_kill_at_each_wait_for_the_disk_loses_nothing(tmp_path, start):
    """The waits are those of an addition, a replacement and a compaction."""
    lw.Library(tmp_path).add(motion_named("shared"), "shared")
    promised = ["shared"]
    for wait in range(1, 18):
        writer = start(tmp_path, f"{wait}-", 1, f"kill={wait}")
        promised += writer.communicate()[0].split()
        assert writer.returncode == -signal.SIGKILL
        assert_whole(tmp_path, promised)
    assert len(promised) == 12


def test_a_kill_at_any_moment_loses_nothing(tmp_path, start):
    promised = []
    for turn in range(6):
        writer = start(tmp_path, f"{turn}-", 1000)
        promised.append(writer.stdout.readline().strip())
        time.sleep(0.0047 * turn)
        writer.kill()
        promised += writer.stdout.read().split()
        writer.wait()
        assert_whole(tmp_path, promised)


@pytest.mark.parametrize("full", ["a motion", "the features", "the catalogue"])
def test_a_file_that_cannot_grow_leaves_the_library_whole(tmp_path, start, full):
    prefix = "n" * 4000 if full == "the catalogue" else "n"
    writer = start(tmp_path, prefix, 100, f"limit={20_000 if full == 'a motion' else 52_000}")
    output, errors = writer.communicate()
    assert errors.splitlines()[-1].startswith("OSError")
    assert ("the library" in errors.splitlines()[-1]) == (full == "the catalogue")
    assert bool(output) == (full != "a motion")
    assert_whole(tmp_path, output.split())


@pytest.mark.parametrize("kilobytes", [116, 132, 148, 260])
def test_a_full_disk_leaves_the_library_whole(tmp_path, kilobytes):
    # The small file system exists only in the namespace of these commands.
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    disk, copy = tmp_path / "disk", tmp_path / "copy"
    disk.mkdir()
    mount = f"mount -t tmpfs -o size={kilobytes}k none '{disk}'"
    try:
        subprocess.run([*private, mount], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("this system lets no user make a file system")
    script = f"{mount} && \"$@\"; cp -r '{disk}/library' '{copy}'"
    writer = command(disk / "library", "n", 100)
    done = subprocess.run([*private, script, "sh", *writer], capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith("OSError: [Errno 28]") and done.stdout
    assert_whole(copy, done.stdout.split())


def test_a_reader_does_not_wait_for_a_writer_that_is_stuck(tmp_path, start):
    library = lw.Library(tmp_path)
    library.add(motion_named("first"), "first")
    writer = start(tmp_path, "n", 1, "stop=5")
    os.waitpid(writer.pid, os.WUNTRACED)
    for reader in (library, lw.Library(tmp_path)):
        assert {match.name for match in reader.search(motion_named("n0"))} == {"first"}
    writer.send_signal(signal.SIGCONT)
    assert writer.wait() == 0 and library.search(motion_named("n0"), 1)[0].name == "n0"


def test_two_writers_make_one_library_while_it_is_searched(tmp_path, start):
    writers = [start(tmp_path, prefix, 12) for prefix in "ab"]
    first = writers[0].stdout.readline().strip()
    library, sizes = lw.Library(tmp_path), set()
    while any(writer.poll() is None for writer in writers):
        assert library.search(motion_named(first), 1)[0].name == first
        if "shared" in library:  # It is replaced again and again, and never absent.
            assert library.search(motion_named("shared"), 1)[0].distance == 0
            assert same_motion(library.motion("shared"), motion_named("shared"))
        sizes.add(len(library))
    assert [writer.returncode for writer in writers] == [0, 0] and len(sizes) > 2
    assert_whole(tmp_path, [f"{prefix}{number}" for prefix in "ab" for number in range(12)])


def test_threads_share_one_library_on_disk(tmp_path):
    library, names = lw.Library(tmp_path), [f"n{number}" for number in range(16)]

    def add_and_find(name):
        library.add(motion_named(name), name)
        return library.search(motion_named(name), 1)[0].name

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(add_and_find, names)) == names
    assert_whole(tmp_path, names)


def test_a_library_that_outlives_the_modules_closes_quietly(tmp_path):
    program = (
        "import os, sys, limbwise as lw; library = lw.Library(sys.argv[1]); len(library);"
        " os.kept = library, [*sys.modules.values()]"  # `os` is cleared after our modules.
    )
    lw.Library(tmp_path / "library").add(motion_named("a"), "a")
    line = [sys.executable, "-c", program, tmp_path / "library"]
    assert not subprocess.run(line, check=True, capture_output=True, text=True).stderr
