"""A motion on the articulated body: its segments' frames and its centre of mass."""

import numpy as np

from limbwise import _core
from limbwise.body.skeleton import SEGMENTS, MotionData, is_lifted
from limbwise.support.arrays import Floats

_MAX_MISSING = 0.05  # of the body's mass: the wrists' and the toes' shares
#: Degrees. The network gives everyone one kind of foot, so a steeper one has its heel raised.
_LIFTED_SLOPE_RANGE = 3


def view_of(motion: MotionData) -> _core.body.MotionView:
    return _core.body.MotionView(
        motion.times, motion.body(), motion.landmarks, motion.rotations, motion.contacts
    )


def segment_frames(motion: MotionData) -> dict[str, Floats]:
    """Each segment's axes, from joints, landmarks and rotations together.

    Standing with the arms down, X is to the person's left, Y up and Z forward. A twist that
    nothing shows is the least turn from the segment above.

    Returns
    -------
    dict of (time, 3, 3)
        The axes as columns, by names such as "left_thigh".
    """
    return dict(zip(SEGMENTS, view_of(motion).frames().swapaxes(0, 1), strict=True))


def centre_of_mass(motion: MotionData) -> Floats:
    """The whole body's centre of mass, for an adult's usual proportions.

    It is NaN where the missing joints carry more of the mass than wrists and toes do.

    Returns
    -------
    (time, 3)
        Metres.
    """
    return view_of(motion).centres_of_mass(_MAX_MISSING)


def foot_slopes(motion: MotionData) -> Floats:
    """`Motion.foot_slopes`, or else what its own frames show; NaN if they do not."""
    if motion.foot_slopes is not None:
        return motion.foot_slopes
    slopes = np.array(view_of(motion).foot_slopes())
    if is_lifted(motion):
        usual = _core.body.USUAL_FOOT_SLOPE
        return slopes.clip(usual - _LIFTED_SLOPE_RANGE, usual + _LIFTED_SLOPE_RANGE)
    return slopes
