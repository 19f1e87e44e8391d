"""What an exported BVH file's status and contact bones still tell, or else its held bones."""

import math
import re
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from limbwise._core import formats
from limbwise._core.formats import CellKind
from limbwise.body.motion import JOINTS, Status
from limbwise.formats.export_metadata import (
    ABSENT,
    BODY_BONES,
    CONTACT_BONES,
    STATUS_BONE,
    STATUS_CHANNELS,
    STATUS_DIGITS,
    STATUS_LENGTH,
    Marks,
)
from limbwise.formats.options import ReadOptions
from limbwise.formats.rigs import map_rig
from limbwise.formats.table_reader import read_rows
from limbwise.support.arrays import Floats

_STATUS_NAME = re.compile(rf"(.*){STATUS_BONE}\d*", re.IGNORECASE)
_FRAME_TIME = re.compile(rb"time\s*:\s*\S+", re.IGNORECASE)
_TURNS = [channel.lower().encode() for channel in STATUS_CHANNELS]
_JOINT_AT = {bone.lower(): joint for bone, joint in BODY_BONES.items()}
#: By the number that an angle's decimals make, three at a time.
_DIGITS_OF = (np.arange(1000)[:, None] // [100, 10, 1] % 10).astype(np.uint8)
#: The digit of a point whose status the file no longer has.
_LOST = ABSENT + 1


@dataclass
class _Node:
    parent: int
    #: The words between its brace and the next one.
    words: list[bytes]
    #: The column of each channel. An End Site has none.
    columns: dict[bytes, int] = field(default_factory=dict)


class _Hierarchy:
    """Where each bone's channels are, in a file that the core has found to be sound."""

    def __init__(self, text: bytes) -> None:
        timing = _FRAME_TIME.search(text, text.rfind(b"}"))
        head = text[: timing.end() if timing else 0]
        self._text, self._first_line = text, 1 + head.count(b"\n" if b"\n" in text else b"\r")
        self.bones: list[_Node] = []
        self._width, current = 0, -1
        for part in head[head.lower().find(b"hierarchy") :].lower().split(b"{")[1:]:
            self.bones.append(bone := _Node(current, part.split()))
            if b"channels" in bone.words:
                for word in bone.words[bone.words.index(b"channels") + 2 :][:6]:
                    if word[1:] not in (b"rotation", b"position"):
                        break
                    bone.columns[word], self._width = self._width, self._width + 1
            current = len(self.bones) - 1
            for _ in range(part.count(b"}")):
                current = self.bones[current].parent

    def values(self, columns: list[int]) -> Floats:
        kinds = dict.fromkeys(columns, CellKind.NUMBER)
        return read_rows(self._text, self._first_line, " ", self._width, kinds).columns(columns)

    def tip(self, place: int) -> list[float]:
        """The offset of a bone's End Site, or zeros."""
        for bone in self.bones[place + 1 : place + 2]:
            if bone.parent == place and bone.words[:1] == [b"offset"]:
                return [float(word.replace(b",", b".")) for word in bone.words[1:4]]
        return [0, 0, 0]

    def is_leaf(self, place: int) -> bool:
        return not any(bone.columns for bone in self.bones if bone.parent == place)


def _digits(layout: _Hierarchy, status_bones: list[int]) -> NDArray[np.uint8] | None:
    """(time, digit), or None if the angles were converted, interpolated or animated."""
    channels = [layout.bones[place].columns for place in status_bones]
    if any([name for name in own if name in _TURNS] != _TURNS for own in channels):
        return None
    angles = layout.values([own[name] for own in channels for name in _TURNS])
    if not ((angles >= 0) & (angles < 0.34)).all():
        return None
    halves = np.divmod(np.rint(angles * 10**STATUS_DIGITS).astype(np.int32), 1000)
    digits = _DIGITS_OF.take(np.stack(halves, axis=-1), axis=0).reshape(len(angles), -1)
    is_absent = digits == ABSENT
    return digits if digits.max() <= ABSENT and (is_absent == is_absent[0]).all() else None


def _mark_rounded(digits: NDArray[np.uint8], leaves: list[int]) -> None:
    """Rounding leaves zeros, which is what a gap is too.

    But a joint at a limb's end has a bone only if it was ever known, so its digit is never all 0.
    """
    decimals = np.arange(digits.shape[1]) % STATUS_DIGITS
    kept = decimals[digits.any(axis=0)].max(initial=-1)
    if (decimals[leaves] > kept).any():
        digits[:, decimals > kept] = _LOST


def _held(layout: _Hierarchy, places: list[int]) -> NDArray[np.bool_]:
    """(time, place): whether the bone that leads there waits, as it does through a gap."""
    every = [column for bone in layout.bones for column in bone.columns.values()]
    is_same = np.diff(layout.values(every), axis=0) == 0

    def is_still(bone: _Node) -> NDArray[np.bool_]:
        still: NDArray[np.bool_] = is_same[
            :, [column for name, column in bone.columns.items() if name not in _TURNS]
        ].all(axis=1)
        # A bone that never turns is merely stiff, and waits when the one above it does.
        while True:
            bone = layout.bones[max(bone.parent, 0)]
            still &= is_same[:, [*bone.columns.values()]].all(axis=1)
            if bone.parent < 0 or not still.all():
                return still

    still = np.column_stack([is_still(layout.bones[place]) for place in places])
    # One equal step may be a turning point.
    waits = np.pad(still[1:] & still[:-1] & ~still.all(axis=0), ((2, 2), (0, 0)))
    return (waits[2:] | waits[1:-1] | waits[:-2])[: len(is_same) + 1]


def _scale(tip: list[float]) -> tuple[float | None, bool]:
    """Metres in a unit, and whether the motion may be lifted, from the status bone's length."""
    length = math.hypot(*tip)
    if not 1e-9 < length < 1e9:
        return None, True
    scale = 10.0 ** round(math.log10(length))
    is_captured, is_lifted = (abs(length / scale - times) < 0.02 for times in (1, 2))
    return STATUS_LENGTH / scale if is_captured or is_lifted else None, not is_captured


def _status(layout: _Hierarchy, digits: NDArray[np.uint8], places: list[int]) -> NDArray[np.uint8]:
    """(time, bone), from the digits of the bones at `places`. Other bones follow their parents."""
    if lost := [at for at, place in enumerate(places) if place >= 0 and digits[0, at] == _LOST]:
        digits[:, lost] = np.where(_held(layout, [places[at] for at in lost]), 0, Status.INFERRED)
    digits[:, (np.array(places) < 0) | (digits[0] == ABSENT)] = Status.MISSING
    sources = {place: at for at, place in enumerate(places)} | {-1: len(places)}
    for place, bone in enumerate(layout.bones):
        sources.setdefault(place, sources[bone.parent])
    anything = digits.any(axis=1, keepdims=True).astype(np.uint8)
    return np.hstack([digits, anything]).take([sources[p] for p in range(len(layout.bones))], 1)


def _contacts(layout: _Hierarchy, places: list[int]) -> NDArray[np.bool_] | None:
    """None unless all the bones are there, and turn by no more than they were written to."""
    columns = [layout.bones[place].columns.get(name, -1) for place in places for name in _TURNS]
    if len(places) < len(CONTACT_BONES) or -1 in columns:
        return None
    turns = np.abs(layout.values(columns)).reshape(-1, len(places), 3).max(axis=2)
    return turns > 0.5 if (turns < 1.5).all() else None


def bvh_marks(
    text: bytes, bvh: formats.Bvh, labels: list[str], options: ReadOptions
) -> tuple[Marks, float | None, str] | None:
    """With the metres in a unit, and the up axis. None for a file without a status bone."""
    if STATUS_BONE.lower() not in "\n".join(labels).lower():
        return None
    found = {place: m for place, label in enumerate(labels) if (m := _STATUS_NAME.fullmatch(label))}
    if not found or len((layout := _Hierarchy(text)).bones) != len(labels):
        return None
    status_bones = sorted(found, key=lambda place: (len(labels[place]), labels[place]))
    body, extras = dict.fromkeys(JOINTS, -1), {}
    switches = dict.fromkeys(map(str.lower, CONTACT_BONES), -1)
    for place, bone in enumerate(layout.bones):
        name = labels[place].removeprefix(found[status_bones[0]][1])
        if joint := _JOINT_AT.get(name.lower()):
            body[joint] = place
        elif name.lower() in switches:
            switches[name.lower()] = place
        elif bone.columns and place not in found and name.lower() not in _JOINT_AT:
            extras[place] = name

    tip = layout.tip(status_bones[0])
    up = "z" if tip[1] > abs(tip[2]) else "y"  # The bone was written along -Z.
    digits = _digits(layout, status_bones) if up == "y" else None
    if digits is None:
        digits = np.full((bvh.frames, len(JOINTS)), _LOST, np.uint8)
    has_bone = np.array([*body.values()]) >= 0
    is_known = (digits[:, : len(JOINTS)] % ABSENT).any(axis=0) & (digits[0, : len(JOINTS)] != _LOST)
    if extras and (labels[0][-4:].lower() != "hips" or (is_known & ~has_bone).any()):  # Renamed.
        label_map, extras = map_rig(labels, options), {}
        body |= {j: label_map[j][0] for j in JOINTS if body[j] < 0 and label_map.get(j)}
    ends = [at for at, place in enumerate(body.values()) if place >= 0 and layout.is_leaf(place)]
    _mark_rounded(digits, ends)

    places, further = [*body.values(), *extras], digits[0, len(JOINTS) :]
    has_each = len(extras) <= len(further) and ABSENT not in further[: len(extras)]
    if not has_each or (further[len(extras) :] < ABSENT).any():  # Bones were added or deleted.
        digits = np.pad(digits[:, : len(JOINTS)], ((0, 0), (0, len(extras))), constant_values=_LOST)
    digits = digits[:, : len(places)]
    kept = np.flatnonzero(digits[0] != ABSENT)
    names, (unit, lifted) = [*body, *extras.values()], _scale(tip)
    marks = Marks(
        names=[names[at] for at in kept],
        places=[places[at] for at in kept],
        lifted=lifted,
        status=_status(layout, digits, places),
        contacts=_contacts(layout, [place for place in switches.values() if place >= 0]),
        ambiguous_time_unit=True,
    )
    return marks, unit, up
