"""Skeletons for segmentation, from BlazePose or the user's own detector."""

import warnings
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from limbwise._core.capture import Track
from limbwise.body.keypoints import twin_columns
from limbwise.capture.detector import Detector
from limbwise.capture.live_detection import AnyFollower, as_picture, names_of, new_follower
from limbwise.capture.options import DetectOptions
from limbwise.capture.tracking import min_track_duration
from limbwise.segmentation.skeletons import NOBODY, SKELETON_JOINTS, Skeletons
from limbwise.segmentation.sources import SourceFrame
from limbwise.support.arrays import Floats

if TYPE_CHECKING:
    from limbwise.formats.video.picture import Picture

Joints = NDArray[np.float32]

_TWINS = twin_columns(SKELETON_JOINTS)
_USUAL_RATE = 25  # frames a second, for pictures that have no times
_LEAST_SIDE = 64  # pixels; a smaller picture shows no joints
#: Seconds. Someone who is lost for no longer has gone straight from one pose to the next.
_LONGEST_GAP = 1.0
#: Seconds. Whoever enters a stream later has shown the background behind them.
_OPENING = 1.0
_REMEMBERED = 5.0  # seconds; longer than the tracker waits for someone
#: Other names for a joint. It lies at the mean of the first group that the detector has.
_GROUPS = {
    "head": ["left_ear right_ear", "head", "head_top upper_neck", "nose"],
    "hand": ["{side}_index {side}_pinky"],
    "toe": ["{side}_toe", "{side}_big_toe"],
}


def _weights(names: Sequence[str]) -> Floats:
    """(skeleton's joint, detector's joint): 1 for those that it is the mean of."""
    weights = np.zeros((len(SKELETON_JOINTS), len(names)))
    for row, joint in zip(weights, SKELETON_JOINTS, strict=True):
        side, _, kind = joint.rpartition("_")
        groups = (group.format(side=side).split() for group in _GROUPS.get(kind, [joint]))
        row[:] = np.isin(names, next((g for g in groups if set(g) <= set(names)), []))
    return weights


def _between(one: Joints, other: Joints, share: float) -> Joints:
    """Left and right changing places is no movement."""
    other = min(other, other[_TWINS], key=lambda joints: np.nansum(np.abs(joints - one)[:, :2]))
    mixed = one + np.float32(share) * (other - one)
    return np.where(np.isnan(mixed), one if share < 0.5 else other, mixed)


class DetectedSkeletons:
    """A `SkeletonFinder`. Without a `detector` it takes BlazePose, or failing that finds none."""

    def __init__(self, detector: DetectOptions | Detector | None) -> None:
        self._is_optional = detector is None
        self._detector = DetectOptions() if detector is None else detector
        self._weights = _weights(names_of(self._detector))
        self._follower: AnyFollower | None = None
        self._has_stopped, self._count = False, 0
        self._numbers: dict[Track, int] = {}
        self._last_number = 0

    def glance(self, frame: SourceFrame) -> Skeletons:
        # As a quick succession, so that each looks first where the last found them.
        time, self._count = self._count / 4, self._count + 1
        seen = [track for track in self._follow(frame, time) if track.end == time]
        return _skeletons(dict(enumerate(map(self._last_joints, seen))))

    def follow(self, frames: Iterable[SourceFrame]) -> Callable[[int], Skeletons]:
        follower, times = new_follower(self._detector, everyone=True, look_back=True), array("d")
        for index, frame in enumerate(frames):
            times.append(index / _USUAL_RATE if frame.time is None else frame.time)
            follower.follow(_picture_of(frame, times[-1]))
        people = follower.tracker.people(min_track_duration(np.asarray(times)))
        tracks = [(looks, self._joints(rows)) for looks, _, rows in map(Track.arrays, people)]

        def skeletons_in(index: int) -> Skeletons:
            time, found = times[min(index, len(times) - 1)], {}
            for number, (looks, joints) in enumerate(tracks):
                after = int(looks.searchsorted(time))
                if after < len(looks) and looks[after] == time:
                    found[number] = joints[after]
                elif (
                    0 < after < len(looks)
                    and (gap := looks[after] - looks[after - 1]) <= _LONGEST_GAP
                ):
                    found[number] = _between(
                        joints[after], joints[after - 1], (looks[after] - time) / gap
                    )
            return _skeletons(found)

        return skeletons_in

    def push(self, frame: SourceFrame) -> Skeletons:
        time = self._count / _USUAL_RATE if frame.time is None else frame.time
        self._count += 1
        if time > _OPENING and not self._last_number:
            return NOBODY
        tracks = self._follow(frame, time)
        self._numbers = {t: n for t, n in self._numbers.items() if time - t.end <= _REMEMBERED}
        for track in tracks:
            if track not in self._numbers:
                self._numbers[track] = self._last_number = self._last_number + 1
        return _skeletons({self._numbers[track]: self._last_joints(track) for track in tracks})

    def _last_joints(self, track: Track) -> Joints:
        return self._joints(np.column_stack([track.last.xy, track.last.confidence]))

    def _follow(self, frame: SourceFrame, time: float) -> list[Track]:
        """Returns those who are in view."""
        if self._has_stopped:
            return []
        try:
            self._has_stopped = min(frame.size()) < _LEAST_SIDE
            if self._has_stopped:
                return []
            self._follower = self._follower or new_follower(self._detector, everyone=True)
        except (ImportError, OSError) as error:
            if not self._is_optional:
                raise
            self._has_stopped = True
            if isinstance(error, OSError):
                warnings.warn(f"people who stay on one spot may be missed: {error}", stacklevel=2)
            return []
        self._follower.follow(_picture_of(frame, time))
        self._follower.tracker.forget()
        return self._follower.tracks

    def _joints(self, poses: NDArray[np.floating]) -> Joints:
        """From (..., detector's joint, 3 or more). A joint at 0, 0 is unknown."""
        counts = poses[..., :2].any(axis=-1) @ self._weights.T
        sums = self._weights @ poses[..., :3]
        return (sums / np.where(counts > 0, counts, np.nan)[..., None]).astype(np.float32)


def _picture_of(frame: SourceFrame, time: float) -> "Picture":
    picture = as_picture(frame.picture or frame.read(), time)
    picture.time = time
    return picture


def _skeletons(found: dict[int, Joints]) -> Skeletons:
    return Skeletons(np.array([*found], np.int32), np.array([*found.values()])) if found else NOBODY
