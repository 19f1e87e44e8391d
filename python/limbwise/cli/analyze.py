"""Turn videos into 3D joints, angles, matches and a report."""

import argparse
from pathlib import Path

from limbwise.analysis.result_folder import other_reports
from limbwise.batch_analysis import analyze_many, analyze_views
from limbwise.cli.console import USER_ERRORS, plain, progress_bar, report_error
from limbwise.cli.job import add_job_options, job_of
from limbwise.cli.results import print_result
from limbwise.cli.settings import add_input_options
from limbwise.cli.views import add_views, views_of
from limbwise.cli.workers import add_workers, executor_of

_MAX_LISTED_REPORTS = 8


def _person(text: str) -> int | None:
    if text != "all" and not (text.isdecimal() and int(text) >= 1):
        raise argparse.ArgumentTypeError("must be a number from 1, or all")
    return None if text == "all" else int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", type=Path, nargs="+", metavar="INPUT", help="a video, motion or keypoints")
    add("-o", "--output", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    add("--person", type=_person, default=1, metavar="N|all", help="default: 1, the most prominent")
    add_job_options(parser)
    add_views(parser)
    add_workers(parser)
    add_input_options(parser)


def _mention_leftovers(output: Path, written: list[Path]) -> None:
    """Results of an earlier run, for other people or inputs, are easily taken for this one's."""
    reports = other_reports(output, written)
    for report in reports[:_MAX_LISTED_REPORTS]:
        print(plain(f"  {report} is from an earlier run."))
    if (more := len(reports) - _MAX_LISTED_REPORTS) > 0:
        print(f"  and {more} more from earlier runs")


def run(args: argparse.Namespace) -> int:
    views, args = views_of(args)
    job = job_of(args)
    failed, written = False, []
    with executor_of(args) as executor:
        how = args.output, job, executor, progress_bar
        for _, outcome in analyze_views(views, *how) if views else analyze_many(args.inputs, *how):
            if isinstance(outcome, Exception):
                if not isinstance(outcome, USER_ERRORS):
                    raise outcome
                report_error(outcome)
                failed = True
                continue
            for result in outcome:
                print_result(result)
                written.append(result.folder)
    if written:
        _mention_leftovers(args.output, written)
    return failed
