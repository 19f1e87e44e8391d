"""Find a trained model's gestures in videos, motion files or a live stream."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import shared_among
from limbwise.cli.console import USER_ERRORS, plain, report_error
from limbwise.cli.live import poses_from
from limbwise.cli.loading import load_input
from limbwise.cli.settings import add_input_options, input_options_of
from limbwise.gestures import GestureEvent, GestureModel, GestureSpotter
from limbwise.gestures.folder import naming_files
from limbwise.gestures.spotting import MIN_CONFIDENCE
from limbwise.support.checks import check_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="from `limbwise train gestures`")
    add("inputs", nargs="+", metavar="INPUT", help="a video or a motion file")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--whole", action="store_true", help="each input is one gesture: name it")
    mode("--live", action="store_true", help="INPUT is a camera's number or a stream's URL")
    sure = f"from 0 to 1 (default: {MIN_CONFIDENCE})"
    add("--min-confidence", type=float, default=MIN_CONFIDENCE, metavar="P", help=sure)
    familiar = "from 0, to name any movement, to 1 (default: the model's)"
    add("--min-familiarity", type=float, metavar="F", help=familiar)
    add("--json", action="store_true", help="print a line of JSON for each gesture")
    add_input_options(parser)


def _print(source: str, event: GestureEvent, as_json: bool) -> None:
    """An event without a name is a whole clip that is unlike every gesture."""
    if as_json:
        numbers = {key: round(getattr(event, key), 3) for key in ("start", "end", "confidence")}
        print(json.dumps({"input": source, "name": event.name} | numbers), flush=True)
        return
    name = "unknown" if event.name is None else f"{event.name} ({event.confidence:.0%})"
    print(plain(f"{source}: {event.start:.2f} to {event.end:.2f} s: {name}"), flush=True)


def _as_one_gesture(
    model: GestureModel, motion: Motion, min_confidence: float, min_familiarity: float
) -> GestureEvent:
    found = model.classify([motion])
    confidence = float(found.probabilities.max())
    known = found.familiarity[0] >= min_familiarity and confidence >= min_confidence
    start, end = motion.times[[0, -1]].tolist()
    return GestureEvent(found.labels.item() if known else None, start, end, confidence, end)


def _live_events(
    spotter: GestureSpotter, source: str, options: InputOptions
) -> Iterator[GestureEvent]:
    for pose in poses_from(source, options):
        yield from spotter.push(pose)
    yield from spotter.finish()


def run(args: argparse.Namespace) -> int:
    model, options = GestureModel.load(args.model), input_options_of(args)
    if model.joints is None:
        raise InputError(f"{args.model} was trained on bare arrays, so it has no joint names")
    familiarity = model.min_familiarity if args.min_familiarity is None else args.min_familiarity
    limits = {"min_confidence": args.min_confidence, "min_familiarity": familiarity}
    for name, value in limits.items():
        check_number(f"--{name.replace('_', '-')}", value, 0, 1)
    if args.live:
        if len(args.inputs) > 1:
            raise InputError("--live takes one input")
        for event in _live_events(model.spotter(**limits), args.inputs[0], options):
            _print(args.inputs[0], event, args.json)
        return 0

    failed, options = False, shared_among(args.inputs, options)
    for source in args.inputs:
        try:
            _, motion = load_input(source, options)
            with naming_files([Path(source)]):
                if args.whole or not model.can_spot:
                    events = [_as_one_gesture(model, motion, **limits)]
                else:
                    events = model.spot(motion, **limits)
        except USER_ERRORS as error:
            report_error(error)
            failed = True
            continue
        for event in events:
            _print(source, event, args.json)
        if not events and not args.json:
            print(plain(f"{source}: no gesture found"), flush=True)
    return failed
