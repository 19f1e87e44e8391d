"""Print the pose in front of a camera or in a stream, as one line of JSON a frame."""

import argparse
import json
import math
from collections.abc import Iterator

from limbwise.body.motion import JOINTS, Status
from limbwise.capture.input_options import InputOptions, for_stream, refuse
from limbwise.capture.live import LivePose
from limbwise.cli.detector import add_detector
from limbwise.cli.exercises import add_exercise_options, exercises_of
from limbwise.cli.loading import report_rate_of
from limbwise.cli.settings import add_settings, input_options_of
from limbwise.measures.live import LiveCounter, Tally


def add_source(parser: argparse.ArgumentParser) -> None:
    source = "a camera's number (default: 0), a stream's URL, or a video file to play"
    parser.add_argument("source", nargs="?", default="0", metavar="SOURCE", help=source)
    add_detector(parser)
    add_settings(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_exercise_options(parser, "the exercise to count")


def _number(value: float, decimals: int) -> float | None:
    return None if math.isnan(value) else round(value, decimals)


def _line(pose: LivePose, tally: Tally) -> str:
    margins = pose.angle_margins()
    rows = zip(JOINTS, pose.positions.tolist(), pose.margins.tolist(), pose.status, strict=True)
    joints = {
        name: {
            "position": [round(value, 4) for value in position] if status else None,
            "margin": _number(margin, 4),
            "status": Status(status).name.lower(),
        }
        for name, position, margin, status in rows
    }
    angles = {
        name: {"value": _number(value, 2), "margin": _number(margins[name], 2)}
        for name, value in pose.angles.items()
    }
    done = {"exercise": tally.exercise, "count": tally.repetitions, "held": round(tally.held, 2)}
    return json.dumps({"time": round(pose.time, 6), **done, "joints": joints, "angles": angles})


def poses_from(source: str, options: InputOptions) -> Iterator[LivePose]:
    from limbwise.capture.markerless.live import live_poses

    refuse(options.given().keys() - for_stream(), "a live stream", "recordings")
    report_rate_of(source)
    return live_poses(source, options)


def run(args: argparse.Namespace) -> int:
    stated, own = exercises_of(args)
    counter = LiveCounter(stated, catalogue=own)
    for pose in poses_from(args.source, input_options_of(args)):
        print(_line(pose, counter.push(pose)), flush=True)
    return 0
