"""What the modules below `Motion` know of it: its joints, its fields and its stick figure."""

from enum import IntEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from limbwise import _core
from limbwise.body.camera import Camera
from limbwise.body.views import View
from limbwise.support.arrays import Floats

#: The joints of a lifted motion, and those that angles and search use.
JOINTS = tuple(_core.body.JOINTS)
#: The rigid parts of the articulated body, parents first.
SEGMENTS = tuple(_core.body.SEGMENTS)
#: The columns of `Motion.contacts`.
CONTACTS = ("left_heel", "right_heel", "left_toe", "right_toe")
#: What tables and C3D channels call them.
CONTACT_COLUMNS = [f"{name}_contact" for name in CONTACTS]


class Status(IntEnum):
    """How a value is known."""

    MISSING = 0
    INFERRED = 1
    SEEN = 2


#: What tables call each `Status`.
STATUS_WORDS = [status.name.lower() for status in Status]


class MotionData(Protocol):
    """A `Motion`, for the modules that its own methods call."""

    names: tuple[str, ...]
    times: Floats
    positions: Floats
    camera: Camera | None
    views: tuple[View, ...]
    cuts: Floats
    margins: Floats | None
    link_spreads: Floats | None
    assumed_height: float | None
    contacts: NDArray[np.bool_] | None
    landmarks: dict[str, Floats]
    rotations: dict[str, Floats]
    foot_slopes: Floats | None

    @property
    def status(self) -> NDArray[np.uint8]: ...

    def body(self) -> Floats: ...


def body_status(motion: MotionData) -> NDArray[np.uint8]:
    """The `Status` of each position in `motion.body()`."""
    columns = [motion.names.index(name) if name in motion.names else -1 for name in JOINTS]
    return np.pad(motion.status, ((0, 0), (0, 1)), constant_values=Status.MISSING)[:, columns]


def is_lifted(motion: MotionData) -> bool:
    """Whether it is known to come from one camera. Its margins may be all NaN, as in an export."""
    return motion.camera is not None or motion.margins is not None


def unknown_margins(positions: Floats, lifted: bool) -> Floats | None:
    """So that a lifted motion which is read back does not pass for marker capture."""
    return np.full(positions.shape[:2], np.nan) if lifted else None


def side_and_kind(name: str) -> tuple[str, str]:
    """A joint's or angle's "left", "right" or "trunk", and its name without a side."""
    side, _, kind = name.partition("_")
    return (side, kind) if side in ("left", "right") else ("trunk", name)


def with_side(side: str, kind: str) -> str:
    """The name that `side_and_kind` splits."""
    return kind if side == "trunk" else f"{side}_{kind}"


def _stick(a: int, b: int) -> tuple[int, int, str]:
    first, second = (side_and_kind(JOINTS[joint])[0] for joint in (a, b))
    return a, b, first if first == second else "trunk"


#: The lines of a stick figure: two places in `JOINTS`, and "left", "right" or "trunk".
STICKS = [_stick(a, b) for a, other, b, _ in _core.body.LINKS if a == other]
STICKS += [_stick(0, 6), _stick(1, 7)]
