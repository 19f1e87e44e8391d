"""Name the movements in front of a camera or in a stream as they happen, a line of JSON each."""

import argparse
import json
from pathlib import Path

from limbwise.cli import live
from limbwise.cli.settings import input_options_of, settings_of
from limbwise.search.library import Library
from limbwise.search.queries import Match
from limbwise.search.watcher import MovementWatcher


def add_arguments(parser: argparse.ArgumentParser) -> None:
    live.add_source(parser)
    movements = "each of its motions is a movement to look for (default: built in)"
    parser.add_argument("--library", type=Path, metavar="DIR", help=movements)


def _print(matches: list[Match]) -> None:
    for match in matches:
        print(json.dumps(vars(match)), flush=True)


def run(args: argparse.Namespace) -> int:
    settings = settings_of(args, ["match.max_distance", "match.mirror"])
    library = Library.from_folder(args.library) if args.library else None
    watcher = MovementWatcher(library, settings.match)
    for pose in live.poses_from(args.source, input_options_of(args, settings)):
        _print(watcher.push(pose.positions, pose.time))
    _print(watcher.finish())
    return 0
