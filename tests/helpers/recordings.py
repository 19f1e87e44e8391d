"""Small motion and keypoint files as other programs write them, with their true content."""

import json
import re

import numpy as np
from scipy.spatial.transform import Rotation

import limbwise as lw
import scenes

#: Hip, knee, ankle, toe, collarbone, shoulder, elbow and wrist; then the root, waist, neck and
#: head. {S} is Left or Right, {s} is l or r, and {C} is L or R.
RIGS = {
    "mixamo": "mixamorig:{S}UpLeg mixamorig:{S}Leg mixamorig:{S}Foot mixamorig:{S}ToeBase"
    " mixamorig:{S}Shoulder mixamorig:{S}Arm mixamorig:{S}ForeArm mixamorig:{S}Hand"
    " mixamorig:Hips mixamorig:Spine mixamorig:Neck mixamorig:Head",
    "plain": "{S}UpLeg {S}Leg {S}Foot {S}ToeBase {S}Shoulder {S}Arm {S}ForeArm {S}Hand"
    " Hips Spine Neck Head",
    "rokoko": "{S}Thigh {S}Shin {S}Foot {S}Toe {S}Shoulder {S}Arm {S}ForeArm {S}Hand"
    " Hips Spine1 Neck Head",
    "daz": "{s}Thigh {s}Shin {s}Foot {s}Toe {s}Collar {s}Shldr {s}ForeArm {s}Hand"
    " hip abdomen neck head",
    "genesis": "{s}ThighBend {s}Shin {s}Foot {s}Toe {s}Collar {s}ShldrBend {s}ForearmBend {s}Hand"
    " hip abdomenUpper neckLower head",
    "unreal": "thigh_{s} calf_{s} foot_{s} ball_{s} clavicle_{s} upperarm_{s} lowerarm_{s} hand_{s}"
    " pelvis spine_01 neck_01 head",
    "kinect": "Hip{S} Knee{S} Ankle{S} Foot{S} Clavicle{S} Shoulder{S} Elbow{S} Wrist{S}"
    " SpineBase SpineMid Neck Head",
    "smpl": "{C}_Hip {C}_Knee {C}_Ankle {C}_Foot {C}_Collar {C}_Shoulder {C}_Elbow {C}_Wrist"
    " Pelvis Spine1 Neck Head",
    "makehuman": "upperleg01.{C} lowerleg01.{C} foot.{C} toe3-1.{C} shoulder01.{C} upperarm01.{C}"
    " lowerarm01.{C} wrist.{C} root spine03 neck01 head",
    "rigify": "DEF-thigh.{C} DEF-shin.{C} DEF-foot.{C} DEF-toe.{C} DEF-shoulder.{C}"
    " DEF-upper_arm.{C} DEF-forearm.{C} DEF-hand.{C} DEF-spine DEF-spine.001 DEF-spine.004"
    " DEF-spine.006",
    "vroid": "J_Bip_{C}_UpperLeg J_Bip_{C}_LowerLeg J_Bip_{C}_Foot J_Bip_{C}_ToeBase"
    " J_Bip_{C}_Shoulder J_Bip_{C}_UpperArm J_Bip_{C}_LowerArm J_Bip_{C}_Hand J_Bip_C_Hips"
    " J_Bip_C_Spine J_Bip_C_Neck J_Bip_C_Head",
    "vrchat": "{S}~leg {S}~knee {S}~ankle {S}~toe {S}~shoulder {S}~arm {S}~elbow {S}~wrist"
    " Hips Spine Neck Head",
    "joined": "rig{S}UpLeg rig{S}Leg rig{S}Foot rig{S}ToeBase rig{S}Shoulder rig{S}Arm"
    " rig{S}ForeArm rig{S}Hand rigHips rigSpine rigNeck rigHead",
    "biped": "Bip01~{C}~Thigh Bip01~{C}~Calf Bip01~{C}~Foot Bip01~{C}~Toe0 Bip01~{C}~Clavicle"
    " Bip01~{C}~UpperArm Bip01~{C}~Forearm Bip01~{C}~Hand Root Bip01~Spine Bip01~Neck Bip01~Head",
}
ORDERS = ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"]
#: From Y up to each other up axis.
TURNS = {
    "y": np.eye(3),
    "z": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "x": np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
    "-y": np.diag([1, -1, -1]),
    "-z": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
}
_LEG = {"hip": (0.09, 0, 0), "knee": (0, -0.42, 0), "ankle": (0, -0.42, 0), "toe": (0, -0.05, 0.13)}
_ARM = {"collar": (0.03, 0.3, 0), "shoulder": (0.15, 0, 0), "elbow": (0.3, 0, 0)}
_ARM |= {"wrist": (0.26, 0, 0)}


def _tree(rig):
    """For each of our names: the rig's name, the parent and the offset."""
    *sided, root, waist, neck, head = (word.replace("~", " ") for word in RIGS[rig].split())
    tree = {
        "root": (root, None, (0, 0, 0)),
        "waist": (waist, "root", (0, 0.17, 0)),
        "neck": (neck, "waist", (0, 0.34, 0)),
        "head": (head, "neck", (0, 0.15, 0)),
        "head_top": (None, "head", (0, 0.13, 0)),
    }
    for side, sign in (("left", 1), ("right", -1)):
        names = (n.format(S=side.title(), s=side[0], C=side[0].upper()) for n in sided)
        for parent, limb in (("root", _LEG), ("waist", _ARM)):
            for joint, (x, y, z) in limb.items():
                tree[f"{side}_{joint}"] = (next(names), parent, (sign * x, y, z))
                parent = f"{side}_{joint}"
    return tree


def bvh(seed=0, rig="plain", unit=0.01, up="y", frames=9, moves=None, rest=False, step=1 / 30):
    """A random swaying body in mixed rotation orders: the text, and the true joints.

    `moves` gives every joint position channels, "whole" or "relative" to its offset.
    """
    rng, tree, turn = np.random.default_rng(seed), _tree(rig), TURNS[up]
    lines, columns, places = ["HIERARCHY"], [], {}

    def write(joint, origin, axes):
        name, parent, offset = tree[joint]
        offset = shift = turn @ offset / unit
        lines.extend([f"{'JOINT' if parent else 'ROOT'} {name}" if name else "End Site", "{"])
        lines.append("OFFSET {:.8f} {:.8f} {:.8f}".format(*offset))
        if name:
            order = ORDERS[rng.integers(6)]
            channels = [f"{axis}rotation" for axis in order]
            if not parent or moves:
                way = [0, 0.91, 0] + np.arange(frames)[:, None] * [0.002, 0, 0.004]
                shift = (
                    offset + (rng.normal(0, 0.002, (frames, 3)) if parent else way @ turn.T) / unit
                )
                columns.append(shift - offset * (moves == "relative"))
                channels = ["Xposition", "Yposition", "Zposition", *channels]
            lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
            reach = 50 if joint.endswith(("shoulder", "elbow")) else 8
            angles = rng.uniform(-reach, reach, 3) + np.sin(np.arange(frames)[:, None] / 9)
            angles[0] *= not rest
            columns.append(angles + 360 * rng.integers(-1, 2))
        places[joint] = origin + axes.apply(shift)
        for child in (child for child, entry in tree.items() if entry[1] == joint):
            write(child, places[joint], axes * Rotation.from_euler(order, angles, degrees=True))
        lines.append("}")

    write("root", 0, Rotation.identity(frames))
    lines += ["MOTION", f"Frames: {frames}", f"Frame Time: {step:.9f}"]
    lines += [" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns).tolist()]
    truth = np.stack([places[joint] for joint in lw.JOINTS], axis=1) @ turn * unit
    return "\n".join(lines) + "\n", truth


def saved(path, text):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def table(header, rows, separator=","):
    """NaN is an empty cell."""
    cells = ([("" if value != value else str(value)) for value in row] for row in [header, *rows])
    return "".join(separator.join(row) + "\n" for row in cells)


def wide(labels, points, times, form="{}_{}", channels="xyz", time="time"):
    header = [time] + [form.format(label, channel) for label in labels for channel in channels]
    return table(header, np.c_[times, points.reshape(len(points), -1)].round(6).tolist())


def trc(labels, points, times, units="m", rate=30):
    head = (
        "PathFileType\t4\t(X/Y/Z)\ttrial.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n"
        f"{rate}\t{rate}\t{len(times)}\t{len(labels)}\t{units}\n"
        + "\t".join(["Frame#", "Time", *(f"{label}\t\t" for label in labels)])
        + "\n"
    )
    axes = ["", ""] + [f"{axis}{i + 1}" for i in range(len(labels)) for axis in "XYZ"]
    rows = np.c_[times, points.reshape(len(points), -1)].round(6).tolist()
    return head + table(axes, [[], *([i + 1, *row] for i, row in enumerate(rows))], "\t")


def c3d(path, labels, points, rate=30, units="mm"):
    import ezc3d

    content = ezc3d.c3d()
    for name, value in (("RATE", [rate]), ("LABELS", list(labels)), ("UNITS", [units])):
        content["parameters"]["POINT"][name]["value"] = value
    content["data"]["points"] = np.dstack([points, np.ones(points.shape[:2])]).transpose(2, 1, 0)
    content.write(str(path))
    return path


def plug_in_gait(motion):
    """Markers on the mannequin's skin, by label."""
    joint = motion.joint

    def unit(vectors):
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    left, up = unit(joint("left_hip") - joint("right_hip")), unit(joint("neck") - joint("waist"))
    ahead = np.cross(left, up)
    front = scenes.pelvis(motion) + 0.05 * ahead + 0.085 * up
    markers = {"C7": joint("neck") - 0.06 * ahead, "CLAV": joint("neck") + 0.06 * ahead}
    for side, out in (("left", left), ("right", -left)):
        own = {
            "ASI": front + 0.125 * out,
            "PSI": front - 0.17 * ahead + 0.04 * out,
            "THI": (joint(f"{side}_hip") + joint(f"{side}_knee")) / 2 + 0.1 * out,
            "KNE": joint(f"{side}_knee") + 0.06 * out,
            "ANK": joint(f"{side}_ankle") + 0.045 * out,
            "TOE": joint(f"{side}_toe"),
            "SHO": joint(f"{side}_shoulder") + 0.06 * up,
            "ELB": joint(f"{side}_elbow") + 0.04 * out,
            "WRA": joint(f"{side}_wrist") + 0.03 * out,
            "WRB": joint(f"{side}_wrist") - 0.03 * out,
        }
        markers |= {side[0].upper() + label: points for label, points in own.items()}
    return markers


def filmed(layout, seconds=0.5):
    """A walk in a 1920x1080 picture: (time, point, 3) of x, y and confidence."""
    keypoints = scenes.film(scenes.walk(scenes.clock(seconds)))
    names = [re.sub("big_|small_", "", n).replace("heel", "ankle") for n in lw.LAYOUTS[layout]]
    columns = [lw.JOINTS.index(n) if n in lw.JOINTS else lw.JOINTS.index("head") for n in names]
    xy = keypoints.xy[:, columns].round(2)
    return np.dstack([xy, np.full(xy.shape[:2], 0.9)])


def openpose(folder, frames, name="clip_{:012}_keypoints.json"):
    folder.mkdir(exist_ok=True)
    for number, people in enumerate(frames):
        content = {"people": [{"pose_keypoints_2d": pose.ravel().tolist()} for pose in people]}
        saved(folder / name.format(number), json.dumps(content))
    return folder


def deeplabcut(names, people):
    """`people` is (time, person, point, 3)."""
    columns = [(p, n, c) for p in range(people.shape[1]) for n in names for c in range(3)]
    head = [
        ["individuals"] + [f"person{p}" for p, _, _ in columns],
        ["bodyparts"] + [name for _, name, _ in columns],
        ["coords"] + [("x", "y", "likelihood")[c] for _, _, c in columns],
    ]
    rows = [[i, *row.ravel().tolist()] for i, row in enumerate(people)]
    return table(["scorer"] + ["DLC"] * len(columns), head[people.shape[1] == 1 :] + rows)


def mediapipe(points, size=(1920, 1080)):
    """Fractions of the picture, a depth and the visibility."""
    depth = np.full((*points.shape[:2], 1), -0.2)
    return np.dstack([points[..., :2] / size, depth, points[..., 2:]]).round(8)


def long(labels, points, header=("frame", "landmark", "x", "y", "z", "visibility")):
    rows = [
        [frame, label, *point]
        for frame, pose in enumerate(points.tolist())
        for label, point in zip(labels, pose, strict=True)
    ]
    return table(header, rows)


def acclaim(seed=0, frames=6):
    """A skeleton with random bone axes, its motion, and the true joints."""
    rng, tree = np.random.default_rng(seed), _tree("daz")
    scale = 0.45 / 0.0254

    def sway(channels):
        return rng.uniform(-9, 9, channels) + 0.3 * np.arange(frames)[:, None]

    root = np.c_[np.tile([0, 0.91 * scale, 0], (frames, 1)), sway(3)]
    asf = [":units", "length 0.45", "angle deg", ":root", "order TX TY TZ RX RY RZ", ":bonedata"]
    links, values, places = [], {"root": root}, {}

    def add(name, parent, joint, start, axes, is_free):
        """A bone that ends at `joint`."""
        offset, axis = np.multiply(tree[joint][2], scale), rng.uniform(-90, 90, 3)
        length = np.linalg.norm(offset)
        asf.extend(["begin", f"name {name}", "direction {} {} {}".format(*offset / length)])
        asf.extend([f"length {length}", "axis {} {} {} XYZ".format(*axis)])
        if is_free:
            free = ["x", "xz", "xyz", "zyx"][rng.integers(4)]
            asf.extend(["dof " + " ".join(f"r{a}" for a in free), "limits (-180 180)"])
            values[name] = sway(len(free))
            own = Rotation.from_euler("xyz", axis, degrees=True)
            axes = axes * own * Rotation.from_euler(free, values[name], degrees=True) * own.inv()
        asf.append("end")
        links.append(f"{parent} {name}")
        places[joint] = start + axes.apply(offset)
        below(name, joint, axes)

    def below(parent, joint, axes):
        children = [child for child, entry in tree.items() if entry[1] == joint]
        for i, child in enumerate(children):
            is_own = i == 0 and joint != "root"
            name = tree[joint][0].lower() if is_own else f"to_{child}"
            add(name, parent, child, places[joint], axes, is_own)
        if not children and tree[joint][0]:
            asf.extend(["begin", f"name {tree[joint][0]}", "direction 0 0 1", "length 1", "end"])
            links.append(f"{parent} {tree[joint][0]}")

    places["root"] = root[:, :3]
    below("root", "root", Rotation.from_euler("xyz", root[:, 3:], degrees=True))
    amc = [":FULLY-SPECIFIED", ":DEGREES"]
    for frame in range(frames):
        amc.append(str(frame + 1))
        amc += [" ".join([name, *map(str, rows[frame])]) for name, rows in values.items()]
    truth = np.stack([places[joint] for joint in lw.JOINTS], axis=1) / scale
    return "\n".join([*asf, ":hierarchy", "begin", *links, "end\n"]), "\n".join(amc) + "\n", truth
