"""Learn an exercise of your own from a take or two, for `analyze --exercise` or `--catalogue`."""

import argparse
from pathlib import Path

from limbwise.capture.inputs import shared_among
from limbwise.cli.console import plain
from limbwise.cli.loading import load_input
from limbwise.cli.settings import add_input_options, input_options_of
from limbwise.measures.catalogue import KIND
from limbwise.measures.learning import learn_exercise
from limbwise.support.archive import is_archive
from limbwise.support.formatting import words
from limbwise.support.outputs import claim_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="what the reports will call it")
    add(
        "takes",
        type=Path,
        nargs="+",
        metavar="TAKE",
        help="a video or motion of three or more repetitions",
    )
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="the file to write")
    add("--held", action="store_true", help="it is a pose that is held")
    add_input_options(parser)


def run(args: argparse.Namespace) -> int:
    claim_file(args.output, "train exercise", args.takes, lambda path: is_archive(path, KIND))
    options = shared_among(args.takes, input_options_of(args))
    exercise = learn_exercise(
        args.name, [load_input(path, options)[1] for path in args.takes], held=args.held
    )
    exercise.save(args.output)
    kind = f"led by {words(exercise.angle)}" if exercise.angle else "a hold"
    print(plain(f"Wrote {args.output}: {exercise.name}, {kind}."))
    return 0
