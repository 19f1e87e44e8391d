"""Pictures of a mannequin that wears coloured markers."""

from collections.abc import Iterator

import cv2
import numpy as np

from limbwise.body.camera import Camera
from limbwise.body.motion import JOINTS, Motion
from limbwise.capture.options import MARKER_JOINTS
from limbwise.formats.video.drawing import FRACTION_BITS, fixed_point
from limbwise.formats.video.picture import Pixels

_MARKER_RADIUS = 0.024
# Left and right differ, and so do neighbours on a limb.
_COLOURS = [(235, 45, 45), (40, 90, 240), (245, 200, 20), (30, 190, 70)]
_MARKERS = dict(zip(MARKER_JOINTS, [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 3], strict=True))

_LIMBS = [("shoulder", "elbow", 0.042), ("elbow", "wrist", 0.034), ("hip", "knee", 0.065)]
_LIMBS += [("knee", "ankle", 0.046), ("ankle", "toe", 0.034)]
_PARTS = [(f"{side}_{a}", f"{side}_{b}", r) for side in ("left", "right") for a, b, r in _LIMBS]
_PARTS += [("left_hip", "right_hip", 0.08), ("left_shoulder", "right_shoulder", 0.05)]
_PARTS += [("waist", "neck", 0.11), ("waist", "waist", 0.12), ("head", "head", 0.1)]


def room(camera: Camera) -> Pixels:
    width, height = camera.calibration.image_size
    image = np.full((height, width, 3), (228, 228, 224), np.uint8)
    for x in np.arange(-4, 4, 0.5):
        for z in np.arange(-3, 3.5, 0.5):
            tile = np.array([[x, 0, z], [x + 0.5, 0, z], [x + 0.5, 0, z + 0.5], [x, 0, z + 0.5]])
            if camera.view(tile)[:, 2].min() > 0.3:
                grey = 190 + 14 * (round(2 * (x + z)) % 2)
                corners = np.array(fixed_point(camera.project(tile)), np.int32)
                cv2.fillConvexPoly(image, corners, (grey,) * 3, cv2.LINE_AA, FRACTION_BITS)
    return image


def render(motion: Motion, camera: Camera) -> Iterator[tuple[float, Pixels]]:
    """(seconds, RGB image) for each frame. Nearer limbs hide markers, as they would."""
    background, body = room(camera), motion.body()
    for time, pixels, seen in zip(
        motion.times, camera.project(body), camera.view(body), strict=True
    ):
        at, depth = (dict(zip(JOINTS, values, strict=True)) for values in (pixels, seen[:, 2]))
        shapes = [((depth[a] + depth[b]) / 2, a, b, radius, None) for a, b, radius in _PARTS]
        markers = [
            # A marker is a band around the joint, so the parts that meet there never hide it.
            (min(s[0] for s in shapes if name in s[1:3]) - 0.03, name, name, _MARKER_RADIUS, colour)
            for name, colour in _MARKERS.items()
        ]
        image = background.copy()
        for distance, a, b, radius, colour in sorted([*shapes, *markers], key=lambda s: -s[0]):
            size = radius * camera.focal / distance
            if colour is not None:
                scaled = round(size * 2**FRACTION_BITS)
                cv2.circle(
                    image,
                    fixed_point(at[a]),
                    scaled,
                    _COLOURS[colour],
                    -1,
                    cv2.LINE_AA,
                    FRACTION_BITS,
                )
                continue
            for grey, width in ((70, 2 * size), (112, 2 * size - 3)):
                ends = fixed_point(at[a]), fixed_point(at[b])
                cv2.line(
                    image, *ends, (grey,) * 3, max(round(width), 1), cv2.LINE_AA, FRACTION_BITS
                )
        yield float(time), image
