"""Name the movements in front of a camera or in a stream as they happen, a line of JSON each."""

import argparse
import json
from pathlib import Path

from limbwise.cli import live
from limbwise.library import Library, Match
from limbwise.movements.watcher import MovementWatcher


def add_arguments(parser: argparse.ArgumentParser) -> None:
    live.add_arguments(parser)
    movements = "each of its motions is a movement to look for (default: built in)"
    parser.add_argument("--library", type=Path, metavar="DIR", help=movements)


def _print(matches: list[Match]) -> None:
    for match in matches:
        print(json.dumps(vars(match)), flush=True)


def run(args: argparse.Namespace) -> int:
    options = live.stream_options_of(args, ["match.max_distance", "match.mirror"])
    library = Library.from_folder(args.library) if args.library else None
    watcher = MovementWatcher(library, options.settings.match)
    for pose in live.poses_from(args.source, options):
        _print(watcher.push(pose.positions, pose.time))
    _print(watcher.finish())
    return 0
