"""Finding a CSV file's header, and what each column holds."""

import re
from dataclasses import dataclass, field
from itertools import zip_longest

from limbwise._core import InputError
from limbwise.body.skeleton import CONTACT_COLUMNS
from limbwise.formats.table_reader import SEPARATORS, cells_of

_CHANNELS = {"x": "x", "y": "y", "z": "z", "status": "status", "visibility": "visibility"}
_CHANNELS["margin"] = "margin"
_CHANNELS |= dict.fromkeys(("vis", "v"), "visibility")
_CHANNELS |= dict.fromkeys(("confidence", "conf", "likelihood", "score", "c"), "confidence")
_ANY = "|".join(_CHANNELS)
#: A segment of Plug-in Gait: its origin, its rotation vector in degrees, and its length.
_SEGMENT = {"tx": "x", "ty": "y", "tz": "z", "rx": "rx", "ry": "ry", "rz": "rz", "sx": "length"}
_GLUE = r"[\s_.:/\-]"
#: A label and a channel: left_knee_x, Knee.position.X or LKNEx; x_left_knee or x25.
_FORMS = [
    re.compile(rf"(?P<label>.*?)(?:{_GLUE}?pos(?:ition)?)?{_GLUE}{{0,3}}(?P<channel>{_ANY})", re.I),
    re.compile(rf"(?P<channel>{_ANY})(?:{_GLUE}+|(?=\d))(?P<label>.+)", re.I),
]
_INDEXED = re.compile(r"(.+?)\s?\[([0-3])\]")
_UNITS = "mm|cm|m|in|px|pixels?|norm|s|secs?|seconds|ms|msec|us|ns"
_WITH_UNIT = re.compile(rf"(.*?)(?:[\s_]|\s?[(\[])({_UNITS})[)\]]?", re.I)
_LONGEST_HEADING = 120
#: The headings of columns that are no coordinates, squeezed, with the preferred one first.
_ROLES = {
    "time": "time timestamp t seconds sec ms timems timestampms elapsed elapsedtime",
    "frame": "frame frameid frameidx frameindex framenumber framenum frameno frames field",
    "person": "person personid personidx personindex individual individuals track trackid poseid",
    "label": "landmarkname jointname keypointname landmark joint keypoint bodypart bodyparts"
    " marker name label landmarkid landmarkindex landmarkidx jointid keypointid point index id",
}


@dataclass
class Header:
    separator: str
    #: The first line under the header, from 0.
    end: int
    width: int
    #: For each person and label, the column of each channel. A long table has one, with no label.
    points: dict[tuple[str, str], dict[str, int]]
    #: The column of each key of `_ROLES` that the table has.
    roles: dict[str, int] = field(default_factory=dict)
    #: Each column's unit, or "".
    units: list[str] = field(default_factory=list)
    #: The columns of an export's four contact flags, if it has them all.
    contacts: list[int] = field(default_factory=list)
    rate: float | None = None
    first_row: str = ""
    #: Where the table ends in the text, if others follow.
    stop: int | None = None
    #: A capture system wrote it, with this axis up unless its user chose another.
    likely_up: str | None = None

    @property
    def is_long(self) -> bool:
        return list(self.points) == [("", "")]

    @property
    def is_export(self) -> bool:
        """Whether it has the columns that only Limbwise's joints.csv has."""
        return self.has("z") and (self.has("status") or self.has("margin"))

    def has(self, channel: str) -> bool:
        return any(channel in columns for columns in self.points.values())


def _gathered(keys: list[tuple[str, str, str] | None]) -> dict[tuple[str, str], dict[str, int]]:
    """From each column's person, label and channel to the points that have an x and a y."""
    points: dict[tuple[str, str], dict[str, int]] = {}
    for column, key in enumerate(keys):
        if key:
            points.setdefault(key[:2], {}).setdefault(_CHANNELS[key[2].lower()], column)
    for (_, label), columns in points.items():
        if "z" in columns and len({"x", "y"} & columns.keys()) == 1:
            raise InputError(f"{label} has a z column, but not both x and y")
    return {key: columns for key, columns in points.items() if {"x", "y"} <= columns.keys()}


def spread(cells: list[str], width: int) -> list[str]:
    """A name that is written once stands for the empty cells after it."""
    filled = [""]
    for cell in [*cells, *[""] * (width - len(cells))]:
        filled.append(cell or filled[-1])
    return filled[1:]


def _segments(names: list[str], headings: list[str]) -> dict[tuple[str, str], dict[str, int]]:
    """Each goes by its origin's label: LFEO for the femur LFE."""
    segments: dict[tuple[str, str], dict[str, int]] = {}
    for column, (name, heading) in enumerate(zip(names, headings, strict=False)):
        if channel := _SEGMENT.get(heading.lower()):
            segments.setdefault(("", f"{name}O"), {})[channel] = column
    return {key: columns for key, columns in segments.items() if len(columns) == len(_SEGMENT)}


def _indexed(headings: list[str]) -> list[tuple[str, str, str] | None]:
    """LKNE[0], LKNE[1] and LKNE[2], or the same from 1. A fourth makes them homogeneous."""
    matches = [_INDEXED.fullmatch(heading) for heading in headings]
    first = "0" if any(match and match[2] == "0" for match in matches) else "1"
    axes = dict(zip("0123"[int(first) :], "xyz", strict=False))
    return [("", m[1], axes[m[2]]) if m and m[2] in axes else None for m in matches]


def _header_at(rows: list[list[str]], separator: str, end: int) -> Header | None:
    """The header whose last row is the last of `rows`."""
    cells = [cell[:_LONGEST_HEADING] for cell in rows[-1]]
    with_units = [_WITH_UNIT.fullmatch(cell) for cell in cells]
    headings = [match[1] if match else cell for match, cell in zip(with_units, cells, strict=True)]
    units = [match[2].lower() if match else "" for match in with_units]
    over = [""] * len(cells)
    if sum(heading.lower() in ("x", "sx") for heading in headings) > 1 and len(rows) > 1:
        # Names stand above the channels, and in DeepLabCut's files people above the names.
        over, names = rows[-2], spread(rows[-2], len(cells))
        has_people = len(rows) > 2 and rows[-3][0].lower() == "individuals"
        people = spread(rows[-3] if has_people else [], len(cells))
        keys = zip(people, names, headings, strict=False)
        points = _gathered([key if key[2].lower() in _CHANNELS else None for key in keys])
        points |= _segments(names, headings)
    else:
        matches = ([form.fullmatch(heading) for heading in headings] for form in _FORMS)
        points = max(
            (_gathered([m and ("", m["label"], m["channel"]) for m in row]) for row in matches),
            key=len,
        )
        if not points and (points := _gathered(_indexed(headings))) and not headings[0]:
            over[0] = "time"  # as pandas writes a time series' index
        used = {headings[column] for columns in points.values() for column in columns.values()}
        seen: set[str] = set()
        for cell, heading in zip(cells, headings, strict=True):
            if heading in used and cell in seen:
                raise InputError(f"there are two columns {cell!r}")
            seen.add(cell)
    if not points:
        return None

    header = Header(separator, end, len(cells), points, units=units)
    squeezed = [
        re.sub(r"[\W_]", "", (own or above).lower())
        for own, above in zip_longest(headings, over[: len(cells)], fillvalue="")
    ]
    for role, choices in _ROLES.items():
        if choice := next((word for word in choices.split() if word in squeezed), None):
            header.roles[role] = squeezed.index(choice)
            if role == "time" and not units[header.roles[role]]:
                unit = "ms" if choice.endswith("ms") else "s" * choice.startswith("sec")
                units[header.roles[role]] = unit
    flags = [name.replace("_", "") for name in CONTACT_COLUMNS]
    if header.is_export and not header.is_long and set(flags) <= set(squeezed):
        header.contacts = [squeezed.index(flag) for flag in flags]
    if squeezed[0] == "coords":
        header.roles["frame"] = 0
    return header if not header.is_long or "label" in header.roles else None


def _take_unit_row(header: Header, lines: list[str]) -> None:
    """Angles and forces have an x and a y too, and their units show that they are no points."""
    rows = (cells_of(line.lower(), header.separator) for line in lines[header.end :])
    at, cells = next(((at, cells) for at, cells in enumerate(rows) if any(cells)), (0, []))
    units = [cell.strip("()[]-") for cell in cells]
    is_known = [bool(re.fullmatch(_UNITS, unit)) for unit in units]
    is_blank = any(cells) and not any(units)
    if (is_blank or any(is_known)) and not any(re.match(r"[+.,]?\d", unit) for unit in units):
        others = {column for column, unit in enumerate(units) if unit and not is_known[column]}
        header.points = {k: point for k, point in header.points.items() if point["x"] not in others}
        header.units = [a or b for a, b in zip_longest(header.units, units, fillvalue="")]
        header.end += at + 1


def find_header(lines: list[str]) -> Header:
    """The first line that names coordinates, whichever separator it has."""
    for at, line in enumerate(lines):
        if "x" not in line and "X" not in line and "[" not in line:
            continue
        for separator in filter(line.__contains__, SEPARATORS):
            rows = (cells_of(above, separator) for above in lines[max(at - 8, 0) : at])
            own = cells_of(line.lstrip("#"), separator)
            if header := _header_at([*filter(any, rows), own], separator, at + 1):
                _take_unit_row(header, lines)
                header.first_row = "".join(lines[header.end : header.end + 1])
                if header.points:
                    return header
    raise InputError(
        "no header names coordinates, as left_knee_x and left_knee_y do, or landmark, x and y"
    )
