"""A motion at its person's true height."""

from dataclasses import replace

import numpy as np

from limbwise._core import InputError
from limbwise.motion import Motion
from limbwise.skeleton import is_lifted

_USUAL_HEIGHT, _ANKLE_HEIGHT = 1.7, 0.07


def rests_on_height(motion: Motion) -> bool:
    """Whether its lengths come from a height, given or assumed, and were not measured."""
    return is_lifted(motion) or motion.assumed_height is not None


def _height_of(motion: Motion) -> float:
    """The height that it was lifted with, which its lengths show."""
    body = motion.body()[:: 1 + len(motion) // 1000]
    pelvis = body[:, 6:8].mean(axis=1, keepdims=True)
    legs = np.linalg.norm(body[:, 6:10] - body[:, 8:12], axis=-1).reshape(-1, 2)
    upper = np.linalg.norm(body[:, [15, 17]] - np.hstack([pelvis, body[:, [15]]]), axis=-1)
    parts = [legs[0::2], legs[1::2], *upper.T]
    if any(np.isnan(part).all() for part in parts):
        raise InputError(
            "its body is never whole, so its height cannot be changed; analyse the video again"
        )
    return float(sum(map(np.nanmean, parts)) * _USUAL_HEIGHT / (_USUAL_HEIGHT - _ANKLE_HEIGHT))


def at_height(motion: Motion, height: float) -> Motion:
    """For a motion that `rests_on_height`."""
    scale, camera = height / (motion.assumed_height or _height_of(motion)), motion.camera
    return motion._with(
        positions=motion.positions * scale,
        margins=None if motion.margins is None else motion.margins * scale,
        link_spreads=None if motion.link_spreads is None else motion.link_spreads * scale,
        camera=camera and replace(camera, translation=camera.translation * scale),
        assumed_height=None if is_lifted(motion) else height,
    )
