"""Reading one person's motion for a command, which shows progress and says what it chose."""

import os
import sys
from pathlib import Path

from limbwise.body.motion import Motion
from limbwise.capture.detection import Person
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import open_input
from limbwise.cli.console import plain, progress_bar


def report_person(path: str | Path, number: int, among: int) -> None:
    if among > 1:
        note = f"{path} shows {among} people; using person {number} (choose with --person)"
        print(f"limbwise: {plain(note)}", file=sys.stderr)


def report_rate(path: str | Path, rate: float | None, from_tag: bool) -> None:
    if rate:
        cause = "as the file says" if from_tag else "by --fps"
        note = f"{path} is timed as filmed at {rate:g} frames/s, {cause}"
        print(f"limbwise: {plain(note)}", file=sys.stderr)


def report_turn(path: str | Path, turned: int) -> None:
    if turned:
        note = f"{path} is turned by {turned} degrees to stand the person up (undo with --rotate 0)"
        print(f"limbwise: {plain(note)}", file=sys.stderr)


def report_rate_of(path: str | Path, fps: float | None = None) -> None:
    """For a video that is read other than by `load_input`. Cameras and folders have none."""
    if os.path.isfile(path):
        from limbwise.formats.video.reader import Video

        with Video.open(path, fps) as video:
            report_rate(path, video.capture_rate, video.rate_from_tag)


def load_input(path: str | Path, options: InputOptions) -> tuple[Person | None, Motion]:
    with progress_bar(Path(path).name) as progress:
        ((person, motion),) = open_input(path, options).people(progress)
    if person:
        report_person(path, person.number, person.among)
        report_rate(path, person.capture_rate, person.rate_from_tag)
        report_turn(path, person.turned)
    if motion.unit_doubt:
        print(f"limbwise: {plain(f'{path}: {motion.unit_doubt}')}", file=sys.stderr)
    return person, motion
