"""Find where a movement or a pose occurs in a library."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.capture.input_options import InputOptions, refuse
from limbwise.capture.inputs import shared_among
from limbwise.cli.listing import print_json, print_table
from limbwise.cli.loading import load_input
from limbwise.cli.pictures import picture_of
from limbwise.cli.settings import add_input_options, input_options_of, settings_of
from limbwise.cli.workers import add_workers, executor_of
from limbwise.search.library import Library
from limbwise.search.queries import BODY_PARTS
from limbwise.search.shards import search_shards
from limbwise.support.checks import check_number

_HEADINGS = {
    "name": "name",
    "start": "from (s)",
    "end": "to (s)",
    "distance": "degrees",
    "mirrored": "mirrored",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    query = "a video or other input, or the name of a motion in the library"
    add("library", type=Path, metavar="LIBRARY", help="its folder")
    add("queries", nargs="+", metavar="QUERY", help=query)
    add("-k", type=int, default=10, metavar="N", help="matches for each query (default: 10)")
    add("--start", "--from", type=float, dest="first", metavar="S", help="the query's first second")
    add("--end", "--to", type=float, dest="last", metavar="S", help="the query's last second")
    add("--at", type=float, metavar="S", help="use only the pose at this second")
    part = f"compare only this; may be repeated: {', '.join(BODY_PARTS)}"
    add("--part", action="append", choices=BODY_PARTS, metavar="PART", help=part)
    add("--no-mirror", action="store_true", help="the side of the body must be the same")
    add("--tag", action="append", default=[], help="only motions with this tag; may be repeated")
    add("--exclude", action="append", default=[], metavar="NAME", help="not this motion")
    add("--max-distance", type=float, metavar="DEG", help="leave out what is further")
    add("--shard", type=Path, action="append", default=[], metavar="DIR", help="a further library")
    add("--json", action="store_true", help="print JSON instead of a table")
    add("--picture", type=Path, metavar="FILE", help="draw the query beside its matches")
    add_workers(parser)
    add_input_options(parser, with_stretch=False)


def _load(text: str, libraries: Iterable[Library], options: InputOptions) -> Motion:
    if Path(text).exists():
        return load_input(text, options)[1]
    for library in libraries:
        if text in library:
            return library.motion(text)
    raise InputError(f"{text} does not exist, and the library has no motion of that name")


def _excerpt(motion: Motion, args: argparse.Namespace) -> Motion:
    first, last = motion.times[[0, -1]]
    if args.at is None:
        start = first if args.first is None else args.first
        end = last if args.last is None else args.last
        if not start <= end:
            raise InputError(f"the query has no frame from {start:g} to {end:g} s")
        return motion.between(start, end)
    check_number("--at, in seconds,", args.at, first - 0.05, last + 0.05)
    nearest = motion.times[np.abs(motion.times - args.at).argmin()]
    return motion.between(nearest, nearest)


def run(args: argparse.Namespace) -> int:
    if args.at is not None and (args.first, args.last) != (None, None):
        raise InputError("give either --at, or --from and --to")
    check_number("k", args.k, 1, 1e9, whole=True)
    with picture_of(args, "search", args.queries) as picture:
        _search(args, picture)
    return 0


def _search(args: argparse.Namespace, picture: Path | None) -> None:
    settings = settings_of(args, ["match.mirror"])
    options = input_options_of(args, settings)
    if files := [text for text in args.queries if Path(text).exists()]:
        options = shared_among(files, options)
    else:
        refuse(options.given(), "a motion in the library", "reading a file")
    libraries = {p.resolve(): Library.from_folder(p) for p in (args.library, *args.shard)}
    queries = [_excerpt(_load(text, libraries.values(), options), args) for text in args.queries]
    with executor_of(args) as executor:
        found = search_shards(
            libraries,
            queries,
            args.k,
            executor=executor,
            mirror=not args.no_mirror and settings.match.mirror,
            parts=args.part,
            tags=args.tag,
            exclude=args.exclude,
            max_distance=args.max_distance,
        )
    rows = [
        {"query": title, **vars(match)}
        for title, matches in zip(args.queries, found, strict=True)
        for match in matches
    ]
    if args.json:
        print_json(rows)
    elif rows:
        before = {"query": "query"} if len(queries) > 1 else {}
        print_table(rows, before | _HEADINGS | ({"library": "library"} if args.shard else {}))
    else:
        print("No matches.")
    if picture:
        from limbwise.search.picture import draw_matches

        drawn = [
            ((match, libraries[match.library].motion(match.name)) for match in matches)
            for matches in found
        ]
        draw_matches(picture, list(zip(args.queries, queries, drawn, strict=True)))
