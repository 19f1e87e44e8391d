"""The arguments that say how to analyse a recording, which `analyze` and `study` share."""

import argparse
from pathlib import Path

from limbwise.analysis.pipeline import Job
from limbwise.cli.detector import add_detector
from limbwise.cli.exercises import add_exercise_options, exercises_of
from limbwise.cli.settings import input_options_of, settings_of
from limbwise.gestures import GestureModel
from limbwise.postures.form import FormModel
from limbwise.search.library import Library


def add_job_options(parser: argparse.ArgumentParser) -> None:
    """Those of `add_input_options` belong to the job too."""
    add = parser.add_argument
    add("--library", type=Path, metavar="DIR", help="a library's folder (default: built in)")
    add_exercise_options(parser, "the exercise or clinical test")
    add("--distance", type=float, metavar="METRES", help="walked, for the walking speed test")
    add("--form", type=Path, metavar="MODEL", help="score form; see `limbwise train form`")
    add("--gestures", type=Path, metavar="MODEL", help="spot them; see `limbwise train gestures`")
    add("--no-video", action="store_true", help="leave the footage out of the report, for sharing")
    add_detector(parser)


def job_of(args: argparse.Namespace) -> Job:
    settings = settings_of(args, ["match"])
    stated, own = exercises_of(args)
    return Job(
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
