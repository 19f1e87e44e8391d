"""The headers of capture systems' own tables: Vicon Nexus, OptiTrack Motive and Qualisys."""

import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from limbwise._core import InputError
from limbwise.formats.csv.header import Header, find_header, spread
from limbwise.formats.table_reader import HEAD_BYTES, cells_of, head_lines
from limbwise.formats.text_reader import read_text
from limbwise.formats.vocabulary import body_labels
from limbwise.support.arrays import Floats

_NEXUS_TITLE = (
    r' *"?(trajectories|model outputs|devices|joints|segments|events|analog|force ?plates?'
    r'|gait cycle parameters|analysis)"?[ \t,;|"]*'
)
_TITLE_LINE = re.compile(_NEXUS_TITLE, re.IGNORECASE)
_RATE = re.compile(r'[\s"]*(\d{1,6}(?:[.,]\d+)?)[\s,;|"]*(?:hz)?[\s,;|"]*', re.IGNORECASE)
#: Best first. Bones and rigid bodies have markers of their own too, where their model puts them.
_MOTIVE_KINDS = ("marker", "bone marker", "bone", "rigid body")
_MOTIVE_UNITS = {"meters": "m", "centimeters": "cm", "millimeters": "mm"}
_FEWEST_OF_A_BODY = 6
_QUALISYS_NAMES = re.compile(r'[\s"]*marker[_ ]names"? *([\t,;| ])', re.IGNORECASE)
_QUALISYS_RATE = re.compile(r'[\s"]*frequency"? *[\t,;| ]', re.IGNORECASE)
_QUALISYS_FACT = re.compile(r'[\s"]*(trajectory[_ ]types|event)', re.IGNORECASE)


def _rate_in(line: str) -> float | None:
    match = _RATE.fullmatch(line)
    return float(match[1].replace(",", ".")) if match else None


def _rows_above(lines: list[str], header: Header) -> list[list[str]]:
    """Those with any text, down to the last that has a heading X."""
    rows = [cells for line in lines[: header.end] if any(cells := cells_of(line, header.separator))]
    while rows and "x" not in map(str.lower, rows[-1]):
        rows.pop()
    return rows


def _nexus_sections(text: bytes) -> dict[str, tuple[int, int]]:
    """Where the first of each title starts and ends in the text."""
    line_end = b"\n" if b"\n" in text else b"\r"
    title = _NEXUS_TITLE.encode() + rb"(?=[\r\n])"
    found = [(m.end(1) - len(m[1]), m[1]) for m in [re.match(title, text, re.IGNORECASE)] if m]
    later = re.finditer(line_end + rb'(?=[ "a-z])' + title, text, re.IGNORECASE)
    found += [(match.start() + 1, match[1]) for match in later]
    sections: dict[str, tuple[int, int]] = {}
    for (start, name), (stop, _) in pairwise([*found, (len(text), b"")]):
        sections.setdefault(name.decode().lower(), (start, stop))
    return sections


def _nexus(text: bytes) -> Header | None:
    """A file has a table for each kind of data. Markers are preferred to what a model computed."""
    sections = _nexus_sections(text)
    if not (bounds := sections.get("trajectories") or sections.get("model outputs")):
        return None
    start, stop = bounds
    lines = head_lines(text[start : min(stop, start + HEAD_BYTES)])
    header = find_header(lines)
    header.rate = next(filter(None, map(_rate_in, lines[: header.end])), None)
    header.end += text.count(b"\n" if b"\n" in text else b"\r", 0, start)
    header.stop, header.likely_up = stop, "z" if header.rate else None
    return header


def with_proximal_ends(
    labels: list[str], origins: Floats, channels: Mapping[str, Floats]
) -> tuple[list[str], Floats]:
    """A Plug-in Gait segment, such as LFE, runs along its Z from LFEO at the knee to LFEP."""
    own = np.flatnonzero(~np.isnan(channels["length"]).all(axis=0))
    x, y, z = (np.radians(channels[name][:, own]) for name in ("rx", "ry", "rz"))
    angle = np.sqrt(x * x + y * y + z * z)
    sine, versine = np.sinc(angle / np.pi), np.sinc(angle / (2 * np.pi)) ** 2 / 2
    along = [
        y * sine + x * z * versine,
        y * z * versine - x * sine,
        np.cos(angle) + z * z * versine,
    ]
    ends = origins[:, own] + np.stack(along, axis=-1) * channels["length"][:, own, None]
    return [*labels, *(f"{labels[place][:-1]}P" for place in own)], np.hstack([origins, ends])


def _take_motive_columns(header: Header, rows: list[list[str]]) -> None:
    """Above X, Y and Z are rows of types, names and IDs, and then Position or Rotation."""
    lowered = [[cell.lower() for cell in row] for row in rows]
    at = next((i for i, row in enumerate(lowered[:-3]) if {*row} & {*_MOTIVE_KINDS}), None)
    if at is None:
        return
    facts = {key: value for row in lowered[:at] for key, value in pairwise(row)}
    kinds, names, quantities = (
        spread(row, header.width) for row in (lowered[at], rows[at + 1], lowered[-2])
    )
    points: dict[str, dict[tuple[str, str], dict[str, int]]] = {kind: {} for kind in _MOTIVE_KINDS}
    for column, axis in enumerate(lowered[-1]):
        if axis in ("x", "y", "z") and quantities[column] == "position" and kinds[column] in points:
            points[kinds[column]].setdefault(("", names[column]), {}).setdefault(axis, column)
    for kind, own in points.items():
        points[kind] = {key: columns for key, columns in own.items() if len(columns) == 3}
    scores = {kind: body_labels([name for _, name in own]) for kind, own in points.items() if own}
    if not scores:
        raise InputError("it holds no positions; export markers or bones from Motive")
    best = max(scores, key=lambda kind: min(scores[kind], _FEWEST_OF_A_BODY))
    if best == "bone" and facts.get("coordinate space") == "local":
        raise InputError("its bones are in their parents' axes; export it with world coordinates")
    header.points, header.likely_up = points[best], "y"
    if unit := _MOTIVE_UNITS.get(facts.get("length units", "")):
        for point in header.points.values():
            for column in point.values():
                header.units[column] = unit
    header.rate = _rate_in(facts.get("export frame rate", ""))


def _qualisys_columns(names: list[str], rows: list[list[str]], separator: str, end: int) -> Header:
    """With no headings. Frame and time may come first, and a type may follow each marker."""
    numbers = [row[0] for row in rows[:4]]
    counts_frames = len(numbers) > 1 and all(map(str.isdecimal, numbers))
    counts_frames = counts_frames and {float(b) - float(a) for a, b in pairwise(numbers)} == {1}
    filled = max((i + 1 for row in rows[:4] for i, cell in enumerate(row) if cell), default=0)
    has_types = any(cell.lower().startswith(("measured", "gap", "virtual")) for cell in rows[0])
    step = 3 + has_types
    lead = max(filled - step * len(names), 2 * counts_frames, 0)
    if lead and not (lead > 1 and numbers[0].isdecimal()):
        raise InputError(f"its rows do not have the cells of {len(names)} markers")
    points = {
        ("", name): {axis: lead + step * i + k for k, axis in enumerate("xyz")}
        for i, name in reversed([*enumerate(names)])
    }
    width = lead + step * len(names)
    roles, units = {"frame": 0, "time": 1} if lead else {}, ["s"] * lead + ["mm"] * (width - lead)
    return Header(separator, end, width, dict(reversed(points.items())), roles, units)


def _qualisys(lines: list[str], at: int, separator: str) -> Header:
    names = list(filter(None, cells_of(lines[at], separator)[1:]))
    rows = [cells_of(line, separator) for line in lines]
    below = (i for i in range(at + 1, len(rows)) if any(rows[i]))
    first = next((i for i in below if not _QUALISYS_FACT.match(lines[i])), len(rows))
    if any(cell.lower().endswith(" x") for row in rows[first : first + 1] for cell in row):
        header = find_header([""] * (at + 1) + lines[at + 1 :])
        header.units = [unit or "mm" for unit in header.units]
        if "time" in header.roles:
            header.units[header.roles["time"]] = "s"
    elif first < len(rows) and names:
        header = _qualisys_columns(names, [*filter(any, rows[first:])], separator, first)
    else:
        raise InputError("there are no rows under the header")
    rates = (line[m.end() :] for line in lines[:first] if (m := _QUALISYS_RATE.match(line)))
    header.rate, header.likely_up = _rate_in(next(rates, "")), "z"
    return header


def _has_sections(lines: list[str]) -> bool:
    return any(_TITLE_LINE.fullmatch(line) for line in lines if line.lstrip(' "')[:1].isalpha())


def header_of(text: bytes) -> Header:
    lines = head_lines(text)
    for at, line in enumerate(lines):
        if match := _QUALISYS_NAMES.match(line):
            return _qualisys(lines, at, match[1])
    if _has_sections(lines) and (header := _nexus(text)):
        return header
    header = find_header(lines)
    if any(label.lower() in ("position", "rotation") for _, label in header.points):
        _take_motive_columns(header, _rows_above(lines, header))
    return header


def has_points(path: Path) -> bool:
    """Only in a table of several sections may the header lie far down."""
    with path.open("rb") as file:
        start = file.read(HEAD_BYTES)
    start = start.removeprefix(b"\xef\xbb\xbf")
    return bool(header_of(read_text(path) if _has_sections(head_lines(start)) else start).points)
