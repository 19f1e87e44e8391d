"""A motion in OpenSim's world, where a person faces +X.

The model's pelvis tilts about the world's Z before it turns, so only then is a forward lean a tilt.
"""

import numpy as np
from numpy.typing import NDArray

from limbwise.body.motion import JOINTS, Motion
from limbwise.support.arrays import Floats

_LEFT, _RIGHT = (
    [JOINTS.index(f"{side}_{joint}") for joint in ("hip", "shoulder")] for side in ("left", "right")
)


def _level(vectors: Floats) -> NDArray[np.complex128]:
    """As z + ix, which a turn about the vertical multiplies."""
    return (vectors[..., 2] + 1j * vectors[..., 0]).astype(np.complex128, copy=False)


def _heading(body: Floats) -> complex:
    """The person's usual left, of length 1."""
    across = _level(body[:, _LEFT] - body[:, _RIGHT])
    hips, shoulders = np.nan_to_num(across).T
    lefts = hips if hips.any() else shoulders
    # Doubled angles make the ways there and back one line. On it, earlier frames count for more.
    line = np.sqrt((lefts * lefts).sum())
    sense = ((lefts * line.conjugate()).real * np.linspace(2, 1, len(lefts))).sum()
    return complex(np.copysign(1, sense) * line / abs(line)) if abs(line) > 1e-9 else -1


def facing_x(motion: Motion) -> Motion:
    """Turned once about the vertical, with its path centred, since models limit their travel."""
    body = motion.body()
    left = _heading(body)
    cosine, sine = -left.real, left.imag
    hips = _level(body[:, _LEFT[0]] + body[:, _RIGHT[0]]) * complex(cosine, sine) / 2
    z, x = (
        np.nan_to_num(np.fmin.reduce(a) + np.fmax.reduce(a)) / 2 for a in (hips.real, hips.imag)
    )

    def moved(points: Floats) -> Floats:
        turned = points.copy()  # A matrix product is several times slower for rows of three.
        turned[..., 0] = cosine * points[..., 0] + sine * points[..., 2] - x
        turned[..., 2] = cosine * points[..., 2] - sine * points[..., 0] - z
        return turned

    turn = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]])
    return motion._with(
        positions=moved(motion.positions),
        landmarks={name: moved(points) for name, points in motion.landmarks.items()},
        rotations={name: turn @ axes for name, axes in motion.rotations.items()},
    )
