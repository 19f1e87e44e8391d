"""`Study`, and what becomes of each of its recordings."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from limbwise._core import InputError
from limbwise.analysis import result_folder as files
from limbwise.analysis.journal import Watching
from limbwise.analysis.pipeline import Job
from limbwise.analysis.studies import results, tasks
from limbwise.analysis.studies.cells import csv_line
from limbwise.analysis.studies.entries import by_participant, entries_of, occasion_of
from limbwise.analysis.studies.manifest import Sheet, read_manifest
from limbwise.analysis.studies.row_options import is_sound
from limbwise.analysis.studies.tables import TABLES
from limbwise.analysis.studies.tree import NOTES, read_tree, recordings_in
from limbwise.capture.inputs import require_applied
from limbwise.formats.foreign import refuse_foreign
from limbwise.formats.kinds import TABLES as TABLE_SUFFIXES
from limbwise.formats.kinds import is_input, source_of
from limbwise.formats.labels import listed
from limbwise.report.study import PAGE, Followed, Listed, study_page
from limbwise.support.checks import check_type, error_prefix
from limbwise.support.executors import outcomes
from limbwise.support.files import require_file
from limbwise.support.formatting import counted
from limbwise.support.staging import clear_stale_scratch, whole_file

if TYPE_CHECKING:
    from pandas import DataFrame

_OUR_COLUMNS = frozenset(column for columns in TABLES.values() for column in columns)
_TO_FILL_IN = ("participant", "visit", "date", "condition", "height", "exercise")


@dataclass(frozen=True)
class StudyOutcome:
    """What became of one recording of a `Study`."""

    #: Such as "P01/week1/squat", as in the tables' column `recording`.
    recording: str
    status: Literal["analysed", "unchanged", "failed"]
    #: Where its results are, as `analyze` writes them; None if it failed.
    folder: Path | None = None
    #: A sentence for each movement that it shows.
    done: tuple[str, ...] = ()
    #: Why it failed, or else the reasons to look at its report before using its numbers.
    problems: tuple[str, ...] = ()


def _manifest_in(folder: Path) -> Path | None:
    names = [f"manifest{suffix}" for suffix in TABLE_SUFFIXES[:2]]
    return next((path for path in sorted(folder.iterdir()) if path.name.casefold() in names), None)


class Study:
    """Many recordings of many people, analysed into tidy tables and pages of progress.

    Parameters
    ----------
    source
        A manifest, or a folder. A folder's `manifest.csv` is used if it has one. Otherwise the
        folders in it are participants, and those in them are visits.
    output
        The folder for the results.
    pattern
        How to read the paths in a folder instead, such as "{group}/{participant}_{visit}".

    Attributes
    ----------
    recordings
        For each, the cells that start its rows in every table, by their headings.
    manifest
        The manifest's path, or None if the study was read from folders.
    notes
        Sentences on what was passed over, and after a run on what earlier ones have left.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        output: str | os.PathLike[str] = "out",
        *,
        pattern: str | None = None,
    ) -> None:
        check_type("source", source, str | os.PathLike, "a folder or a manifest")
        check_type("output", output, str | os.PathLike, "a folder")
        check_type("pattern", pattern, str | None, "text, such as '{participant}/{visit}'")
        self.source, self.output = Path(source), Path(output)
        self.manifest: Path | None = None
        self.notes: list[str] = []
        self._sheet = self._read(pattern)
        with error_prefix(self.manifest or self.source):
            self._entries = entries_of(self._sheet, _OUR_COLUMNS, self.notes)
        self.recordings = [dict(entry.cells) for entry in self._entries]
        if self.manifest and self.source.is_dir():
            self._note_unlisted()
        self._source_notes = [*self.notes]

    def _read(self, pattern: str | None) -> Sheet:
        source = self.source
        if not source.is_dir():
            require_file(source)
            refuse_foreign(source)
        if source.suffix.lower() not in TABLE_SUFFIXES and is_input(source):
            raise InputError(f"{source} is one recording, which `limbwise analyze` takes")
        if not source.is_dir() and pattern is not None:
            raise InputError(f"a pattern is for a folder, and {source} is a file")
        if pattern is None:
            self.manifest = _manifest_in(source) if source.is_dir() else source
        if self.manifest:
            return replace(read_manifest(self.manifest), root=self.manifest.parent.absolute())
        return read_tree(source.absolute(), pattern, self.notes)

    def _note_unlisted(self) -> None:
        root = self._sheet.root
        known = {os.path.abspath(source_of(p)) for entry in self._entries for p in entry.paths}
        found = (path for path in recordings_in(root, []) if os.path.abspath(path) not in known)
        if names := [path.relative_to(root).as_posix() for path in found]:
            self.notes.append(f"Passed over, as the manifest does not list them: {listed(names)}.")

    def write_manifest(self, path: str | os.PathLike[str]) -> None:
        """Write a new file that lists the folder's recordings, to correct and fill in."""
        sheet, path = self._sheet, Path(path)
        if self.manifest:
            raise InputError(f"the study has a manifest already: {self.manifest}")
        if os.path.lexists(path):
            raise InputError(f"{path} exists; name another file for the manifest")
        headings = list(dict.fromkeys(["file", *_TO_FILL_IN, *sheet.headings]))
        lines = [csv_line(headings)]
        for row in sheet.rows:
            cells = dict(zip(sheet.headings, row.cells, strict=True))
            for name, cell in cells.items():
                if cell and re.fullmatch(r"file|view_\d+", name):
                    cells[name] = Path(os.path.relpath(sheet.root / cell, path.parent)).as_posix()
            lines.append(csv_line(map(cells.get, headings)))
        with whole_file(path) as scratch:
            # Excel needs the mark to keep accents in the names of files.
            results.write_text(scratch, "\N{BYTE ORDER MARK}" + "\r\n".join([*lines, ""]))

    def run(
        self,
        job: Job | None = None,
        *,
        executor: Executor | None = None,
        report: Callable[[StudyOutcome], None] | None = None,
        watching: Watching | None = None,
    ) -> list[StudyOutcome]:
        """Analyse what is new or has changed, and write the tables and pages.

        A bad recording stops no other. An interrupted call carries on where it was.

        Parameters
        ----------
        job
            A `limbwise.analysis.Job` for all recordings. Each takes the options that fit it, and
            its row in the manifest overrules them.
        executor
            Its workers must see the same files under the same paths.
        report
            Hears of each recording as soon as it is done, and first of faults in the manifest.
        watching
            Without an executor: given a video's name, it makes a context that gives a function of
            the frames done and expected.

        Returns
        -------
        list of StudyOutcome
            One for each of `recordings`.
        """
        check_type("job", job, Job | None, "a Job")
        job, output, self.notes = job or Job(), self.output.absolute(), [*self._source_notes]
        people = by_participant(self._entries)
        pages = results.page_names(people)
        claim = results.outputs_in(self.output, pages, [self.manifest])
        self._check(job, output)
        claim.check()
        (output / NOTES).mkdir(parents=True, exist_ok=True)
        done = {}
        for member, outcome in self._analysed(job, executor, None if executor else watching):
            done[outcome.recording] = member, outcome
            if report:
                report(outcome)
        members = {entry.name: done[entry.name][0] for entry in self._entries}
        found = [done[name][1] for name in members]
        if not job.video:  # One that failed has kept its last report.
            files.require_no_footage(output, [one.folder for one in found if one.folder])
        groups = [[members[entry.name] for entry in own] for own in people.values()]
        progress = outcomes(partial(tasks.follow, output / NOTES), groups, executor)
        followed, notes, errors = [], {}, []
        for page, (own, made) in zip(pages, progress, strict=True):
            name, occasion = own[0].entry.participant, occasion_of(member.entry for member in own)
            count = len({member.entry.label for member in own}) if occasion == "visit" else len(own)
            extent = counted(count, occasion)
            if isinstance(made, Exception):
                errors.append(made)
                followed.append(Followed(name, None, extent, [f"No page: {self._told(made)}"]))
            else:
                notes[page], conclusions = made
                followed.append(Followed(name, page, extent, conclusions))
        self._note_leftovers(output, {one.recording for one in found if one.folder})
        with claim.writing() as scratch:
            results.write_tables(scratch, [*members.values()], notes)
            title = Path(os.path.abspath(self._sheet.root)).name
            recordings = [member.listed for member in members.values()]
            page = study_page(title, recordings, followed, list(TABLES), self.notes)
            results.write_text(scratch / PAGE, page)
        _prune(output / NOTES, {note.path for note in notes.values()})
        if errors:  # Only now, so that the others have their results.
            raise errors[0]
        return found

    def table(self, name: str) -> "DataFrame":
        """Returns one of the last run's tables, such as "repetitions", as a pandas data frame.

        Names such as 007 stay text, and dates are dates.
        """
        return results.read_table(self.output, name)

    def _check(self, job: Job, output: Path) -> None:
        if job.input.person is None:
            raise InputError("a study follows one person in each row; give each a row and a person")
        sharing = (entry for entry in self._entries if "static" not in entry.options)
        sessions = {(e.participant, e.cells["visit"], e.cells["date"]) for e in sharing}
        if job.input.settings.files.static and len(sessions) > 1:
            # Rigid clusters look alike on everyone, so another's trial would pass unnoticed.
            raise InputError(
                "a static trial holds for one participant at one visit; in place of --static,"
                " name each row's in a manifest's column static"
            )
        paths = [path for entry in self._entries if not entry.error for path in entry.paths]
        below = (output / results.RECORDINGS).resolve()
        is_source = self.source.is_dir() and self.source.resolve() == output.resolve()
        if is_source or any(path.resolve().is_relative_to(below) for path in paths):
            raise InputError(
                f"the results in {self.output} would lie among the recordings; name another output"
            )
        require_applied(paths, job.input)
        if not job.video:
            files.require_no_footage(
                output, [output / results.RECORDINGS / e.name for e in self._entries]
            )

    def _analysed(
        self, job: Job, executor: Executor | None, watching: Watching | None
    ) -> Iterator[tuple[tasks.Member, StudyOutcome]]:
        below = self.output / results.RECORDINGS
        task = partial(tasks.analyse, job, self._sheet.root, below.absolute(), watching)
        firsts: dict[str, str] = {}
        entries = sorted(self._entries, key=partial(is_sound, job, self._sheet.root))
        for entry, one in outcomes(task, entries, executor):
            name = entry.name
            who = name, entry.participant, entry.label, entry.cells["condition"]
            if isinstance(one, Exception):
                why = (f"{entry.place}: " * bool(entry.place) + self._told(one),)
                outcome = StudyOutcome(name, "failed", problems=why)
                yield tasks.Member(entry, Listed(*who, None, (), why), None, ""), outcome
                continue
            first = firsts.setdefault(one.digest, name)
            told = (
                one.done,
                (f"It is the same recording as {first}.",) * (first != name) + one.doubts,
            )
            shown = Listed(*who, f"{results.RECORDINGS}/{name}/{files.REPORT}", *told)
            outcome = StudyOutcome(
                name, "analysed" if one.is_new else "unchanged", below / name, *told
            )
            yield tasks.Member(entry, shown, one.note, one.cells), outcome

    def _told(self, error: Exception) -> str:
        """Pages and tables are passed on, and the folders above a study are no part of it."""
        text = str(error) if isinstance(error, InputError | OSError | ImportError) else repr(error)
        for folder in (self.output.absolute(), self._sheet.root):
            text = text.replace(f"{folder}{os.sep}", "")
        return text

    def _note_leftovers(self, output: Path, names: set[str]) -> None:
        """They may have taken hours, and their files may only be out of reach for now."""
        below = output / results.RECORDINGS
        found = (path.parent.relative_to(below).as_posix() for path in below.rglob(files.REPORT))
        if left := sorted(set(found) - names):
            self.notes.append(
                f"In {results.RECORDINGS}/ from an earlier run, and in no table: {listed(left)}."
            )


def _prune(folder: Path, kept: set[Path]) -> None:
    """A note holds a participant's page, which must not outlast their place in the study."""
    clear_stale_scratch(folder)
    for path in folder.iterdir():
        if re.fullmatch("[0-9a-f]{64}", path.name) and path not in kept:
            with suppress(OSError):
                path.unlink()
