"""OpenSim's coordinate files, for the full-body model of Rajagopal et al. (2016) and its like."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise.body.angles import angle_status, clinical_angles
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.skeleton import body_status
from limbwise.body.tables import Column
from limbwise.formats.export_points import require_within
from limbwise.formats.text_writer import write_rows
from limbwise.support.arrays import Floats

#: Coordinates that are one of our clinical angles. Those of ball joints are not.
_HINGES = {
    "knee_angle": "knee_flexion",
    "ankle_angle": "ankle_flexion",
    "elbow_flex": "elbow_flexion",
}
#: For each ball joint, the clinical angle that rests on the same joints, and the hinge below it.
_BALLS = {"hip": ("hip_flexion", "knee_flexion"), "arm": ("shoulder_flexion", "elbow_flexion")}
_SIDES = {"l": "left", "r": "right"}
_TORSO = [
    JOINTS.index(f"{side}_{joint}") for side in _SIDES.values() for joint in ("hip", "shoulder")
]
_NOTES = """\
Written by Limbwise for the model of Rajagopal et al. (2016), in which a bent knee is positive.
The pelvis is taken to lie along the trunk, so its tilt and hip flexion include the spine's bend.
Columns that start with left, right or trunk are Limbwise's clinical angles, and no coordinates.
A status is 2 for seen, 1 for inferred and 0 for missing. Without one, all values were seen."""

_Curve = tuple[Floats, NDArray[np.uint8]]


def _curves(motion: Motion) -> dict[str, _Curve]:
    """Each column's values and status."""
    angles, status = clinical_angles(motion), angle_status(motion)
    torso = body_status(motion)[:, _TORSO].min(axis=1)
    coordinates = formats.opensim_coordinates(motion.times, motion.body())
    curves: dict[str, _Curve] = {}
    for name, values in zip(formats.COORDINATES, coordinates.T, strict=True):
        joint, kind, *side = name.split("_")
        known = torso
        if side:
            ball, hinge = (f"{_SIDES[side[0]]}_{angle}" for angle in _BALLS[joint])
            known = status[ball]
            if kind.startswith("rot"):  # A straight limb does not show its twist.
                is_bent = angles[hinge] >= formats.WELL_BENT
                known = np.minimum(np.minimum(known, status[hinge]), is_bent + np.uint8(1))
        curves[name] = values, known
    for coordinate, angle in _HINGES.items():
        for letter, side_name in _SIDES.items():
            name = f"{side_name}_{angle}"
            curves[f"{coordinate}_{letter}"] = angles[name], status[name]
    return curves | {name: (values, status[name]) for name, values in angles.items()}


def write_mot(motion: Motion, path: Path) -> None:
    require_within(motion, 1e6)
    columns: dict[str, tuple[Column, int]] = {}
    marks: dict[str, tuple[Column, int]] = {}
    for name, (values, status) in _curves(motion).items():
        known = status * ~np.isnan(values)
        if known.any():
            columns[name] = values, 5 if name in ("pelvis_tx", "pelvis_ty", "pelvis_tz") else 3
        if (known == Status.INFERRED).any():
            marks[f"{name}_status"] = known.astype(float), 0
    if not columns:
        raise InputError("the motion has too few joints for any angle")
    columns = {"time": (motion.times, 7)} | columns | marks
    # OpenSim misreads the rows after a NaN in a file of version 1.
    facts = [
        "DataType=double",
        "version=3",
        f"nRows={len(motion)}",
        f"nColumns={len(columns)}",
        "inDegrees=yes",
    ]
    lines = ["Coordinates", *facts, "", _NOTES, "", "endheader", "\t".join(columns)]
    with path.open("wb") as file:
        file.write("\n".join([*lines, ""]).encode())
        write_rows(file, list(columns.values()), "\t", missing="nan")
