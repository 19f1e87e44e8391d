"""A CSV file's points, from a wide table (a row a pose) or a long one (a row a point)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from limbwise._core import InputError
from limbwise._core.formats import CellKind
from limbwise.formats.csv.header import Header
from limbwise.formats.csv.producers import header_of
from limbwise.formats.options import ReadOptions
from limbwise.formats.table_reader import Rows, read_rows
from limbwise.formats.text_reader import read_text
from limbwise.support.arrays import Floats

_SECONDS = {"ms": 1e-3, "msec": 1e-3, "us": 1e-6, "ns": 1e-9}


@dataclass(frozen=True)
class PointTable:
    """Poses, each of one person in one frame."""

    header: Header
    labels: list[str]
    #: By channel, (pose, label). Under "contact" are an export's flags, (pose, 4).
    channels: dict[str, Floats]
    words: list[str]
    #: For each pose, seconds if `is_timed`, or else its frame's number.
    stamps: Floats
    is_timed: bool
    #: For each pose, whose it is.
    people: Floats

    def stacked(self, *channels: str) -> Floats:
        return np.stack([self.channels[channel] for channel in channels], axis=-1)


def _seconds(times: Floats, unit: str) -> Floats | None:
    """None if the column has no unit and its steps suit neither seconds nor milliseconds."""
    steps = np.diff(np.unique(times))
    step = float(np.median(steps)) if len(steps) and not unit else 0
    if step == 1 or step > 500:
        return None
    scale = 1e-3 if step >= 2 else _SECONDS.get(unit, 1)
    is_date = times.min() * scale > 1e8
    return (times - times.min() * is_date) * scale


def _stamps(header: Header, rows: Rows, options: ReadOptions) -> tuple[Floats, bool]:
    given = {
        role: rows.column(column)
        for role in ("time", "frame")
        if (column := header.roles.get(role)) is not None
        and not np.isnan(rows.column(column)).all()
    }
    if "time" in given:
        rows.require(~np.isnan(given["time"]), "the time is missing")
        unit = header.units[header.roles["time"]] or "s" * header.is_export
        if (seconds := _seconds(given["time"], unit)) is not None:
            return seconds, True
        if options.fps is None:
            raise InputError(
                "the time column's unit is unclear; name it time_s, time_ms, time_us or time_ns,"
                " or give --fps"
            )
    if "frame" in given:
        rows.require(~np.isnan(given["frame"]), "the frame number is missing")
        return given["frame"], False
    if header.is_long or "person" in header.roles:
        if "time" not in given:
            raise InputError("it has no column frame or time")
        return np.unique(given["time"], return_inverse=True)[1].astype(np.float64), False
    return np.arange(len(rows.lines), dtype=np.float64), False


def _channel(header: Header, rows: Rows, name: str) -> Floats:
    """(row, point). A point without the channel is NaN."""
    points = header.points.values()
    values = rows.columns([point.get(name, point["x"]) for point in points])
    values[:, [name not in point for point in points]] = np.nan
    return values


def _gather_long(table: PointTable, rows: Rows) -> PointTable:
    codes = rows.column(table.header.roles["label"])
    named = ~np.isnan(codes)
    rows.require(named | np.isnan(table.channels["x"][:, 0]), "the point has no name")
    used, label_of = np.unique(codes[named].astype(int), return_inverse=True)
    keys, pose_of = np.unique(table.stamps + 1j * table.people, return_inverse=True)
    if len(keys) * len(used) > 100 * len(codes):
        raise InputError("its frames have hardly any of their points' names in common")
    slots = pose_of[named] * len(used) + label_of
    once = np.ones(len(codes), bool)
    once[named] = np.bincount(slots)[slots] == 1
    rows.require(once, "its frame has this point twice; several people need a column person")
    channels = {}
    for name, values in table.channels.items():
        channels[name] = np.full((len(keys), len(used)), np.nan)
        channels[name].reshape(-1)[slots] = values[named, 0]
    labels = [rows.words[code] for code in used]
    return PointTable(
        table.header, labels, channels, rows.words, keys.real, table.is_timed, keys.imag
    )


def _split_people(table: PointTable) -> PointTable:
    """For a wide table with the same points once for each person."""
    owners = [person for person, _ in table.header.points]
    people, labels = (list(dict.fromkeys(names)) for names in (owners, table.labels))
    if len(people) * len(labels) > 100 * len(owners):
        raise InputError("its individuals have hardly any body parts in common")
    person_of, label_of = ({name: i for i, name in enumerate(ns)} for ns in (people, labels))
    places = [person_of[p] for p in owners], [label_of[label] for label in table.labels]
    channels = {}
    for name, values in table.channels.items():
        spread = np.full((len(values), len(people), len(labels)), np.nan)
        spread[:, *places] = values
        channels[name] = spread.reshape(-1, len(labels))
    words = table.words + people
    whose = np.tile(np.arange(len(table.words), len(words), dtype=np.float64), len(table.stamps))
    stamps = table.stamps.repeat(len(people))
    return PointTable(table.header, labels, channels, words, stamps, table.is_timed, whose)


def read_point_table(path: Path, options: ReadOptions) -> PointTable:
    text = read_text(path)
    header = header_of(text)
    is_word = {"status", "person", "label"}
    coordinates = [entry for point in header.points.values() for entry in point.items()]
    kinds = {
        column: CellKind.WORD if name in is_word else CellKind.NUMBER
        for name, column in (*header.roles.items(), *coordinates)
    }
    kinds |= dict.fromkeys(header.contacts, CellKind.NUMBER)
    rows = read_rows(text[: header.stop], header.end, header.separator, header.width, kinds)
    # A frame with nobody in it may end before its first coordinate.
    columns = [column for _, column in coordinates]
    rows.require(
        (rows.widths > max(columns)) | (rows.widths <= min(columns)),
        f"the row is cut off: it needs {max(columns) + 1} cells",
    )
    stamps, is_timed = _stamps(header, rows, options)
    people = np.full(len(stamps), -1.0)
    if "person" in header.roles:
        people = np.nan_to_num(rows.column(header.roles["person"]), nan=-1)
    elif not header.is_long:
        rows.require(np.diff(stamps) > 0, "its time or frame is not after that of the row before")
    channels = {name: _channel(header, rows, name) for name in dict(coordinates)}
    labels = [label for _, label in header.points]
    table = PointTable(header, labels, channels, rows.words, stamps, is_timed, people)
    if header.is_long:
        return _gather_long(table, rows)
    if any(person for person, _ in header.points):
        return _split_people(table)
    if header.contacts:
        channels["contact"] = rows.columns(header.contacts)
    return table
