"""People's skeletons, as the core takes them for evidence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_SIDE = ("shoulder", "elbow", "wrist", "hand", "hip", "knee", "ankle", "heel", "toe")
#: In the core's order.
SKELETON_JOINTS = ("head", *(f"{side}_{joint}" for side in ("left", "right") for joint in _SIDE))


class Skeletons(NamedTuple):
    """Those of one frame."""

    #: (person,): a number that stays with each.
    numbers: NDArray[np.int32]
    #: (person, joint, 3): x and y in pixels, NaN if unknown, and confidence.
    joints: NDArray[np.float32]


NOBODY = Skeletons(np.empty(0, np.int32), np.empty((0, len(SKELETON_JOINTS), 3), np.float32))
