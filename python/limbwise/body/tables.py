"""The columns of a motion's tables, for CSV files and data frames alike."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from limbwise.body.angles import LIMB_ANGLES, angle_status, limb_angles
from limbwise.body.skeleton import CONTACT_COLUMNS, MotionData, is_lifted, unknown_margins
from limbwise.support.arrays import Floats

#: Numbers, or `Status` codes.
Column = Floats | NDArray[np.uint8]


def contact_columns(motion: MotionData) -> dict[str, Floats]:
    """1 while planted and else 0, or no columns if the motion does not say."""
    if motion.contacts is None:
        return {}
    return dict(zip(CONTACT_COLUMNS, motion.contacts.T.astype(np.float64), strict=True))


def joint_columns(motion: MotionData) -> dict[str, Column]:
    columns: dict[str, Column] = {
        f"{name}_{axis}": motion.positions[:, joint, i]
        for joint, name in enumerate(motion.names)
        for i, axis in enumerate("xyz")
    }
    margins = motion.margins
    if margins is None:
        margins = unknown_margins(motion.positions, is_lifted(motion))
    if margins is not None:
        columns |= zip((f"{name}_margin" for name in motion.names), margins.T, strict=True)
    columns |= zip((f"{name}_status" for name in motion.names), motion.status.T, strict=True)
    return columns | contact_columns(motion)


def angle_columns(
    motion: MotionData, angles: Mapping[str, Floats], margins: Mapping[str, Floats]
) -> dict[str, Column]:
    columns: dict[str, Column] = dict(angles)
    columns |= zip((f"{name}_inner" for name in LIMB_ANGLES), limb_angles(motion).T, strict=True)
    columns |= {f"{name}_margin": values for name, values in margins.items()}
    columns |= {f"{name}_status": values for name, values in angle_status(motion, angles).items()}
    return columns
