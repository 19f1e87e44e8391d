"""Which points of a motion OpenSim follows, and where they lie on the model.

A joint centre is the origin of the model's body below it. Centres alone would leave the tilt of the
pelvis and the twist of a straight limb open, so a virtual marker lies in front of each of those.
"""

from dataclasses import dataclass

import numpy as np

from limbwise._core import InputError, body, formats
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.segments import foot_slopes, view_of
from limbwise.body.skeleton import SEGMENTS, body_status, is_lifted, unknown_margins
from limbwise.formats.opensim.mot import SIDES
from limbwise.support.arrays import Floats

Pair = tuple[str, str]


@dataclass(frozen=True)
class Marker:
    name: str
    body: str
    #: Metres in the unscaled body's axes: X forward, Y up and Z to the right.
    location: tuple[float, ...] = (0, 0, 0)
    weight: float = 1


@dataclass(frozen=True)
class Measurement:
    ends: Pair
    #: Metres between them on the unscaled model.
    length: float
    #: The bodies that it scales, and along which of their axes.
    axes: dict[str, str]


def _limb_measurements(letter: str, side: str) -> dict[str, Measurement]:
    return {
        f"{side}_{segment}": Measurement(
            (f"{side}_{start}", f"{side}_{end}"), length, {f"{b}_{letter}": "X Y Z" for b in bodies}
        )
        for segment, start, end, length, *bodies in (
            ("thigh", "hip", "knee", 0.404, "femur", "patella"),
            ("shank", "knee", "ankle", 0.400, "tibia"),
            ("foot", "ankle", "toe", 0.138, "talus", "calcn", "toes"),
            ("upper_arm", "shoulder", "elbow", 0.287, "humerus"),
            ("forearm", "elbow", "wrist", 0.252, "ulna", "radius", "hand"),
        )
    }


MEASUREMENTS = {
    "trunk": Measurement(("mid_hip", "mid_shoulder"), 0.533, {"pelvis": "X Y", "torso": "X Y"}),
    "hips": Measurement(("left_hip", "right_hip"), 0.155, {"pelvis": "Z"}),
    "shoulders": Measurement(("left_shoulder", "right_shoulder"), 0.34, {"torso": "Z"}),
    **_limb_measurements("l", "left"),
    **_limb_measurements("r", "right"),
}
_BODY_AT = {"shoulder": "humerus", "elbow": "ulna", "wrist": "hand"}
_BODY_AT |= {"hip": "femur", "knee": "tibia", "ankle": "talus"}
_ORIGIN = [formats.COORDINATES.index(f"pelvis_t{axis}") for axis in "xyz"]
_MID_HIP, _MID_SHOULDER = (-0.0563, -0.0785, 0), (0.0032, 0.3715, 0)
#: The right ankle in the heel bone's axes, and the toe's distance to the right and ahead of it.
_ANKLE, _TOE_ASIDE, _TOE_AHEAD = (0.0488, 0.042, -0.0079), 0.009, 0.1372
#: Metres on the unscaled model from a segment's start to the marker in front of it.
_AHEAD = 0.15
#: The model's back and shoulders are stiff, so the arms must not pull the legs from their places.
_ARM_WEIGHT, _TWIST_WEIGHT = 0.2, 0.02
#: Its lever about the hips is short, and the trunk's long.
_PELVIS_WEIGHT = 4


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def _scale_factors(points: dict[str, Floats]) -> Floats:
    """(measurement, time): the person's size over the model's."""
    unknown = np.full_like(next(iter(points.values())), np.nan)
    ends = ([points.get(end, unknown) for end in kind.ends] for kind in MEASUREMENTS.values())
    lengths = np.array([np.linalg.norm(a - b, axis=1) for a, b in ends])
    lengths[lengths < 1e-3] = np.nan
    return lengths / np.array([[kind.length] for kind in MEASUREMENTS.values()])


def _toe(letter: str, foot_slope: float) -> Marker:
    """It lies as far below the ankle as this person's does when the foot is flat."""
    slope = np.radians(np.nan_to_num(foot_slope, nan=body.USUAL_FOOT_SLOPE))
    x, y, z = np.add(_ANKLE, [_TOE_AHEAD * np.cos(slope), -_TOE_AHEAD * np.sin(slope), _TOE_ASIDE])
    return Marker(f"{SIDES[letter]}_toe", f"calcn_{letter}", (x, y, z if letter == "r" else -z))


def marked(motion: Motion) -> tuple[Motion, list[Marker]]:
    """The joints with the virtual markers, and those of them all that the model is to follow."""
    points = dict(zip(JOINTS, motion.body().swapaxes(0, 1), strict=True))
    status = dict(zip(JOINTS, body_status(motion).T, strict=True))
    for joint in ("hip", "shoulder"):
        points[f"mid_{joint}"] = (points[f"left_{joint}"] + points[f"right_{joint}"]) / 2
    markers = [
        Marker("mid_hip", "pelvis", _MID_HIP),
        Marker("mid_shoulder", "torso", _MID_SHOULDER, _ARM_WEIGHT),
        Marker("pelvis_front", "pelvis", weight=_PELVIS_WEIGHT),
    ]
    starts, view = {}, view_of(motion)
    for (letter, side), foot_slope in zip(SIDES.items(), foot_slopes(motion), strict=True):
        for joint, bone in _BODY_AT.items():
            weight = _ARM_WEIGHT if joint in ("shoulder", "elbow", "wrist") else 1
            markers.append(Marker(f"{side}_{joint}", f"{bone}_{letter}", weight=weight))
        markers.append(_toe(letter, foot_slope))
        for segment, joint in ((f"{side}_thigh", "hip"), (f"{side}_upper_arm", "shoulder")):
            starts[segment], bone = f"{side}_{joint}", f"{_BODY_AT[joint]}_{letter}"
            markers.append(Marker(f"{segment}_front", bone, (_AHEAD, 0, 0), _TWIST_WEIGHT))

    factors = np.array([_median(row) for row in _scale_factors(points)])
    if np.isnan(factors).all():
        raise InputError("the motion has too few joints to scale a model to")
    sizes = dict(zip(MEASUREMENTS, np.nan_to_num(factors, nan=np.nanmean(factors)), strict=True))
    origin = formats.opensim_coordinates(view)[:, _ORIGIN]
    points["pelvis_front"] = points["mid_hip"] + sizes["trunk"] * (origin - points["mid_hip"])
    forward = view.frames()[..., 2]
    for segment, start in starts.items():
        ahead = _AHEAD * sizes[segment] * forward[:, SEGMENTS.index(segment)]
        points[f"{segment}_front"] = points[start] + ahead

    points = {name: at for name, at in points.items() if not np.isnan(at).all()}
    codes = [status.get(name, ~np.isnan(at[:, 0]) * Status.INFERRED) for name, at in points.items()]
    positions = np.stack([*points.values()], axis=1)
    margins = unknown_margins(positions, is_lifted(motion))
    with_markers = Motion(
        positions, points, motion.times, status=np.column_stack(codes), margins=margins
    )
    return with_markers, [marker for marker in markers if marker.name in points]


def measuring_frame(motion: Motion) -> tuple[int, dict[str, list[Pair]]]:
    """The frame with the most usual lengths, and the pairs that give each measurement in it.

    OpenSim's own mean over a stretch fails at one gap. What is not shown is scaled as the rest is.
    """
    factors = _scale_factors(dict(zip(motion.names, motion.positions.swapaxes(0, 1), strict=True)))
    usual = np.array([[_median(row)] for row in factors])
    frame = int(np.fmin(np.abs(factors - usual), 1).sum(axis=0).argmin())
    shown = [
        kind.ends
        for kind, factor in zip(MEASUREMENTS.values(), factors[:, frame], strict=True)
        if not np.isnan(factor)
    ]
    return frame, {
        n: [kind.ends] if kind.ends in shown else shown for n, kind in MEASUREMENTS.items()
    }
