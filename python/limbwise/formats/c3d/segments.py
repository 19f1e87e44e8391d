"""Segments in a C3D file's ROTATION block, as Theia3D and Visual3D write them.

Each has a 4x4 pose a frame, by columns, and then a reliability. Its origin is its proximal joint.
"""

import os
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from limbwise._core import InputError
from limbwise.body.motion import JOINTS
from limbwise.formats.c3d.header import BLOCK, FLOAT, ParameterSection, require
from limbwise.formats.mocap import check_frame_count
from limbwise.formats.recorded import Recorded
from limbwise.formats.vocabulary import body_labels, find
from limbwise.support.arrays import Floats

_VALUES = 17
#: After the pelvis, the joints at which the core's `kRigSegments` start.
_STARTS = [
    *(JOINTS.index(f"{s}_{j}") for j in ("shoulder", "hip", "ankle") for s in ("left", "right")),
    JOINTS.index("head"),
]


def has_segments(head: ParameterSection, markers: Sequence[str]) -> bool:
    """Whether they say more of a body than the file's markers do."""
    segments = head.words("ROTATION:LABELS")[: max(int(head.number("ROTATION:USED")), 0)]
    return bool(segments) and (not markers or body_labels(segments) > body_labels(markers))


class Segments:
    def __init__(
        self, file: BinaryIO, head: ParameterSection, stated: float, rate: float, unit: float | None
    ) -> None:
        used, start = int(head.number("ROTATION:USED")), int(head.number("ROTATION:DATA_START"))
        ratio = head.number("ROTATION:RATIO") or (rate > 0 and head.number("ROTATION:RATE") / rate)
        room = file.seek(0, os.SEEK_END) - (start - 1) * BLOCK
        require(start > 1 and room > 0, "its rotations start outside it")
        require(used * _VALUES * FLOAT * max(ratio, 1) <= room, "it holds no whole frame")
        shape = (max(round(ratio), 1), used, _VALUES)
        frame_size = FLOAT * int(np.prod(shape))
        self.frames = int(max(min(stated, room // frame_size), 0))
        if self.frames < stated < np.inf and room % frame_size and room % BLOCK:
            raise InputError(f"the C3D file is cut off in frame {self.frames + 1}")
        check_frame_count(self.frames)
        file.seek((start - 1) * BLOCK)
        self.labels = head.words("ROTATION:LABELS")[:used]
        values = head.decoded(file.read(self.frames * frame_size), FLOAT).reshape(-1, *shape)
        with np.errstate(invalid="ignore", over="ignore"):  # Damage may have made any number.
            poses = values[:, 0, : len(self.labels)].astype(np.float64)
            poses[~(poses[..., -1] >= 0) | ~(np.abs(poses[..., :12]).max(axis=-1) < 2)] = np.nan
            columns = poses[..., :16].reshape(*poses.shape[:2], 4, 4)[..., :3]
            self._axes, points = columns[:, :, :3], [columns[:, :, 3]]
            for side in "lr":  # in metres, in the foot's axes
                heel, foot = head.numbers(f"THEIA3D:{side.upper()}_HEEL"), f"{side}_foot_4X4"
                if len(heel) == 3 and foot in self.labels and unit:
                    pose = columns[:, self.labels.index(foot)]
                    points.append((np.divide(heel, unit) @ pose[:, :3] + pose[:, 3])[:, None])
                    self.labels.append(f"{side}_heel")
        self.locate = Recorded(np.concatenate(points, axis=1))

    def articulate(self, joints: list[int]) -> tuple[Floats, Floats]:
        pelvis = [guess.place for guess in find(self.labels).guesses.get("pelvis", ())]
        places = [(*pelvis, -1)[0], *(joints[start] for start in _STARTS)]
        axes = np.full((len(places), self.frames, 3, 3), np.nan)
        for own, place in zip(axes, places, strict=True):
            if 0 <= place < self._axes.shape[1]:
                own[:] = self._axes[:, place]
        return self.locate(joints), axes
