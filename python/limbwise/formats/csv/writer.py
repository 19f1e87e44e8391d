"""A motion's CSV tables, where a gap is an empty cell."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from limbwise.body.motion import Motion
from limbwise.body.skeleton import CONTACT_COLUMNS
from limbwise.body.tables import Column, angle_columns, joint_columns
from limbwise.formats.export_points import plain_names
from limbwise.formats.text_writer import write_rows
from limbwise.support.arrays import Floats


def _write(path: Path, times: Floats, columns: Mapping[str, Column], decimals: int) -> None:
    header = io.StringIO()
    csv.writer(header).writerow(["time", *map(_as_text, columns)])
    blocks: list[tuple[Column, int]] = [(times, 6)]
    for name, values in columns.items():
        cells = values if values.dtype == np.uint8 else np.asarray(values, float)
        blocks.append((cells, 0 if name in CONTACT_COLUMNS else decimals))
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


def write_csv(motion: Motion, path: Path) -> None:
    write_joints(motion._with(names=plain_names(motion.names)), path)
