"""Pictures of a dressed figure, lifelike enough for the pose detector to follow."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from limbwise.body.camera import Camera
from limbwise.body.motion import JOINTS, Motion
from limbwise.capture.markers.render import room
from limbwise.formats.video.drawing import FRACTION_BITS
from limbwise.formats.video.picture import Pixels
from limbwise.support.arrays import Floats

_Colour = tuple[int, int, int]
_SKIN, _HAIR, _LIPS = (222, 168, 134), (64, 42, 30), (170, 92, 86)
_SHIRT, _SHORTS, _SHOES = (52, 140, 150), (52, 58, 84), (246, 246, 246)
_CIRCLE = np.exp(2j * np.pi * np.arange(20) / 20).view(float).reshape(-1, 2)
#: Each layer's share of the radius and of the colour. They shift towards the light as they shrink.
_SHADES = ((1.0, 0.66), (0.88, 0.8), (0.68, 0.92), (0.4, 1.02))
_LIGHT = np.array([-0.5, -0.6])


class _Part(NamedTuple):
    """The convex hull of some spheres, each a centre and a radius."""

    colour: _Colour
    spheres: list[tuple[Floats, float]]


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)


def _limbs(at: dict[str, Floats], side: str) -> Iterator[list[_Part]]:
    names = "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"
    shoulder, elbow, wrist, hip, knee, ankle, toe = (at[f"{side}_{name}"] for name in names)
    along, calf = _unit(wrist - elbow), 0.68 * knee + 0.32 * ankle
    yield [
        _Part(_SKIN, [(shoulder, 0.048), (elbow, 0.037)]),
        _Part(_SHIRT, [(shoulder, 0.056), (0.6 * shoulder + 0.4 * elbow, 0.05)]),
    ]
    yield [
        _Part(_SKIN, [(elbow, 0.037), (elbow + 0.07 * along, 0.04), (wrist, 0.024)]),
        _Part(_SKIN, [(wrist, 0.023), (wrist + 0.06 * along, 0.036), (wrist + 0.14 * along, 0.02)]),
    ]
    yield [
        _Part(_SKIN, [(hip, 0.082), (knee, 0.054)]),
        _Part(_SHORTS, [(hip, 0.09), (0.5 * hip + 0.5 * knee, 0.076)]),
    ]
    heel, tip = (
        ankle - [0, 0.03, 0] - 0.2 * (toe - ankle) * [1, 0, 1],
        toe + 0.3 * (toe - ankle) * [1, 0, 1],
    )
    yield [
        _Part(_SKIN, [(knee, 0.052), (calf, 0.056), (ankle, 0.032)]),
        _Part(_SHOES, [(ankle, 0.036), (heel, 0.036), (tip, 0.03)]),
    ]


def _trunk(at: dict[str, Floats]) -> list[_Part]:
    left = _unit(at["left_shoulder"] - at["right_shoulder"])
    up, head = _unit(at["head_top"] - at["neck"]), at["head"] + 0.02 * (at["head"] - at["neck"])
    ahead = np.cross(left, up)

    def pair(centre: Floats, apart: float, radius: float) -> list[tuple[Floats, float]]:
        return [(centre + apart * left, radius), (centre - apart * left, radius)]

    def on_face(across: float, height: float, depth: float) -> Floats:
        return head + across * left + height * up + depth * ahead

    hips, neck, waist = (at["left_hip"] + at["right_hip"]) / 2, at["neck"], at["waist"]
    chest = pair(neck - 0.11 * up, 0.06, 0.105) + pair(neck - 0.015 * up, 0.13, 0.05)
    parts = [
        _Part(_SHORTS, pair(hips + 0.02 * up, 0.07, 0.1)),
        _Part(_SKIN, [(neck, 0.05), (head, 0.045)]),
        _Part(_SHIRT, chest + pair(waist - 0.03 * up, 0.05, 0.095)),
        _Part(_HAIR, [(on_face(0, 0.045, -0.012), 0.09)]),
        _Part(_SKIN, [(on_face(0, 0.022, 0.02), 0.072), (on_face(0, -0.045, 0.04), 0.045)]),
        _Part(_SKIN, [(on_face(0, 0.015, 0.085), 0.006), (on_face(0, -0.016, 0.098), 0.013)]),
        _Part(_LIPS, pair(on_face(0, -0.048, 0.08), 0.016, 0.006)),
    ]
    for across in (-0.031, 0.031):
        parts.append(_Part(_SHOES, pair(on_face(across, 0.018, 0.075), 0.007, 0.007)))
        parts.append(_Part(_HAIR, [(on_face(across, 0.018, 0.078), 0.007)]))
        parts.append(_Part(_HAIR, pair(on_face(across, 0.038, 0.078), 0.012, 0.0035)))
    return parts


def _draw(image: Pixels, part: _Part, camera: Camera) -> None:
    centres, radii = map(np.array, zip(*part.spheres, strict=True))
    pixels, sizes = camera.project(centres), radii * camera.focal / camera.view(centres)[:, 2]
    for share, light in _SHADES:
        rims = pixels[:, None] + sizes[:, None, None] * (share * _CIRCLE + (1 - share) * _LIGHT)
        hull = cv2.convexHull((rims.reshape(-1, 2) * 2**FRACTION_BITS).astype(np.int32))
        colour = [light * channel for channel in part.colour]
        cv2.fillConvexPoly(image, hull, colour, cv2.LINE_AA, FRACTION_BITS)


def render_dressed(motion: Motion, camera: Camera) -> Iterator[tuple[float, Pixels]]:
    """(seconds, RGB image) for each frame. The figure must face the camera, within about 60°."""
    background = room(camera)
    for time, pose in zip(motion.times, motion.body(), strict=True):
        at, image = dict(zip(JOINTS, pose, strict=True)), background.copy()
        groups = [_trunk(at), *_limbs(at, "left"), *_limbs(at, "right")]
        middles = [np.mean([centre for centre, _ in own[0].spheres], axis=0) for own in groups]
        for index in np.argsort(-camera.view(np.array(middles))[:, 2]):
            for part in groups[index]:
                _draw(image, part, camera)
        yield float(time), image
