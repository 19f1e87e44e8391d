"""Align two recordings of a movement, and show what changed."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from limbwise.analysis.comparison import Comparison, compare, labels_of, outputs_in
from limbwise.body.motion import Motion
from limbwise.body.skeleton import is_lifted
from limbwise.capture.input_options import InputOptions, refuse
from limbwise.capture.inputs import open_input, shared_among
from limbwise.cli.console import plain
from limbwise.cli.loading import load_input
from limbwise.cli.settings import add_input_options, input_options_of
from limbwise.measures.symmetry import CAPTURE_MARGIN
from limbwise.support.files import require_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("before", type=Path, metavar="BEFORE", help="anything that analyze takes or writes")
    add("after", type=Path, metavar="AFTER")
    add("-o", "--output", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    add("--json", action="store_true", help="print JSON in place of the table")
    add(
        "--mirror",
        dest="mirror_after",
        action="store_true",
        help="exchange left and right in AFTER",
    )
    margin = f"assumed error of a captured motion's angles (default: {CAPTURE_MARGIN:g})"
    add("--capture-margin", type=float, default=CAPTURE_MARGIN, metavar="DEGREES", help=margin)
    add_input_options(parser)


def _is_captured(path: Path, options: InputOptions) -> bool:
    content = open_input(path, options).content
    return isinstance(content, Motion) and not is_lifted(content)


def _compared(args: argparse.Namespace, options: InputOptions) -> Comparison:
    paths = args.before, args.after
    options = shared_among(paths, options)
    if args.capture_margin != CAPTURE_MARGIN and not any(_is_captured(p, options) for p in paths):
        refuse(["capture_margin"], "either recording", "captured motion, and these are lifted")
    people, motions = zip(*(load_input(path, options) for path in paths), strict=True)
    found = compare(*motions, mirror=args.mirror_after, capture_margin=args.capture_margin)
    notes = [
        f"The recording {which} shows {person.among} people; this is person {person.number}."
        for which, person in zip(("before", "after"), people, strict=True)
        if person and person.among > 1
    ]
    notes += [
        f"The recording {which} is timed as filmed at {person.capture_rate:g} frames/s."
        for which, person in zip(("before", "after"), people, strict=True)
        if person and person.capture_rate
    ]
    notes += [
        f"The recording {which} is turned by {person.turned} degrees to stand the person up."
        for which, person in zip(("before", "after"), people, strict=True)
        if person and person.turned
    ]
    return replace(found, names=labels_of(*paths), notes=(*notes, *found.notes))


def run(args: argparse.Namespace) -> int:
    paths, options = (args.before, args.after), input_options_of(args)
    outputs_in(args.output, paths).check()
    for path in paths:
        if not path.exists():  # before a video's minutes of work, not after
            require_file(path)
    found = _compared(args, options)
    page = found.write(args.output)
    print(json.dumps(found.to_dict(), indent=2) if args.json else f"{found}\nPage: {plain(page)}")
    return 0
