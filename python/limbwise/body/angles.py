"""Joint angles in degrees. docs/reference/angles.md defines each."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from limbwise import _core
from limbwise._core import InputError
from limbwise.body.interpolation import values_at
from limbwise.body.segments import foot_slopes, view_of
from limbwise.body.skeleton import MotionData, Status
from limbwise.support.arrays import Floats

#: The columns of `limb_angles`.
LIMB_ANGLES = tuple(
    f"{side}_{joint}"
    for joint in ("shoulder", "elbow", "hip", "knee")
    for side in ("left", "right")
)
#: Those that joint centres always show, and those that only some motions or frames do.
BASIC_ANGLES, SEGMENT_ANGLES = tuple(_core.body.ANGLES), tuple(_core.body.SEGMENT_ANGLES)
#: The keys of `clinical_angles`.
CLINICAL_ANGLES = BASIC_ANGLES + SEGMENT_ANGLES
#: The joints that each rests on.
ANGLE_JOINTS = dict(zip(CLINICAL_ANGLES, _core.body.ANGLE_JOINTS, strict=True))

_REACH = 0.01  # seconds each way for a velocity, so that a high frame rate adds no noise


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
    angles = view_of(motion).angles(foot_slopes(motion))
    return dict(zip(CLINICAL_ANGLES, angles.T, strict=True))


def angular_velocities(motion: MotionData) -> dict[str, Floats]:
    """How fast each clinical angle grows. Nothing is taken across a gap or a cut.

    Returns
    -------
    dict of (time,)
        Degrees a second, by the names of `clinical_angles`.
    """
    times, angles = motion.times, view_of(motion).angles(foot_slopes(motion))
    wraps = np.nan_to_num(np.rint(np.diff(angles, axis=0) / 360))
    angles[1:] -= 360 * np.cumsum(wraps, axis=0)
    earlier = (angles - values_at(times, angles, times - _REACH)) / _REACH
    later = (values_at(times, angles, times + _REACH) - angles) / _REACH
    shot = motion.cuts.searchsorted(times, "right").astype(float)
    earlier[values_at(times, shot, times - _REACH) < shot - 1e-9] = np.nan
    later[values_at(times, shot, times + _REACH) > shot + 1e-9] = np.nan
    rates = (np.fmin(earlier, later) + np.fmax(earlier, later)) / 2  # The mean of those known.
    return dict(zip(CLINICAL_ANGLES, rates.T, strict=True))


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
    margins = view_of(motion).angle_margins(motion.link_spreads, place)
    return dict(zip(CLINICAL_ANGLES, margins.T, strict=True))


def known_margins(motion: MotionData) -> dict[str, Floats]:
    """`angle_margins`, or none for a motion that has no uncertainty."""
    return {} if motion.link_spreads is None or motion.camera is None else angle_margins(motion)


def angle_status(
    motion: MotionData, angles: Mapping[str, Floats] | None = None
) -> dict[str, NDArray[np.uint8]]:
    """The `Status` of each clinical angle: that of the least known joint that it rests on.

    `angles` saves measuring them again.
    """
    # Where an angle has a value, it did without the joints that have none.
    codes = np.where(np.isnan(motion.positions[..., 0]), np.uint8(Status.SEEN), motion.status)
    status = dict(zip(motion.names, codes.T, strict=True))
    seen = np.full(len(codes), Status.SEEN, np.uint8)
    return {
        name: np.min([status.get(joint, seen) for joint in ANGLE_JOINTS[name]], axis=0)
        * ~np.isnan(values)
        for name, values in (clinical_angles(motion) if angles is None else angles).items()
    }
