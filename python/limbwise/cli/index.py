"""Add videos, motion files and folders of them to a library on disk."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from limbwise.analysis.indexing.registration import Indexed
from limbwise.analysis.indexing.run import index_files, options_for
from limbwise.cli.console import plain, report_error
from limbwise.cli.loading import report_person, report_rate, report_turn
from limbwise.cli.settings import add_input_options, input_options_of
from limbwise.cli.workers import add_workers, executor_of
from limbwise.formats.labels import listed
from limbwise.search.library import Library


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("library", type=Path, metavar="LIBRARY", help="its folder; made if absent")
    add("files", type=Path, nargs="+", metavar="FILE", help="an input, or a folder to look through")
    add("--tag", action="append", default=[], help="give each file this tag; may be repeated")
    add("--force", action="store_true", help="read known files again too, with the options given")
    replace = "a new recording at an old path replaces the old motion (default: keep both)"
    add("--replace", action="store_true", help=replace)
    add_workers(parser)
    add_input_options(parser)


def _notes(results: list[Indexed], ignored: list[Path]) -> Iterator[str]:
    """What the counts do not tell."""
    unapplied: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    for result in results:
        if result.displaced:
            yield (
                f"{result.path} is a new recording, added as {result.name!r};"
                f" {result.displaced!r}, which came from that path, stays."
            )
        if result.unapplied and result.name:
            unapplied[result.unapplied][result.name] = None
    for options, names in unapplied.items():
        yield (
            f"Not applied to {listed(names)}, already in the library: {', '.join(options)}."
            " To apply options, name the files themselves or give --force."
            + " A height goes only to the --person given."
            * ("lift.height" in options)
        )
    if copies := {r.path: f"{r.path.name} (as {r.name})" for r in results if r.copy_of}:
        yield f"Copies of recordings that are in the library: {listed(copies.values())}."
    # By kind, so that a hundred photos do not hide one recording.
    kinds: dict[str, list[str]] = defaultdict(list)
    for path in ignored:
        if path.suffix.lower() != ".asf":  # A skeleton is read with its AMC files.
            kinds["/" if path.is_dir() else path.suffix.lower()].append(path.name)
    for kind, found in kinds.items():
        cause = "a library or a link" if kind == "/" else "not taken for a recording"
        yield f"Passed over, as {cause}: {listed(found)}."
    if results and all(result.status == "unchanged" for result in results):
        yield "Nothing was added: every recording found is in the library already."


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    options = options_for(args.files, input_options_of(args))  # before a library is made
    # These can be given at their defaults, which must still count as given.
    stated = {
        "person": "person" in args,
        "lift.method": args.method is not None,
        "files.start": args.start is not None,
    }
    ignored: list[Path] = []
    with (
        executor_of(args) as executor,
        Library(args.library) as library,
        tqdm(desc="indexing", unit=" files", leave=False, disable=None) as bar,
    ):

        def report(result: Indexed) -> None:
            bar.update()
            if result.among > 1:
                bar.clear()
                report_person(result.path, result.person, result.among)
            if result.capture_rate:
                bar.clear()
                report_rate(result.path, result.capture_rate, result.rate_from_tag)
            if result.turned:
                bar.clear()
                report_turn(result.path, result.turned)
            if error := result.error:
                bar.clear()
                named = result.path.name in str(error)
                report_error(error if named else Exception(f"{result.path}: {error}"))

        results = index_files(
            library,
            args.files,
            tags=args.tag,
            options=options,
            reset=[name for name, is_given in stated.items() if is_given],
            force=args.force,
            replace=args.replace,
            executor=executor,
            report=report,
            ignore=ignored.append,
        )
        bar.close()
        counts = Counter(result.status for result in results)
        told = [
            f"{counts[status]} {status}" for status in ("added", "replaced", "unchanged", "failed")
        ]
        print(f"{', '.join(told)}; {len(library)} in the library")
    own = args.library.resolve()
    for note in _notes(results, [path for path in dict.fromkeys(ignored) if path != own]):
        print(plain(note))
    return counts["failed"] > 0
