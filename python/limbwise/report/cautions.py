"""What was not seen or is unsure, in plain words."""

import numpy as np

from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.ranges import WIDE_MARGIN
from limbwise.body.skeleton import body_status, with_side
from limbwise.report.angle_groups import AngleGroup
from limbwise.support.formatting import listing, percent, words

#: The joints that detectors look for. Those of the spine and feet are often worked out from them.
LIMB_JOINTS = slice(0, 12)
_MIN_SHARE = 0.1


def cautions(motion: Motion, groups: list[AngleGroup], has_views: bool) -> list[str]:
    """These add to the notes of the summary."""
    found = []
    status = body_status(motion)[:, LIMB_JOINTS]
    in_view = status[(status != Status.MISSING).any(axis=1)]
    ever = (in_view != Status.MISSING).any(axis=0)
    for kind, sentence in (
        (Status.INFERRED, "Hidden at times, and inferred from the rest of the body: {}."),
        (Status.MISSING, "Out of sight for too long to infer: {}."),
    ):
        shares = (in_view == kind).sum(axis=0) / max(len(in_view), 1) * ever
        if often := [JOINTS[joint] for joint in np.flatnonzero(shares >= _MIN_SHARE)]:
            joints = _listed(often, "both {}s") if len(often) < len(shares) else "every limb"
            most = f"{'up to ' if len(often) > 1 else ''}{percent(shares.max())}"
            found.append(sentence.format(f"{joints}, for {most} of the time in view"))
    wide = [
        with_side(side, group.name)
        for group in groups
        for side, angle in group.sides.items()
        if angle and angle.usual_margin > WIDE_MARGIN
    ]
    if wide:
        angles = _listed(wide, "{}")
        found.append(f"Mostly unsure by more than {WIDE_MARGIN}°: {angles}.")
    if motion.link_spreads is None:
        found.append("This recording does not say how exact it is, so angles have no intervals.")
    else:
        cameras = _cameras(motion, has_views)
        found.append(f"Angles are estimated from {cameras}. ± marks a 90% interval.")
    return found


def _cameras(motion: Motion, has_views: bool) -> str:
    if (count := sum(view.camera is not None for view in motion.views)) > 1:
        return f"{count} cameras"
    return "the first view alone" if has_views else "one camera"


def _listed(names: list[str], pair: str) -> str:
    """`pair` words a name that is there for both sides."""
    sides: dict[str, list[str]] = {}
    for name in names:
        side, _, part = words(name).partition(" ")
        sides.setdefault(part, []).append(side)
    return listing(
        [pair.format(part) if len(own) > 1 else f"{own[0]} {part}" for part, own in sides.items()]
    )
