"""One side of a comparison: a motion at an even rate, with what alignment and judging read."""

import numpy as np
from numpy.typing import NDArray

from limbwise import _core
from limbwise._core.body import smoothed
from limbwise.body.angles import BASIC_ANGLES, CLINICAL_ANGLES, angle_status, known_margins
from limbwise.body.camera import rescaled
from limbwise.body.keypoints import other_side
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.skeleton import is_lifted, side_and_kind
from limbwise.measures import measure
from limbwise.measures.results import Measures
from limbwise.measures.signals import OTHER_SIDE, RATE, Signals
from limbwise.support.arrays import Floats
from limbwise.support.cached_property import cached_property

ANGLES = CLINICAL_ANGLES
#: The columns that every recording of a whole body has.
BASIC = slice(len(BASIC_ANGLES))

# Capture knows a twist less well than a bend: a marker that is a little off turns the whole axis.
_TWIST_FACTOR = 3

# Columns of a posture: three for each of the arms' four bones, the legs' four and the vertical,
# then the ankles. People hold their arms as they like in an exercise of the legs.
_WEIGHTS = np.repeat([0.6, 1.0, 0.5], [12, 15, 2])
UPRIGHT = slice(24, 27)
_JITTER = 0.3  # a second, in a posture's units: the speed of a lifted person who keeps still
_ENDS = [{JOINTS[joint] for joint in link} for link in _core.body.LINKS]
_TWIN_LINKS = [_ENDS.index(set(map(other_side, ends))) for ends in _ENDS]


class Recording:
    """Arrays have a row for each of `signals.times`."""

    def __init__(self, motion: Motion, capture_margin: float) -> None:
        self.motion, self.signals, self._capture_margin = motion, Signals(motion), capture_margin
        self.angles = np.column_stack([self.signals.angles[name] for name in ANGLES])
        ankles = np.radians(self.angles[:, ANGLES.index("left_ankle_flexion") + np.arange(2)])
        self.directions = self.signals.directions
        self._postures = np.hstack([self.directions.reshape(-1, 27), ankles]) * _WEIGHTS
        #: The rows in which an angle is known.
        self.present = np.flatnonzero(~np.isnan(self.angles[:, BASIC]).all(axis=1))
        #: The columns of a posture that are known in most of those rows.
        self.known = 2 * (~np.isnan(self._postures[self.present])).sum(axis=0) > len(self.present)

    @property
    def captured(self) -> bool:
        """Whether nothing marks the motion as lifted from one camera."""
        return not is_lifted(self.motion)

    @cached_property
    def measures(self) -> Measures:
        return measure(self.motion)

    @cached_property
    def margins(self) -> Floats:
        """(row, angle); NaN where a lifted motion does not state its uncertainty."""
        if margins := known_margins(self.motion):
            return np.column_stack(list(margins.values()))[self.signals.frames]
        widths = np.full(
            self.angles.shape, self._capture_margin if self.captured else np.nan, float
        )
        for column, name in enumerate(ANGLES):
            side, kind = side_and_kind(name)
            if kind == "hip_rotation":
                widths[:, column] *= _TWIST_FACTOR
            elif kind == "knee_valgus":  # The more a thigh is foreshortened, the less sure it is.
                thigh = self.signals.bones[:, 4 + (side == "right")]
                widths[:, column] /= np.maximum(-thigh[:, 1], 0.1)
        return widths

    @cached_property
    def seen(self) -> NDArray[np.bool_]:
        """(row, angle)."""
        status = np.column_stack(list(angle_status(self.motion).values()))
        return (status[self.signals.frames] == Status.SEEN) & ~np.isnan(self.angles)

    def postures(self, columns: NDArray[np.bool_]) -> Floats:
        """Limb directions as the person faces, with gaps bridged and 0 outside `columns`.

        Place, heading and body size are gone from them.
        """
        rows, postures = np.arange(len(self.signals)), np.zeros(self._postures.shape)
        for column in np.flatnonzero(columns):
            known = ~np.isnan(self._postures[:, column])
            postures[:, column] = np.interp(rows, rows[known], self._postures[known, column])
        return postures


def activity(postures: Floats) -> Floats:
    """How far the posture moves from each row to the next, beyond jitter."""
    steady = np.column_stack([smoothed(column, 3) for column in postures.T])
    steps = np.linalg.norm(np.diff(steady, axis=0, append=steady[-1:]), axis=1)
    return np.maximum(steps - _JITTER / RATE, 0)


def mirrored_postures(postures: Floats) -> Floats:
    bones = postures[:, :27].reshape(-1, 9, 3)[:, OTHER_SIDE] * [1, -1, 1]
    return np.hstack([bones.reshape(-1, 27), postures[:, :26:-1]])


def mirror_image(motion: Motion) -> Motion:
    """The motion and its camera as a mirror shows them: left is right."""
    flip, camera, spreads = np.array([-1.0, 1, 1]), motion.camera, motion.link_spreads
    both = np.outer(flip, flip)
    return motion._with(
        positions=motion.positions * flip,
        names=map(other_side, motion.names),
        camera=camera and rescaled(camera, flip),
        link_spreads=None if spreads is None else spreads[:, _TWIN_LINKS],
        contacts=None if motion.contacts is None else motion.contacts[:, [1, 0, 3, 2]],
        landmarks={other_side(name): points * flip for name, points in motion.landmarks.items()},
        rotations={other_side(name): axes * both for name, axes in motion.rotations.items()},
        foot_slopes=None if motion.foot_slopes is None else motion.foot_slopes[::-1],
    )
