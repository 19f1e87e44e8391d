"""Where a library's motions and features lie: in memory, or in files beside the catalogue.

Features are only ever appended, so what a reader already holds never changes. A `State` says how
much is valid; `tidy` discards the rest.
"""

import copy
import mmap
import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from limbwise._core import InputError, search
from limbwise.body.motion import Motion
from limbwise.formats.motion_file import read_motion, write_motion
from limbwise.search.catalogue import State
from limbwise.search.features import WIDTHS, Features, Records
from limbwise.support.staging import clear_stale_scratch

REBUILD_HINT = "`limbwise library rebuild` restores them from the stored motions"
_FILES_IN_FOLDER = 1000


class MemoryStorage:
    def __init__(self) -> None:
        self._motions: dict[int, Motion] = {}
        self._generations: dict[int, list[Records]] = {}

    def put_motions(self, motions: Mapping[int, Motion]) -> None:
        self._motions |= copy.deepcopy(dict(motions))

    def motion(self, clip: int) -> Motion:
        return copy.deepcopy(self._motions[clip])

    def drop_motion(self, clip: int) -> None:
        self._motions.pop(clip, None)

    def _buffers(self, state: State) -> list[Records]:
        empty = [np.empty((0, width), np.uint8) for width in WIDTHS]
        return self._generations.setdefault(state.generation, empty)

    def append(self, state: State, features: Features) -> None:
        buffers = self._buffers(state)
        for field, (used, records) in enumerate(zip(state.counts, features, strict=True)):
            if (needed := used + len(records)) > len(buffers[field]):
                grown = np.empty((needed + used, WIDTHS[field]), np.uint8)
                grown[:used] = buffers[field][:used]
                buffers[field] = grown
            buffers[field][used:needed] = records

    def features(self, state: State) -> Features:
        return Features(*(b[:n] for b, n in zip(self._buffers(state), state.counts, strict=True)))

    def require_whole(self, state: State) -> None:
        """Nothing outside the process can damage memory."""

    def tidy(self, state: State) -> None:
        self._generations = {state.generation: self._buffers(state)}


def flush(*paths: Path) -> None:
    """Returns once these files, or the names in these folders, are on the disk."""
    windows = os.name == "nt"  # It flushes only what is open for writing, and opens no folder.
    for path in dict.fromkeys(paths):
        if windows and path.is_dir():
            continue
        descriptor = os.open(path, os.O_RDWR if windows else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class DiskStorage:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def _motion_file(self, clip: int) -> Path:
        return self._folder / f"motions/{clip // _FILES_IN_FOLDER}/{clip}.npz"

    def _feature_files(self, state: State) -> list[tuple[Path, int]]:
        """Each file, and how many of its bytes are valid."""
        return [
            (self._folder / f"features-{state.generation}/{field}.bin", records * width)
            for field, records, width in zip(Features._fields, state.counts, WIDTHS, strict=True)
        ]

    def require_whole(self, state: State) -> None:
        """Reading a mapped file past its end would crash the process."""
        for path, size in self._feature_files(state):
            if size and not (os.path.isfile(path) and os.path.getsize(path) >= size):
                raise InputError(
                    f"the features of the library {self._folder} are damaged: {path.name} is"
                    f" missing or cut short; {REBUILD_HINT}"
                )

    def put_motions(self, motions: Mapping[int, Motion]) -> None:
        paths = [self._motion_file(clip) for clip in motions]
        for path, motion in zip(paths, motions.values(), strict=True):
            write_motion(motion, path)
        flush(*paths, *(path.parent for path in paths), self._folder / "motions")

    def motion(self, clip: int) -> Motion:
        return read_motion(self._motion_file(clip))

    def drop_motion(self, clip: int) -> None:
        self._motion_file(clip).unlink(missing_ok=True)

    def append(self, state: State, features: Features) -> None:
        self.require_whole(state)
        for (path, _), records in zip(self._feature_files(state), features, strict=True):
            path.parent.mkdir(exist_ok=True)
            with path.open("ab") as file:
                file.write(records.data)
            flush(path)
        if state.steps == 0:
            flush(path.parent, self._folder)

    def features(self, state: State) -> Features:
        self.require_whole(state)
        fields = []
        for (path, size), width in zip(self._feature_files(state), WIDTHS, strict=True):
            content: bytes | mmap.mmap = b""
            if size:
                with path.open("rb") as file:
                    content = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ)
            fields.append(np.frombuffer(content, np.uint8).reshape(-1, width))
        return Features(*fields)

    def tidy(self, state: State) -> None:
        """Only the one writer may call this, since an unfinished change looks the same."""
        is_known_layout = state.feature_version == search.FEATURE_VERSION
        for path, size in self._feature_files(state) if is_known_layout else ():
            with suppress(FileNotFoundError):
                if path.stat().st_size > size:
                    os.truncate(path, size)
        for name in os.listdir(self._folder):
            if re.fullmatch(r"features-\d+", name) and name != f"features-{state.generation}":
                shutil.rmtree(self._folder / name, ignore_errors=True)
        unlisted = list(takewhile(Path.exists, map(self._motion_file, count(state.last_id + 1))))
        cut_off = self._motion_file(state.last_id + 1 + len(unlisted))
        clear_stale_scratch(cut_off.parent)
        for path in reversed(unlisted):
            path.unlink()
