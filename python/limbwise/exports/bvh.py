"""Biovision hierarchies, in centimetres.

BVH has no missing values, so a bone waits through a gap. One further bone, which barely turns,
tells the truth: each decimal of its angles is the status of one joint.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise._core.formats import CellKind
from limbwise.arrays import Floats
from limbwise.columns import Column
from limbwise.exports.preparing import require_within
from limbwise.exports.rig import BODY_BONES, Bone, bones_of, tip_of
from limbwise.exports.timing import evenly
from limbwise.formats.capture import frame_times
from limbwise.formats.options import DEFAULTS
from limbwise.formats.table import read_rows
from limbwise.formats.text import read_text
from limbwise.motion import JOINTS, Motion, Status
from limbwise.rows import write_rows
from limbwise.skeleton import is_lifted, unknown_margins

_CENTIMETRES = 100
_STATUS_BONE = "LimbwiseStatus"
#: The digit of a joint that the motion does not have.
_ABSENT = 3
_DIGITS = 6
_WORTHS = 10 ** np.arange(_DIGITS - 1, -1, -1)
#: Names that would confuse a reader: the format's words, and what End Sites go by.
_RESERVED = ("hierarchy", "root", "joint", "end", "site", "offset", "channels", "motion", "frames")
_RESERVED_TIPS = tuple(f"{name}_End" for name in BODY_BONES)
_MOVES = ["Xposition", "Yposition", "Zposition"]
_TURNS = ["Zrotation", "Xrotation", "Yrotation"]


def _offset(metres: Floats) -> str:
    return "OFFSET " + " ".join(f"{value:.4f}" for value in metres * _CENTIMETRES + 0.0)


def _node(
    name: str, offset: Floats, channels: list[str], inner: list[str], tip: Floats
) -> list[str]:
    inner = inner or ["End Site", "{", f"\t{_offset(tip)}", "}"]
    lines = [_offset(offset), f"CHANNELS {len(channels)} {' '.join(channels)}", *inner]
    return [name, "{", *(f"\t{line}" for line in lines), "}"]


def _status_names(joints: int) -> list[str]:
    count = -(-joints // (3 * _DIGITS))
    return [f"{_STATUS_BONE}{number if number > 1 else ''}" for number in range(1, count + 1)]


def _status_node(name: str, lifted: bool) -> list[str]:
    """Its length tells whether the motion was lifted."""
    return _node(f"JOINT {name}", np.zeros(3), _TURNS, [], np.array([0, 0, -0.01 * (1 + lifted)]))


def _status_angles(motion: Motion, extras: list[int]) -> Floats:
    """The digits of `JOINTS` come first, then those of the extra points in the file's order."""
    columns = [motion.names.index(name) if name in motion.names else -1 for name in JOINTS] + extras
    columns += [-1] * (-len(columns) % (3 * _DIGITS))
    digits = np.pad(motion.status, ((0, 0), (0, 1)), constant_values=_ABSENT)[:, columns]
    return digits.reshape(len(motion), -1, _DIGITS) @ (_WORTHS / 10**_DIGITS)


def _rest_offset(bone: Bone) -> Floats:
    """Readers tell from the first frame that position channels replace the offset."""
    if len(bone.shifts) and (bone.shifts[0] - bone.offset / 2) @ bone.offset <= 1e-8:
        return bone.shifts[0]
    return bone.offset


def write_bvh(motion: Motion, path: Path, rigid: bool) -> None:
    require_within(motion, 1e6)
    motion, rate = evenly(motion)
    status_names = _status_names(len({*motion.names, *JOINTS}))
    bones = bones_of(motion, rigid, (*status_names, *_RESERVED, *_RESERVED_TIPS))
    curves = iter(formats.cardan_curves([bone.turns for bone in bones if len(bone.turns)]))
    still = np.broadcast_to(0.0, (len(motion), 3))
    blocks: list[tuple[Column, int]] = []
    channels = []
    for bone in bones:
        if len(bone.shifts):
            blocks.append((bone.shifts * _CENTIMETRES, 3))
        order, angles = next(curves) if len(bone.turns) else ([2, 0, 1], still)
        blocks.append((angles, 4 if len(bone.turns) else 1))
        moves = _MOVES if len(bone.shifts) else []
        channels.append(moves + [f"{'XYZ'[axis]}rotation" for axis in order])
    extras = [
        bone.joint for bone in bones if bone.joint is not None and bone.name not in BODY_BONES
    ]
    blocks.append((_status_angles(motion, extras), _DIGITS))

    inner: list[list[str]] = [[] for _ in bones]
    inner[0] = [line for name in status_names for line in _status_node(name, is_lifted(motion))]
    for index, bone in reversed(list(enumerate(bones))[1:]):
        offset, tip = _rest_offset(bone), tip_of(bone)
        inner[bone.parent][:0] = _node(
            f"JOINT {bone.name}", offset, channels[index], inner[index], tip
        )
    root = _node(f"ROOT {bones[0].name}", np.zeros(3), channels[0], inner[0], np.zeros(3))
    lines = ["HIERARCHY", *root, "MOTION", f"Frames: {len(motion)}", f"Frame Time: {1 / rate:.12f}"]
    with path.open("wb") as file:
        file.write("\n".join([*lines, ""]).encode())
        write_rows(file, blocks, " ")


def _read_digits(text: bytes, count: int) -> NDArray[np.uint8]:
    """(time, digit) of the last `count` channels."""
    start = text.find(b"\n", text.find(b"\nFrame Time:") + 1) + 1
    end = text.find(b"\n", start)
    width = len(text[start : end if end > 0 else None].split())
    kinds = dict.fromkeys(range(width - count, width), CellKind.NUMBER)
    if width < count:
        raise InputError(f"its first frame lacks the channels of {_STATUS_BONE}")
    rows = read_rows(text, text.count(b"\n", 0, start), " ", width, kinds)
    fits = (rows.values >= 0) & (rows.values < 1)
    numbers = np.round(np.where(fits, rows.values, 0) * 10**_DIGITS).astype(np.int32)
    digits = (numbers[..., None] // _WORTHS.astype(np.int32) % 10).reshape(len(numbers), -1)
    rows.require(fits.all(axis=1) & (digits <= _ABSENT).all(axis=1), f"{_STATUS_BONE} has turned")
    return digits.astype(np.uint8)


def read_own_bvh(path: Path, start: bytes) -> Motion | None:
    """None unless the file has its status bone exactly as it was written."""
    if not start.startswith(b"HIERARCHY\nROOT Hips\n{\n\tOFFSET 0.0000 0.0000 0.0000\n"):
        return None
    text = read_text(path)
    captured, lifted = (
        "\n\t".join(_status_node(_STATUS_BONE, kind)).encode() in text[: text.find(b"\nMOTION\n")]
        for kind in (False, True)
    )
    if not (captured or lifted):
        return None
    bvh = formats.Bvh(text)
    labels = bvh.names
    first_status = labels.index(_STATUS_BONE) if _STATUS_BONE in labels else 0
    places = dict.fromkeys(JOINTS, -1)
    for place, label in enumerate(labels[:first_status]):
        is_tip = place > 0 and label == f"{labels[place - 1]}_End"
        if not is_tip and (name := BODY_BONES.get(label, label)):
            places[name] = place
    status_names = _status_names(len(places))
    if labels[first_status::2] != status_names:
        return None
    digits = _read_digits(text, 3 * len(status_names))[:, : len(places)]
    if len(digits) != bvh.frames:
        return None
    kept = digits[0] != _ABSENT
    positions = bvh.locate(np.array([*places.values()])[kept].tolist()) / _CENTIMETRES
    status = digits[:, kept] % _ABSENT * ~np.isnan(positions[..., 0])
    positions[status == Status.MISSING] = np.nan
    rate = 1 / bvh.frame_time if bvh.frame_time else None
    times = frame_times(np.arange(bvh.frames, dtype=np.float64), rate, DEFAULTS)
    margins = unknown_margins(positions, lifted)
    return Motion(positions, np.array([*places])[kept], times, status=status, margins=margins)
