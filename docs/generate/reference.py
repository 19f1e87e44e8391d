"""Writes the reference pages that come from the code: python docs/generate/reference.py"""

import argparse
import inspect
import re
import sys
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


def _commands(parser: argparse.ArgumentParser) -> Iterator[dict[str, object]]:
    """Each with the arguments that no earlier command has described in the same words."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _commands(command)
            return
    yield {"name": parser.prog, "summary": parser.description, "parser": parser}


def _argument(action: argparse.Action) -> tuple[str, str]:
    value = action.metavar or ("|".join(map(str, action.choices or [])) or action.dest.upper())
    names = ", ".join(action.option_strings)
    spelling = names if action.nargs == 0 else f"{names} {value}".strip()
    return _cell(spelling), _cell((action.help or "") % vars(action))


def commands() -> list[dict[str, object]]:
    """An option that several commands share is described under the first of them."""
    first: dict[tuple[str, str], str] = {}
    found = list(_commands(parser_for([])))
    for command in found:
        own, shared = [], {}
        for action in command["parser"]._actions:
            if action.dest == "help" or action.help == argparse.SUPPRESS:
                continue
            row = _argument(action)
            owner = first.setdefault(row, command["name"])
            if owner == command["name"] or not action.option_strings:
                own.append(row)
            else:
                shared.setdefault(owner, []).append(action.option_strings[-1])
        command |= {"arguments": own, "shared": shared}
    return found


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
        "anchor": lambda title: re.sub(r"\W+", "-", title),
    }
    environment.globals |= {
        "value": lambda name: resolve_name(f"limbwise.{name}"),
        "commands": commands(),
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
