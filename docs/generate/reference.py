"""Writes the reference pages that come from the code: python docs/generate/reference.py"""

import argparse
import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name

import jinja2

import limbwise as lw
from limbwise.cli import parser_for
from limbwise.measures.catalogue import catalogue_for

HERE = Path(__file__).parent
FOLDER = HERE.parent / "reference"
sys.path.insert(0, str(HERE))
import api  # noqa: E402


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _commands(parser: argparse.ArgumentParser) -> Iterator[argparse.ArgumentParser]:
    groups = [one for one in parser._actions if isinstance(one, argparse._SubParsersAction)]
    if not groups:
        yield parser
    for command in (one for group in groups for one in group.choices.values()):
        yield from _commands(command)


def _arguments(command: argparse.ArgumentParser) -> list[tuple[str, str]]:
    """Each one's spelling and meaning, but for those that every command has."""
    rows = []
    for action in command._actions:
        if action.dest not in ("help", "threads") and action.help != argparse.SUPPRESS:
            value = action.metavar or "|".join(action.choices or []) or action.dest.upper()
            names = ", ".join(action.option_strings)
            spelling = names if action.nargs == 0 else f"{names} {value}"
            rows.append((_cell(spelling), _cell((action.help or "") % vars(action))))
    return rows


def commands() -> dict[str, object]:
    """The options that most commands with an input share are described once."""
    arguments = {command: _arguments(command) for command in _commands(parser_for([]))}
    uses = Counter(row for rows in arguments.values() for row in rows if row[0].startswith("-"))
    common = [row for row, count in uses.items() if count >= 8]

    def names(rows: list[tuple[str, str]]) -> list[str]:
        return [spelling.split()[0].rstrip(",") for spelling, _ in rows]

    spelt = {one: {row[0].split()[0] for row in rows} for one, rows in arguments.items()}
    described = [
        {
            "name": command.prog,
            "summary": command.description,
            "arguments": [row for row in rows if row not in common],
            "has": names([row for row in common if row in rows]),
            "lacks": names([row for row in common if row[0].split()[0] not in spelt[command]]),
        }
        for command, rows in arguments.items()
    ]
    return {"common": common, "commands": described}


def settings() -> Iterator[tuple[str, type, list[tuple[str, str, str]]]]:
    """Each table with its class, and each key's default and `#:` comment."""
    for table, options in vars(lw.Settings()).items():
        comments = api._commented(inspect.getsource(type(options)), "    ")
        rows = []
        for key in (entry.name for entry in fields(options)):
            value = getattr(options, key)
            shown = "" if value is None or value in ((), {}) else repr(value).replace("'", '"')
            shown = shown.lower() if isinstance(value, bool) else shown
            shown = f"{len(value)} of them" if isinstance(value, tuple) and value else shown
            rows.append((key, shown, _cell(comments[key][1])))
        yield table, type(options), rows


def _size(count: int) -> str:
    return f"{count >> 30} GB" if count >= 1 << 30 else f"{count >> 20} MB"


def _number(count: float) -> str:
    return f"{count / 1e6:,g} million" if count >= 1e6 else f"{count:,g}"


def pages() -> dict[Path, str]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "size": _size,
        "number": _number,
        "code": lambda names: ", ".join(f"`{name}`" for name in names),
    }
    environment.globals |= {
        "value": lambda name: resolve_name(f"limbwise.{name}"),
        **commands(),
        "settings": list(settings()),
        "exercises": catalogue_for(None, ()).exercises,
    }
    written = {FOLDER / "api.md": api.page()}
    for name in environment.list_templates():
        written[FOLDER / name.removesuffix(".jinja")] = environment.get_template(name).render()
    return written


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
