"""C3D files: floating-point millimetres, Y up. ezc3d cannot write over 65,535 frames."""

import struct
from pathlib import Path

import numpy as np

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.body.skeleton import CONTACT_COLUMNS
from limbwise.formats.c3d.header import BLOCK, INTEL, LONGEST_SHORT, MAGIC
from limbwise.formats.export_metadata import first_c3d_frame, lifted_mark
from limbwise.formats.export_points import (
    FLOAT32_RANGE,
    are_feet_known,
    marker_positions,
    plain_names,
    require_within,
)
from limbwise.formats.resampling import evenly

_MILLIMETRES = 1000
_MAX_POINTS = 1000
_MAX_EVENTS = 255  # A parameter's size is one byte.
_POINTS_AT_ONCE = 1 << 16
#: By `Status`. A negative residual marks a gap, and 0 a point that was computed and not measured.
#: The last is camera 1 with the least residual.
_RESIDUALS = np.array([-1, 0, 0x101], np.float32)

_Value = str | int | float | list[str] | list[int] | list[float] | list[tuple[float, float]]


def _parameter(value: _Value) -> bytes:
    """Its type, its shape and its content."""
    items = value if isinstance(value, list) else [value]
    shape = [len(items)] if isinstance(value, list) else []
    if all(isinstance(item, str) for item in items):
        words = [str(item).encode() for item in items]
        width = max(map(len, words), default=0)
        kind, shape, content = -1, [width, *shape], b"".join(word.ljust(width) for word in words)
    elif isinstance(items[0], tuple):
        kind, shape, content = 4, [2, *shape], np.array(items, "<f4").tobytes()
    else:
        kind, code = (2, "H") if isinstance(items[0], int) else (4, "f")
        content = struct.pack(f"<{len(items)}{code}", *items)
    return struct.pack("b", kind) + bytes([len(shape), *shape]) + content


def _record(group: int, name: str, content: bytes = b"") -> bytes:
    link = struct.pack("<h", len(content) + 3)
    return struct.pack("bb", len(name), group) + name.encode() + link + content + b"\0"


def _section(groups: dict[str, dict[str, _Value]]) -> bytes:
    records = b""
    for number, (group, parameters) in enumerate(groups.items(), start=1):
        records += _record(-number, group)
        records += b"".join(_record(number, n, _parameter(v)) for n, v in parameters.items())
    blocks = (4 + len(records) + 2) // BLOCK + 1
    return (bytes([1, MAGIC, blocks, INTEL]) + records).ljust(blocks * BLOCK, b"\0")


def _foot_switches(rate: float) -> dict[str, _Value]:
    """Contacts are analog channels, since events are limited in number."""
    count = len(CONTACT_COLUMNS)
    return {
        "USED": count,
        "RATE": rate,
        "LABELS": CONTACT_COLUMNS,
        "DESCRIPTIONS": ["1 while planted"] * count,
        "UNITS": ["V"] * count,
        "SCALE": [1.0] * count,
        "OFFSET": [0] * count,
    }


def _events(motion: Motion, first: int, rate: float) -> dict[str, dict[str, _Value]]:
    """Where a foot's first end lands and its last one leaves, in the words of gait software."""
    if motion.contacts is None:
        return {}
    # Both are (time, side). The edge of a gap is no event.
    is_down = motion.contacts[:, :2] | motion.contacts[:, 2:]
    known = are_feet_known(motion).reshape(-1, 2, 2).sum(axis=1)
    frames, sides = np.nonzero((is_down[1:] != is_down[:-1]) & (known[1:] == known[:-1]))
    if not 0 < len(frames) <= _MAX_EVENTS:
        return {}
    lands = is_down[frames + 1, sides].tolist()
    events: dict[str, _Value] = {
        "USED": len(frames),
        "CONTEXTS": [("Left", "Right")[side] for side in sides],
        "LABELS": ["Foot Strike" if down else "Foot Off" for down in lands],
        "DESCRIPTIONS": [" "] * len(frames),
        "SUBJECTS": [" "] * len(frames),
        "TIMES": [divmod((first + frame) / rate, 60) for frame in frames.tolist()],
        "ICON_IDS": [1 if down else 2 for down in lands],
        "GENERIC_FLAGS": [0] * len(frames),
    }
    return {"EVENT": events}


def _head(motion: Motion, rate: float) -> bytes:
    names, start, frames = plain_names(motion.names), float(motion.times[0]), len(motion)
    mark, switches = lifted_mark(motion, " "), len(CONTACT_COLUMNS) * (motion.contacts is not None)
    first = first_c3d_frame(start, rate, frames)
    last = first + frames - 1
    point: dict[str, _Value] = {
        "USED": len(names),
        "FRAMES": min(frames, LONGEST_SHORT),
        "LONG_FRAMES": float(frames),
        "DATA_START": 0,
        "SCALE": -1.0,
        "RATE": rate,
        "UNITS": "mm",
        "X_SCREEN": "+X",
        "Y_SCREEN": "+Y",
    }
    for number, at in enumerate(range(0, len(names), 255), start=1):
        ending, labels = str(number) if number > 1 else "", names[at : at + 255]
        point |= {f"LABELS{ending}": labels, f"DESCRIPTIONS{ending}": [" "] * len(labels)}
    groups: dict[str, dict[str, _Value]] = {
        "LIMBWISE": {"TIMING": f"start={start!r} rate={rate!r} frames={frames}{mark}"},
        "POINT": point,
        "ANALOG": {"USED": 0, "RATE": 0.0, "GEN_SCALE": 1.0},
        "FORCE_PLATFORM": {"USED": 0},
        "TRIAL": {
            "ACTUAL_START_FIELD": [first, 0],
            "ACTUAL_END_FIELD": [last & LONGEST_SHORT, last >> 16],
        },
        "MANUFACTURER": {"SOFTWARE": "Limbwise"},
    }
    if switches:
        groups["ANALOG"] |= _foot_switches(rate)
    groups |= _events(motion, first, rate)
    point["DATA_START"] = data_start = 2 + len(_section(groups)) // BLOCK
    counts = (len(names), switches, first, min(last, LONGEST_SHORT), 0)
    header = struct.pack("<BB5HfHHf", 2, MAGIC, *counts, -1, data_start, switches > 0, rate)
    return header.ljust(BLOCK, b"\0") + _section(groups)


def write_c3d(motion: Motion, path: Path) -> None:
    if len(motion.names) > _MAX_POINTS:
        raise InputError(f"a C3D file can have up to {_MAX_POINTS} points")
    require_within(motion, FLOAT32_RANGE)
    motion, rate = evenly(motion)
    positions, status = marker_positions(motion), motion.status
    at_once = 1 + _POINTS_AT_ONCE // len(motion.names)
    with path.open("wb") as file:
        file.write(_head(motion, rate))
        for first in range(0, len(motion), at_once):
            rows = slice(first, first + at_once)
            # The four switches follow the points, and take as much room as one.
            width = len(motion.names) + (motion.contacts is not None)
            frames = np.empty((len(status[rows]), width, 4), "<f4")
            points = frames[:, : len(motion.names)]
            if motion.contacts is not None:
                frames[:, -1] = motion.contacts[rows]
            for axis in range(3):
                np.multiply(positions[rows, :, axis], _MILLIMETRES, out=points[..., axis])
            points[..., 3] = _RESIDUALS.take(status[rows])
            file.write(frames.data)
        # Some readers go on to the end of a long file, and would take its padding for frames.
        if len(motion) < LONGEST_SHORT:
            file.write(bytes(-file.tell() % BLOCK))
