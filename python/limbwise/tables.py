"""Numbers as rows of text, and with them a motion's CSV tables, where a gap is an empty cell."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from limbwise._core import exports
from limbwise.arrays import Floats
from limbwise.columns import Column, angle_columns, joint_columns
from limbwise.motion import Motion, Status

_CELLS_AT_ONCE = 1 << 20
_WORDS = [status.name.lower() for status in Status]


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
        file.writelines(exports.format_rows(rows, separator, missing, line_end, _WORDS))


def _write(path: Path, times: Floats, columns: Mapping[str, Column], decimals: int) -> None:
    header = io.StringIO()
    csv.writer(header).writerow(["time", *map(_as_text, columns)])
    blocks: list[tuple[Column, int]] = [(times, 6)]
    for values in columns.values():
        blocks.append((values if values.dtype == np.uint8 else np.asarray(values, float), decimals))
    with path.open("wb") as file:
        file.write(header.getvalue().encode())
        write_rows(file, blocks, ",", line_end="\r\n")


def _as_text(name: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


def write_joints(motion: Motion, path: Path) -> None:
    _write(path, motion.times, joint_columns(motion), 4)


def write_angles(
    motion: Motion, angles: Mapping[str, Floats], margins: Mapping[str, Floats], path: Path
) -> None:
    _write(path, motion.times, angle_columns(motion, angles, margins), 2)


def write_scores(times: Floats, scores: Mapping[str, Floats], path: Path) -> None:
    _write(path, times, scores, 3)
