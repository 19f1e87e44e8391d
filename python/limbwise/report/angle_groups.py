"""The report's angles: left and right together, those that matter most first."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from limbwise.body.angles import angle_status
from limbwise.body.interpolation import values_at
from limbwise.body.motion import Motion, Status
from limbwise.body.skeleton import side_and_kind
from limbwise.measures.results import Measures
from limbwise.measures.signals import Signals
from limbwise.report.curves import Curve, chart
from limbwise.support.arrays import Floats

#: Degrees. An angle whose usual margin is wider than this is called unsure.
WIDE_MARGIN = 15
_MAJORITY = 0.7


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

    @property
    def known(self) -> list[Angle]:
        return [angle for angle in self.sides.values() if angle]

    def chart(self, stride: int) -> dict[str, Any] | None:
        # Every other one is tinted, so that neighbours stay apart.
        return chart([angle.curve for angle in self.known], stride, self.repetitions[::2])


def angle_groups(
    motion: Motion, angles: Mapping[str, Floats], margins: Mapping[str, Floats], measures: Measures
) -> list[AngleGroup]:
    statuses = angle_status(motion)
    if any(done.angle == "shoulder_rotation" for done in measures.sets):
        signals, angles = Signals(motion), dict(angles)
        for side in ("left", "right"):
            name = f"{side}_shoulder_rotation"
            angles[name] = values_at(signals.times, signals.angles[name], motion.times)
            statuses[name] = statuses[f"{side}_elbow_flexion"] * ~np.isnan(angles[name])
    groups: dict[str, AngleGroup] = {}
    for name, values in angles.items():
        side, shared = side_and_kind(name)
        if shared not in groups:
            led = [r for s in measures.sets if s.angle == shared for r in s.repetitions]
            groups[shared] = AngleGroup(shared, {}, [(r.start, r.end) for r in led])
        curve = Curve(side, side, values, margins.get(name), statuses[name])
        groups[shared].sides[side] = _angle(motion.times, curve)
    leads = Counter({group.name: len(group.repetitions) for group in groups.values()})
    if measures.walks:
        leads.update(("knee_flexion", "hip_flexion"))

    def weight(group: AngleGroup) -> tuple[int, float]:
        ranges = (angle.range * (1 if angle.sure else 0.3) for angle in group.known)
        return leads[group.name], max(ranges, default=-1)

    return sorted(groups.values(), key=weight, reverse=True)


def _angle(times: Floats, curve: Curve) -> Angle | None:
    known = ~np.isnan(curve.values)
    if not known.any():
        return None
    margins = np.zeros(len(times)) if curve.margins is None else np.nan_to_num(curve.margins)
    seen = curve.status == Status.SEEN
    usual = float(np.median(margins[known]))
    # A few wild frames, as when someone steps into the picture, must not set the range.
    usable = np.where(margins <= 2 * max(usual, WIDE_MARGIN), curve.values, np.nan)
    lowest, highest = (
        Extreme(curve.values[row], margins[row] or None, float(times[row]), not seen[row])
        for row in (np.nanargmin(usable), np.nanargmax(usable))
    )
    return Angle(curve, lowest, highest, float(seen[known].mean()), usual)
