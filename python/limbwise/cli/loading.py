"""Reading one person's motion for a command, which shows progress and says whom it took."""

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


def load_input(path: str | Path, options: InputOptions) -> tuple[Person | None, Motion]:
    with progress_bar(Path(path).name) as progress:
        ((person, motion),) = open_input(path, options).people(progress)
    if person:
        report_person(path, person.number, person.among)
    return person, motion
