"""Analyse a whole study into tidy tables and pages of progress."""

import argparse
import io
import sys
from collections import Counter
from pathlib import Path

from limbwise._core import InputError
from limbwise.analysis.pipeline import Job
from limbwise.analysis.studies.study import Study, StudyOutcome
from limbwise.cli.console import plain, progress_bar
from limbwise.cli.job import add_job_options, job_of
from limbwise.cli.settings import add_input_options
from limbwise.cli.workers import add_workers, executor_of
from limbwise.report.study import PAGE
from limbwise.support.formatting import counted, typed

_SHOWN = ("participant", "visit", "date", "condition")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="FOLDER|MANIFEST", help="participants' folders, or a CSV file")
    add("-o", "--output", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    paths = 'how to read the paths, such as "{group}/{participant}_{visit}"'
    add("--pattern", help=f"{paths} (default: participant, then visit)")
    listing = "only list the folder's recordings in this new file, to correct and fill in"
    add("--write-manifest", type=Path, metavar="FILE", help=listing)
    add_workers(parser)
    add_job_options(parser)
    add_input_options(parser)


def _introduce(study: Study) -> None:
    """How it was read, before the hours of work."""
    people = {row["participant"] for row in study.recordings} - {""}
    told = f"{counted(len(study.recordings), 'recording')} of {counted(len(people), 'participant')}"
    print(plain(f"{study.manifest or study.source}: {told}"))
    first = study.recordings[0]
    if not study.manifest and (
        parts := [f"{name} {first[name]}" for name in _SHOWN if first[name]]
    ):
        print(plain(f"  {first['file']} is read as {', '.join(parts)}; --pattern changes that."))
    for note in study.notes:
        print(plain(f"  {note}"))
    sys.stdout.flush()


def _report(outcome: StudyOutcome) -> None:
    if outcome.status == "failed":
        print(plain(f"limbwise: {outcome.recording}: {outcome.problems[0]}"), file=sys.stderr)
    elif outcome.status == "analysed":
        done = typed("; ".join(outcome.done)) + " (doubtful)" * bool(outcome.problems)
        print(plain(f"{outcome.recording}: {done}"), flush=True)


def run(args: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name that a log cannot spell stops nothing.
        sys.stdout.reconfigure(errors="backslashreplace")
    job, study = job_of(args), Study(args.source, args.output, pattern=args.pattern)
    _introduce(study)
    if args.write_manifest:
        usual = Job(input=job.input)
        if job.input.given() or job != usual or args.jobs != 1 or args.scheduler is not None:
            raise InputError("--write-manifest analyses nothing; give the other options afterwards")
        study.write_manifest(args.write_manifest)
        print(plain(f"Manifest: {args.write_manifest}"))
        return 0
    told = len(study.notes)
    with executor_of(args) as executor:
        found = study.run(job, executor=executor, report=_report, watching=progress_bar)
    counts = Counter(outcome.status for outcome in found)
    doubtful = sum(bool(outcome.folder and outcome.problems) for outcome in found)
    totals = ", ".join(
        f"{counts[status]} {status}" for status in ("analysed", "unchanged", "failed")
    )
    print(f"{totals}; {doubtful} doubtful")
    for line in [*study.notes[told:], f"Study: {args.output / PAGE}"]:
        print(plain(line))
    return counts["failed"] > 0
