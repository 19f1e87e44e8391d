"""Numbers as rows of text."""

from collections.abc import Sequence
from typing import BinaryIO

from limbwise._core import formats
from limbwise.body.skeleton import STATUS_WORDS
from limbwise.body.tables import Column

_CELLS_AT_ONCE = 1 << 20


def write_rows(
    file: BinaryIO,
    blocks: Sequence[tuple[Column, int]],
    separator: str,
    missing: str = "",
    line_end: str = "\n",
) -> None:
    """Each block is one or more columns, and their decimals. Status codes become words."""
    count = len(blocks[0][0])
    tables = [(values.reshape(count, -1), decimals) for values, decimals in blocks]
    at_once = 1 + _CELLS_AT_ONCE // sum(table.shape[1] for table, _ in tables)
    for first in range(0, count, at_once):
        rows = [(table[first : first + at_once], decimals) for table, decimals in tables]
        file.writelines(formats.format_rows(rows, separator, missing, line_end, STATUS_WORDS))
