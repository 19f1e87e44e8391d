"""The options that say which exercise is done, and add the user's own."""

import argparse
from pathlib import Path

from limbwise.measures.catalogue import EXERCISES, Exercise, spelt
from limbwise.measures.clinical_tests import TESTS


def add_exercise_options(parser: argparse.ArgumentParser, what: str) -> None:
    stated = f"{what}, or a file from `limbwise train exercise` (default: found out)"
    parser.add_argument("--exercise", metavar="NAME|FILE", help=stated)
    own = "an exercise of your own to look for too; may be repeated"
    parser.add_argument(
        "--catalogue", type=Path, action="append", default=[], metavar="FILE", help=own
    )


def exercises_of(args: argparse.Namespace) -> tuple[str | Exercise | None, tuple[Exercise, ...]]:
    """The stated one, and the user's own."""
    stated, own = args.exercise, tuple(map(Exercise.load, args.catalogue))
    known = [*EXERCISES, *TESTS, *(one.name for one in own)]
    if stated and not spelt(stated, known) and (Path(stated).is_file() or Path(stated).suffix):
        return Exercise.load(stated), own
    return stated, own
