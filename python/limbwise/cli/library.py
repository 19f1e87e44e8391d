"""List, tag, remove, check or rebuild the motions of a library."""

import argparse
from pathlib import Path
from typing import ClassVar

from limbwise.cli.console import plain
from limbwise.cli.listing import print_json, print_table
from limbwise.search.library import Library


class _Command:
    #: Its arguments after the library: how many of each.
    operands: ClassVar[dict[str, str | None]] = {}

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("library", type=Path, metavar="LIBRARY", help="its folder")
        for name, count in self.operands.items():
            parser.add_argument(name, nargs=count, metavar=name.removesuffix("s").upper())

    def run(self, args: argparse.Namespace) -> int:
        with Library(args.library, create=False) as library:
            return self.apply(library, args) or 0

    def apply(self, library: Library, args: argparse.Namespace) -> int | None:
        raise NotImplementedError


class _List(_Command):
    """List the motions."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--tag", action="append", default=[], help="only those with this tag")
        parser.add_argument("--json", action="store_true", help="print JSON instead of a table")

    def apply(self, library: Library, args: argparse.Namespace) -> None:
        rows = [vars(entry) for entry in library.entries(args.tag)]
        if args.json:
            print_json(rows)
        else:
            headings = {"name": "name", "frames": "frames", "duration": "seconds", "tags": "tags"}
            print_table(rows, headings)


class _Remove(_Command):
    """Remove motions by name."""

    operands: ClassVar = {"names": "+"}

    def apply(self, library: Library, args: argparse.Namespace) -> None:
        library.remove(*args.names)


class _Tag(_Command):
    """Give a motion tags."""

    operands: ClassVar = {"name": None, "tags": "+"}

    def apply(self, library: Library, args: argparse.Namespace) -> None:
        library.tag(args.name, *args.tags)


class _Untag(_Tag):
    """Take tags off a motion."""

    def apply(self, library: Library, args: argparse.Namespace) -> None:
        library.untag(args.name, *args.tags)


class _Check(_Command):
    """Read all of the library, and say what is damaged."""

    def apply(self, library: Library, args: argparse.Namespace) -> int:
        problems = library.check()
        print("\n".join(map(plain, problems)) or "The library is whole.")
        return bool(problems)


class _Compact(_Command):
    """Free the space of removed motions now."""

    def apply(self, library: Library, args: argparse.Namespace) -> None:
        library.compact()


class _Rebuild(_Command):
    """Compute what search reads again from the stored motions."""

    def apply(self, library: Library, args: argparse.Namespace) -> None:
        library.rebuild()


COMMANDS = {
    "list": _List(),
    "remove": _Remove(),
    "tag": _Tag(),
    "untag": _Untag(),
    "check": _Check(),
    "compact": _Compact(),
    "rebuild": _Rebuild(),
}
