"""What the way of filming left out, and how to film it better."""

import numpy as np

from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.skeleton import body_status
from limbwise.support.formatting import listing

_PARTS = {"arm": ("elbow", "wrist"), "trunk": ("shoulder", "hip"), "leg": ("knee", "ankle")}
_SMALL = 150  # pixels of standing height, under which each pixel is over a centimetre
_MOSTLY = 0.5


def trunk_is_cut_off(motion: Motion) -> bool:
    """Whether some shoulder angles rest on the upper trunk alone."""
    known = body_status(motion) != Status.MISSING
    upper = known[:, [JOINTS.index(name) for name in ("left_shoulder", "right_shoulder", "waist")]]
    hips = known[:, [JOINTS.index("left_hip"), JOINTS.index("right_hip")]]
    return bool(np.sum(upper.all(axis=1) & ~hips.all(axis=1)) > 0.05 * known.any(axis=1).sum())


def filming_advice(motion: Motion) -> str | None:
    """One sentence on what would help most, or None if the camera was well placed."""
    if motion.camera is None or motion.lifted_height is None:
        return None
    status = body_status(motion)
    status = status[(status != Status.MISSING).any(axis=1)]
    unseen = {
        name
        for name, codes in zip(JOINTS, status.T, strict=True)
        if np.mean(codes == Status.SEEN) < _MOSTLY
    }
    hidden = {
        side: [part for part, joints in _PARTS.items() if {f"{side}_{j}" for j in joints} & unseen]
        for side in ("left", "right")
    }
    if both := [part for part in hidden["left"] if part in hidden["right"]]:
        parts = listing([part if part == "trunk" else f"{part}s" for part in both])
        return (
            f"To measure the {parts} too, film with the whole body in the picture,"
            " from between the front and the side."
        )
    for side, own in hidden.items():
        if own:
            return f"To measure the {side} {listing(own)} too, film from the person's front {side}."
    cameras = [view.camera for view in motion.views if view.camera] or [motion.camera]
    scales = [one.focal / np.nanmedian(one.view(motion.body())[..., 2]) for one in cameras]
    if max(scales) * motion.lifted_height < _SMALL:
        return "For narrower margins, film from nearer, so that the person fills the picture."
    return None
