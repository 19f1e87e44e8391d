"""Marker trajectories as Motion Analysis, OpenSim, OpenCap and Pose2Sim write them."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np

from limbwise._core import InputError
from limbwise._core.formats import CellKind
from limbwise.formats.export_metadata import TRC_MARK, Marks, height_in, point_names
from limbwise.formats.mocap import Capture, frame_times, is_rate
from limbwise.formats.options import UNITS, ReadOptions
from limbwise.formats.recorded import Recorded
from limbwise.formats.table_reader import HEAD_BYTES, SEPARATORS, cells_of, head_lines, read_rows
from limbwise.formats.text_reader import read_text
from limbwise.support.arrays import Floats

_NAMES_LINE = re.compile(r'\s*"?frame ?#?"?(?: *+[,;\t|] *+| ++)"?time', re.IGNORECASE)
_OWN = re.compile(rf'z\)[\s,;|"]+{TRC_MARK}(-lifted(?:-\d+mm)?)?(?![^\s,;|"])', re.IGNORECASE)
#: What pandas writes for an empty heading.
_UNNAMED = re.compile(r"Unnamed: \d+(?:_level_\d)?")
_WITH_ALL_DECIMALS = re.compile(r"\S+\s+-?\d+\.\d{7}\s")
_HEAD_LINES = 6


def _facts(lines: list[str], separator: str) -> dict[str, str]:
    """DataRate, Units and the like, whose values stand on the line under their names."""
    rows = [cells for line in lines if any(cells := cells_of(line.lower(), separator))]
    for names, values in pairwise(rows):
        if "datarate" in names:
            return dict(zip(names, values, strict=False))
    return {}


def _is_rounded(stamps: Floats, exact: Floats) -> bool:
    """Whether the time column is these times, cut to 2 or 3 decimals, or until they repeat."""
    return any(
        np.abs(stamps - stamps.round(decimals)).max() < 1e-9
        and np.abs(stamps - exact).max() <= 10.0**-decimals
        for decimals in ((2, 3) if np.diff(stamps).all() else (0, 1, 2, 3))
    )


def _in_seconds(numbers: Floats, stamps: Floats, rate: float) -> Floats:
    """The stated rate shows a time column that is in milliseconds."""
    expected = (numbers[-1] - numbers[0]) / rate
    return stamps / 1000 if 500 * expected < stamps[-1] - stamps[0] < 2000 * expected else stamps


def read_trc(path: Path, options: ReadOptions) -> Capture:
    text = read_text(path)
    lines = head_lines(text)
    if len(lines) <= _HEAD_LINES and len(text) > HEAD_BYTES:  # Thousands of markers.
        lines = head_lines(text, 64 * HEAD_BYTES)
    at = next((i for i, line in enumerate(lines) if _NAMES_LINE.match(line)), None)
    if at is None:
        raise InputError("not a TRC file: no line starts with Frame# and Time")
    separator = next(s for s in "\t" + SEPARATORS if s in lines[at])
    labels = cells_of(_UNNAMED.sub("", lines[at]), separator)[2:]
    # Names stand three cells apart, so an empty one there is a marker without a name.
    labels = labels[::3] if not any(labels[1::3] + labels[2::3]) else list(filter(None, labels))
    while labels and not labels[-1]:
        labels.pop()
    first = at + 1
    while first < len(lines) and re.match(r'[\s,;|"]*($|x)', lines[first], re.IGNORECASE):
        first += 1

    width = 2 + 3 * len(labels)
    rows = read_rows(text, first, separator, width, dict.fromkeys(range(width), CellKind.NUMBER))
    # Missing markers at a row's end may be left out. Between spaces, any of them might be.
    fits = (rows.widths >= width) | ((rows.widths % 3 == 2) & (separator != " "))
    rows.require(fits, f"the row is cut off: it needs {width} cells")

    facts = _facts(lines[:at], separator)
    stated = re.fullmatch(r"\d++[.,]?\d*", facts.get("datarate", ""))
    rate = float(stated[0].replace(",", ".")) if stated else None
    own = _OWN.search("\n".join(lines[:at]))
    numbers, times, is_timed = rows.column(0), rows.column(1), True
    if not (np.abs(times) > 0).any() and len(times) > 1:
        times, is_timed = frame_times(numbers, rate, options), is_rate(rate)
    elif rate and is_rate(rate):
        times = _in_seconds(numbers, times, rate)
        # An export's times may be round without having been rounded.
        is_exact = own and any(map(_WITH_ALL_DECIMALS.match, lines[first : first + 1]))
        if not is_exact and _is_rounded(times, exact := times[0] + (numbers - numbers[0]) / rate):
            times = exact
    rows.require(np.diff(times) > 0, "its time is missing, or not after that of the row before")
    points = rows.values[:, 2:].reshape(len(times), len(labels), 3)
    unit, marks = UNITS.get(facts.get("units", "")), None
    if own:
        names, places = point_names(labels), range(len(labels))
        marks = Marks(names=names, places=places, lifted=bool(own[1]), height=height_in(own[0]))
    return Capture(labels, times, Recorded(points), unit=unit, is_timed=is_timed, marks=marks)
