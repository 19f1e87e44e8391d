"""Markers on the mannequin, and the files that capture systems and pose detectors write."""

import json

import numpy as np
from scipy.spatial.transform import Rotation

import limbwise as lw
import scenes
from recordings import TURNS, c3d, table

#: Each lies at a joint, and so far outward, up and forward in a segment's axes.
_SIDED = {
    "asis": ("hip", "pelvis", 0.035, 0.085, 0.05),
    "psis": ("hip", "pelvis", -0.05, 0.085, -0.12),
    "trochanter": ("hip", "pelvis", 0.09, 0, 0),
    "knee_out": ("knee", "thigh", 0.06, 0, 0),
    "knee_in": ("knee", "thigh", -0.06, 0, 0),
    "ankle_out": ("ankle", "shank", 0.045, 0, 0),
    "ankle_in": ("ankle", "shank", -0.045, 0, 0),
    "heel": ("ankle", "foot", 0, -0.05, -0.05),
    "toe_out": ("toe", "foot", 0.04, 0, 0),
    "toe_in": ("toe", "foot", -0.04, 0, 0),
    "acromion": ("shoulder", "trunk", 0, 0.06, 0),
    "elbow_out": ("elbow", "upper_arm", 0.04, 0, 0),
    "elbow_in": ("elbow", "upper_arm", -0.04, 0, 0),
    "radius": ("wrist", "forearm", 0.03, 0, 0),
    "ulna": ("wrist", "forearm", -0.03, 0, 0),
    "thigh1": ("knee", "thigh", 0.09, 0.24, 0),
    "thigh2": ("knee", "thigh", 0.07, 0.15, 0.05),
    "thigh3": ("knee", "thigh", 0.07, 0.13, -0.04),
    "shank1": ("ankle", "shank", 0.07, 0.28, 0),
    "shank2": ("ankle", "shank", 0.05, 0.19, 0.04),
    "shank3": ("ankle", "shank", 0.05, 0.17, -0.04),
}


def marked(motion, convention):
    """Labels and points, for words such as "knee_out={C}.Knee.Lat".

    A ~ is a space. The rest is as in `recordings.RIGS`, and a point may also be a joint.
    """
    frames, labels, points = lw.segment_frames(motion), [], []
    for word in convention.split():
        name, _, label = word.replace("~", " ").partition("=")
        if name == "sacrum":
            labels.append(label)
            points.append(marked(motion, "psis={C}")[1].mean(axis=1))
            continue
        for side, sign in (("left", 1), ("right", -1)):
            joint, segment, out, *rest = _SIDED.get(name, (name, "pelvis", 0, 0, 0))
            axes = frames.get(segment, frames.get(f"{side}_{segment}"))
            labels.append(label.format(S=side.title(), s=side[0], C=side[0].upper()))
            points.append(motion.joint(f"{side}_{joint}") + axes @ [sign * out, *rest])
    return labels, np.stack(points, axis=1)


def _in_mm(points, up="z"):
    return (points @ TURNS[up].T * 1000).reshape(len(points), -1).round(3).tolist()


def nexus_section(title, rate, names, headings, units, rows):
    names = [
        cell
        for name, own in zip(names, headings, strict=True)
        for cell in (name, *[""] * 8)[: len(own)]
    ]
    headings = [heading for own in headings for heading in own]
    body = [[i + 11, 0, *row] for i, row in enumerate(rows)]
    cells = [["Frame", "Sub Frame", *headings], ["", "", *units], *body]
    return f"{title}\n{rate}\n" + table(["", "", *names], cells) + "\n"


def nexus(labels, points, forces=120):
    """Forces first, as Nexus puts them."""
    rows = [[0, 0, -700]] * forces
    devices = nexus_section("Devices", 300, ["Plate - Force"], [["Fx", "Fy", "Fz"]], "NNN", rows)
    names, count = [f"Anna:{label}" for label in labels], len(labels)
    markers = nexus_section(
        "Trajectories", 30, names, ["XYZ"] * count, ["mm"] * 3 * count, _in_mm(points)
    )
    return devices + markers + devices.replace("Devices", "Joints")


def nexus_model_outputs(motion):
    """Plug-in Gait's segments, whose origin is their distal end, and an angle."""
    ends = {"FE": ("knee", "hip"), "TI": ("ankle", "knee"), "FO": ("toe", "ankle")}
    names, blocks = ["Anna:LKneeAngles"], [np.full((len(motion), 3), 40.0)]
    for side in ("left", "right"):
        for name, joints in ends.items():
            low, high = (np.array(_in_mm(motion.joint(f"{side}_{joint}"))) for joint in joints)
            turns = [Rotation.align_vectors([b], [[0, 0, 1]])[0] for b in high - low]
            turns = Rotation.concatenate(turns) * Rotation.from_rotvec([0, 0, 2])
            length = np.linalg.norm(high - low, axis=1, keepdims=True)
            names.append(f"Anna:{side[0].upper()}{name}")
            blocks += [turns.as_rotvec(degrees=True), low, length.repeat(3, axis=1)]
    headings = ["XYZ"] + [[kind + axis for kind in "RTS" for axis in "XYZ"]] * 6
    units = ["deg"] * 3 + (["deg"] * 3 + ["mm"] * 6) * 6
    return nexus_section("Model Outputs", 30, names, headings, units, np.hstack(blocks).tolist())


def motive(assets, space="Global"):
    """`assets` has labels and points by their type. Bones have rotations too."""
    head, columns = [], []
    for kind, (labels, points) in assets.items():
        for place, label in enumerate(labels):
            own = [("Rotation", axis) for axis in "XYZW" * (kind == "Bone")]
            columns += [np.full((len(points), len(own)), 0.5), 100 * points[:, place]]
            own += [("Position", axis) for axis in "XYZ"]
            head += [(kind, f"Anna:{label}", place, *cells) for cells in own]
    starts = [["", "Type"], ["", "Name"], ["", "ID"], ["", ""], ["Frame", "Time (Seconds)"]]
    rows = [[*start, *cells] for start, cells in zip(starts, zip(*head, strict=True), strict=True)]
    rows += [
        [i, round(i / 30, 6), *row] for i, row in enumerate(np.hstack(columns).round(4).tolist())
    ]
    facts = ["Format Version", 1.23, "Take Name", "Box", "Export Frame Rate", "30.000000"]
    return table([*facts, "Length Units", "Centimeters", "Coordinate Space", space], [[], *rows])


def qualisys(labels, points, times=False, headings=False, types=False):
    rows = _in_mm(np.nan_to_num(points))
    if types:
        rows = [
            [c for at in range(0, len(r), 3) for c in (*r[at : at + 3], "Measured")] for r in rows
        ]
    if times:
        rows = [[i + 1, f"{i / 30:.5f}", *row] for i, row in enumerate(rows)]
    if headings:
        own = [f"{label} {part}" for label in labels for part in [*"XYZ", "Type"][: 3 + types]]
        rows.insert(0, ["Frame", "Time"] * times + own)
    facts = [["NO_OF_MARKERS", len(labels)], ["FREQUENCY", 30], ["ANALOG_FREQUENCY", 1200]]
    facts += [["TIME_STAMP", "2024-04-15, 10:39:38.777", 406646.66], ["DATA_INCLUDED", "3D"]]
    facts += [["EVENT", "Start", 3, 0.07], ["MARKER_NAMES", *labels]]
    facts += [["TRAJECTORY_TYPES", *["Measured"] * len(labels)]]
    return table(["NO_OF_FRAMES", len(points)], facts + rows, "\t")


def theia(path, motion):
    """Its segments have X to the right, Y forward and Z up, and it has no markers."""
    import ezc3d

    frames, starts = lw.segment_frames(motion), {"pelvis": (scenes.pelvis(motion), "pelvis")}
    for side in ("left", "right"):
        words = "thigh hip thigh,shank knee shank,foot ankle foot,toes toe foot,"
        words += "uarm shoulder upper_arm,larm elbow forearm,hand wrist forearm"
        for name, joint, segment in map(str.split, words.split(",")):
            starts[f"{side[0]}_{name}"] = motion.joint(f"{side}_{joint}"), f"{side}_{segment}"
    poses = np.tile(np.eye(4), (len(starts), len(motion), 1, 1))
    for pose, (origin, segment) in zip(poses, starts.values(), strict=True):
        pose[:, :3, :3] = TURNS["z"] @ frames[segment] @ [[-1, 0, 0], [0, 0, 1], [0, 1, 0]]
        pose[:, :3, 3] = _in_mm(origin)
    poses[2, 3] = np.nan
    content = ezc3d.c3d(str(c3d(path, ["origin"], np.zeros((len(motion), 1, 3)))))
    content.add_parameter("ROTATION", "RATE", [30])
    content.add_parameter("ROTATION", "LABELS", [f"{name}_4X4" for name in starts])
    content.add_parameter("THEIA3D", "l_heel", [0, -0.05, -0.04])
    content["data"]["rotations"] = poses.transpose(2, 3, 0, 1)
    content.write(str(path))
    return path


def mmpose(frames, names=None):
    """`frames` has each frame's poses, (point, 3)."""
    content = [
        {
            "frame_id": number + 1,
            "instances": [
                {
                    "keypoints": pose[:, :2].tolist(),
                    "keypoint_scores": pose[:, 2].tolist(),
                    "bbox": [[0, 0, 9, 9]],
                }
                for pose in people
            ],
        }
        for number, people in enumerate(frames)
    ]
    about = {"keypoint_id2name": dict(enumerate(names or ()))}
    return json.dumps(
        {"meta_info": about, "instance_info": content} if names else content, indent=1
    )


def ultralytics(people):
    """One frame's results."""
    return [
        {
            "name": "person",
            "class": 0,
            "box": {"x1": 0, "y1": 0, "x2": 9, "y2": 9},
            "keypoints": dict(zip(("x", "y", "visible"), pose.T.tolist(), strict=True)),
        }
        for pose in people
    ]
