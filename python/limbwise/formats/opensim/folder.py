"""A folder with what OpenSim needs to scale the user's model and run inverse kinematics."""

from pathlib import Path

import numpy as np

from limbwise.body.motion import Motion, Status
from limbwise.formats.export_points import require_within
from limbwise.formats.opensim import setup
from limbwise.formats.opensim.markers import marked, measuring_frame
from limbwise.formats.opensim.world import facing_x
from limbwise.formats.trc.writer import write_trc
from limbwise.support.outputs import Outputs, Paths

SUFFIX = ".opensim"


def outputs_in(folder: Path, inputs: Paths = ()) -> Outputs:
    """The user's model and OpenSim's results are there too, and stay."""
    names = (setup.TRC, setup.MARKER_SET, setup.SCALE, setup.IK)
    return Outputs(folder, "convert", lambda: [folder / name for name in names], inputs=[*inputs])


def write_opensim(motion: Motion, folder: Path) -> None:
    require_within(motion, 1e6)
    motion, markers = marked(facing_x(motion))
    # Inverse kinematics stops at a frame with no marker to follow.
    followed = motion.status[:, [motion.names.index(marker.name) for marker in markers]]
    motion = motion._rows(np.flatnonzero(followed.max(axis=1) > Status.MISSING))
    frame, pairs = measuring_frame(motion)
    with outputs_in(folder).writing() as scratch:
        write_trc(motion, scratch / setup.TRC)
        setup.write_marker_set(markers, scratch)
        setup.write_scale(pairs, motion.times[frame], scratch)
        setup.write_ik(markers, motion.times[0], motion.times[-1], scratch)
