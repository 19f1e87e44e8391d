"""A study's recordings: who, when and what each is, and how it is to be analysed."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from limbwise._core import InputError
from limbwise.analysis.result_names import names_below
from limbwise.analysis.studies import cells
from limbwise.analysis.studies.manifest import Row, Sheet, height_unit, numbered_columns, roles_of
from limbwise.analysis.studies.visits import in_order
from limbwise.formats.kinds import is_input
from limbwise.formats.labels import listed
from limbwise.measures.catalogue import spelt
from limbwise.support.checks import error_prefix

#: Every table starts with these, and goes on with the manifest's other columns.
COLUMNS = (
    *("recording", "file", "participant", "visit", "visit_number", "date", "condition"),
    *("height", "exercise"),
)
_LABELS = ("participant", "visit", "condition")
_READERS: dict[str, Callable[[str], Any]] = {
    "person": cells.whole_number_in,
    "start": partial(cells.number_in, unit="s"),
    "end": partial(cells.number_in, unit="s"),
    "fps": partial(cells.number_in, unit="fps"),
    "rotate": cells.whole_number_in,
    "mirror": cells.truth_in,
    "focal": partial(cells.number_in, unit="px"),
    "layout": str,
    "image_size": cells.size_in,
}
_FILE_NAME = re.compile(r".*\.[^\W\d]\w{1,3}|.*\.3gp", re.IGNORECASE)


@dataclass
class Entry:
    """One recording."""

    #: Its row in every table, by the column's heading.
    cells: dict[str, str]
    #: Its file, and then those of further views.
    paths: list[Path]
    #: Such as "line 3"; empty if it was found in a folder.
    place: str = ""
    #: The values of the manifest's columns that say how to analyse it, by their roles.
    options: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    #: What a page calls its visit.
    label: str = ""
    #: Neither dates nor names put its participant's visits in order.
    is_order_assumed: bool = False

    @property
    def name(self) -> str:
        return self.cells["recording"]

    @property
    def participant(self) -> str:
        return self.cells["participant"]


def _path(root: Path, cell: str) -> Path:
    """A manifest may have been made on Windows."""
    path = root / cell
    return path if os.path.exists(path) else root / cell.strip('"').replace("\\", "/")


def _several(root: Path, cell: str) -> list[str]:
    parts = [cell] if os.path.exists(root / cell) else re.split(r"[;|\n]", cell)
    return [part.strip() for part in parts if not cells.is_blank(part.strip())]


class _Reader:
    """What holds for a whole sheet, by which its rows are read."""

    def __init__(self, sheet: Sheet) -> None:
        self.root, self.headings, self.roles = sheet.root, sheet.headings, roles_of(sheet.headings)
        self.rows = [row for row in sheet.rows if not cells.is_blank(self.cell(row, "file"))]
        # A column that says "front" or "side" is the user's own.
        self.views = [i for i in numbered_columns(self.headings, "view") if self._names_files(i)]
        if "static" in self.roles and not self._names_files(self.roles["static"]):
            del self.roles["static"]
        self.offsets = numbered_columns(self.headings, "offset") if self.views else []
        self.dates = self._dates()
        self.own = [i for i in range(len(self.headings)) if i not in map(self.roles.get, COLUMNS)]
        self._spellings: dict[tuple[str, str], str] = {}

    def cell(self, row: Row, role: str) -> str:
        return row.cells[self.roles[role]] if role in self.roles else ""

    def _names_files(self, column: int) -> bool:
        parts = (part for row in self.rows for part in _several(self.root, row.cells[column]))
        return any(_FILE_NAME.fullmatch(part) or is_input(_path(self.root, part)) for part in parts)

    def _dates(self) -> dict[str, str | None]:
        """Those of the column of dates; or, without one, of visits that are named by them."""
        if "date" in self.roles:
            with error_prefix(self.headings[self.roles["date"]]):
                return cells.dates_in(self.cell(row, "date") for row in self.rows)
        with suppress(InputError):
            return cells.dates_in(self.cell(row, "visit") for row in self.rows)
        return {}

    def _label(self, row: Row, role: str) -> str:
        """P01 and p01 are one participant, who is spelt as at first."""
        text = " ".join(self.cell(row, role).split())
        text = "" if cells.is_blank(text) and text.casefold() not in ("na", "nan", "none") else text
        folded = unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
        return self._spellings.setdefault((role, folded), text)

    def _options(self, row: Row) -> Iterator[tuple[str, Any]]:
        readers: dict[str, Callable[[str], Any]] = _READERS | {
            "height": lambda cell: cells.height_in(
                cell, height_unit(self.headings[self.roles["height"]])
            ),
            "exercise": str,
            "calibration": partial(_path, self.root),
            "static": partial(_path, self.root),
        }
        # Elsewhere it may be the camera's distance, or a jump's.
        if spelt(self.cell(row, "exercise"), ["walking speed"]):
            readers["distance"] = partial(cells.number_in, unit="m")
        for role, read in readers.items():
            if not cells.is_blank(cell := self.cell(row, role)) and cell.casefold() != "auto":
                with error_prefix(self.headings[self.roles[role]]):
                    yield role, read(cell)

    def _offsets(self, row: Row) -> list[float | None]:
        """One for each further view, or none."""
        groups = [_several(self.root, row.cells[i]) for i in self.offsets]
        views = [_several(self.root, row.cells[i]) for i in self.views]
        if len(groups) == len(views):
            groups = [own or ["auto"] * len(of) for own, of in zip(groups, views, strict=True)]
        parts = [part for group in groups for part in group]
        if parts and len(parts) != sum(map(len, views)):
            raise InputError("give an offset for each further view, with auto if it is not known")
        with error_prefix("offset"):
            return [None if part == "auto" else cells.number_in(part, "s") for part in parts]

    def entry(self, row: Row) -> Entry:
        files = [self.cell(row, "file")]
        files += [part for i in self.views for part in _several(self.root, row.cells[i])]
        dated = self.cell(row, "date" if "date" in self.roles else "visit")
        known = {role: self._label(row, role) for role in _LABELS}
        known |= {"file": files[0], "date": self.dates.get(dated) or ""}
        paths = [_path(self.root, file) for file in files]
        entry = Entry(dict.fromkeys(COLUMNS, "") | known, paths, row.place, error=row.error)
        try:
            entry.options |= self._options(row)
            entry.options["offsets"] = self._offsets(row)
            if "date" in self.roles and not (known["date"] or cells.is_blank(dated)):
                raise InputError(f"{dated!r} is not a date; write dates as YYYY-MM-DD")
        except InputError as error:
            entry.error = entry.error or str(error)
        for file, path in zip(files, paths, strict=True):
            if not (row.error or os.path.exists(path)):
                entry.error = f"{file} does not exist"
        entry.cells["exercise"] = entry.options.get("exercise", "")
        return entry


def _share_height(entries: list[Entry]) -> None:
    """A participant's one height need be given only once."""
    if len(heights := {entry.options.get("height") for entry in entries} - {None}) == 1:
        for entry in entries:
            entry.options.setdefault("height", *heights)


def occasion_of(entries: Iterable[Entry]) -> str:
    """What one participant's measures are followed over."""
    return "visit" if any(e.cells["visit"] or e.cells["date"] for e in entries) else "recording"


def _number_visits(entries: list[Entry]) -> None:
    """Of one participant. With no visits or dates, each condition's recordings count from 1."""
    days: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        days[entry.cells["visit"]] |= {entry.cells["date"]} - {""}
    dates = {}
    for entry in entries:
        visit, date = entry.cells["visit"], entry.cells["date"]
        if visit and len(days[visit]) == 1:
            (date,) = days[visit]
        visit = f"visit {visit}" if re.fullmatch(r"\d{1,3}", visit) else visit
        parts = [visit, date] if not visit or len(days[entry.cells["visit"]]) > 1 else [visit]
        entry.label = ", ".join(filter(None, parts)) or entry.name.rpartition("/")[2]
        dates[entry.label] = date
    labels, is_sure = in_order(dates)
    has_visits = occasion_of(entries) == "visit"
    series: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        series["" if has_visits else entry.cells["condition"]].append(entry)
    for own in series.values():
        ordered = filter({entry.label for entry in own}.__contains__, labels)
        numbers = {label: str(number) for number, label in enumerate(ordered, start=1)}
        for entry in own:
            entry.cells["visit_number"] = numbers[entry.label]
            entry.is_order_assumed = not is_sure


def by_participant(entries: list[Entry]) -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for entry in entries:
        if entry.participant:
            found[entry.participant].append(entry)
    return found


def entries_of(sheet: Sheet, taken: Collection[str], notes: list[str]) -> list[Entry]:
    """A column of the user's whose heading is `taken` by one of ours gets manifest_ before it."""
    reader = _Reader(sheet)
    if empty := [row.place for row in sheet.rows if cells.is_blank(reader.cell(row, "file"))]:
        notes.append(f"Passed over, as they name no file: {listed(empty)}.")
    if not (entries := [reader.entry(row) for row in reader.rows]):
        raise InputError("it lists no recording")
    names = names_below(sheet.root, [entry.paths[0] for entry in entries])
    for column in reader.own:
        heading = sheet.headings[column]
        while heading.casefold() in {*taken, *COLUMNS} or heading in entries[0].cells:
            heading = f"manifest_{heading}"
        values = cells.tidied([row.cells[column] for row in reader.rows])
        role = next((role for role, own in reader.roles.items() if own == column), "")
        for entry, value in zip(entries, values, strict=True):
            read = entry.options.get(role)
            entry.cells[heading] = str(read) if isinstance(read, float | int) else value
    for entry, name in zip(entries, names, strict=True):
        entry.cells["recording"] = name
    for own in by_participant(entries).values():
        _share_height(own)
        _number_visits(own)
    for entry in entries:
        entry.cells["height"] = str(entry.options.get("height", ""))
    if nameless := [entry.name for entry in entries if not entry.participant]:
        notes.append(f"On no page of progress, as they have no participant: {listed(nameless)}.")
    return entries
