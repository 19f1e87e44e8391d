"""The files of a result folder, and which of those in a folder `analyze` may replace."""

import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from limbwise._core import InputError
from limbwise.formats.kinds import RESULT_FILES
from limbwise.report.page import holds_video, is_page
from limbwise.support.archive import is_archive
from limbwise.support.outputs import MANIFEST, Outputs, Paths, start_of
from limbwise.support.staging import clear_litter, files_below

MOTION, SUMMARY, REPORT, JOINTS, ANGLES, SCORES, REPETITIONS = RESULT_FILES
#: How each text file starts, for results that have no manifest.
_STARTS = {
    SUMMARY: rb'\{\s*"version": 1,\s*"limbwise": "[^"]*",\s*"input": ',
    JOINTS: rb"time,[^\r\n]*_x,[^\r\n]*_status\r?\n",
    ANGLES: rb"time,[^\r\n]*,left_knee_inner,[^\r\n]*_status\r?\n",
    SCORES: rb"time,standing,[a-z ,]*\r?\n",
    REPETITIONS: rb"set,repetition,angle,side,start,turn,end,[\w,]*_range\r?\n",
}


def person_folders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("person_*") if re.fullmatch(r"\d+", path.name[7:]))


def results_in(folder: Path, everyone: bool, inputs: Paths = ()) -> Outputs:
    """For `everyone`, each person has a folder of their own in it."""

    def places() -> Iterator[Path]:
        for place in person_folders(folder) if everyone else [folder]:
            yield from (place / name for name in RESULT_FILES)

    def recognises(path: Path) -> bool:
        is_another_run = everyone and path.with_name(MANIFEST).exists()
        # Users save motions and tables too, but not beside a summary or a report.
        in_result = _looks_ours(path.with_name(SUMMARY)) or _looks_ours(path.with_name(REPORT))
        return in_result and _looks_ours(path) and not is_another_run

    return Outputs(folder, "analyze" + " --person all" * everyone, places, recognises, [*inputs])


def _looks_ours(path: Path) -> bool:
    if path.name == MOTION:
        return is_archive(path, "motion")
    if path.name == REPORT:
        return is_page(path)
    return bool(re.match(_STARTS[path.name], start_of(path, 1 << 20)))


def other_reports(folder: Path, replaced: Collection[Path]) -> list[Path]:
    """Those of earlier runs, for other people, in the folders that are not `replaced`."""
    places = (place for place in (folder, *person_folders(folder)) if place not in replaced)
    return [place / REPORT for place in places if (place / REPORT).is_file()]


def require_no_footage(folder: Path, replaced: Iterable[Path]) -> None:
    """A folder that is made for sharing must not keep an earlier run's video, hidden or not."""
    for place in {
        path.parent for below in ("", "*/") for path in folder.glob(f"{below}.limbwise-*")
    }:
        clear_litter(place)
        for scratch in place.glob(".limbwise-" + "?" * 8):  # as older releases named them
            if scratch.is_dir() and all(file.name in RESULT_FILES for file in files_below(scratch)):
                shutil.rmtree(scratch)
    for report in other_reports(folder, set(replaced)):
        if holds_video(report):
            raise InputError(f"{report} holds footage; remove it, or name another folder")
