"""Bytes as edits to an archive or a library, whose checksums would turn plain byte flips away.

Every five bytes make one edit to a sound original.
"""

import io
import sqlite3
import struct
import warnings
import zipfile
from contextlib import closing, suppress

import numpy as np

NUMBERS = (0, 1, -1, 2, 3, 8, 255, 10**4, 10**6, 2**31 - 1, 2**31, 2**49, 2**63 - 1, -(2**63))
VALUES = (*NUMBERS, 0.5, 1e-30, 1e-320, 1e30, 1e308, -1e308, np.inf, -np.inf, np.nan, "", "a", "1")
TYPES = ("f2", "f4", ">f8", "g", "c16", "i1", ">i4", "u8", "?", "U3", "S3", "m8[s]", "V8", "f8,f8")


def pick(choices, number):
    return choices[number % len(choices)]


def edits_in(data):
    return struct.iter_unpack("<BBBH", data[: min(len(data) // 5, 8) * 5])


def _with_cell(array, value, place):
    array = array.copy()
    array.flat[place % array.size] = value
    return array


_CHANGES = (
    lambda array, how, place: _with_cell(array, pick(VALUES, how), place),
    lambda array, how, place: np.full_like(array, pick(VALUES, how)),
    lambda array, how, place: +array * pick(VALUES[:20], how),  # The plus refuses text.
    lambda array, how, place: np.array(pick(VALUES, how)),
    lambda array, how, place: array.astype(pick(TYPES, how)),
    lambda array, how, place: array.take(range(place % 20), how % array.ndim, mode="wrap"),
    lambda array, how, place: pick((array.T, array[None], array[..., None], array.ravel()), how),
    lambda array, how, place: array[0],
    lambda array, how, place: array[::-1],
)


def _stored(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return bytearray(stream.getvalue())


def edited_archive(original, data):
    arrays, flips = {name: np.array(value) for name, value in original.items()}, []
    names = list(arrays)
    for entry, kind, how, place in edits_in(data):
        name, kind = pick(names, entry), kind % (len(_CHANGES) + 2)
        if kind == len(_CHANGES):
            arrays.pop(name, None)
        elif kind > len(_CHANGES):
            flips.append((name, place, how))
        else:
            with suppress(Exception), warnings.catch_warnings(action="ignore"):  # It may not fit.
                arrays[name] = _CHANGES[kind](arrays[name], how, place)
    entries = {name: _stored(array) for name, array in arrays.items()}
    for name, place, byte in flips:
        if name in entries:
            entries[name][place % len(entries[name])] = byte
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in entries.items():
            archive.writestr(f"{name}.npy", bytes(content))
    return stream.getvalue()


def edit_library(folder, data):
    """Changes cells of the catalogue, and then bytes of any file."""
    files, flips = sorted(path for path in folder.rglob("*") if path.is_file()), []
    with closing(sqlite3.connect(folder / "catalogue.sqlite", isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        ).fetchall()
        for entry, kind, how, place in edits_in(data):
            if kind % 2:
                flips.append((pick(files, entry), place, how))
                continue
            table, column = pick(columns, entry)
            rows = "" if place % 3 == 0 else f"WHERE rowid = {place % 4}"
            value = pick((*VALUES, None, b"\xff", 16, 32, 64), how)
            with suppress(sqlite3.Error):
                database.execute(f"UPDATE {table} SET {column} = ? {rows}", [value])
    for path, place, byte in flips:
        content = bytearray(path.read_bytes())
        content[place % len(content)] = byte
        path.write_bytes(content)
