"""Text files with a point, or a triangle, on each line: .xyz, .vert and .tri."""

import re
from pathlib import Path

import numpy as np

from limbwise._core import InputError
from limbwise._core.formats import CellKind
from limbwise.faces.scan import Scan
from limbwise.formats.table_reader import cells_of, head_lines, read_rows
from limbwise.formats.text_reader import read_text
from limbwise.support.arrays import Floats
from limbwise.support.files import reading

_NUMBER = re.compile(r"[-+\u2212]?((\d+\.?|\d*[.,]\d+)(e[-+]?\d+)?|nan)", re.IGNORECASE)
#: A spreadsheet's error, such as #DIV/0!, is a bad cell and no comment.
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/A)")
#: The comma comes last, since it may be a decimal mark.
_SEPARATORS = ";\t| ,"


def _numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _named_columns(lines: list[str], separator: str) -> list[int] | None:
    for line in reversed(lines):
        names = [re.sub(r"^\W+|[\s_(\[].*", "", cell.lower()) for cell in cells_of(line, separator)]
        if names[:1] == [""] and line.lstrip().startswith(("#", "//")):
            names.pop(0)
        if {"x", "y", "z"} <= set(names):
            return [names.index(axis) for axis in "xyz"]
    return None


def read_triples(path: Path) -> Floats:
    """The columns headed x, y and z, or else the first three."""
    text = read_text(path)
    lines = head_lines(text)
    rows = (
        (number, separator, cells)
        for number, line in enumerate(lines)
        for separator in _SEPARATORS
        if not _COMMENT.match(line) and _numbers(cells := cells_of(line, separator)) >= 3
    )
    if (first := next(rows, None)) is None:
        raise InputError("none of its first lines holds three numbers")
    start, separator, cells = first
    # A row with a bad cell is no heading, even at the top.
    while start and not _COMMENT.match(lines[start - 1]):
        above = cells_of(lines[start - 1], separator)
        if len(above) != len(cells) or _numbers(above) < max(_numbers(cells) - 1, 2):
            break
        start -= 1
    named = _named_columns(lines[:start], separator)
    columns = named or [place for place, cell in enumerate(cells) if _NUMBER.fullmatch(cell)][:3]
    width = max(len(cells), max(columns) + 1)
    table = read_rows(text, start, separator, width, dict.fromkeys(columns, CellKind.NUMBER))
    table.require(table.widths > max(columns), "the row is cut off: it needs three numbers")
    values = table.columns(columns)
    if not named and len(cells) > 3 and len(values) > 3 and (np.diff(values[:, 0]) == 1).all():
        raise InputError("its first column counts the rows; head the coordinates x, y and z")
    return values


def read_points(path: Path) -> Scan:
    """A .vert file takes its triangles from the .tri beside it, if there is one."""
    vertices = read_triples(path)
    partner = path.with_suffix(".TRI" if path.suffix.isupper() else ".tri")
    if path.suffix.lower() != ".vert" or not partner.exists():
        return Scan(vertices)
    with reading(partner):
        corners = read_triples(partner)
        # The format counts from 1; a file that names vertex 0 plainly does not.
        return Scan(vertices, corners - (corners.min() > 0))
