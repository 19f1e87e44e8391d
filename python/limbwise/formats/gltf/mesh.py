"""A mannequin's surface around a skeleton at rest: rounded parts, each fixed to one bone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limbwise.formats.export_metadata import BODY_BONES
from limbwise.formats.export_rig import Bone, tip_of
from limbwise.support.arrays import Floats

_AROUND, _CAP_RINGS = 12, 4
#: For the stretch from a bone's parent to it: the radius at either end, and how much wider than
#: deep it is. Lengths are for a thigh of `_USUAL_THIGH`.
_STRETCHES = {
    "Spine": (0.085, 0.085, 1.45),
    "Spine1": (0.085, 0.075, 1.4),
    "Spine2": (0.075, 0.095, 1.45),
    "Neck": (0.095, 0.045, 1.45),
    "Head": (0.04, 0.04, 1),
    "Arm": (0.045, 0.045, 1),
    "ForeArm": (0.042, 0.033, 1),
    "Hand": (0.033, 0.024, 1),
    "Leg": (0.068, 0.048, 1),
    "Foot": (0.046, 0.032, 1),
    "ToeBase": (0.032, 0.022, 1.3),
}
_BALLS = {"Head": 0.082, "Arm": 0.052, "UpLeg": 0.07, "Leg": 0.05, "ForeArm": 0.036, "Foot": 0.037}
_SMALL_BALL = 0.016
_USUAL_THIGH = 0.42
#: Linear RGB.
_COLOURS = {"Left": (0.03, 0.22, 0.75), "Right": (0.9, 0.25, 0.02), "": (0.5, 0.5, 0.52)}
_EXTRA_COLOUR = (0.05, 0.5, 0.15)


@dataclass(frozen=True)
class Part:
    bone: int
    #: The column of the motion whose status the part shows, or None for the trunk's.
    joint: int | None
    colour: tuple[float, float, float]
    vertices: Floats
    normals: Floats
    #: For each vertex, the nearest point of the part's axis.
    core: Floats


def triangles_of_part() -> NDArray[np.intp]:
    corners = np.arange(2 * _CAP_RINGS * _AROUND).reshape(-1, _AROUND)
    beside = np.roll(corners, -1, axis=1)
    rising = np.stack([corners[:-1], beside[:-1], beside[1:]], axis=-1)
    falling = np.stack([corners[:-1], beside[1:], corners[1:]], axis=-1)
    # The first and last rings are points, so half of the triangles there have no area.
    return np.concatenate([rising[1:], falling[:-1]]).reshape(-1, 3)


def _capsule(start: Floats, end: Floats, radii: Floats, width: float) -> tuple[Floats, ...]:
    length = np.linalg.norm(end - start)
    axis = (end - start) / length if length > 1e-6 else np.array([0.0, 1, 0])
    side = np.cross(axis, [0, 0, 1] if abs(axis[2]) < 0.9 else [0, 1, 0])
    side /= np.linalg.norm(side)
    turn = np.linspace(0, 2 * np.pi, _AROUND, endpoint=False)[:, None]
    outward = np.cos(turn) * side + np.sin(turn) * np.cross(axis, side)
    rise = np.linspace([-np.pi / 2, 0], [0, np.pi / 2], _CAP_RINGS).T[..., None, None]
    centres, radius = np.array([start, end])[:, None, None], radii[:, None, None, None]
    core = centres + radius * np.sin(rise) * axis + 0 * outward
    vertices = core + radius * np.cos(rise) * outward * [width, 1, 1]
    normals = np.sin(rise) * axis + np.cos(rise) * outward / [width, 1, 1]
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    return tuple(array.reshape(-1, 3) for array in (vertices, normals, core))


def rest_places(bones: list[Bone]) -> Floats:
    """Where each bone starts when the skeleton stands on the floor."""
    places = np.zeros((len(bones), 3))
    for index, bone in enumerate(bones[1:], start=1):
        places[index] = places[bone.parent] + bone.offset
    lowest = min(
        place[1] for bone, place in zip(bones, places, strict=True) if bone.name in BODY_BONES
    )
    return places + np.array([0, 0.022 - lowest, 0])


def parts_of(bones: list[Bone], places: Floats) -> list[Part]:
    thighs = [-b.offset[1] for b in bones if b.name in ("LeftLeg", "RightLeg")]
    scale = np.clip(np.mean(thighs or [_USUAL_THIGH]) / _USUAL_THIGH, 0.3, 2)
    crown = sum(bone.offset[1] for bone in bones if bone.name == "HeadTop_End")
    parts = []
    for index, (bone, place) in enumerate(zip(bones, places, strict=True)):
        kind, colour = "", _EXTRA_COLOUR
        if bone.name in BODY_BONES:
            kind = bone.name.removeprefix("Left").removeprefix("Right")
            colour = _COLOURS[bone.name.removesuffix(kind)]
        is_trunk = kind.startswith(("Spine", "Neck"))
        shapes = []
        if kind in _STRETCHES and (is_trunk or bone.joint is not None):
            joint = None if is_trunk else bone.joint
            shapes.append((bone.parent, joint, places[bone.parent], place, _STRETCHES[kind]))
        if bone.joint is not None:
            radius = _BALLS.get(kind, _SMALL_BALL)
            end, sizes = place, (radius, radius, 1.0)
            if kind in ("Hand", "ToeBase"):
                end, sizes = place + tip_of(bone), (0.026, 0.02, 1.2)
            elif kind == "Head":  # It reaches up to the crown.
                end = place + np.array([0, max(crown - scale * (radius - _SMALL_BALL), 0), 0])
            shapes.append((index, bone.joint, place, end, sizes))
        for owner, joint, start, end, (*radii, width) in shapes:
            surface = _capsule(start, end, scale * np.array(radii), width)
            parts.append(Part(owner, joint, colour, *surface))
    return parts
