"""Joint angles in degrees. docs/angles.md defines each."""

import numpy as np
from numpy.typing import NDArray

from limbwise import _core
from limbwise._core import InputError
from limbwise.body.skeleton import MotionData, Status
from limbwise.support.arrays import Floats

#: The columns of `limb_angles`.
LIMB_ANGLES = tuple(
    f"{side}_{joint}"
    for joint in ("shoulder", "elbow", "hip", "knee")
    for side in ("left", "right")
)


def limb_angles(motion: MotionData) -> Floats:
    """Returns the paper's inner angles in degrees, (time, 8), as `LIMB_ANGLES`. Straight is 180."""
    return _core.body.limb_angles(motion.body())


def clinical_angles(motion: MotionData) -> dict[str, Floats]:
    """Signed, continuous angles. Standing straight is 0.

    Returns
    -------
    dict of (time,)
        Degrees, by names such as "left_knee_flexion". NaN where a joint is missing.
    """
    return dict(zip(_core.body.ANGLES, _core.body.clinical_angles(motion.body()).T, strict=True))


def angle_margins(motion: MotionData) -> dict[str, Floats]:
    """Half the width of each clinical angle's 90% interval. Only a lifted motion has them.

    Returns
    -------
    dict of (time,)
        Degrees, by the names of `clinical_angles`.
    """
    if motion.link_spreads is None or motion.camera is None:
        raise InputError("the motion has no uncertainty: it was not lifted by the learnt method")
    place = -motion.camera.rotation.T @ motion.camera.translation
    margins = _core.body.angle_margins(motion.body(), motion.link_spreads, place)
    return dict(zip(_core.body.ANGLES, margins.T, strict=True))


def known_margins(motion: MotionData) -> dict[str, Floats]:
    """`angle_margins`, or none for a motion that has no uncertainty."""
    return {} if motion.link_spreads is None or motion.camera is None else angle_margins(motion)


def angle_status(motion: MotionData) -> dict[str, NDArray[np.uint8]]:
    """The `Status` of each clinical angle: that of the least known joint that it rests on."""
    status = dict(zip(motion.names, motion.status.T, strict=True))
    missing = np.full(len(motion.times), Status.MISSING, np.uint8)
    return {
        name: np.min([status.get(joint, missing) for joint in joints], axis=0)
        for name, joints in zip(_core.body.ANGLES, _core.body.ANGLE_JOINTS, strict=True)
    }
