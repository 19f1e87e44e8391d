"""From an export's points to the motion that it was written from.

Its floor, axes and extra points stay as they are. Only its units are checked against the body,
since people convert columns without saying so.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.skeleton import unknown_margins
from limbwise.formats.export_metadata import Marks
from limbwise.formats.labels import mapped_by_user, refuse_markers
from limbwise.formats.options import AXES, ReadOptions
from limbwise.formats.proportions import LONGEST_LEG, SHORTEST_LEG
from limbwise.formats.rigs import map_rig
from limbwise.support.arrays import Floats

#: For each point, the places of the labels whose mean it is.
Groups = list[tuple[int, ...]]

_SAMPLE = 16  # frames
#: Two joints, and thigh and shank together as a multiple of their distance.
_LEG_FROM = [
    (f"{side}_{upper}", f"{side}_{lower}", multiple)
    for upper, lower, multiple in (
        *(("hip", "knee", 2.0), ("knee", "ankle", 2.0), ("shoulder", "hip", 1.67)),
        *(("shoulder", "elbow", 2.75), ("elbow", "wrist", 3.15)),
    )
    for side in ("left", "right")
]
#: Metres, from a newborn's leg to a giant's.
_SHORTEST_LEG, _LONGEST_LEG = 0.15, 1.4
#: By unit, the shortest leg that shows it. A toddler in centimetres is an adult in inches.
_MIN_LEG_BY_UNIT = {1.0: _SHORTEST_LEG, 0.01: 0.45, 0.001: _SHORTEST_LEG}
_MAX_BODY = 10  # metres
#: What no body's median joint keeps up, in metres and seconds, and a marker's noise in metres.
_TOP_SPEED, _TOP_ACCELERATION, _JITTER = 12, 100, 0.003


def own_points(
    marks: Marks, labels: Sequence[str], options: ReadOptions
) -> tuple[list[str], Groups]:
    names, groups = list(marks.names), [(place,) * (place >= 0) for place in marks.places]
    if options.joints:
        refuse_markers(options)
        has_body = not set(JOINTS).isdisjoint(names)
        label_map = (mapped_by_user if has_body else map_rig)(labels, options)
        for joint in filter(label_map.__contains__, JOINTS):
            if joint in names:
                groups[names.index(joint)] = label_map[joint]
            else:
                names, groups = [*names, joint], [*groups, label_map[joint]]
    return names, groups


def _median(values: Floats) -> float:
    """Of those that are not NaN, or else NaN."""
    known = np.sort(values[~np.isnan(values)])
    return float(known[len(known) // 2]) if len(known) else np.nan


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.einsum("fja,fja->fj", vectors, vectors))
    return lengths


def _leg_length(names: list[str], positions: Floats) -> float:
    """In the file's unit; NaN if no frame has a limb or the trunk."""
    column = {name: place for place, name in enumerate(names)}
    links = [(column[a], column[b], k) for a, b, k in _LEG_FROM if a in column and b in column]
    if not links:
        return np.nan
    upper, lower, multiples = map(list, zip(*links, strict=True))
    for poses in (positions[:: 1 + len(positions) // _SAMPLE], positions):
        if (leg := _median(_lengths(poses[:, upper] - poses[:, lower]) * multiples)) >= 0:
            break
    return leg


def _unit(stated: float | None, leg: float, names: list[str], positions: Floats) -> float:
    if stated and SHORTEST_LEG <= leg * stated <= LONGEST_LEG:  # It is believed a little further.
        return stated
    for unit, shortest in _MIN_LEG_BY_UNIT.items():
        if shortest <= leg * unit <= _LONGEST_LEG:
            return unit
    size, what = leg, "a leg is {:.4g} long"
    if np.isnan(leg):
        body = positions[:, [place for place, name in enumerate(names) if name in JOINTS]]
        size, what = _median(_lengths(np.diff(body, axis=1))), "its joints are {:.4g} apart"
    if stated and not leg > 0 and not size * stated > _MAX_BODY:
        return stated
    seen = "" if np.isnan(size) else f" ({what.format(size)})"
    raise InputError(f"its lengths were changed to an unclear unit{seen}; give it with --units")


def _seconds(marks: Marks, times: Floats, positions: Floats) -> Floats:
    """Steps of 1 or more are milliseconds, unless nobody could move so fast."""
    step = _median(np.diff(times)) if marks.ambiguous_time_unit else 0
    if not step >= 1:
        return times
    moves, seconds = np.diff(positions, axis=0), step / 1000
    if not 0 < _median(_lengths(moves)) < _TOP_SPEED * seconds:
        return times
    jolt = _median(_lengths(np.diff(moves, axis=0)))
    if 4 <= step <= 500 and not jolt > max(_TOP_ACCELERATION * seconds**2, _JITTER):
        return times / 1000
    if marks.times_rewritten:
        raise InputError(
            f"its times are {step:g} apart, in an unclear unit; name their column time_s, time_ms"
            " or time_us"
        )
    return times


def _worst(values: NDArray[np.generic], groups: Groups, worse: np.ufunc) -> NDArray[np.generic]:
    """From (time, label) to (time, point). A point with no label gets any value."""
    chosen = values.take([group[0] if group else 0 for group in groups], axis=1)
    for column, group in enumerate(groups):
        if len(group) > 1:
            chosen[:, column] = worse.reduce(values[:, group], axis=1)
    return chosen


def _margins(marks: Marks, groups: Groups, unit: float, leg: float) -> Floats | None:
    if marks.margins is None:
        return None
    margins = np.asarray(_worst(marks.margins, groups, np.maximum), np.float64)
    margins[:, [not group for group in groups]] = np.nan
    if marks.margin_unit:
        return margins * marks.margin_unit
    # Margins far too small for the body were left in metres when the coordinates were converted.
    return margins if unit == 1 or _median(margins) < 0.005 * leg else margins * unit


def restored(
    marks: Marks,
    names: list[str],
    groups: Groups,
    positions: Floats,
    times: Floats,
    stated_unit: float | None,
    options: ReadOptions,
) -> Motion:
    """`positions` are those of the `groups`, in the file's unit, and are changed in place."""
    status = None
    if marks.status is not None:
        status = np.asarray(_worst(marks.status, groups, np.minimum), np.uint8)
        status *= ~np.isnan(positions[..., 0])
        positions[status == Status.MISSING] = np.nan
    leg = _leg_length(names, positions)
    if (unit := options.metres or _unit(stated_unit, leg, names, positions)) != 1:
        positions /= 1 / unit
    times = _seconds(marks, times, positions)
    if (margins := _margins(marks, groups, unit, leg)) is None:
        margins = unknown_margins(positions, marks.lifted)
    motion = Motion(
        positions,
        names,
        times,
        status=status,
        margins=margins,
        lifted_height=marks.height,
        contacts=marks.contacts,
    )
    if options.up not in (None, "y"):
        placement = formats.WorldTransform(motion.body(), 1, AXES[options.up], None, None, None)
        placement.apply(motion.positions)
    return motion
