"""A motion at its person's true height."""

import numpy as np

from limbwise._core import InputError, body, capture
from limbwise.body.camera import rescaled
from limbwise.body.motion import JOINTS, Motion
from limbwise.body.skeleton import is_lifted
from limbwise.body.views import rescaled_views


def rests_on_height(motion: Motion) -> bool:
    """Whether its lengths come from a height, given or assumed, and were not measured."""
    return is_lifted(motion) or motion.assumed_height is not None


def noted_height(motion: Motion) -> float | None:
    """The height that its lengths rest on, if it says."""
    return motion.lifted_height or motion.assumed_height


def _height_of(motion: Motion, may_be_paper: bool) -> float:
    """The height that it was lifted with, which the learnt method's lengths show."""
    unknown = "it does not note the height that it was lifted with"
    advice = "leave out --height, or analyse the video again"
    if may_be_paper or motion.margins is None:
        raise InputError(f"{unknown}, and the lengths of --method paper do not tell; {advice}")
    statures = body.stature(motion.body()[:: 1 + len(motion) // 1000])
    if np.isnan(statures).all():
        raise InputError(f"{unknown}, and its body is never whole; {advice}")
    # The soles are part of a stature, and grow with the body too.
    usual, sole = capture.OPTIONS["height"], body.stature(np.zeros((1, len(JOINTS), 3)))[0]
    return float((np.nanmean(statures) - sole) * usual / (usual - sole))


def at_height(motion: Motion, height: float, may_be_paper: bool = False) -> Motion:
    """For a motion that `rests_on_height`. `may_be_paper` if its file points to that method."""
    scale = height / (noted_height(motion) or _height_of(motion, may_be_paper))
    camera = motion.camera
    return motion._with(
        positions=motion.positions * scale,
        margins=None if motion.margins is None else motion.margins * scale,
        link_spreads=None if motion.link_spreads is None else motion.link_spreads * scale,
        landmarks={name: points * scale for name, points in motion.landmarks.items()},
        camera=camera and rescaled(camera, scale),
        views=rescaled_views(motion.views, scale),
        assumed_height=None if is_lifted(motion) else height,
        lifted_height=height if is_lifted(motion) else None,
    )
