"""A study's two kinds of task, for any worker: one recording, and one participant's progress.

Each leaves its rows in a note, where the next run finds them, and returns only a little.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from limbwise._core import InputError
from limbwise.analysis import result_folder as files
from limbwise.analysis.journal import Watching, key_of, read_note, write_note
from limbwise.analysis.pipeline import Job
from limbwise.analysis.studies import tables
from limbwise.analysis.studies.cells import csv_line
from limbwise.analysis.studies.doubts import doubts_about
from limbwise.analysis.studies.entries import COLUMNS, Entry, occasion_of
from limbwise.analysis.studies.row_options import analysis_of, fitted
from limbwise.formats.motion_file import read_motion
from limbwise.measures.comparing.bout_changes import Trial
from limbwise.measures.comparing.bouts import bouts_of
from limbwise.measures.comparing.progress import Course, course_of
from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.series import series_of
from limbwise.measures.results import Measures
from limbwise.measures.symmetry import CAPTURE_MARGIN
from limbwise.report.account import Account
from limbwise.report.progress import Participant, progress_page
from limbwise.report.progress_text import conclusions
from limbwise.report.study import Listed
from limbwise.support.json_data import from_json_data
from limbwise.support.outputs import written_in

_ROWS = ".rows.json"
_IN_MEMORY = 16  # recordings


class Note(NamedTuple):
    """Where a task left its work."""

    path: Path
    key: str

    def read(self) -> dict[str, Any]:
        if (content := read_note(*self)) is None:
            raise InputError(f"another run has changed {self.path.parent}; run the study again")
        return content


@dataclass(frozen=True)
class Analysed:
    note: Note
    is_new: bool
    #: Its measured cells of `recordings.csv`, what was done in words, and what is doubtful.
    cells: str
    done: tuple[str, ...]
    doubts: tuple[str, ...]
    #: The same for any two that hold the same motion.
    digest: str


def _summary(folder: Path) -> tuple[dict[str, Any], Measures]:
    summary = json.loads((folder / files.SUMMARY).read_bytes())
    for walk in summary["measures"]["walks"]:
        walk["cycles"] = {}  # They are most of it, and a study makes its own.
    return summary, from_json_data(Measures, summary["measures"])


def _described(folder: Path) -> dict[str, Any]:
    summary, measures = _summary(folder)
    motion = read_motion(folder / files.MOTION)
    account, recording = Account(measures), Recording(motion, CAPTURE_MARGIN)
    return {
        "lines": tables.lines_of(recording, measures),
        "cells": tables.measured_cells(summary, account),
        "people": summary["person"]["among"] if summary["person"] else 1,
        "done": account.sentences(),
        "doubts": list(doubts_about(recording, summary, account)),
        "digest": hashlib.sha256(motion.positions.tobytes() + motion.times.tobytes()).hexdigest(),
    }


def analyse(
    job: Job, root: Path, results: Path, watching: Watching | None, entry: Entry
) -> Analysed:
    """Into the entry's own folder in `results`."""
    folder = results / entry.name
    analysis = analysis_of(entry, job, root, folder)
    if is_new := not analysis.finished():
        analysis.run(watching, replace(analysis.job, input=fitted(entry, analysis.job.input)))
    note = Note(folder / _ROWS, key_of(written_in(folder, "analyze")))
    if not (content := read_note(*note)):
        content = _described(folder)
        write_note(*note, content)
    doubts = content["doubts"]
    if (people := content["people"]) > 1 and "person" not in entry.options:
        doubts.insert(0, f"It shows {people} people; check that the right one was followed.")
    return Analysed(
        note, is_new, content["cells"], (*content["done"],), (*doubts,), content["digest"]
    )


class Member(NamedTuple):
    """A recording, once it has been tried."""

    entry: Entry
    listed: Listed
    #: None if it failed.
    note: Note | None
    cells: str


def _load(folder: Path) -> Recording:
    recording = Recording(read_motion(folder / files.MOTION), CAPTURE_MARGIN)
    recording.measures = _summary(folder)[1]  # These follow the exercise that was stated.
    return recording


def _courses(members: Sequence[Member]) -> list[Course]:
    load = lru_cache(_IN_MEMORY)(_load)
    trials: dict[str, list[Trial]] = defaultdict(list)
    for entry, _, note, _ in members:
        if note:
            when, folder = (int(entry.cells["visit_number"]), entry.label), note.path.parent
            trials[entry.cells["condition"]] += [
                Trial(entry.name, *when, bout, partial(load, folder))
                for bout in bouts_of(_summary(folder)[1])
            ]
    courses = [course_of(name, series) for name, own in trials.items() for series in series_of(own)]
    return sorted(courses, key=lambda course: (-len(course.visits), course.bout.unit != "attempt"))


def _shared(entries: Sequence[Entry]) -> dict[str, str]:
    """The cells in which they agree. The others are blank."""
    first = entries[0].cells
    return {n: v if all(entry.cells[n] == v for entry in entries) else "" for n, v in first.items()}


def _progress(members: Sequence[Member]) -> dict[str, Any]:
    members = sorted(members, key=lambda member: int(member.entry.cells["visit_number"]))
    courses, entries = _courses(members), {member.entry.name: member.entry for member in members}
    lines = []
    for course in courses:
        for visit in course.visits:
            start = csv_line(_shared([entries[name] for name in visit.recordings]).values())
            rows = tables.progress_rows(course, visit)
            lines += [f"{start},{tables.line_of('progress', row)}" for row in rows]
    first, shared = members[0].entry, _shared([*entries.values()])
    occasion = occasion_of(entries.values())
    participant = Participant(
        first.participant,
        {
            name: cell
            for name, cell in shared.items()
            if cell and (name not in COLUMNS or name == "height")
        },
        {entry.label: entry.cells["date"] for entry in entries.values()},
        first.is_order_assumed,
        occasion,
        courses,
        [member.listed for member in members],
    )
    told = conclusions(courses, occasion)
    return {"lines": lines, "page": progress_page(participant), "conclusions": told}


def follow(notes: Path, members: Sequence[Member]) -> tuple[Note, list[str]]:
    """One participant's page and rows of progress, and a sentence for each of their movements."""
    facts = [
        (m.entry.cells, m.entry.label, m.entry.is_order_assumed, m.listed, m.note and m.note.key)
        for m in members
    ]
    note = Note(notes / key_of(members[0].entry.participant), key_of(facts))
    if not (content := read_note(*note)):
        write_note(*note, content := _progress(members))
    return note, content["conclusions"]
