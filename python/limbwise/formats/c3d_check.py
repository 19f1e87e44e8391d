"""A look at a C3D file's structure before ezc3d gets it, as damage can crash or hang that."""

import math
import os
import struct
from functools import partial
from typing import BinaryIO

from limbwise._core import InputError

#: Analog samples, or rotations of a segment, in one frame.
MOST_SUBFRAMES = 10_000
LONGEST_SHORT = 2**16 - 1
_BLOCK, _MAGIC, _DEC, _BIG_ENDIAN = 512, 0x50, 85, 86
_TEXT, _BYTE, _SHORT, _FLOAT = -1, 1, 2, 4
_ROTATION = 17 * 4  # bytes: a matrix and its reliability
#: Parameters of which a first value is taken unseen.
_SINGLE = {b"USED", b"RATE", b"GEN_SCALE", b"FRAMES", b"DATA_START", b"RATIO"}
#: Parameters whose two values are the halves of one number.
_FIELDS = (b"ACTUAL_START_FIELD", b"ACTUAL_END_FIELD")
#: By name, a parameter's number of values, and the first if it is a number.
_Group = dict[bytes, tuple[int, float]]


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise InputError(f"a damaged C3D file: {otherwise}")


def _number(content: bytes, at: int, kind: int, processor: int) -> float:
    if kind == _FLOAT and processor == _DEC:
        return struct.unpack("<f", content[at + 2 : at + 4] + content[at : at + 2])[0] / 4
    order = ">" if processor == _BIG_ENDIAN else "<"
    return struct.unpack_from(order + {_SHORT: "h", _FLOAT: "f"}.get(kind, "b"), content, at)[0]


def _unsigned(content: bytes, at: int, processor: int) -> int:
    return int(_number(content, at, _SHORT, processor)) % 2**16


def _groups(section: bytes) -> dict[bytes, _Group]:
    """Each record is a group or a parameter, and says where the next one starts."""
    names: dict[int, bytes] = {}
    groups: dict[int, _Group] = {}
    at, processor = 4, section[3]
    while name_size := abs(struct.unpack_from("b", section, at)[0]):
        group, name = struct.unpack_from(f"b{name_size}s", section, at + 1)
        link, name = at + 2 + name_size, name.partition(b"\0")[0]
        step = _unsigned(section, link, processor)
        end, shown = link + 2, ascii(name.decode(errors="replace"))
        _require(group != 0, f"{shown} is in no group")
        if group > 0:
            kind, rank = struct.unpack_from("bB", section, end)
            _require(kind in (_TEXT, _BYTE, _SHORT, _FLOAT) and rank <= 7, f"{shown} has no type")
            _require(kind != _TEXT or rank > 0, f"{shown} is text with no length")
            shape = struct.unpack_from(f"{rank}B", section, end + 2)
            count = math.prod(shape)
            _require(count > 0 or name not in _SINGLE, f"{shown} is empty")
            _require(math.prod(filter(None, shape)) <= len(section), f"{shown} is too large")
            first = _number(section, end + 2 + rank, kind, processor) if count else 0
            if name in _FIELDS and (kind, count) == (_SHORT, 2):
                first = first % 2**16 + _unsigned(section, end + 4 + rank, processor) * 2**16
            groups.setdefault(group, {})[name] = count, first
            end += 2 + rank + count * abs(kind)
        else:
            names[-group] = name
        end += 1 + struct.unpack_from("B", section, end)[0]
        _require(step == 0 or link + step == end, f"{shown} does not fit its record")
        if step == 0:
            break
        at = end
    return {name: groups.get(group, {}) for group, name in sorted(names.items(), reverse=True)}


def _value(groups: dict[bytes, _Group], group: bytes, name: bytes) -> float:
    return groups.get(group, {}).get(name, (0, 0))[1]


def _check_rotations(
    groups: dict[bytes, _Group], header: bytes, processor: int, size: int, rate: float
) -> None:
    """ezc3d adds rotations to every stated frame, whether it has read that frame or not."""
    value = partial(_value, groups)
    frames = min(_stated_frames(groups, header, processor), LONGEST_SHORT)
    frames = max(frames, value(b"POINT", b"FRAMES"))
    first_byte = (value(b"ROTATION", b"DATA_START") % 2**16 - 1) * _BLOCK
    if (segments := value(b"ROTATION", b"USED")) > 0:
        each = max(value(b"ROTATION", b"RATIO"), value(b"ROTATION", b"RATE") / rate, 1)
        end = first_byte + frames * each * segments * _ROTATION
        _require(first_byte > 0 and end <= size, "its rotations are cut off")
    if first_byte > size:
        return
    subframes = max(round(value(b"ANALOG", b"RATE") / rate), _unsigned(header, 18, processor))
    values = 4 * value(b"POINT", b"USED") + value(b"ANALOG", b"USED") * subframes
    scales, scale = groups[b"POINT"].get(b"SCALE", (0, 0))
    stored = size - (_unsigned(header, 16, processor) - 1) * _BLOCK
    needed = frames * values * (_SHORT if scales == 1 and scale > 0 else _FLOAT)
    _require(needed <= stored, "the frames before its rotations are cut off")


def _check_counts(groups: dict[bytes, _Group], header: bytes, processor: int, size: int) -> None:
    """ezc3d makes room for what these say, and indexes by them, before it reads a frame."""
    value = partial(_value, groups)
    if not value(b"POINT", b"USED") >= 1:
        raise InputError("it holds no markers")
    _require(_unsigned(header, 16, processor) > 1, "its frames start before its header ends")
    rate = value(b"POINT", b"RATE") or _number(header, 20, _FLOAT, processor) or math.inf
    for group in (b"ANALOG", b"ROTATION"):
        used, shown = value(group, b"USED"), group.decode()
        for subframes in (value(group, b"RATE") / rate, value(group, b"RATIO")):
            _require(0 <= subframes <= MOST_SUBFRAMES, f"{shown} has over 10,000 samples a frame")
            _require(0 <= used * max(subframes, 1) <= size, f"{shown} is larger than the file")
    for name in (b"SCALE", b"OFFSET"):
        parts = groups.get(b"ANALOG", {}).items()  # Past 255, values go on in SCALE2 and so on.
        count = sum(some for part, (some, _) in parts if part.rstrip(b"0123456789") == name)
        has_defaults = count == 0 and b"SHADOW" in groups
        is_whole = count >= value(b"ANALOG", b"USED") or has_defaults
        _require(is_whole, f"an analog channel has no {name.decode()}")
    if b"ROTATION" in groups:
        _check_rotations(groups, header, processor, size, rate)


def _stated_frames(groups: dict[bytes, _Group], header: bytes, processor: int) -> float:
    """Past 16 bits, programs state it in one of two other places."""
    first, last = (_unsigned(header, at, processor) for at in (6, 8))
    short = (_value(groups, b"POINT", b"FRAMES") or last - first + 1) % 2**16
    if short < LONGEST_SHORT:
        return short
    start, end = (_value(groups, b"TRIAL", name) for name in _FIELDS)
    return max(short, _value(groups, b"POINT", b"LONG_FRAMES"), end - start + 1)


def _ends_in_a_frame(file: BinaryIO, header: bytes, processor: int, size: int) -> bool:
    points, samples, start = (_unsigned(header, at, processor) for at in (2, 4, 16))
    value_size = _FLOAT if _number(header, 12, _FLOAT, processor) < 0 else _SHORT
    rest = (size - (start - 1) * _BLOCK) % max((4 * points + samples) * value_size, 1)
    if size % _BLOCK or rest >= _BLOCK:
        return rest > 0
    file.seek(size - rest)
    return any(file.read())  # Zeros fill the last block.


def check_c3d(file: BinaryIO) -> tuple[float, bool]:
    """Returns the number of frames that it states, and whether it ends inside one."""
    header = file.read(_BLOCK)
    if len(header) < _BLOCK or header[0] < 2 or header[1] != _MAGIC:
        raise InputError("not a C3D file")
    file.seek((header[0] - 1) * _BLOCK)
    # Some programs write more blocks than the 255 that the section can declare.
    section = file.read(4096 * _BLOCK)
    try:
        groups = _groups(section)
    except (struct.error, IndexError):
        raise InputError("the C3D file is cut off in its parameters") from None
    processor, size = section[3], file.seek(0, os.SEEK_END)
    _check_counts(groups, header, processor, size)
    stated = _stated_frames(groups, header, processor)
    return stated, _ends_in_a_frame(file, header, processor, size)
