"""The `limbwise` command."""

import argparse
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NoReturn

import limbwise
from limbwise.cli.console import USER_ERRORS, report_error
from limbwise.cli.process import set_up_process

#: Each is a module here. It has `add_arguments` and `run`, or a table of further `COMMANDS`.
_COMMANDS = (
    "analyze",
    "study",
    "compare",
    "convert",
    "index",
    "search",
    "retrieve",
    "train",
    "recognize",
    "library",
    "live",
    "watch",
    "face",
    "segment",
    "demo",
)
_ENDINGS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def _add_commands(parser: argparse.ArgumentParser, table: Mapping[str, Any]) -> None:
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, entry in table.items():
        command = commands.add_parser(name, help=entry.__doc__, description=entry.__doc__)
        if hasattr(entry, "COMMANDS"):
            _add_commands(command, entry.COMMANDS)
            continue
        entry.add_arguments(command)
        command.add_argument("--threads", type=int, metavar="N", help="default: all cores")
        command.set_defaults(run=entry.run)


def parser_for(arguments: Sequence[str]) -> argparse.ArgumentParser:
    """If the arguments name a command, the others are left out, to save importing them."""
    parser = _Parser(prog="limbwise", description=limbwise.__doc__)
    parser.add_argument("--version", action="version", version=limbwise.__version__)
    names = [name for name in _COMMANDS if name in arguments[:1]] or _COMMANDS
    _add_commands(parser, {name: import_module(f"limbwise.cli.{name}") for name in names})
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    args = parser_for(arguments).parse_args(arguments)
    # Leaving by an exception lets half-written results be cleared away.
    previous = {
        number: signal.signal(number, lambda number, _: sys.exit(128 + number))
        for number in _ENDINGS
        if signal.getsignal(number) == signal.SIG_DFL  # and not ignored, as under nohup
    }
    try:
        set_up_process(args.threads)
        return int(args.run(args))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except USER_ERRORS as error:
        report_error(error)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
