"""A motion at its person's true height."""

from dataclasses import replace

import numpy as np

from limbwise._core import InputError, body, capture
from limbwise.body.motion import JOINTS, Motion
from limbwise.body.skeleton import is_lifted


def rests_on_height(motion: Motion) -> bool:
    """Whether its lengths come from a height, given or assumed, and were not measured."""
    return is_lifted(motion) or motion.assumed_height is not None


def _height_of(motion: Motion) -> float:
    """The height that it was lifted with, which its lengths show."""
    statures = body.stature(motion.body()[:: 1 + len(motion) // 1000])
    if np.isnan(statures).all():
        raise InputError(
            "its body is never whole, so its height cannot be changed; analyse the video again"
        )
    # The soles are part of a stature, and grow with the body too.
    usual, sole = capture.OPTIONS["height"], body.stature(np.zeros((1, len(JOINTS), 3)))[0]
    return float((np.nanmean(statures) - sole) * usual / (usual - sole))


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
