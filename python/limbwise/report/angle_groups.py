"""The report's angles: left and right together, those that matter most first."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from limbwise.body.angles import BASIC_ANGLES, angle_status
from limbwise.body.motion import Motion, Status
from limbwise.body.ranges import WIDE_MARGIN, extreme_rows, usual_margin
from limbwise.body.skeleton import side_and_kind
from limbwise.measures.results import Measures
from limbwise.report.curves import Curve, chart
from limbwise.support.arrays import Floats

_MAJORITY = 0.7
_NEARLY_ALL = 0.9


class Extreme(NamedTuple):
    value: float
    margin: float | None
    time: float
    inferred: bool


class Angle(NamedTuple):
    """One side's angle over the whole recording."""

    curve: Curve
    lowest: Extreme
    highest: Extreme
    #: The share of the frames with a value in which every joint that it rests on was seen.
    seen: float
    usual_margin: float

    @property
    def range(self) -> float:
        """In whole degrees, so that it agrees with its ends as they are printed."""
        return round(self.highest.value) - round(self.lowest.value)

    @property
    def sure(self) -> bool:
        return self.seen >= _MAJORITY and self.usual_margin <= WIDE_MARGIN


class AngleGroup(NamedTuple):
    #: Without a side, such as "knee_flexion".
    name: str
    #: By left, right or trunk; None for a side that was never seen.
    sides: dict[str, Angle | None]
    #: The times of the repetitions that this angle leads.
    repetitions: list[tuple[float, float]]
    #: It has a row among the ranges, but no chart and no headline.
    minor: bool

    @property
    def known(self) -> list[Angle]:
        return [angle for angle in self.sides.values() if angle]

    def chart(self, stride: int) -> dict[str, Any] | None:
        # Every other one is tinted, so that neighbours stay apart.
        return chart([angle.curve for angle in self.known], stride, self.repetitions[::2])


def angle_groups(
    motion: Motion, angles: Mapping[str, Floats], margins: Mapping[str, Floats], measures: Measures
) -> list[AngleGroup]:
    statuses = angle_status(motion, angles)
    groups: dict[str, AngleGroup] = {}
    for name, values in angles.items():
        side, shared = side_and_kind(name)
        if shared not in groups:
            led = [r for s in measures.sets if s.angle == shared for r in s.repetitions]
            minor = not (led or name in BASIC_ANGLES or _stands_in(shared, angles))
            groups[shared] = AngleGroup(shared, {}, [(r.start, r.end) for r in led], minor)
        curve = Curve(side, side, values, margins.get(name), statuses[name])
        groups[shared].sides[side] = _angle(motion.times, curve)
    leads = Counter({group.name: len(group.repetitions) for group in groups.values()})
    if measures.walks:
        leads.update(("knee_flexion", "hip_flexion"))

    def weight(group: AngleGroup) -> tuple[int, float]:
        ranges = (angle.range * (1 if angle.sure else 0.3) for angle in group.known)
        return leads[group.name], max(ranges, default=-1)

    in_view = np.any([statuses[name] for name in BASIC_ANGLES], axis=0).sum()
    major = [group for group in groups.values() if not group.minor]
    shown = [group for group in groups.values() if group.minor and _is_shown(group, in_view)]
    return sorted(major, key=weight, reverse=True) + shown


def _stands_in(kind: str, angles: Mapping[str, Floats]) -> bool:
    """Without a trunk, the pelvis is what a hip flexes against."""

    def has(flexion: str) -> bool:
        return not np.isnan([angles[f"{side}_{flexion}"] for side in ("left", "right")]).all()

    return kind == "hip_flexion_pelvis" and has(kind) and not has("hip_flexion")


def _is_shown(group: AngleGroup, frames: int) -> bool:
    """A range over some of the frames, or with wide margins, would mislead."""
    return all(
        angle and angle.sure and np.count_nonzero(angle.curve.status) >= _NEARLY_ALL * frames
        for angle in group.sides.values()
    )


def _angle(times: Floats, curve: Curve) -> Angle | None:
    if (rows := extreme_rows(curve.values, curve.margins, curve.status)) is None:
        return None
    margins = np.zeros(len(times)) if curve.margins is None else np.nan_to_num(curve.margins)
    seen = curve.status == Status.SEEN
    lowest, highest = (
        Extreme(curve.values[row], margins[row] or None, float(times[row]), not seen[row])
        for row in rows
    )
    share = float(seen[~np.isnan(curve.values)].mean())
    return Angle(curve, lowest, highest, share, usual_margin(curve.values, curve.margins))
