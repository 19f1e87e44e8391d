"""Turn videos into 3D joints, angles, matches and a report."""

import argparse
from pathlib import Path

from limbwise.analysis.pipeline import Job
from limbwise.analysis.result_folder import other_reports
from limbwise.batch_analysis import analyze_many, analyze_views
from limbwise.cli.console import USER_ERRORS, plain, progress_bar, report_error
from limbwise.cli.detector import add_detector
from limbwise.cli.exercises import add_exercise_options, exercises_of
from limbwise.cli.results import print_result
from limbwise.cli.settings import add_input_options, input_options_of, settings_of
from limbwise.cli.views import add_views, views_of
from limbwise.cli.workers import add_workers, executor_of
from limbwise.gestures import GestureModel
from limbwise.postures.form import FormModel
from limbwise.search.library import Library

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
    add("--library", type=Path, metavar="DIR", help="a library's folder (default: built in)")
    add_exercise_options(parser, "the exercise or clinical test")
    add("--distance", type=float, metavar="METRES", help="walked, for the walking speed test")
    add("--form", type=Path, metavar="MODEL", help="score form; see `limbwise train form`")
    add("--gestures", type=Path, metavar="MODEL", help="spot them; see `limbwise train gestures`")
    add("--no-video", action="store_true", help="leave the footage out of the report, for sharing")
    add_detector(parser)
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
    settings = settings_of(args, ["match"])
    stated, own = exercises_of(args)
    job = Job(
        exercise=stated,
        catalogue=own,
        distance=args.distance,
        input=input_options_of(args, settings),
        match=settings.match,
        library=Library.from_folder(args.library) if args.library else None,
        form=FormModel.load(args.form) if args.form else None,
        gestures=GestureModel.load(args.gestures) if args.gestures else None,
        video=not args.no_video,
    )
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
