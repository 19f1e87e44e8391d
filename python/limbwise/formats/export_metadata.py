"""What Limbwise's exports hold besides positions, and the words that writers and readers share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limbwise._core import formats
from limbwise.body.motion import JOINTS, Motion
from limbwise.body.rescaling import noted_height
from limbwise.body.skeleton import CONTACTS, is_lifted
from limbwise.formats.c3d.header import LONGEST_SHORT
from limbwise.support.arrays import Floats

#: For each bone of an exported skeleton, the joint that it starts at, or None.
BODY_BONES = {name: JOINTS[joint] if joint >= 0 else None for name, joint in formats.BONES}
#: The BVH bone whose angles hold a status in each of so many decimals.
STATUS_BONE, STATUS_DIGITS = "LimbwiseStatus", 6
STATUS_CHANNELS = ["Zrotation", "Xrotation", "Yrotation"]
#: The digit of a joint that the motion does not have.
ABSENT = 3
#: The status bone's length in metres. That of a lifted motion is twice this.
STATUS_LENGTH = 0.01
#: For each of `CONTACTS`: its joint and its BVH bone. The bones' names have no word that an
#: importer would take for a part of the body.
CONTACT_JOINTS = [name.replace("heel", "ankle") for name in CONTACTS]
CONTACT_BONES = [f"LimbwiseContact{letters}" for letters in ("LH", "RH", "LT", "RT")]
#: Stands in place of a TRC file's path, followed by the `lifted_mark`.
TRC_MARK = "Limbwise"

_SPELLINGS = {joint.replace("_", ""): joint for joint in JOINTS}


@dataclass(frozen=True, kw_only=True)
class Marks:
    """As much as a file still has of them, whichever program saved it last."""

    #: The motion's points, and each one's place among the file's labels, or -1.
    names: Sequence[str]
    places: Sequence[int]
    lifted: bool
    #: The height in metres that it was lifted with.
    height: float | None = None
    #: Both are (time, label).
    status: NDArray[np.uint8] | None = None
    margins: Floats | None = None
    #: (time, 4), as in `Motion`.
    contacts: NDArray[np.bool_] | None = None
    #: Metres in a unit of the margins, if their headings say.
    margin_unit: float | None = None
    #: Nothing confirms that the times are still seconds.
    ambiguous_time_unit: bool = False
    #: They are not spelt as they were written, so they are refused if their unit stays unclear.
    times_rewritten: bool = False

    @property
    def has_empty_margins(self) -> bool:
        """As a table from the paper's method has."""
        return self.margins is not None and bool(np.isnan(self.margins).all())


def lifted_mark(motion: Motion, gap: str) -> str:
    """Such as "-lifted-1780mm", where `gap` is "-". Nothing for a motion that was captured."""
    height = noted_height(motion)
    return (f"{gap}lifted" + (f"{gap}{1000 * height:.0f}mm" if height else "")) * is_lifted(motion)


def height_in(mark: str) -> float | None:
    found = re.search(r"lifted[- ]([1-9]\d{2,3})mm", mark, re.IGNORECASE)
    return int(found[1]) / 1000 if found else None


def joint_spelt(name: str) -> str | None:
    """The joint whose name this is, but for case and punctuation."""
    return name if name in JOINTS else _SPELLINGS.get(re.sub(r"[\W_]", "", name.casefold()))


def point_names(labels: Sequence[str]) -> list[str]:
    return [joint_spelt(label) or label for label in labels]


def first_c3d_frame(start: float, rate: float, frames: int) -> int:
    """Frame 1 is at time 0. A start that frame numbers cannot hold is in LIMBWISE:TIMING alone."""
    skipped = round(start * rate)
    return 1 + (skipped if 0 <= skipped < LONGEST_SHORT - frames else 0)
