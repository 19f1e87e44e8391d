"""Learn a form score from good takes of one exercise, for `analyze --form`."""

import argparse
from collections import Counter
from pathlib import Path

from limbwise.body.motion import Motion
from limbwise.capture.inputs import shared_among
from limbwise.cli.console import plain
from limbwise.cli.loading import load_input
from limbwise.cli.settings import add_input_options, input_options_of
from limbwise.formats.folders import inputs_in
from limbwise.measures import measure
from limbwise.measures.catalogue import EXERCISES
from limbwise.postures.form import JOINTS, KIND, FormModel
from limbwise.support.archive import is_archive
from limbwise.support.outputs import claim_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "takes", type=Path, nargs="+", metavar="TAKE", help="a video or motion, or a folder of them"
    )
    add("-o", "--output", type=Path, required=True, metavar="MODEL", help="the file to write")
    add(
        "--judge",
        nargs="+",
        choices=[joint for joint in JOINTS if joint != "ankle"],
        help="the joints to judge (default: those that matter to the exercise)",
    )
    add_input_options(parser)


def _mention(path: Path) -> None:
    print(plain(f"ignored {path}: not a video or motion file"))


def _exercise_of(takes: list[Motion]) -> str | None:
    """The one that most takes mainly show."""
    votes = Counter[str | None]()
    for found in map(measure, takes):
        bouts = [(one.end - one.start, one.exercise) for one in found.sets]
        bouts += [(one.duration, one.exercise) for one in found.holds]
        votes[max(bouts, key=lambda bout: bout[0], default=(0, None))[1]] += 1
    name, count = votes.most_common(1)[0] if votes else (None, 0)
    return name if 2 * count > len(takes) else None


def run(args: argparse.Namespace) -> int:
    options, paths = input_options_of(args), []
    for take in args.takes:
        paths += list(inputs_in(take, ignore=_mention)) if take.is_dir() else [take]
    claim_file(args.output, "train form", paths, lambda path: is_archive(path, KIND))
    options = shared_among(paths, options)
    takes = [load_input(path, options)[1] for path in paths]
    name = None if args.judge else _exercise_of(takes)
    model = FormModel.train(takes, EXERCISES[name].joints if name else args.judge)
    model.save(args.output)
    for path, take in zip(paths, takes, strict=True):
        score = model.score(take).score
        print(
            plain(f"{score:.2f}  {path}" + "  (unlike the others: leave it out?)" * (score < 0.5))
        )
    judged = f"{len(model.angles)} angles ({', '.join(model.joints)})"
    judged += f", as for the exercise {name}" if name else ""
    print(plain(f"Wrote {args.output}, which judges {judged}."))
    return 0
