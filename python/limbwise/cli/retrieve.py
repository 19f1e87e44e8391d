"""Find a library's best pose for each frame of an input, or its best stretches of a posture."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from limbwise._core import InputError
from limbwise.capture.input_options import refuse
from limbwise.cli.console import plain
from limbwise.cli.loading import load_input
from limbwise.cli.pictures import picture_of
from limbwise.cli.settings import add_input_options, input_options_of
from limbwise.formats.kinds import is_video
from limbwise.postures.retrieval import best_poses, best_stretches
from limbwise.postures.timeline import POSTURES
from limbwise.search.library import Library
from limbwise.support.json_data import to_json_data

_ROWS_SHOWN, _STRETCHES = 20, 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("library", type=Path, metavar="LIBRARY")
    query = f"a video, motion or keypoints; or one of {', '.join(POSTURES)}"
    add("input", type=Path, metavar="INPUT|POSTURE", help=query)
    add(
        "-k", type=int, metavar="N", help=f"how many stretches of a posture (default: {_STRETCHES})"
    )
    add("--picture", type=Path, metavar="FILE", help="draw frames of INPUT above their poses")
    add("--json", action="store_true", help="print JSON, with every frame")
    add_input_options(parser)


def _stretches(args: argparse.Namespace, library: Library) -> tuple[list[Any], list[str]]:
    found = best_stretches(
        library, str(args.input).lower(), _STRETCHES if args.k is None else args.k
    )
    lines = [f"{p.score:.2f}  {p.start:7.1f} to {p.end:7.1f} s  {name}" for name, p in found]
    entries = [asdict(stretch) | {"name": name} for name, stretch in found]
    return entries, lines or [f"The library has no {args.input}."]


def _poses(
    args: argparse.Namespace, library: Library, picture: Path | None
) -> tuple[list[Any], list[str]]:
    options = input_options_of(args)
    _, motion = load_input(args.input, options)
    found = best_poses(motion, library)
    if picture:
        from limbwise.postures.picture import draw_best_poses
        from limbwise.support.plotting import save_figure

        footage = args.input if is_video(args.input) else None
        fps = options.settings.files.fps if footage else None
        save_figure(draw_best_poses(motion, found, footage, fps=fps), picture)
    rows = list(
        zip(motion.times, found.names, found.times, found.errors, found.scores, strict=True)
    )
    lines = [
        f"{time:7.2f} s  " + (f"{error:4.1f} degrees from {name} at {at:.2f} s" if name else "none")
        for time, name, at, error, _ in rows[:: -(-len(rows) // _ROWS_SHOWN)]
    ]
    keys = ("time", "name", "library_time", "error", "score")
    return [dict(zip(keys, row, strict=True)) for row in rows], lines


def run(args: argparse.Namespace) -> int:
    is_posture = str(args.input).lower() in POSTURES and not args.input.exists()
    if is_posture and args.picture:
        raise InputError("--picture draws the frames of an INPUT, so it does not go with a posture")
    if is_posture:
        refuse(input_options_of(args).given(), "a posture", "reading an INPUT")
    elif args.k is not None:
        raise InputError("-k counts the stretches of a posture; an INPUT gets one pose a frame")
    with picture_of(args, "retrieve", [args.input]) as picture:
        library = Library.from_folder(args.library)
        entries, lines = _stretches(args, library) if is_posture else _poses(args, library, picture)
    if args.json:
        print(json.dumps(to_json_data(entries), indent=2))
    else:
        print("\n".join(map(plain, lines)))
    return 0
