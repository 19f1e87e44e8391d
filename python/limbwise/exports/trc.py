"""Marker trajectories for OpenSim, in metres, each row with its true time."""

from pathlib import Path

import numpy as np

from limbwise._core.formats import CellKind
from limbwise.exports.preparing import (
    marker_positions,
    plain_names,
    require_within,
)
from limbwise.exports.timing import usual_rate
from limbwise.formats.table import read_rows
from limbwise.formats.text import read_text
from limbwise.motion import Motion
from limbwise.rows import write_rows
from limbwise.skeleton import is_lifted, unknown_margins

#: The last cell is meant for the file's path, which is nobody else's business.
_FIRST_LINE = "PathFileType\t4\t(X/Y/Z)\tLimbwise"
_LIFTED = "-lifted"
_FACTS = (
    "DataRate CameraRate NumFrames NumMarkers Units OrigDataRate OrigDataStartFrame OrigNumFrames"
)
_HEAD_LINES = 6


def _head(names: list[str], frames: int, rate: str, lifted: bool) -> bytes:
    facts = [rate, rate, frames, len(names), "m", rate, 1, frames]
    axes = (f"{axis}{number}" for number in range(1, len(names) + 1) for axis in "XYZ")
    lines = [
        _FIRST_LINE + _LIFTED * lifted,
        _FACTS.replace(" ", "\t"),
        "\t".join(map(str, facts)),
        "Frame#\tTime" + "".join(f"\t{name}\t\t" for name in names),
        "\t".join(["", "", *axes]),
    ]
    return "\n".join([*lines, "", ""]).encode()


def write_trc(motion: Motion, path: Path) -> None:
    require_within(motion, 1e6)
    names = plain_names(motion.names, ("Time",))
    numbers = np.arange(1, len(motion) + 1, dtype=np.float64)
    with path.open("wb") as file:
        file.write(_head(names, len(motion), f"{usual_rate(motion.times):.6f}", is_lifted(motion)))
        blocks = [(numbers, 0), (motion.times, 7), (marker_positions(motion), 5)]
        write_rows(file, blocks, "\t", missing="NaN")


def read_own_trc(path: Path, start: bytes) -> Motion | None:
    """None unless the header is exactly as it was written."""
    if not start.startswith(_FIRST_LINE.encode()):
        return None
    text = read_text(path)
    lines = text[: text.find(b"\n\n") + 1].decode(errors="replace").split("\n")
    if len(lines) != _HEAD_LINES:
        return None
    names, rate = lines[3].split("\t")[2::3], lines[2].partition("\t")[0]
    width = 2 + 3 * len(names)
    rows = read_rows(text, _HEAD_LINES, "\t", width, dict.fromkeys(range(width), CellKind.NUMBER))
    lifted = lines[0].endswith(_LIFTED)
    head = _head(names, len(rows.lines), rate, lifted)
    if not text.startswith(head) or (rows.widths != width).any():
        return None
    positions = rows.values[:, 2:].reshape(len(rows.lines), len(names), 3)
    return Motion(positions, names, rows.column(1), margins=unknown_margins(positions, lifted))
