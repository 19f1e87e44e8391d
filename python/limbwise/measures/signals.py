"""A motion at an even rate, with the curves that every measure reads."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from limbwise import _core
from limbwise._core.body import smoothed
from limbwise.body import curves
from limbwise.body.angles import ANGLE_JOINTS, CLINICAL_ANGLES, known_margins
from limbwise.body.curves import Flags, Rows, ranges
from limbwise.body.interpolation import values_at
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.segments import foot_slopes
from limbwise.body.shots import shot_rows
from limbwise.measures.results import Side
from limbwise.support.arrays import Floats
from limbwise.support.cached_property import cached_property
from limbwise.support.vectors import UP, length, unit

RATE = 30
SIDES: tuple[Side, Side] = ("left", "right")
#: Columns of the left joints. Each right one comes next.
SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE, TOE = range(0, 14, 2)
#: For each of `Signals.bones`, its twin.
OTHER_SIDE = [1, 0, 3, 2, 5, 4, 7, 6, 8]

_BRIEF = 0.25  # Seconds. A joint missing for longer leaves a gap.
_SLOWEST_STEP = 1.0  # Seconds between frames.
_USUAL_LEG = 0.84


def known(value: float | np.floating) -> float | None:
    return None if np.isnan(value) else float(value)


def mean_known(values: ArrayLike) -> float:
    """The mean of what is not NaN, and NaN if nothing is left."""
    return float(curves.mean_known(np.asarray(values, float).ravel()))


class Signals:
    """Rows `1 / RATE` seconds apart. A cut, or a break of any length, is one row of NaN."""

    def __init__(self, motion: Motion) -> None:
        self.motion = motion
        steps = np.diff(motion.times)
        #: Seconds between the recording's own frames.
        self.step = float(np.median(steps)) if len(steps) else 1 / RATE
        longest = min(max(_BRIEF, 2.5 * self.step), _SLOWEST_STEP) + 1e-6
        self.times, breaks = _ticks(motion.times, motion.cuts, longest)
        shots = shot_rows(motion.times, motion.cuts), shot_rows(self.times, motion.cuts)

        def resampled(values: Floats) -> Floats:
            parts = [
                _resampled(motion.times[frames], values[frames], self.times[ticks], longest)
                for frames, ticks in zip(*shots, strict=True)
            ]
            rows = np.concatenate(parts) if len(parts) > 1 else parts[0]
            rows[breaks] = np.nan
            return rows

        self.frames = np.searchsorted(motion.times, self.times - 1e-6).clip(max=len(motion) - 1)
        self.joints = np.full((len(self.times), len(JOINTS), 3), np.nan)
        #: (row, joint): whether the joint was seen, not filled in here or by the lifter.
        self.seen = np.zeros(self.joints.shape[:2], bool)
        status = motion.status
        for column, name in enumerate(JOINTS[: TOE + 2]):
            if name in motion.names:
                self.joints[:, column] = resampled(motion.joint(name))
                self.seen[:, column] = status[self.frames, motion.names.index(name)] == Status.SEEN
        landmarks = {name: resampled(points) for name, points in motion.landmarks.items()}
        rotations = {name: resampled(axes) for name, axes in motion.rotations.items()}
        self._view = _core.body.MotionView(self.times, self.joints, landmarks, rotations, None)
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
    def _torso(self) -> Floats:
        return self._view.torso_frames()

    @cached_property
    def trunk(self) -> Floats:
        """Unit vectors from hips to shoulders; straight up where either is missing."""
        return self._torso[..., 1]

    @cached_property
    def left(self) -> Floats:
        """Unit vectors to the person's left, from the lines of the hips and shoulders, or 0."""
        return np.nan_to_num(self._torso[..., 0])

    @cached_property
    def ahead(self) -> Floats:
        """Level unit vectors the way that the person faces, without the sway of each step."""
        ahead = np.where(length(self.left)[:, None] > 0, np.cross(self.left, UP), np.nan)
        return unit(np.column_stack([smoothed(axis, RATE // 3) for axis in ahead.T]))

    @cached_property
    def centre(self) -> Floats:
        """The centre of mass. A missing joint's share is put at the pelvis."""
        return self._view.centres_of_mass(1)

    @cached_property
    def angles(self) -> dict[str, Floats]:
        """The clinical angles. A shoulder has a rotation only while its elbow stays bent."""
        columns = np.ascontiguousarray(self._view.angles(foot_slopes(self.motion)).T)
        angles = dict(zip(CLINICAL_ANGLES, columns, strict=True))
        for side in SIDES:
            elbow, rotation = (
                angles[f"{side}_{a}"] for a in ("elbow_flexion", "shoulder_rotation")
            )
            # Noise must not straighten an elbow for a moment, or bend one.
            gaps = np.isnan(rotation) & (abs(elbow - 90) >= 60)
            rotation[gaps] = _resampled(self.times, rotation, self.times[gaps], _SLOWEST_STEP)
            bent = (abs(smoothed(elbow, RATE // 2) - 90) < 60) & (abs(elbow - 90) < 80)
            rotation[~bent] = np.nan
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
        directions = self.bones.copy()
        directions[:, 8] = UP
        return directions @ self._torso[..., [2, 0, 1]]


@cache
def joints_of(angle: str) -> list[int]:
    """The columns of the joints that an angle rests on."""
    return [JOINTS.index(joint) for joint in ANGLE_JOINTS[angle]]


def _ticks(times: Floats, cuts: Floats, longest: float) -> tuple[Floats, Flags]:
    """Even times over each unbroken stretch, each followed by one that is flagged as a break."""
    firsts = np.r_[0, np.flatnonzero((np.diff(times) > longest) | np.isin(times[1:], cuts)) + 1]
    starts, ends = times[firsts], times[np.r_[firsts[1:], len(times)] - 1]
    counts = ((ends - starts) * RATE + 1e-3).astype(int) + 2
    numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    ticks, lasts = np.repeat(starts, counts) + numbers / RATE, np.cumsum(counts) - 1
    # A cut leaves less room than a whole row.
    crowded = lasts[:-1][ticks[lasts[:-1]] > starts[1:] - 1e-4]
    ticks[crowded] = (ticks[crowded - 1] + ticks[crowded + 1]) / 2
    return ticks, numbers == np.repeat(counts - 1, counts)


def _resampled(times: Floats, values: Floats, ticks: Floats, longest: float) -> Floats:
    flat = values.reshape(len(values), -1)
    there = ~np.isnan(flat @ np.ones(flat.shape[1]))
    if there.sum() < 2:
        return np.full((len(ticks), *values.shape[1:]), np.nan)
    return values_at(times[there], values[there], ticks, longest)
