"""A motion with left and right exchanged."""

from dataclasses import replace

import numpy as np

from limbwise import _core
from limbwise.body.keypoints import other_side
from limbwise.body.motion import JOINTS, Motion

_ENDS = [{JOINTS[joint] for joint in link} for link in _core.body.LINKS]
_TWIN_LINKS = [_ENDS.index(set(map(other_side, ends))) for ends in _ENDS]


def mirror_image(motion: Motion) -> Motion:
    """The motion and its camera as a mirror shows them: left is right."""
    flip, camera, spreads = np.array([-1.0, 1, 1]), motion.camera, motion.link_spreads
    both = np.outer(flip, flip)
    if camera:
        rotation = camera.rotation * both
        camera = replace(camera, rotation=rotation, translation=camera.translation * flip)
    return motion._with(
        positions=motion.positions * flip,
        names=map(other_side, motion.names),
        camera=camera,
        link_spreads=None if spreads is None else spreads[:, _TWIN_LINKS],
        contacts=None if motion.contacts is None else motion.contacts[:, [1, 0, 3, 2]],
        landmarks={other_side(name): points * flip for name, points in motion.landmarks.items()},
        rotations={other_side(name): axes * both for name, axes in motion.rotations.items()},
        foot_slopes=None if motion.foot_slopes is None else motion.foot_slopes[::-1],
    )
