"""A score for how like a user's own good takes a movement is done."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from limbwise import _core
from limbwise._core import InputError, postures
from limbwise._core.fuzzy import Learner, Network
from limbwise.body.keypoints import other_side
from limbwise.body.motion import Motion, checked
from limbwise.body.skeleton import side_and_kind
from limbwise.fuzzy.storage import network_from
from limbwise.support.archive import read_archive, write_archive
from limbwise.support.arrays import Floats, distinct_names, floats

KIND, VERSION = "form", 1
#: Ankles are left out: they rest on the toes, which many inputs lack and all place differently.
_ANGLES = [name for name in _core.body.ANGLES if "ankle" not in name]
#: What a model may be told to judge.
JOINTS = ("shoulder", "elbow", "trunk", "hip", "knee", "ankle")
_ARMS, _LEGS = ("shoulder", "elbow"), ("hip", "knee")
# The legs do an exercise if they move this many degrees, unless the arms move this much further.
_LEG_WORK, _ARM_LEAD = 30, 1.5
# Fewer good postures need fewer graded ones, and fewer rules.
_MIN_SAMPLES, _MAX_SAMPLES, _SAMPLES_PER_RULE, _MAX_RULES = 1500, 3000, 200, 10
_MAX_POSES, _MIN_FRAMES = 3000, 5
_MOVING = 5  # tolerances; an angle that moves less is no part of the exercise
# Degrees. The least is about the error of an angle from video.
_MIN_TOLERANCE, _LONE_TOLERANCE = 4.0, 8.0
#: Takes whose angles are this close throughout, in the root mean square, are one recording.
_SAME_TAKE = 2.0
#: A posture this many tolerances off, in the root mean square over its angles, is graded 1/e.
_GRADE_WIDTH = 2.5


@dataclass(frozen=True, eq=False)
class FormScore:
    """How well one take was done."""

    #: From 0 to 1: `posture` times `reach`.
    score: float
    #: The mean of `frames`.
    posture: float
    #: 1 unless an angle moves through less, in some repetition, than in the good takes.
    reach: float
    #: (time,): how like a good posture each frame is; NaN where most angles are missing.
    frames: Floats
    #: For each angle, the share of the score that it alone costs; the costliest first.
    costs: dict[str, float]
    #: The take does the movement with the other side of the body.
    mirrored: bool
    #: Angles that were out of view in over a tenth of the frames, and not judged there.
    unseen: tuple[str, ...]

    @property
    def costliest(self) -> str | None:
        """The angle that cost most, unless none cost 3%."""
        name, cost = next(iter(self.costs.items()))
        return name if cost >= 0.03 else None


def _angles_of(motion: Motion, names: Sequence[str], mirrored: bool = False) -> Floats:
    return postures.named_angles(checked(motion).body(), names, mirrored)


def _ranges(angles: Floats) -> Floats:
    return np.ptp(np.percentile(angles, [2, 98], axis=0), axis=0)


def _whole(angles: Floats) -> Floats:
    return angles[~np.isnan(angles).any(axis=1)]


def _joint_of(angle: str) -> str:
    return side_and_kind(angle)[1].partition("_")[0]


def _joints_that_matter(takes: Sequence[Floats]) -> list[str]:
    """People hold their arms as they like in an exercise of the legs. Columns are `_ANGLES`."""

    def furthest(joints: Sequence[str]) -> float:
        columns = [i for i, name in enumerate(_ANGLES) if _joint_of(name) in joints]
        curves = [[_whole(take[:, [i]]) for i in columns] for take in takes]
        return np.median(
            [max([0, *(_ranges(c)[0] for c in own if len(c))]) for own in curves]
        ).item()

    arms_are_free = furthest(_LEGS) >= max(_LEG_WORK, furthest(_ARMS) / _ARM_LEAD)
    return [joint for joint in JOINTS if not (arms_are_free and joint in _ARMS)]


def _judged_angles(takes: Sequence[Motion], joints: Iterable[str] | None) -> list[str]:
    angles = [_angles_of(take, _ANGLES) for take in takes]
    joints = _joints_that_matter(angles) if joints is None else distinct_names(joints)
    if unknown := [joint for joint in joints if joint not in JOINTS]:
        raise InputError(f"no joint {unknown[0]!r}; there are {', '.join(JOINTS)}")
    seen = np.all([np.mean(~np.isnan(own), axis=0) > 0.5 for own in angles], axis=0)
    wanted = [_joint_of(name) in joints for name in _ANGLES]
    if not any(wanted):
        raise InputError("name a joint to judge, other than the ankle, which is never judged")
    if not (seen & wanted).any():
        raise InputError("no angle to judge is in view for most of every take")
    return list(compress(_ANGLES, seen & wanted))


def _nearest(poses: Floats, among: Floats) -> Floats:
    """Each pose's offset from the nearest of `among`."""
    halves = 0.5 * np.square(among).sum(axis=1)
    blocks = np.array_split(poses, len(poses) // 500 + 1)
    return poses - among[np.concatenate([(halves - b @ among.T).argmin(axis=1) for b in blocks])]


def _without_copies(takes: Sequence[Floats]) -> list[Floats]:
    """A copy would pass for proof that good takes never differ. Unlike a second performance, it
    keeps the same time, whatever its frame rate."""
    outlines = np.array([t[np.linspace(0, len(t) - 1, 50).round().astype(int)] for t in takes])
    return [
        take
        for i, take in enumerate(takes)
        if (np.square(outlines[:i] - outlines[i]).mean(axis=(1, 2)) > _SAME_TAKE**2).all()
    ]


def _tolerances_of(takes: Sequence[Floats]) -> Floats:
    """How far each angle of a good take lies from the nearest posture of the other takes."""
    if len(takes) < 2:
        return np.full(takes[0].shape[1], _LONE_TOLERANCE)
    offsets = [
        _nearest(take, np.concatenate([*takes[:i], *takes[i + 1 :]]))
        for i, take in enumerate(takes)
    ]
    return np.sqrt(np.square(np.concatenate(offsets)).mean(axis=0)).clip(_MIN_TOLERANCE)


def _graded_postures(good: Floats, tolerances: Floats, count: int) -> tuple[Floats, Floats]:
    """(count, angle) postures pushed away from the good ones, and their grades from 1 to 0."""
    rng, angles = np.random.default_rng(0), good.shape[1]
    span = _GRADE_WIDTH * np.sqrt(angles)
    # Real faults lie in a few angles, so pushes are heavy-tailed.
    pushes = rng.standard_t(3, (count, angles))
    pushes *= rng.uniform(0, 1.8 * span, (count, 1)) / np.linalg.norm(pushes, axis=1, keepdims=True)
    poses = good[rng.integers(len(good), size=count)] / tolerances + pushes
    # Scoring tries each angle over its whole range, so the network must have seen that too.
    rows = np.arange(0, count, 4)
    swept = rng.integers(angles, size=len(rows))
    offsets = rng.uniform(-3.5, 3.5, len(rows)) * poses.std(axis=0)[swept]
    poses[rows, swept] = poses.mean(axis=0)[swept] + offsets
    distances = np.linalg.norm(_nearest(poses, good / tolerances), axis=1)
    return poses * tolerances, np.exp(-np.square(distances / span))


class FormModel:
    """Make one with `train` or `load`."""

    def __init__(
        self, network: Network, angles: Iterable[str], tolerances: Floats, ranges: Floats
    ) -> None:
        self._network = network
        #: The clinical angles that it judges.
        self.angles = distinct_names(angles)
        #: Degrees by which good takes differ in each angle.
        self.tolerances = floats(tolerances, "tolerances", (len(self.angles),))
        #: Degrees that each angle moves in a modest good swing; 0 if it need not move.
        self.ranges = floats(ranges, "ranges", (len(self.angles),))
        postures.check_form(network, self.angles, self.tolerances, self.ranges)

    @property
    def joints(self) -> tuple[str, ...]:
        """Those whose angles it judges, without their sides."""
        return tuple(joint for joint in JOINTS if joint in map(_joint_of, self.angles))

    @classmethod
    def train(cls, takes: Iterable[Motion], joints: Iterable[str] | None = None) -> Self:
        """Returns a model of one exercise's good takes. Angles that any misses are not judged.

        `joints` are those that matter, among "shoulder", "elbow", "trunk", "hip" and "knee". By
        default all do, but for the arms in takes where the legs do the work.
        """
        takes = list(takes)
        if not takes:
            raise InputError("there are no takes to learn from")
        names = _judged_angles(takes, joints)
        good: list[Floats] = []
        for number, take in enumerate(takes, start=1):
            sides = [_whole(_angles_of(take, names, mirrored)) for mirrored in (False, True)]
            if len(sides[0]) < _MIN_FRAMES:
                raise InputError(f"take {number} has under {_MIN_FRAMES} frames to learn from")
            # Takes done with the other side of the body are turned to agree with the first.
            sides = [side for side in sides[: 1 + bool(good)] if len(side) >= _MIN_FRAMES]
            first = _ranges((good or sides)[0])
            good.append(min(sides, key=lambda side: np.abs(_ranges(side) - first).sum()))

        good = _without_copies(good)
        each = max(_MAX_POSES // len(good), 10)
        thinned = [angles[:: -(-len(angles) // each)] for angles in good]
        tolerances, overall = _tolerances_of(thinned), np.median([_ranges(a) for a in good], axis=0)
        lead = int((overall / tolerances).argmax())
        usual = [
            np.median(postures.swing_ranges(angles, lead, overall[lead]), axis=0) for angles in good
        ]
        ranges = np.percentile(usual, 25, axis=0)  # not the least, which one outlier would set
        ranges[ranges < _MOVING * tolerances] = 0
        postures_seen = np.concatenate(thinned)
        count = min(_MIN_SAMPLES + len(postures_seen), _MAX_SAMPLES)
        poses, grades = _graded_postures(postures_seen, tolerances, count)
        rules = min(count // _SAMPLES_PER_RULE, _MAX_RULES)
        # Nobody reads these rules, and a grade needs two digits.
        learner = Learner(
            len(names), 1, rules, count // 3, False, False, readable=False, tolerance=0.03
        )
        learner.fit(poses, grades[:, None], True)
        return cls(learner.network(), names, tolerances, ranges)

    def score(self, motion: Motion) -> FormScore:
        """Returns the `FormScore` of a take, as it is or mirrored, whichever is kinder."""
        score, mean, reach, frames, costs, unseen, mirrored = postures.score_form(
            self._network, self.angles, self.tolerances, self.ranges, checked(motion).body()
        )
        names = [other_side(name) if mirrored else name for name in self.angles]
        ranked = dict(sorted(zip(names, costs, strict=True), key=lambda named: -named[1]))
        hidden = tuple(names[i] for i in unseen)
        return FormScore(score, mean, reach, frames, ranked, mirrored, hidden)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._arrays(),)

    def _arrays(self) -> dict[str, Any]:
        own = {"angles": self.angles, "tolerances": self.tolerances, "ranges": self.ranges}
        return self._network.arrays() | own

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a versioned model file. It holds rules, and no frame of the takes."""
        write_archive(Path(path), KIND, VERSION, self._arrays())

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "FormModel":
        """Returns the model in a file that `save` wrote."""
        with read_archive(Path(path), KIND, VERSION) as arrays:
            return _restored(arrays)


def _restored(arrays: Mapping[str, Any]) -> FormModel:
    return FormModel(network_from(arrays), *(arrays[n] for n in ("angles", "tolerances", "ranges")))
