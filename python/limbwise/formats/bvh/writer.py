"""Biovision hierarchies, in centimetres.

BVH has no missing values, so a bone waits through a gap. One further bone, which barely turns,
tells the truth: each decimal of its angles is the status of one joint. Four more turn by a
degree while a heel or toe is planted.
"""

from pathlib import Path

import numpy as np

from limbwise._core import formats
from limbwise.body.motion import JOINTS, Motion
from limbwise.body.skeleton import is_lifted
from limbwise.body.tables import Column
from limbwise.formats.export_metadata import (
    ABSENT,
    BODY_BONES,
    CONTACT_BONES,
    STATUS_BONE,
    STATUS_CHANNELS,
    STATUS_DIGITS,
    STATUS_LENGTH,
)
from limbwise.formats.export_points import require_within
from limbwise.formats.export_rig import Bone, bones_of, tip_of
from limbwise.formats.resampling import evenly
from limbwise.formats.text_writer import write_rows
from limbwise.support.arrays import Floats

_CENTIMETRES = 100
_PLACE_VALUES = 10 ** np.arange(STATUS_DIGITS - 1, -1, -1)
#: Names that would confuse a reader: the format's words, and what End Sites go by.
_RESERVED = ("hierarchy", "root", "joint", "end", "site", "offset", "channels", "motion", "frames")
_RESERVED_TIPS = tuple(f"{name}_End" for name in BODY_BONES)
_MOVES = ["Xposition", "Yposition", "Zposition"]


def _offset(metres: Floats) -> str:
    return "OFFSET " + " ".join(f"{value:.4f}" for value in metres * _CENTIMETRES + 0.0)


def _node(
    name: str, offset: Floats, channels: list[str], inner: list[str], tip: Floats
) -> list[str]:
    inner = inner or ["End Site", "{", f"\t{_offset(tip)}", "}"]
    lines = [_offset(offset), f"CHANNELS {len(channels)} {' '.join(channels)}", *inner]
    return [name, "{", *(f"\t{line}" for line in lines), "}"]


def _status_names(joints: int) -> list[str]:
    count = -(-joints // (3 * STATUS_DIGITS))
    return [f"{STATUS_BONE}{number if number > 1 else ''}" for number in range(1, count + 1)]


def _signal_node(name: str, length: float) -> list[str]:
    return _node(f"JOINT {name}", np.zeros(3), STATUS_CHANNELS, [], np.array([0, 0, -length]))


def _status_angles(motion: Motion, extras: list[int]) -> Floats:
    """The digits of `JOINTS` come first, then those of the extra points in the file's order."""
    columns = [motion.names.index(name) if name in motion.names else -1 for name in JOINTS] + extras
    columns += [-1] * (-len(columns) % (3 * STATUS_DIGITS))
    digits = np.pad(motion.status, ((0, 0), (0, 1)), constant_values=ABSENT)[:, columns]
    return digits.reshape(len(motion), -1, STATUS_DIGITS) @ (_PLACE_VALUES / 10**STATUS_DIGITS)


def _rest_offset(bone: Bone) -> Floats:
    """Readers tell from the first frame that position channels replace the offset."""
    if len(bone.shifts) and (bone.shifts[0] - bone.offset / 2) @ bone.offset <= 1e-8:
        return bone.shifts[0]
    return bone.offset


def write_bvh(motion: Motion, path: Path, rigid: bool) -> None:
    require_within(motion, 1e6)
    motion, rate = evenly(motion)
    status_names = _status_names(len({*motion.names, *JOINTS}))
    bones = bones_of(motion, rigid, (*status_names, *CONTACT_BONES, *_RESERVED, *_RESERVED_TIPS))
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
    inner: list[list[str]] = [[] for _ in bones]
    if motion.contacts is not None:
        for name, is_planted in zip(CONTACT_BONES, motion.contacts.T, strict=True):
            blocks += [(is_planted.astype(np.float64), 0), (still[:, 1:], 0)]
            inner[0] += _signal_node(name, STATUS_LENGTH)
    blocks.append((_status_angles(motion, extras), STATUS_DIGITS))
    length = STATUS_LENGTH * (1 + is_lifted(motion))  # It tells whether the motion was lifted.
    inner[0] += [line for name in status_names for line in _signal_node(name, length)]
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
