"""A motion as an animator's skeleton. The core's formats/rotation_solver.hpp says how it turns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.formats.export_metadata import BODY_BONES
from limbwise.formats.export_points import plain_names
from limbwise.support.arrays import Floats

_MAX_EXTRAS = 2000


@dataclass(frozen=True)
class Bone:
    name: str
    #: The parent's place in the list of bones, or -1.
    parent: int
    #: The column of the motion that the bone starts at, if any.
    joint: int | None
    #: Metres from the parent at rest, when every bone has the world's axes.
    offset: Floats
    #: (time, 3) in the parent's axes; no rows if `offset` always holds.
    shifts: Floats
    #: (time, 4) as x, y, z, w; no rows if the bone never turns.
    turns: NDArray[np.float32]


def bones_of(motion: Motion, rigid: bool, taken: tuple[str, ...]) -> list[Bone]:
    """Depth first, and none with a name that is `taken`.

    A part of the body that is never known is left out. If `rigid`, only the root has `shifts`.
    """
    extras = [column for column, name in enumerate(motion.names) if name not in JOINTS]
    if len(extras) > _MAX_EXTRAS:
        raise InputError(f"a skeleton can have up to {_MAX_EXTRAS} points besides the body's")
    is_known = motion.status.max(axis=0) > Status.MISSING
    if not is_known.any():
        raise InputError("no joint of the motion is ever known, so there is no skeleton to write")
    body = (
        motion.body() if len(extras) < len(motion.names) else np.full((len(motion), 18, 3), np.nan)
    )
    points = motion.positions[:, extras]
    tracks = formats.animate(motion.times, body, points, motion.landmarks, motion.rotations)

    columns = {name: column for column, name in enumerate(motion.names) if is_known[column]}
    joints = [*(columns.get(joint or "") for joint in BODY_BONES.values()), *extras]
    extra_names = [motion.names[column] for column in extras]
    names = [*BODY_BONES, *plain_names(extra_names, (*BODY_BONES, *taken))]
    children: list[list[int]] = [[] for _ in tracks]
    for index in reversed(range(1, len(tracks))):
        if joints[index] is not None or children[index]:
            children[tracks[index][0]].append(index)

    bones: list[Bone] = []
    waiting = [(0, -1)]
    while waiting:
        index, parent = waiting.pop()
        _, offset, shifts, turns = tracks[index]
        shifts = shifts[:0] if rigid and parent >= 0 else shifts
        waiting += [(child, len(bones)) for child in children[index]]
        bones.append(Bone(names[index], parent, joints[index], offset[0], shifts, turns))
    return bones


def tip_of(bone: Bone) -> Floats:
    """Where a bone without children ends: it goes on as it came, and toes lie flat."""
    if bone.name.endswith(("ToeBase", "Foot")):
        return np.array([0, 0, 0.05])
    length = np.linalg.norm(bone.offset)
    way = bone.offset / length if length > 1e-6 else np.array([0.0, 1, 0])
    return way * (0.08 if bone.name.endswith("Hand") else 0.02)
