"""A motion at an even rate, with the curves that every measure reads."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from limbwise import _core
from limbwise._core.body import smoothed
from limbwise.body import curves
from limbwise.body.angles import known_margins
from limbwise.body.curves import Flags, Rows, ranges
from limbwise.body.interpolation import values_at
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.measures.results import Side
from limbwise.support.arrays import Floats
from limbwise.support.cached_property import cached_property
from limbwise.support.vectors import UP, dot, length, unit

RATE = 30
SIDES: tuple[Side, Side] = ("left", "right")
#: Columns of the left joints. Each right one comes next.
SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE, TOE = range(0, 14, 2)
#: For each of `Signals.bones`, its twin.
OTHER_SIDE = [1, 0, 3, 2, 5, 4, 7, 6, 8]

_BRIEF = 0.25  # Seconds. A joint missing for longer leaves a gap.
_SLOWEST_STEP = 1.0  # Seconds between frames.
_USUAL_LEG = 0.84
# Shares of the body's mass: each segment's (Winter 2009), divided between the joints at its ends.
_MASSES = np.repeat([0.208, 0.021, 0.013, 0.204, 0.07, 0.027, 0.007], 2)


def known(value: float | np.floating) -> float | None:
    return None if np.isnan(value) else float(value)


def mean_known(values: ArrayLike) -> float:
    """The mean of what is not NaN, and NaN if nothing is left."""
    return float(curves.mean_known(np.asarray(values, float).ravel()))


class Signals:
    """Rows `1 / RATE` seconds apart. A break in the recording, however long, is one row of NaN."""

    def __init__(self, motion: Motion) -> None:
        self.motion = motion
        steps = np.diff(motion.times)
        #: Seconds between the recording's own frames.
        self.step = float(np.median(steps)) if len(steps) else 1 / RATE
        longest = min(max(_BRIEF, 2.5 * self.step), _SLOWEST_STEP) + 1e-6
        self.times, breaks = _ticks(motion.times, longest)
        self.frames = np.searchsorted(motion.times, self.times - 1e-6).clip(max=len(motion) - 1)
        self.joints = np.full((len(self.times), len(JOINTS), 3), np.nan)
        #: (row, joint): whether the joint was seen, not filled in here or by the lifter.
        self.seen = np.zeros(self.joints.shape[:2], bool)
        status = motion.status
        for column, name in enumerate(JOINTS[: TOE + 2]):
            if name in motion.names:
                self.joints[:, column] = _resampled(motion, name, self.times, longest)
                self.seen[:, column] = status[self.frames, motion.names.index(name)] == Status.SEEN
        self.joints[breaks] = np.nan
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

    def middle(self, joint: int) -> Floats:
        return (self.joints[:, joint] + self.joints[:, joint + 1]) / 2

    def inferred(self, rows: slice, joints: list[int]) -> bool:
        """Whether one of the joints was filled in for more than a tenth of the rows."""
        filled = ~self.seen[rows, joints] & ~np.isnan(self.joints[rows, joints, 0])
        return bool(filled.sum(axis=0).max() > 0.1 * len(filled))

    def margins(self, rows: Rows) -> dict[str, Floats]:
        """`angle_margins` at these rows alone, since they are slow to find. Empty if unknown."""
        if self.motion.link_spreads is None or not len(rows):
            return {}
        frames, order = np.unique(self.frames[rows], return_inverse=True)
        margins = known_margins(self.motion._rows(frames))
        return {name: values[order] for name, values in margins.items()}

    @cached_property
    def pelvis(self) -> Floats:
        """Between the hips, or the one hip that there is."""
        left, right = self.joints[:, HIP], self.joints[:, HIP + 1]
        return (np.fmin(left, right) + np.fmax(left, right)) / 2

    @cached_property
    def leg(self) -> float:
        """Metres from hip to ankle. Lengths are judged against it, so children measure alike."""
        bones = self.joints[::7, HIP:ANKLE] - self.joints[::7, KNEE:TOE]
        found = 2 * mean_known(length(bones))
        return found if found > 1e-6 else _USUAL_LEG

    @cached_property
    def trunk(self) -> Floats:
        """Unit vectors from hips to shoulders; straight up where either is missing."""
        trunk = unit(self.middle(SHOULDER) - self.pelvis)
        return np.where(np.isnan(trunk), UP, trunk)

    @cached_property
    def left(self) -> Floats:
        """Unit vectors to the person's left, from the lines of the hips and shoulders."""
        lines = [self.joints[:, j] - self.joints[:, j + 1] for j in (HIP, SHOULDER)]
        return unit(np.where(np.isnan(lines[0]), 0, lines[0]) + np.nan_to_num(lines[1]))

    @cached_property
    def ahead(self) -> Floats:
        """Level unit vectors the way that the person faces, without the sway of each step."""
        ahead = np.where(length(self.left)[:, None] > 0, np.cross(self.left, UP), np.nan)
        return unit(np.column_stack([smoothed(axis, RATE // 3) for axis in ahead.T]))

    @cached_property
    def centre(self) -> Floats:
        """The centre of mass. A missing joint's share is put at the pelvis."""
        offsets = self.joints[:, : TOE + 2] - self.pelvis[:, None]
        offsets[np.isnan(offsets)] = 0
        return np.asarray(self.pelvis + _MASSES @ offsets / _MASSES.sum())

    @cached_property
    def angles(self) -> dict[str, Floats]:
        """The clinical angles, and each shoulder's rotation."""
        columns = np.ascontiguousarray(_core.body.clinical_angles(self.joints).T)
        angles = dict(zip(_core.body.ANGLES, columns, strict=True))
        for number, side in enumerate(SIDES):
            # Only a bent elbow shows it. Noise must not straighten one for a moment.
            elbow = angles[f"{side}_elbow_flexion"]
            bent = (abs(smoothed(elbow, RATE // 2) - 90) < 60) & (abs(elbow - 90) < 80)
            angles[f"{side}_shoulder_rotation"] = np.where(bent, self._rotation(number), np.nan)
        return angles

    def ranges(self, firsts: Rows, lasts: Rows) -> dict[str, Floats]:
        """Each angle's range of motion from each first row to its last."""
        return {name: ranges(curve, firsts, lasts) for name, curve in self.angles.items()}

    @cached_property
    def bones(self) -> Floats:
        """(row, 9, 3): directions of the upper arms, forearms, thighs, shanks and trunk."""
        bones = np.empty((len(self), 9, 3))
        bones[:, :4] = self.joints[:, ELBOW:HIP] - self.joints[:, SHOULDER:WRIST]
        bones[:, 4:8] = self.joints[:, KNEE:TOE] - self.joints[:, HIP:ANKLE]
        bones[:, 8] = self.trunk
        return unit(bones)

    @cached_property
    def directions(self) -> Floats:
        """(row, 9, 3): the eight limb bones and the vertical, as the trunk's ahead, left and up."""
        ahead = unit(np.asarray(np.cross(self.left, self.trunk), float))
        directions = self.bones.copy()
        directions[:, 8] = UP
        return directions @ np.stack([ahead, np.cross(self.trunk, ahead), self.trunk], axis=-1)

    def _rotation(self, side: int) -> Floats:
        """How far the forearm is turned outwards about the upper arm, from pointing ahead."""
        arm, forearm = (self.directions[:, bone + side] * [1, 1 - 2 * side, -1] for bone in (0, 2))
        # Ahead and outwards, carried along as the arm swings from hanging. Overhead that is moot.
        lowered = np.where(arm[:, 2] > -0.7, 1 + arm[:, 2], np.nan)
        carried = (dot(forearm, arm) + forearm[:, 2]) / lowered
        across = forearm[:, :2] - carried[:, None] * arm[:, :2]
        return np.asarray(np.degrees(np.arctan2(across[:, 1], across[:, 0])))


@cache
def joints_of(angle: str) -> list[int]:
    """The columns of the joints that an angle rests on."""
    name = angle.replace("shoulder_rotation", "elbow_flexion")
    return [JOINTS.index(joint) for joint in _core.body.ANGLE_JOINTS[_core.body.ANGLES.index(name)]]


def _ticks(times: Floats, longest: float) -> tuple[Floats, Flags]:
    """Even times over each unbroken stretch, each followed by one that is flagged as a break."""
    firsts = np.r_[0, np.flatnonzero(np.diff(times) > longest) + 1]
    starts, ends = times[firsts], times[np.r_[firsts[1:], len(times)] - 1]
    counts = ((ends - starts) * RATE + 1e-3).astype(int) + 2
    numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(starts, counts) + numbers / RATE, numbers == np.repeat(counts - 1, counts)


def _resampled(motion: Motion, name: str, ticks: Floats, longest: float) -> Floats:
    places = motion.joint(name)
    there = ~np.isnan(places @ np.ones(3))
    times, places = motion.times[there], places[there]
    if len(times) < 2:
        return np.full((len(ticks), 3), np.nan)
    return values_at(times, places, ticks, longest)
