"""Writing files so that a failure, a kill or a second writer leaves nothing half done.

Files are made in a hidden scratch folder beside their places, and then renamed. Its writer holds a
lock, which the system frees however the writer ends: a scratch folder with a free lock is stale.
"""

import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from limbwise._core import InputError

_PREFIX = ".limbwise-"
_SCRATCH = re.compile(re.escape(_PREFIX) + r"([0-9a-f]{16})(\.lock)?")
# The first release's scratch folders have no lock, and are told from a user's by their files.
_OLDER_SCRATCH = re.compile(re.escape(_PREFIX) + r"[a-z0-9_]{8}")
_OLDER_FILES = re.compile(
    r"(motion|\d+)\.npz|(summary|comparison)\.json|(report|comparison)\.html|\d{6,}\.png"
    r"|(joints|angles|scores|repetitions|people)\.csv|(overlay|mannequin)\.mp4"
)
# In a scratch folder: the files being made, the same once they are due, and those they replace.
_NEW, _DUE, _OLD = "new", "due", "old"


def _try_to_lock(file: BinaryIO) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Its last holder deletes it, perhaps after it was opened here.
        return os.path.samestat(os.fstat(file.fileno()), os.stat(file.name))
    except (BlockingIOError, PermissionError, FileNotFoundError):
        return False
    except OSError:  # Some network file systems have no locks, and must still be written to.
        return True


@contextmanager
def _lock(path: Path, wait: bool = True) -> Iterator[bool]:
    """Yields whether the lock is held. Its file lasts only as long."""
    while True:
        with path.open("ab") as file:
            if _try_to_lock(file):
                try:
                    yield True
                finally:
                    if sys.platform == "win32":  # It deletes no open file.
                        file.close()
                    with suppress(OSError):
                        path.unlink()
                return
        if not wait:
            yield False
            return
        time.sleep(0.01)


@contextmanager
def turn_in(folder: Path) -> Iterator[None]:
    """One at a time, of all threads and processes, is in this block for a folder."""
    with _lock(folder / f"{_PREFIX}lock"):
        for scratch in _scratch_folders(folder):
            with suppress(OSError), _lock(scratch.with_suffix(".lock"), wait=False) as is_free:
                if is_free:
                    _clear(scratch)
        for scratch in _legacy_scratch(folder):
            shutil.rmtree(scratch, ignore_errors=True)
        yield


def clear_stale_scratch(folder: Path) -> None:
    """Finish or undo what killed writers began in a folder, and delete their scratch files."""
    with suppress(OSError):  # It is absent, or not ours to change.
        if _scratch_folders(folder) or _legacy_scratch(folder):
            with turn_in(folder):
                pass


def _scratch_folders(folder: Path) -> set[Path]:
    found = filter(None, map(_SCRATCH.fullmatch, os.listdir(folder)))
    return {folder / f"{_PREFIX}{match[1]}" for match in found}


def is_scratch(name: str) -> bool:
    return bool(_SCRATCH.fullmatch(name))


def _legacy_scratch(folder: Path) -> list[Path]:
    stale = []
    for scratch in map(folder.joinpath, filter(_OLDER_SCRATCH.fullmatch, os.listdir(folder))):
        with suppress(OSError):
            is_folder = scratch.is_dir() and not scratch.is_symlink()
            if is_folder and all(_OLDER_FILES.fullmatch(f.name) for f in files_below(scratch)):
                stale.append(scratch)
    return stale


def files_below(folder: Path) -> list[Path]:
    """Relative to it."""
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())


def _clear(scratch: Path) -> None:
    """An exchange that was cut short goes on if the old files were all out, and else is undone."""
    if scratch.is_symlink() or not scratch.is_dir():
        return
    parts = {entry.name: Path(entry) for entry in os.scandir(scratch) if not entry.is_symlink()}
    if source := parts.get(_DUE) or parts.get(_OLD):
        for name in files_below(source):
            if not os.path.lexists(scratch.parent / name):
                _move(source / name, scratch.parent / name)
    if _OLD in parts:  # First, so that it is never found without the files that replaced it.
        shutil.rmtree(parts[_OLD])
    shutil.rmtree(scratch)


def _move(source: Path, target: Path) -> None:
    if not target.parent.is_dir():
        target.parent.mkdir(parents=True)
    os.replace(source, target)


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """An empty folder to write in. `folder` is made if need be, and goes if it stays empty."""
    absent = [path for path in (folder, *folder.parents) if not path.exists()]
    if not (nearest := absent[-1].parent if absent else folder).is_dir():
        raise InputError(f"{nearest} is a file, not a folder")
    scratch = folder / f"{_PREFIX}{secrets.token_hex(8)}"
    with ExitStack() as stack:
        for path in reversed(absent):
            stack.callback(_remove_if_empty, path)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_lock(scratch.with_suffix(".lock")))
            stack.callback(_clear, scratch)
            (scratch / _NEW).mkdir(parents=True)
        except OSError as error:
            raise OSError(error.errno, f"cannot write in {folder}: {error.strerror}") from None
        yield scratch / _NEW


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A scratch file of the same name, which takes the place of `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    with scratch_in(path.parent) as scratch:
        yield scratch / path.name
        os.replace(scratch / path.name, path)


def exchange(new: Path, old: Iterable[Path]) -> None:
    """Take out the files `old`, then put in those of `new`, from `scratch_in`: all or nothing.

    `old` are relative to the folder, and no other file is replaced. The two sets are never there
    together, even for a moment. Call it in the folder's turn.
    """
    scratch, folder = new.parent, new.parent.parent
    old, names, due = sorted(old), files_below(new), scratch / _DUE
    moves = [(folder / name, scratch / _OLD / name) for name in old]
    moves += [(new, due), *((due / name, folder / name) for name in names)]
    begun = []
    try:
        for source, target in moves:
            if os.path.lexists(target):
                raise InputError(f"{target} is in the way; move it, or name another output")
            begun.append((source, target))
            _move(source, target)
    except BaseException as error:
        for source, target in reversed(begun):
            if not os.path.lexists(source) and os.path.lexists(target):
                os.replace(target, source)
        if isinstance(error, OSError):
            source, target = begun[-1]
            place = source if target.is_relative_to(scratch) else target
            advice = "if a program has it open, close it"
            raise OSError(
                error.errno, f"cannot replace {place} ({error.strerror}), so nothing was; {advice}"
            ) from None
        raise
    finally:
        for below in {name.parent for name in (*old, *names)} - {Path()}:
            _remove_if_empty(folder / below)
