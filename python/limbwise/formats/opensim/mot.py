"""A motion as the model's coordinates, with Limbwise's own angles beside them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise.body.angles import angle_status, clinical_angles
from limbwise.body.motion import JOINTS, Motion, Status
from limbwise.body.segments import view_of
from limbwise.body.skeleton import body_status
from limbwise.body.tables import Column, contact_columns
from limbwise.formats.export_points import require_within
from limbwise.formats.opensim.world import facing_x
from limbwise.formats.text_writer import write_rows
from limbwise.support.arrays import Floats

#: Coordinates that are one of our clinical angles. Those of ball joints are not.
_HINGES = {
    "knee_angle": "knee_flexion",
    "ankle_angle": "ankle_flexion",
    "elbow_flex": "elbow_flexion",
}
SIDES = {"l": "left", "r": "right"}
_NOTES = """\
Written by Limbwise for the model of Rajagopal et al. (2016), in which a bent knee is positive.
{pelvis}
Columns that start with left, right, trunk or clinical are Limbwise's own, and no coordinates.
A status is 2 for seen, 1 for inferred and 0 for missing. Without one, all values were seen."""
_MEASURED = "The tilt of the pelvis was measured."
_ALONG_TRUNK = (
    "The pelvis is taken to lie along the trunk, so its tilt and hip flexion include the spine's"
    " bend."
)

_Curve = tuple[Floats, NDArray[np.uint8]]


def has_pelvis_tilt(angles: Mapping[str, Floats]) -> bool:
    """From a motion's clinical angles."""
    return not np.isnan(angles["pelvis_tilt"]).all()


def _coordinate_status(
    motion: Motion, angles: Mapping[str, Floats]
) -> dict[str, NDArray[np.uint8]]:
    """By how a coordinate's name starts and ends."""
    joints = dict(zip(JOINTS, body_status(motion).T, strict=True))
    hips = np.minimum(joints["left_hip"], joints["right_hip"])
    torso = np.minimum(hips, np.minimum(joints["left_shoulder"], joints["right_shoulder"]))

    def unless_guessed(status: NDArray[np.uint8], angle: str) -> NDArray[np.uint8]:
        return np.minimum(status, np.uint8(Status.SEEN) - np.isnan(angles[angle]))

    pelvis = unless_guessed(hips, "pelvis_tilt") if has_pelvis_tilt(angles) else torso
    known = {"pelvis": pelvis, "lumbar": np.minimum(pelvis, torso)}
    for letter, side in SIDES.items():
        for ball, parent, middle, end, twist in (
            ("hip", pelvis, "knee", "ankle", "hip_rotation"),
            ("arm", torso, "elbow", "wrist", "shoulder_rotation"),
        ):
            swing = known[f"{ball}_{letter}"] = np.minimum(parent, joints[f"{side}_{middle}"])
            # A twist that is there without the limb's end was measured.
            hinge = np.minimum(swing, np.maximum(joints[f"{side}_{end}"], Status.INFERRED))
            known[f"{ball}_rot_{letter}"] = unless_guessed(hinge, f"{side}_{twist}")
    return known


def _curves(motion: Motion, angles: Mapping[str, Floats]) -> dict[str, _Curve]:
    """Each column's values and status."""
    status, known = angle_status(motion, angles), _coordinate_status(motion, angles)
    coordinates = formats.opensim_coordinates(view_of(motion))
    curves: dict[str, _Curve] = {}
    for name, values in zip(formats.COORDINATES, coordinates.T, strict=True):
        joint, kind, *side = name.split("_")
        twist = ["rot"] if side and kind.startswith("rot") else []
        curves[name] = values, known["_".join([joint, *twist, *side])]
    for coordinate, angle in _HINGES.items():
        for letter, side_name in SIDES.items():
            name = f"{side_name}_{angle}"
            curves[f"{coordinate}_{letter}"] = angles[name], status[name]
    for name, values in angles.items():
        # The model's pelvis has coordinates of the same names, with other signs and zeros.
        curves[f"clinical_{name}" if name.startswith("pelvis") else name] = values, status[name]
    return curves


def write_mot(motion: Motion, path: Path) -> None:
    require_within(motion, 1e6)
    motion = facing_x(motion)
    angles = clinical_angles(motion)
    columns: dict[str, tuple[Column, int]] = {}
    marks: dict[str, tuple[Column, int]] = {}
    for name, (values, status) in _curves(motion, angles).items():
        known = status * ~np.isnan(values)
        if known.any():
            columns[name] = values, 5 if name in ("pelvis_tx", "pelvis_ty", "pelvis_tz") else 3
        if (known == Status.INFERRED).any():
            marks[f"{name}_status"] = known.astype(float), 0
    if not columns:
        raise InputError("the motion has too few joints for any angle")
    flags = {name: (values, 0) for name, values in contact_columns(motion).items()}
    columns = {"time": (motion.times, 7), **columns, **flags, **marks}
    notes = _NOTES.format(pelvis=_MEASURED if has_pelvis_tilt(angles) else _ALONG_TRUNK)
    # OpenSim misreads the rows after a NaN in a file of version 1.
    facts = [
        "DataType=double",
        "version=3",
        f"nRows={len(motion)}",
        f"nColumns={len(columns)}",
        "inDegrees=yes",
    ]
    lines = ["Coordinates", *facts, "", notes, "", "endheader", "\t".join(columns)]
    with path.open("wb") as file:
        file.write("\n".join([*lines, ""]).encode())
        write_rows(file, list(columns.values()), "\t", missing="nan")
