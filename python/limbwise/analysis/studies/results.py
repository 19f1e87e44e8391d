"""A study's output folder: its tables, its pages, and what it says of itself."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from limbwise._core import InputError
from limbwise.analysis.result_names import distinct
from limbwise.analysis.studies.cells import csv_line, unguarded
from limbwise.analysis.studies.entries import COLUMNS
from limbwise.analysis.studies.tables import TABLES, recording_line
from limbwise.analysis.studies.tasks import Member, Note
from limbwise.report.study import PAGE
from limbwise.support.extras import needs
from limbwise.support.json_data import write_json
from limbwise.support.outputs import Outputs, Paths, written_in
from limbwise.version import VERSION

if TYPE_CHECKING:
    from pandas import DataFrame

RECORDINGS, PARTICIPANTS, DESCRIPTION = "recordings", "participants", "study.json"
_HEAD = {"format": "limbwise-study", "version": 1}
_TEXT = ({*COLUMNS} | {"first_visit", "previous_visit"}) - {"visit_number", "date", "height"}
_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # Windows has no such files.
_LONGEST_NAME = 60


def page_names(participants: Iterable[str]) -> list[str]:
    """Paths below the output."""
    names = (re.sub(r"[^\w-]+", "_", name)[:_LONGEST_NAME] for name in participants)
    safe = distinct(name + "_" * bool(_DEVICES.fullmatch(name)) for name in names)
    return [f"{PARTICIPANTS}/{name}.html" for name in safe]


def outputs_in(folder: Path, pages: Sequence[str], inputs: Paths) -> Outputs:
    """All but the recordings' own folders. The page of someone who has left the study goes."""

    def places() -> Iterator[Path]:
        names = [PAGE, DESCRIPTION, *(f"{table}.csv" for table in TABLES), *pages]
        earlier = (
            n
            for n in written_in(folder, "study")
            if re.fullmatch(rf"{PARTICIPANTS}/[\w-]+\.html", n)
        )
        return map(folder.joinpath, dict.fromkeys([*names, *earlier]))

    return Outputs(folder, "study", places, inputs=[*inputs])


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8", "backslashreplace", "")


def write_tables(
    folder: Path,
    recordings: Sequence[Member],
    participants: Mapping[str, Note],
) -> None:
    """A note at a time, so that memory does not grow with the study. `participants` are by page."""
    columns = list(recordings[0].entry.cells)
    with ExitStack() as stack:
        files = {}
        for table, own in TABLES.items():
            file = (folder / f"{table}.csv").open("w", -1, "utf-8", "backslashreplace", "")
            files[table] = stack.enter_context(file)
            file.write(csv_line([*columns, *own]) + "\r\n")
        for entry, listed, note, measured in recordings:
            start = csv_line(entry.cells.values())
            lines = note.read()["lines"] if note else {}
            for table, own in (lines | {"recordings": [recording_line(listed, measured)]}).items():
                files[table].writelines(f"{start},{line}\r\n" for line in own)
        for page, note in participants.items():
            content = note.read()
            files["progress"].writelines(f"{line}\r\n" for line in content["lines"])
            write_text(folder / page, content["page"])
    about = {"limbwise": VERSION, "columns": columns, "tables": TABLES}
    write_json(_HEAD | about, folder / DESCRIPTION)


def read_table(folder: Path, table: str) -> "DataFrame":
    if not isinstance(table, str) or table not in TABLES:
        raise InputError(f"there is no table {table!r}; there are {', '.join(TABLES)}")
    with needs("notebook", "data frames"):
        import pandas as pd

    described = {}
    with suppress(OSError, ValueError, TypeError, RecursionError):
        described = dict(json.loads((folder / DESCRIPTION).read_bytes()))
    if not described.items() >= _HEAD.items():
        raise InputError(f"{folder} holds no study that this Limbwise can read; run it first")
    frame = pd.read_csv(
        folder / f"{table}.csv",
        dtype=dict.fromkeys(_TEXT, str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    ).rename(columns=unguarded)
    frame["date"] = pd.to_datetime(frame["date"])
    for name, column in frame.items():
        if not pd.api.types.is_numeric_dtype(column):
            changed = {
                v: unguarded(v) for v in column.unique() if isinstance(v, str) and v[0] == "'"
            }
            frame[name] = column.replace(changed) if changed else column
    return frame
