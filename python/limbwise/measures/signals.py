"""A motion at an even rate, with the curves that every measure reads."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from limbwise import _core
from limbwise.body import curves
from limbwise.body.angles import ANGLE_JOINTS, CLINICAL_ANGLES
from limbwise.body.curves import Rows
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.segments import foot_slopes, view_of
from limbwise.body.skeleton import body_status, is_lifted
from limbwise.measures.results import Side
from limbwise.support.arrays import Floats
from limbwise.support.cached_property import cached_property

RATE = _core.measures.RATE
SIDES: tuple[Side, Side] = ("left", "right")
#: Columns of the left joints. Each right one comes next.
SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE, TOE = range(0, 14, 2)


def known(value: float | np.floating) -> float | None:
    return None if np.isnan(value) else float(value)


def mean_known(values: ArrayLike) -> float:
    """The mean of what is not NaN, and NaN if nothing is left."""
    return float(curves.mean_known(np.asarray(values, float).ravel()))


class Signals:
    """Rows `1 / RATE` seconds apart. A cut, or a break of any length, is one row of NaN."""

    def __init__(self, motion: Motion) -> None:
        self.motion, self._view = motion, view_of(motion)
        #: (frame, joint): whether the joint was seen. None if every one that is there was.
        self.frames_seen = None if motion._status is None else body_status(motion) == Status.SEEN
        self.core = core = _core.measures.Signals(self._view, self.frames_seen, motion.cuts)
        self.times, self.joints = core.times, core.joints
        #: The motion's frame for each row, and the seconds between its frames.
        self.frames, self.step = core.frames, core.step
        #: (row, joint): whether the joint was seen, not filled in here or by the lifter.
        self.seen = core.seen
        #: Between the hips, or the one hip that there is.
        self.pelvis = core.pelvis
        #: Metres from hip to ankle. Lengths are judged against it, so children measure alike.
        self.leg = core.leg
        self.travels = motion.camera is None or not motion.camera.moves

    def __len__(self) -> int:
        return len(self.times)

    def time(self, rows: ArrayLike) -> Floats:
        """Seconds at rows, which may be fractional or NaN."""
        places = np.asarray(rows, float)
        whole = np.nan_to_num(places).astype(int).clip(0, len(self) - 1)
        return np.asarray(self.times[whole] + (places - whole) / RATE)

    def row(self, times: Floats) -> Rows:
        """The rows nearest to these times."""
        return np.searchsorted(self.times, times - 0.5 / RATE).clip(max=len(self) - 1)

    def rows(self, start: float, end: float) -> slice:
        first, last = np.searchsorted(self.times, [start - 1e-6, end + 1e-6])
        return slice(first, last)

    def inferred(self, rows: slice, joints: list[int]) -> bool:
        """Whether one of the joints was filled in for more than a tenth of the rows."""
        first, end, _ = rows.indices(len(self))
        return self.core.inferred(first, end - 1, joints)

    def margins(self, rows: Rows) -> dict[str, Floats]:
        """`angle_margins` at these rows alone, since they are slow to find. NaN if unknown."""
        return dict(zip(CLINICAL_ANGLES, self.curves.margins(rows).T, strict=True))

    @cached_property
    def curves(self) -> _core.measures.Angles:
        """The core's angles, from which it reads cycles, sets and symmetry."""
        motion, spreads, place = self.motion, None, np.zeros(3)
        if motion.camera is not None and motion.link_spreads is not None:
            spreads = motion.link_spreads
            place = -motion.camera.rotation.T @ motion.camera.translation
        return _core.measures.Angles(
            self.core, self._view, foot_slopes(motion), spreads, place, is_lifted(motion)
        )

    @property
    def angle_table(self) -> Floats:
        """(angle, row), in the order of `CLINICAL_ANGLES`."""
        return self.curves.table

    @cached_property
    def angles(self) -> dict[str, Floats]:
        """The clinical angles. A shoulder has a rotation only while its elbow stays bent."""
        return dict(zip(CLINICAL_ANGLES, self.angle_table, strict=True))


@cache
def joints_of(angle: str) -> list[int]:
    """The columns of the joints that an angle rests on."""
    return [JOINTS.index(joint) for joint in ANGLE_JOINTS[angle]]
