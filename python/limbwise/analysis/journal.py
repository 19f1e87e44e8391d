"""Notes of finished work, so that a run does only what has changed since the last."""

import hashlib
import json
import pickle
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from limbwise.analysis.indexing.fingerprints import digest_of, stamp_of
from limbwise.analysis.indexing.stored_options import serialize
from limbwise.analysis.pipeline import Job, Result, analyze
from limbwise.capture.view_inputs import ViewInput
from limbwise.formats.kinds import is_video, source_of
from limbwise.support.checks import Progress
from limbwise.support.outputs import written_in
from limbwise.support.staging import clear_stale_scratch, whole_file
from limbwise.version import VERSION

_HEAD = {"format": "limbwise-note", "version": 1, "limbwise": VERSION}

#: Given an input's name, shows the progress of work on it.
Watching = Callable[[str], AbstractContextManager[Progress | None]]


def key_of(*facts: object) -> str:
    """Changes with any of these, which are JSON's values, arrays, or objects that hold such."""

    def plain(value: Any) -> Any:
        return vars(value) if hasattr(value, "__dict__") else np.asarray(value).tolist()

    return hashlib.sha256(json.dumps(facts, default=plain).encode()).hexdigest()


def read_note(path: Path, key: str) -> dict[str, Any] | None:
    """None unless this release wrote it, for the same key."""
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        note: dict[str, Any] = json.loads(path.read_bytes())
        if note.items() >= (_HEAD | {"key": key}).items():
            return note
    return None


def write_note(path: Path, key: str, content: dict[str, Any]) -> None:
    clear_stale_scratch(path.parent)
    with whole_file(path) as scratch:
        scratch.write_text(json.dumps(content | _HEAD | {"key": key}))


def _facts_of(job: Job) -> Iterable[object]:
    for value in vars(job).values():
        if value is job.input:
            yield serialize(replace(job.input, detector=None))
        elif value is job.library and (library := job.library) is not None:
            yield f"{library.path or library.entries()} {library.revision}"
        elif isinstance(value, str | float | int | None) or value is job.match:
            yield value
        else:  # Models. Their bytes are only hashed, and never read.
            yield hashlib.sha256(pickle.dumps(value or None)).hexdigest()


@dataclass(frozen=True)
class Analysis:
    """`analyze` for one take, and the note that tells whether its results still hold."""

    views: Sequence[ViewInput]
    folder: Path
    job: Job
    note: Path | None = None

    def _key(self) -> str:
        views = [vars(view) | {"path": Path(view.path).name} for view in self.views]
        return key_of(views, self._has_own_detector(), *_facts_of(self.job))

    def _has_own_detector(self) -> bool:
        """Nothing tells whether that is still the same."""
        videos = (is_video(Path(view.path)) for view in self.views)
        return self.job.input.detector is not None and any(videos)

    def _sources(self) -> list[Path]:
        paths = [source_of(view.path) for view in self.views]
        if paths[0].suffix.lower() == ".amc":
            stated = self.job.input.settings.files.skeleton
            paths += [Path(stated)] if stated else sorted(paths[0].parent.glob("*.[aA][sS][fF]"))
        if (models := self.job.input.settings.detect.models) and any(map(is_video, paths)):
            paths += sorted(Path(models).glob("*.tflite"))
        return paths

    def finished(self) -> list[Path] | None:
        """The folders of the last run's results, if a run now would give the same."""
        if not self.note or self._has_own_detector():
            return None
        if not (note := read_note(self.note, key := self._key())):
            return None
        with suppress(OSError, ValueError, LookupError):
            if note["files"] == written_in(self.folder, "analyze"):
                if note["stamps"] != (stamps := [stamp_of(path) for path in self._sources()]):
                    # A copy or a restored backup has other stamps, but the same content.
                    if note["digests"] != [digest_of(path) for path in self._sources()]:
                        return None
                    write_note(self.note, key, note | {"stamps": stamps})
                return [self.folder / name for name in note["folders"]]
        return None

    def run(self, watching: Watching | None = None, job: Job | None = None) -> list[Result]:
        """`job` may stand in for its own, if it gives the same results."""
        (first, *others), read = self.views, None
        sources, key = self._sources(), self.note and self._key()
        if self.note and all(path.is_file() or path.is_dir() for path in sources):
            with suppress(OSError):  # Analysing it says better what is wrong.
                read = {"stamps": [*map(stamp_of, sources)], "digests": [*map(digest_of, sources)]}
        label = f"{len(self.views)} views" if others else Path(first.path).name
        with watching(label) if watching else nullcontext() as progress:
            source = first if others else first.path
            results = analyze(source, self.folder, job or self.job, progress, views=others)
        if self.note and key and read:
            folders = [result.folder.relative_to(self.folder).as_posix() for result in results]
            done = {"folders": folders, "files": written_in(self.folder, "analyze")}
            write_note(self.note, key, read | done)
        return results
