"""Learn gestures from a folder with one subfolder of videos or motion files a gesture."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import shared_among
from limbwise.cli.console import plain, progress_bar
from limbwise.cli.loading import load_input
from limbwise.cli.settings import add_input_options, input_options_of
from limbwise.gestures import Confusion, GestureModel, GestureOptions, cross_validate
from limbwise.gestures.folder import Examples, find_examples, naming_files
from limbwise.gestures.model import KIND
from limbwise.support.archive import is_archive
from limbwise.support.outputs import Outputs, claim_file, start_of

_JOB = "train gestures"
_MAX_LISTED = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    layout = "holds GESTURE/FILE, or GESTURE/PERSON/FILE to test on unseen people"
    add("folder", type=Path, metavar="FOLDER", help=layout)
    default = Path("gestures.model")
    add("-o", "--output", type=Path, default=default, metavar="MODEL", help=f"default: {default}")
    folds = "rounds of cross-validation (default: 4; 0 skips it)"
    add("--folds", type=int, default=4, metavar="N", help=folds)
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--effort", type=float, default=1.0, metavar="X", help="train X times as long")
    add("--only", metavar="JOINT,...", help="use only these joints")
    add("--no-mirror", action="store_true", help="do not learn the gestures' mirror images")
    add("--keep-heading", action="store_true", help="the way that the body faces matters")
    add_input_options(parser)


def _load(paths: list[Path], options: InputOptions) -> list[Motion]:
    motions, options = [], shared_among(paths, options)
    with progress_bar("Reading", "clips") as overall:
        for done, path in enumerate(paths):
            overall(done, len(paths))
            motions.append(load_input(path, options)[1])
    return motions


def _listing(lines: list[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:_MAX_LISTED])
    if len(lines) > _MAX_LISTED:
        yield f"  and {len(lines) - _MAX_LISTED} more"


def _validation_lines(confusion: Confusion | None, examples: Examples) -> Iterator[str]:
    needed = "people" if examples.groups else "clips"
    if confusion is None:
        yield f"No accuracy: cross-validation needs two {needed} for a gesture."
        return
    unseen = "people" if examples.groups else "clips (new people may do worse)"
    yield f"Cross-validated accuracy: {confusion.accuracy:.1%} on unseen {unseen}"
    tested = confusion.predicted >= 0
    wrong = np.flatnonzero(tested & (confusion.predicted != confusion.truth))
    taken_for = confusion.classes[confusion.predicted]
    yield from _listing([f"{examples.paths[i]} was taken for {taken_for[i]}" for i in wrong])
    untested = confusion.classes[np.unique(confusion.truth[~tested])]
    yield from _listing([f"{name} was not tested: that needs two {needed}" for name in untested])


def _picture_of(model: Path, is_drawn: bool) -> Outputs:
    path = model.with_name(f"{model.stem}-confusion.png")
    has_model = model.exists()

    def recognises(path: Path) -> bool:
        """Beside a model, from Matplotlib, at our 4,331 pixels a metre."""
        marks = (b"Software\0Matplotlib", b"pHYs" + 2 * (4331).to_bytes(4))
        return has_model and all(mark in start_of(path, 256) for mark in marks)

    return Outputs(path.parent, _JOB, lambda: [path], recognises, unused=[path] * (not is_drawn))


def _draw(confusion: Confusion | None, picture: Outputs) -> Iterator[str]:
    """With nothing to draw, an earlier model's picture still goes."""
    (path,) = picture.places()
    with picture.writing() as scratch:
        if confusion is None:
            return
        try:
            from limbwise.gestures.picture import save_confusion
        except ImportError as error:
            yield f"No confusion matrix: {error}"
            return
        save_confusion(confusion, scratch / path.name)
    yield f"Confusion matrix: {path}"


def _say(*lines: str) -> None:
    for line in lines:
        print(plain(line), flush=True)


def run(args: argparse.Namespace) -> int:
    options = GestureOptions(
        seed=args.seed,
        effort=args.effort,
        mirror=not args.no_mirror,
        any_heading=not args.keep_heading,
        joints=[name.strip() for name in args.only.split(",")] if args.only else None,
    )
    if args.folds != 0 and not 2 <= args.folds <= 1000:
        raise InputError("--folds must be 0, or from 2 to 1000")
    claim_file(args.output, _JOB, (), lambda path: is_archive(path, KIND))
    picture = _picture_of(args.output, is_drawn=args.folds > 0)
    picture.check()
    examples = find_examples(args.folder)
    labels, groups = examples.labels, examples.groups
    _say(
        f"{len(labels)} clips of {len(set(labels))} gestures",
        *_listing([f"ignored {path}: not a video or motion file" for path in examples.ignored]),
    )
    motions = _load(examples.paths, input_options_of(args))
    with naming_files(examples.paths), progress_bar("Training", "steps") as progress:
        model = GestureModel.train(motions, labels, options, groups=groups, progress=progress)
    model.save(args.output)
    _say(f"Model: {args.output}")
    confusion = None
    if args.folds:
        with progress_bar("Cross-validating", "steps") as progress:
            confusion = cross_validate(
                motions, labels, options, groups=groups, folds=args.folds, progress=progress
            )
        _say(*_validation_lines(confusion, examples))
    _say(*_draw(confusion, picture))
    return 0
