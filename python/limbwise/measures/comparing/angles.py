"""What changed in each angle of an aligned movement.

Peak, lowest and range come from each cycle's own frames, so no warping can alter them.
"""

from dataclasses import dataclass

import numpy as np

from limbwise._core.body import USUAL_FOOT_SLOPE
from limbwise.body.angles import BASIC_ANGLES
from limbwise.body.curves import Flags, at_rows, mean_known
from limbwise.body.segments import foot_slopes
from limbwise.body.skeleton import side_and_kind
from limbwise.measures.comparing.likeness import Pairing
from limbwise.measures.comparing.recording import ANGLES, BASIC, Recording
from limbwise.measures.comparing.results import FIGURES, Aligned, AngleChange, Verdict, change_of
from limbwise.measures.signals import RATE
from limbwise.support.arrays import Floats
from limbwise.support.vectors import dot, unit

_MIN_SEEN = 0.5  # of a cycle
_MAX_INFERRED = 0.1
_NEAR = 2  # degrees within which a frame that was seen confirms a peak
# From a lifted curve's own 90% margins to those of `FIGURES`, chosen on simulated cameras. Part of
# the error cancels in a range, and the lifter's margins are too wide for two kinds of angle.
_FACTORS = np.array([1.0, 1.0, 0.75, 0.9])
_KIND_FACTORS = {"hip_abduction": 0.6, "ankle_flexion": 0.75}
# Each one's bone in `Recording.directions`, and the most degrees of angle for a degree of turn.
_BALL_JOINTS = {"left_shoulder": 0, "right_shoulder": 1, "left_hip": 4, "right_hip": 5}
_MAX_GAIN = 1.3
_LARGE_AMBIGUITY = 15  # degrees
_STANDING_TILT = 20  # degrees by which the plane of the iliac spines may dip


@dataclass(frozen=True)
class _Cycles:
    """One recording's cycles. Those in which an angle does not count are NaN for it."""

    #: (cycle, point, angle)
    curves: Floats
    #: (cycle, figure, angle): `FIGURES`, and the lifter's margins at them.
    figures: Floats
    errors: Floats
    #: (cycle, angle): the share that was seen.
    seen: Floats


def _along(values: Floats, rows: Floats) -> Floats:
    """The values at fractional rows of any shape. A whole row needs no neighbour."""
    nearest = values[np.rint(rows).astype(int)]
    blended = at_rows(values, rows.ravel()).reshape(nearest.shape)
    return np.where(np.isnan(blended) & ~np.isnan(nearest), nearest, blended)


def _cycles(recording: Recording, rows: Floats, shared: Flags | None, turns_at: Floats) -> _Cycles:
    """`shared` (point, angle) is what the other recording has too, for a movement done once."""
    curves = _along(recording.angles, rows)
    figures, errors, seen = [], [], []
    lag = max(int(1.5 * recording.signals.step * RATE), 1)
    for points, curve in zip(rows, curves, strict=True):
        own = np.arange(round(points[0]), round(points[-1]) + 1)
        values, margins = recording.angles[own], recording.margins[own]
        if shared is None:  # A gap in a cycle may hold its peak.
            values[:, np.isnan(values).any(axis=0)] = np.nan
        else:
            values[~shared[np.searchsorted(points, own).clip(max=len(points) - 1)]] = np.nan
            curve[~shared] = np.nan
        seen.append(recording.seen[own].mean(axis=0))
        counts = (seen[-1] >= _MIN_SEEN) & (np.isnan(values).mean(axis=0) <= 1 - _MIN_SEEN)
        # Each circle of an arm adds 360 degrees to the cycles after it.
        circles = 360 * np.round(np.nan_to_num(mean_known(curve) - turns_at) / 360)
        curve -= np.where(counts, circles, np.nan)
        values -= np.where(counts, circles, np.nan)
        peak, lowest = np.fmax.reduce(values), np.fmin.reduce(values)
        figures.append([peak, lowest, peak - lowest, mean_known(curve)])
        # The true peak may lie at another, less certain moment than the measured one.
        above = np.fmax.reduce(values + margins) - peak
        below = lowest - np.fmin.reduce(values - margins)
        if len(own) > lag:  # What one frame adds to an extreme may be a glitch, or luck in timing.
            above += peak - np.fmax.reduce(np.minimum(values[lag:], values[:-lag]))
            below += np.fmin.reduce(np.maximum(values[lag:], values[:-lag])) - lowest
        for error, extreme in ((above, peak), (below, lowest)):  # An inferred one is not judged.
            error[~(recording.seen[own] & (np.abs(values - extreme) < _NEAR)).any(axis=0)] = np.nan
        errors.append([above, below, np.hypot(above, below), mean_known(margins)])
    return _Cycles(curves, np.array(figures), np.array(errors), np.array(seen))


def _plane_ambiguities(
    recordings: tuple[Recording, Recording], rows: tuple[Floats, Floats], sides: list[_Cycles]
) -> Floats:
    """(figure, angle): the degrees of a difference that no turn of the limb accounts for.

    A limb that is raised high between two planes may count as flexed or as abducted, and a few
    degrees decide which.
    """
    apart = mean_known(sides[1].curves) - mean_known(sides[0].curves)
    before, after = (
        unit(mean_known(_along(recording.directions, own)))
        for recording, own in zip(recordings, rows, strict=True)
    )
    turned = np.degrees(np.arccos(dot(before, after).clip(-1, 1)))
    ambiguities = np.zeros((len(FIGURES), len(ANGLES)))
    for joint, bone in _BALL_JOINTS.items():
        pair = [ANGLES.index(f"{joint}_{kind}") for kind in ("flexion", "abduction")]
        excess = np.fmax(np.hypot(*apart[:, pair].T) - _MAX_GAIN * turned[:, bone] - _NEAR, 0)
        ambiguities[:, pair] = np.array([*[excess.max()] * 3, excess.mean()])[:, None]
    return ambiguities


def _zero_ambiguities(recordings: tuple[Recording, Recording]) -> Floats:
    """(figure, angle): the degrees by which the recordings may differ in where an angle is 0."""
    shifts = dict.fromkeys(ANGLES, 0.0)
    slopes = np.array([foot_slopes(recording.motion) for recording in recordings])
    if np.isnan(slopes).any():
        apart = np.ptp(np.nan_to_num(slopes, nan=USUAL_FOOT_SLOPE), axis=0)
        shifts["left_ankle_flexion"], shifts["right_ankle_flexion"] = apart
    if len({"pelvis" in recording.motion.rotations for recording in recordings}) > 1:
        shifts |= {name: _STANDING_TILT for name in ANGLES if name.endswith(("_tilt", "_pelvis"))}
    return np.outer([figure != "range" for figure in FIGURES], list(shifts.values()))


def _is_listed(name: str, change: AngleChange, lead: str | None) -> bool:
    """An angle that only some frames show is no loss. A free arm's rotation is no finding."""
    kind = side_and_kind(name)[1]
    if name in BASIC_ANGLES or lead in (name, kind):
        return True
    return change.verdict != "not seen" and kind != "shoulder_rotation"


def _judged(
    recordings: tuple[Recording, Recording], sides: list[_Cycles], ambiguities: Floats, angle: int
) -> AngleChange:
    kept = [~np.isnan(side.figures[:, :, angle]).any(axis=1) for side in sides]
    if not all(flags.any() for flags in kept):
        shares = [side.seen[:, angle].max() for side in sides]
        hidden = [share < _MIN_SEEN for share in shares]
        # If each shows enough alone, they show different parts.
        unseen = [
            n for n, h in zip(("before", "after"), hidden, strict=True) if h or not any(hidden)
        ]
        return AngleChange("not seen", unseen=tuple(unseen))
    before, after = (side.figures[k, :, angle].T for side, k in zip(sides, kept, strict=True))
    factors = _FACTORS * _KIND_FACTORS.get(side_and_kind(ANGLES[angle])[1], 1)
    errors = [
        mean_known(side.errors[flags, :, angle]) * (1 if recording.captured else factors)
        for recording, side, flags in zip(recordings, sides, kept, strict=True)
    ]
    changes = list(map(change_of, before, after, np.hypot(*errors) + ambiguities[:, angle]))
    verdict: Verdict = "changed" if any(c.exceeds for c in changes) else "no clear change"
    if all(change.exceeds is None for change in changes):
        verdict = "not judged"
    seen = min(side.seen[flags, angle].mean() for side, flags in zip(sides, kept, strict=True))
    peak, lowest, span, mean = changes
    inferred = bool(seen < 1 - _MAX_INFERRED)
    between_planes = bool(ambiguities[FIGURES.index("range"), angle] > _LARGE_AMBIGUITY)
    return AngleChange(verdict, peak, lowest, span, mean, (), inferred, between_planes)


def _aligned(recording: Recording, rows: Floats, cycles: _Cycles) -> Aligned:
    mean = mean_known(cycles.curves)
    counted = np.where(np.isnan(cycles.curves), np.nan, 0)
    margins = mean_known(_along(recording.margins, rows) + counted)
    seen = mean_known(recording.seen[np.rint(rows).astype(int)] + counted)
    # A cycle that lacks an angle is no good example of it.
    apart = np.abs(cycles.curves - mean)[..., BASIC]
    misses = np.nan_to_num(apart, nan=30).sum(axis=(1, 2))
    angles, widths, shares = (dict(zip(ANGLES, v.T, strict=True)) for v in (mean, margins, seen))
    return Aligned(recording.signals.time(rows), angles, widths, shares, int(misses.argmin()))


def compare_angles(
    recordings: tuple[Recording, Recording], pairing: Pairing
) -> tuple[dict[str, AngleChange], Aligned, Aligned]:
    firsts = [_along(r.angles, rows[0]) for r, rows in zip(recordings, pairing.rows, strict=True)]
    shared = ~np.isnan(firsts[0] + firsts[1]) if pairing.kind == "whole" else None
    turns_at = np.nan_to_num(mean_known(firsts[0]))
    turns_at -= 360 * np.floor((turns_at + 90) / 360)
    sides = [
        _cycles(recording, rows, shared, turns_at)
        for recording, rows in zip(recordings, pairing.rows, strict=True)
    ]
    before, after = map(_aligned, recordings, pairing.rows, sides)
    ambiguities = _plane_ambiguities(recordings, pairing.rows, sides)
    ambiguities += _zero_ambiguities(recordings)
    changes = {name: _judged(recordings, sides, ambiguities, i) for i, name in enumerate(ANGLES)}
    listed = {name: one for name, one in changes.items() if _is_listed(name, one, pairing.lead)}
    return listed, before, after
