"""A manifest: a table with a row for each recording, as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from limbwise._core import InputError
from limbwise.analysis.studies.cells import unguarded, unit_of_length
from limbwise.formats.table_reader import HEAD_LINES
from limbwise.formats.text_reader import read_text
from limbwise.support.files import reading

MAX_BYTES, MAX_ROWS, MAX_COLUMNS = 16 << 20, 100_000, 500
_SEPARATORS = ",;\t|"
#: The headings that mean something, in their letters alone. Each takes the first that it finds.
_ROLES = {
    "file": "file filename filepath videofile videofilename videopath path video recording files",
    "participant": "participant participantid subject subjectid patient patientid athlete person",
    "visit": "visit session timepoint",
    "date": "date visitdate sessiondate testdate recordingdate",
    "condition": "condition",
    "height": "height bodyheight stature",
    "exercise": "exercise",
    "image_size": "imagesize",
    "static": "static statictrial staticfile",
    **{name: name for name in ("distance", "person", "start", "end", "fps", "rotate", "mirror")},
    **{name: name for name in ("focal", "calibration", "layout")},
}
#: Units that may follow a heading, besides a height's.
_UNITS = {"distance": "m", "start": "s", "end": "s", "focal": "px", "rotate": "deg", "offset": "s"}


class Row(NamedTuple):
    #: Such as "line 3", or nothing for a row that no table holds.
    place: str
    cells: list[str]
    #: What is wrong with it.
    error: str | None = None


@dataclass(frozen=True)
class Sheet:
    #: The folder that its paths start from.
    root: Path
    headings: list[str]
    #: Each has a cell for each heading.
    rows: list[Row]


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", heading.casefold())


def height_unit(heading: str) -> str | None:
    return unit_of_length(_words(heading)[-1])


def _letters(heading: str) -> str:
    """Without its unit, as in "Height (cm)", or the pattern of its dates."""
    words = _words(heading)
    while words[1:] and (
        words[-1] == _UNITS.get(words[0])
        or (words[0] == "date" and set(words[-1]) <= set("dmy"))
        or (words[0] in ("height", "body", "stature") and unit_of_length(words[-1]))
    ):
        words.pop()
    return "".join(words)


def roles_of(headings: Sequence[str]) -> dict[str, int]:
    """The column that plays each role."""
    free, roles = {_letters(heading): column for column, heading in enumerate(headings)}, {}
    for role, names in _ROLES.items():
        if name := next(filter(free.__contains__, names.split()), None):
            roles[role] = free.pop(name)
    return roles


def numbered_columns(headings: Sequence[str], name: str) -> list[int]:
    """Those such as view, view 2 and views."""
    pattern = re.compile(rf"(further)?{name}s?\d*")
    return [i for i, heading in enumerate(headings) if pattern.fullmatch(_letters(heading))]


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each one that is not empty, with the line on which it starts."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [unguarded(cell.strip()) for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}") from None


def _header(text: str) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the row near the top that names the most roles."""
    best, found = (0, 0), None
    for separator in _SEPARATORS:
        with suppress(InputError):
            for line, cells in islice(_rows(text, separator), HEAD_LINES):
                roles = roles_of(cells[: MAX_COLUMNS + 1])
                if "file" in roles and (rank := (len(roles), -line)) > best:
                    best, found = rank, (separator, line, cells)
    if found is None:
        raise InputError("it is not a manifest: no row near its top has the heading file")
    return found


def _checked(line: int, cells: list[str], width: int, separator: str) -> Row:
    # A quote that is never closed takes in the rows after it, and they would be lost unseen.
    for cell in cells:
        if any(part.count(separator) >= max(width - 1, 1) for part in cell.splitlines()[1:]):
            raise InputError(f'line {line}: a quote (") is opened and not closed')
    error = None
    if any(cells[width:]):
        error = f"it has more cells than the header; a cell that holds {separator!r} needs quotes"
    return Row(f"line {line}", (cells + [""] * width)[:width], error)


def _sheet(text: str, root: Path) -> Sheet:
    separator, top, header = _header(text)
    if len(header) > MAX_COLUMNS:
        raise InputError(f"it has over {MAX_COLUMNS} columns")
    below = (
        _checked(line, cells, len(header), separator)
        for line, cells in _rows(text, separator)
        if line > top and cells != header and not (cells[0][:1] == "#" and not any(cells[1:]))
    )
    if len(rows := list(islice(below, MAX_ROWS + 1))) > MAX_ROWS:
        raise InputError(f"it has over {MAX_ROWS:,} rows")
    used = [i for i, name in enumerate(header) if name or any(row.cells[i] for row in rows)]
    headings = [" ".join(header[i].split()) or f"column_{i + 1}" for i in used]
    letters = [_letters(heading) or heading for heading in headings]
    for column, heading in enumerate(headings):
        has_role = bool(roles_of([heading]))
        if heading in headings[:column] or (has_role and letters[column] in letters[:column]):
            raise InputError(f"line {top}: two columns are called {heading!r}; rename one")
    return Sheet(root, headings, [row._replace(cells=[row.cells[i] for i in used]) for row in rows])


def read_manifest(path: Path) -> Sheet:
    with reading(path):
        try:
            text = read_text(path, MAX_BYTES).decode()
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"line {line} is not UTF-8 text; save it as CSV UTF-8") from None
        return _sheet(text, path.parent)
