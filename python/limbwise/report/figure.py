"""The data of a page's 3D figure, and of those that play beside it. See `scripts/figure.js`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from limbwise.body.curves import mean_known
from limbwise.body.keypoints import twin_columns
from limbwise.body.motion import JOINTS, Motion
from limbwise.body.skeleton import body_status
from limbwise.report.curves import stride_of, worst_status
from limbwise.report.packing import rounded


class Companion(NamedTuple):
    """A motion that plays beside the person while the cursor is `during` two times."""

    motion: Motion
    label: str
    during: tuple[float, float]
    #: The motion's own times at those two.
    playing: tuple[float, float]
    mirrored: bool = False


def scene(
    motion: Motion,
    label: str,
    companions: Sequence[Companion] = (),
    alone: str = "",
    colours: tuple[str | None, str] = (None, "other"),
) -> dict[str, Any]:
    """Companions are in order of time. A motion that several of them share is kept once.

    `alone` stands in place of a companion's label while there is none. `colours` are the
    person's and the companions'; with None, each side has its own.
    """
    bodies: dict[int, int] = {}
    motions: list[Motion] = []
    for companion in companions:
        if bodies.setdefault(id(companion.motion), len(motions)) == len(motions):
            motions.append(companion.motion)
    ahead = motion.camera.rotation[2] if motion.camera else None
    return {
        "joints": JOINTS,
        "twins": twin_columns(JOINTS),
        "label": label,
        "alone": alone,
        "colours": colours,
        "person": _body(motion),
        "camera_bearing": None if ahead is None else float(np.arctan2(-ahead[0], -ahead[2])),
        "bodies": [_body(other) for other in motions],
        "companions": [
            {
                "body": bodies[id(companion.motion)],
                "label": companion.label,
                "start": companion.during[0],
                "end": companion.during[1],
                "playing": companion.playing,
                "mirrored": companion.mirrored,
            }
            for companion in companions
        ],
    }


def _body(motion: Motion) -> dict[str, Any]:
    stride = stride_of(motion.times)
    joints = motion.body()[::stride]
    places = np.nan_to_num(mean_known(joints.swapaxes(0, 1))) * [1, 0, 1]
    return {
        "times": motion.times[::stride],
        "places": places[:, [0, 2]],
        "joints": rounded(joints - places[:, None], 0.001),
        "status": worst_status(body_status(motion), stride),
    }
