"""The one rule for outputs: a job replaces or removes only what the same job wrote.

Anything else in its way is a refusal that names the file, before any work is done. A manifest in
the folder holds each file's job and SHA-256, so a file that has been edited since is the user's.
"""

import hashlib
import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from limbwise._core import InputError
from limbwise.support.staging import clear_stale_scratch, exchange, files_below, scratch_in, turn_in

MANIFEST = ".limbwise.json"
_HEAD = {"format": "limbwise-manifest", "version": 1}
_ADVICE = "move it, or name another output"

Paths = Iterable[str | os.PathLike[str] | None]
#: For each file's path below the folder, its job and its SHA-256.
_Entries = dict[str, tuple[str, str]]


def _identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    """The same for every name of one file, and None if there is none."""
    try:
        stat = os.stat(path)
    except (OSError, ValueError):
        return None
    return stat.st_dev, stat.st_ino


def require_no_inputs(outputs: Iterable[Path], inputs: Paths) -> None:
    files = {_identity(path) for path in inputs if path} - {None}
    for output in outputs:
        if files and _identity(output) in files:
            raise InputError(f"{output} is an input, and would be overwritten")


def require_no_input(output: Path, inputs: Paths) -> None:
    require_no_inputs([output], inputs)


def require_replaceable(path: Path, job: str, is_ours: Callable[[Path], bool]) -> None:
    """The rule for one place. `job` is the command, as the user would type it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder, where a file is to be written; {_ADVICE}")
    if os.path.lexists(path) and not (path.is_file() and not path.is_symlink() and is_ours(path)):
        raise InputError(
            f"{path} was not written by `limbwise {job}`, or has been changed since; {_ADVICE}"
        )


def start_of(path: Path, size: int = 1 << 16) -> bytes:
    """For telling what a file is. Nothing, if it is no file."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(size)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_manifest(path: Path) -> _Entries:
    if not os.path.lexists(path):
        return {}
    try:
        content = json.loads(path.read_bytes() if path.is_file() else b"")
        if content.items() >= _HEAD.items():
            return {name: (job, digest) for name, (job, digest) in content["files"].items()}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    raise InputError(f"{path} is not a manifest that this Limbwise can read; {_ADVICE}")


def written_in(folder: Path, command: str) -> dict[str, str]:
    """The SHA-256 that each file had when this command wrote it, for those that are still there."""
    return {
        name: digest
        for name, (job, digest) in _read_manifest(folder / MANIFEST).items()
        if job.partition(" ")[0] == command and (folder / name).is_file()
    }


@dataclass(frozen=True)
class Outputs:
    """What one job writes in a folder. Each run takes the place of the whole of the last."""

    folder: Path
    job: str
    #: Lists every path that a run might write. Those that do not exist may be left out.
    places: Callable[[], Iterable[Path]]
    #: Tells the job's files by their content where no manifest does, as in older results.
    recognises: Callable[[Path], bool] = lambda _: False
    inputs: Collection[str | os.PathLike[str] | None] = ()
    #: Places that this run leaves empty, so that a file of the user's may stay there.
    unused: Collection[Path] = ()

    def check(self) -> None:
        """Refuses now whatever `writing` would refuse."""
        with scratch_in(self.folder), turn_in(self.folder):
            self._earlier(_read_manifest(self.folder / MANIFEST))

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A scratch folder, whose files replace the last run's if the block succeeds."""
        with scratch_in(self.folder) as scratch:
            with turn_in(self.folder):
                self._earlier(_read_manifest(self.folder / MANIFEST))
            yield scratch
            made = {n.as_posix(): (self.job, _digest(scratch / n)) for n in files_below(scratch)}
            with turn_in(self.folder):  # Another run, or the user, may have been there meanwhile.
                entries = _read_manifest(self.folder / MANIFEST)
                old = self._earlier(entries)
                stays = {n: e for n, e in entries.items() if Path(n) not in old and self._has(n)}
                if files := stays | made:
                    (scratch / MANIFEST).write_text(json.dumps(_HEAD | {"files": files}))
                exchange(scratch, [*old, Path(MANIFEST)] if self._has(MANIFEST) else old)

    def _has(self, name: str) -> bool:
        return os.path.lexists(self.folder / name)

    def _earlier(self, entries: _Entries) -> set[Path]:
        """The last run's files, relative to the folder."""
        is_listed = any(job == self.job for job, _ in entries.values())

        def is_ours(path: Path) -> bool:
            if entry := entries.get(path.relative_to(self.folder).as_posix()):
                return entry == (self.job, _digest(path))
            return not is_listed and self.recognises(path)

        found = set()
        for path in self.places():
            if os.path.lexists(path.parent) and not path.parent.is_dir():
                raise InputError(f"{path.parent} is a file, not a folder; {_ADVICE}")
            try:
                require_no_input(path, self.inputs)
                require_replaceable(path, self.job, is_ours)
            except InputError:
                if path in self.unused:
                    continue
                raise
            if path.exists():
                found.add(path.relative_to(self.folder))
        return found


@contextmanager
def output_file(
    path: Path, job: str, inputs: Paths = (), recognises: Callable[[Path], bool] = lambda _: False
) -> Iterator[Path]:
    """`Outputs.writing` for one file. Enter it before the work, and write to what it yields."""
    with Outputs(path.parent, job, lambda: [path], recognises, [*inputs]).writing() as scratch:
        yield scratch / path.name


def claim_file(path: Path, job: str, inputs: Paths, is_ours: Callable[[Path], bool]) -> None:
    """The rule for a file that needs no manifest, such as a model, which names its own format."""
    require_no_input(path, inputs)
    require_replaceable(path, job, is_ours)
    with scratch_in(path.parent):  # Now is the time to find that it cannot be written.
        clear_stale_scratch(path.parent)
