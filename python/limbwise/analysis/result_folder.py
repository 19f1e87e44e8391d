"""The files of a result folder, and which of those in a folder `analyze` may replace."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from limbwise._core import InputError
from limbwise.formats.kinds import RESULT_FILES
from limbwise.report.page import holds_video, is_page
from limbwise.support.archive import is_archive
from limbwise.support.outputs import MANIFEST, Outputs, Paths, start_of
from limbwise.support.staging import clear_stale_scratch, is_scratch

MOTION, SUMMARY, REPORT, JOINTS, ANGLES, SCORES, REPETITIONS = RESULT_FILES
#: How each text file starts, for results that have no manifest.
_STARTS = {
    SUMMARY: rb'\{\s*"version": 1,\s*"limbwise": "[^"]*",\s*"input": ',
    JOINTS: rb"time,[^\r\n]*_x,[^\r\n]*_status\r?\n",
    ANGLES: rb"time,[^\r\n]*,left_knee_inner,[^\r\n]*_status\r?\n",
    SCORES: rb"time,standing,[a-z ,]*\r?\n",
    REPETITIONS: rb"set,repetition,angle,side,start,turn,end,[\w,]*_range(,exercise)?\r?\n",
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
    starts_right = bool(re.match(_STARTS[path.name], start_of(path, 1 << 20)))
    return starts_right and (path.name == SUMMARY or _has_its_rows(path))


def _has_its_rows(table: Path) -> bool:
    """As many as the summary beside it says, if there is one."""
    try:
        summary = json.loads(table.with_name(SUMMARY).read_bytes())
        rows: int = summary["frames"]
        if table.name == REPETITIONS:
            rows = sum(len(entry["repetitions"]) for entry in summary["measures"]["sets"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return True
    with table.open("rb") as lines:
        return sum(1 for line in lines if line.strip()) - 1 == rows


def _outside(reports: Iterable[Path], replaced: Iterable[Path]) -> list[Path]:
    folders = {os.path.abspath(folder) for folder in replaced}
    return sorted({path for path in reports if os.path.abspath(path.parent) not in folders})


def _reports_in(folder: Path) -> Iterator[Path]:
    """Wherever a run into it writes one: for one input or many, one person or all."""
    for below in ("", "*/", "*/person_*/"):
        yield from folder.glob(f"{below}{REPORT}")


def other_reports(folder: Path, replaced: Iterable[Path]) -> list[Path]:
    """Those of earlier runs, in the folders that are not `replaced`."""
    reports = _outside(_reports_in(folder), replaced)
    return [path for path in reports if os.access(path, os.R_OK) and is_page(path)]


def require_no_footage(folder: Path, replaced: Iterable[Path]) -> None:
    """A folder that is made for sharing must not keep an earlier run's video, hidden or not."""
    for place, _, _ in os.walk(folder):
        clear_stale_scratch(Path(place))
    reports = [*_reports_in(folder)]  # These may lie behind links, which a walk does not follow.
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_scratch(name)]  # A run is at work there.
        reports += [Path(place, REPORT)] * (REPORT in names)
    for report in _outside(reports, replaced):
        if holds_video(report):
            raise InputError(f"{report} holds footage; remove it, or name another folder")
