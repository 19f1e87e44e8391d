"""What text tables share: the lines that may be headers, and the rows under them."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise._core.formats import CellKind
from limbwise.support.arrays import Floats

SEPARATORS = ",;\t| "
#: How far down a header is looked for, in lines and in bytes.
HEAD_LINES, HEAD_BYTES = 100, 1 << 18


def head_lines(text: bytes, size: int = HEAD_BYTES) -> list[str]:
    head = text[:size]
    lines = head.split(b"\n" if b"\n" in head else b"\r", HEAD_LINES)
    if len(lines) > HEAD_LINES or len(head) == size:
        lines.pop()  # the rest, or part of a line
    return [line.decode(errors="replace").replace("\r", "") for line in lines]


def cells_of(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.strip().replace("\t", " ")
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


@dataclass(frozen=True)
class Rows:
    #: (row, column asked for). A word is its place in `words`, and an empty cell is NaN.
    values: Floats
    words: list[str]
    lines: NDArray[np.intc]
    widths: NDArray[np.intc]
    _places: dict[int, int]

    def columns(self, wanted: list[int]) -> Floats:
        return np.take(self.values, [self._places[column] for column in wanted], axis=1)

    def column(self, wanted: int) -> Floats:
        return self.values[:, self._places[wanted]]

    def require(self, holds: NDArray[np.bool_], otherwise: str) -> None:
        """`holds` has a value for each row, or for each but the first."""
        if not holds.all():
            raise InputError(f"line {self.lines[np.argmin(holds) - len(holds)]}: {otherwise}")


def read_rows(
    text: bytes, first_line: int, separator: str, width: int, kinds: Mapping[int, CellKind]
) -> Rows:
    """The rows from `first_line` on, counted from 0. Columns with no kind are skipped."""
    every = [kinds.get(column, CellKind.SKIPPED) for column in range(width)]
    values, words, lines, widths = formats.read_table(text, first_line, separator, every)
    places = {column: place for place, column in enumerate(sorted(kinds))}
    return Rows(values.reshape(len(lines), len(kinds)), words, lines, widths, places)
