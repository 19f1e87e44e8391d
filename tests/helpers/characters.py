"""Humanoid rigs as GLB files, and a player for their animations that shares no code with ours."""

import json
import struct

import numpy as np
from scipy.spatial.transform import Rotation

_LIMBS = ("collar", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe")
_SIDED = {
    "mixamo": "mixamorig:{S}Shoulder mixamorig:{S}Arm mixamorig:{S}ForeArm mixamorig:{S}Hand"
    " mixamorig:{S}UpLeg mixamorig:{S}Leg mixamorig:{S}Foot mixamorig:{S}ToeBase",
    "unreal": "clavicle_{l} upperarm_{l} lowerarm_{l} hand_{l}"
    " thigh_{l} calf_{l} foot_{l} ball_{l}",
    "rigify": "DEF-shoulder.{L} DEF-upper_arm.{L} DEF-forearm.{L} DEF-hand.{L} DEF-thigh.{L}"
    " DEF-shin.{L} DEF-foot.{L} DEF-toe.{L}",
    "max": "Bip01_{L}_Clavicle Bip01_{L}_UpperArm Bip01_{L}_Forearm Bip01_{L}_Hand Bip01_{L}_Thigh"
    " Bip01_{L}_Calf Bip01_{L}_Foot Bip01_{L}_Toe0",
}
_CENTRAL = {
    "mixamo": " Hips Spine Spine1 Spine2 Neck Head".replace(" ", " mixamorig:"),
    "unreal": "pelvis spine_01 spine_02 spine_03 spine_04 spine_05 neck_01 head",
    "rigify": "DEF-spine" + "".join(f" DEF-spine.00{n}" for n in (1, 2, 3, 4, 6)),
    "max": "Bip01_Pelvis Bip01_Spine Bip01_Spine1 Bip01_Neck Bip01_Head",
}


def _body(style, thigh, shank, ankle, foot, hips, arms_down):
    """By part: its name, its parent and its place, facing +Z."""
    height, names = ankle + thigh + shank, _CENTRAL[style].split()
    back = [f"spine{n}" for n in range(len(names) - 4)]
    parts = ["pelvis", *back, "chest", "neck", "head"]
    heights = [*np.linspace(0.05, 0.38, len(parts) - 2), 0.52, 0.6]
    rows = zip(parts, names, [None, *parts], heights, strict=False)
    body = {part: (name, above, (0, height + y, -0.01)) for part, name, above, y in rows}
    for side, x in (("left", 1), ("right", -1)):
        arm = np.array([x * np.cos(np.radians(arms_down)), -np.sin(np.radians(arms_down)), 0])
        shoulder = np.array([x * 0.18, height + 0.47, 0])
        places = [shoulder * (0.2, 1, 1), shoulder, shoulder + 0.27 * arm, shoulder + 0.52 * arm]
        places += [(x * hips, y, 0) for y in (height, ankle + shank, ankle)]
        places.append((x * hips, 0.02, foot))
        names = _SIDED[style].format(S=side.title(), l=side[0], L=side[0].upper()).split()
        parts = [f"{side}_{limb}" for limb in _LIMBS]
        parents = ["chest", *parts[:3], "pelvis", *parts[4:7]]
        body |= dict(zip(parts, zip(names, parents, places, strict=True), strict=True))
        body[f"{side}_finger"] = (f"finger_{side}", parts[3], shoulder + 0.62 * arm)
        body[f"{side}_twist"] = (f"twist_{side}", parts[1], shoulder + 0.1 * arm)
        body[parts[2]] = (names[2], f"{side}_twist", places[2])
    if style == "rigify":  # As Blender exports its deforming bones alone.
        body["breast"] = ("DEF-breast.L", None, (0.03, height + 0.44, 0.1))
        apart = ("hip", "collar", "shoulder")
        body = {
            part: (f"DEF-{name.removeprefix('DEF-')}", None if part.endswith(apart) else above, at)
            for part, (name, above, at) in body.items()
        }
    if style == "max":
        moved = {"hip": "spine0", "collar": "neck"}
        body = {p: (n, moved.get(p.partition("_")[2], up), at) for p, (n, up, at) in body.items()}
    return body


def rig(
    style="mixamo",
    *,
    thigh=0.42,
    shank=0.41,
    ankle=0.08,
    foot=0.13,
    hips=0.09,
    arms_down=0,
    unit=1,
    size=1,
    facing=0,
    floor=0,
    seed=None,
    matrices=False,
    without=(),
):
    """A scene whose nodes name their part in `extras`. A `seed` gives the bones any axes."""
    body = _body(style, thigh, shank, ankle, foot, hips, arms_down)
    body = {part: row for part, row in body.items() if not part.endswith(without)}
    rng, turn = np.random.default_rng(seed), Rotation.from_euler("y", facing, degrees=True)
    worlds = {None: np.diag([unit, unit, unit, 1.0]) @ np.eye(4)[[0, 2, 1, 3]] * [1, 1, -1, 1]}
    for part, (_, _, place) in body.items():
        axes = turn if seed is None else Rotation.from_quat(rng.normal(size=4))
        worlds[part] = world = np.eye(4)
        world[:3, :3] = unit * axes.as_matrix()
        world[:3, 3] = size * turn.apply(place) + (0, floor, 0)
    order, nodes = [*reversed(body), None], []
    for part in order:
        own = np.linalg.solve(worlds[body[part][1]], worlds[part]) if part else worlds[None]
        node = {"name": body[part][0] if part else "Armature", "extras": {"part": part}}
        if children := [order.index(child) for child in body if body[child][1] == part]:
            node["children"] = children
        if matrices:
            node["matrix"] = own.T.ravel().tolist()
        else:
            scale = 1 if part else unit
            node["translation"], node["scale"] = own[:3, 3].tolist(), [scale] * 3
            node["rotation"] = Rotation.from_matrix(own[:3, :3] / scale).as_quat().tolist()
        nodes.append(node)
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [len(body)]}],
        "nodes": nodes,
        "skins": [{"joints": [*range(len(body))]}],
    }


def node_of(scene, part):
    return next(node for node in scene["nodes"] if node["extras"]["part"] == part)


def saved(path, scene=None, binary=b"", further=b""):
    text = json.dumps(scene or rig()).encode()
    text += b" " * (-len(text) % 4)
    binary += bytes(-len(binary) % 4)
    content = struct.pack("<I4s", len(text), b"JSON") + text
    content += (struct.pack("<I4s", len(binary), b"BIN\0") + binary if binary else b"") + further
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(content)) + content)
    return path


class Played:
    """A file's last animation. `rest` and `world` hold each part's matrix, and its matrices."""

    def __init__(self, path):
        content = path.read_bytes()
        size = int.from_bytes(content[12:16], "little")
        self.scene, self.binary = json.loads(content[20 : 20 + size]), content[28 + size :]
        animation, tracks = self.scene["animations"][-1], {}
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            assert "matrix" not in self.scene["nodes"][target["node"]]
            self.times = self._array(sampler["input"])[:, 0]
            tracks[target["node"], target["path"]] = self._array(sampler["output"])
        self.tracks = tracks
        self.rest = {part: world[0] for part, world in self._worlds({}, 1).items()}
        self.world = self._worlds(tracks, len(self.times))

    def _array(self, index):
        about = self.scene["accessors"][index]
        view = self.scene["bufferViews"][about["bufferView"]]
        values = np.frombuffer(self.binary, "<f4", view["byteLength"] // 4, view["byteOffset"])
        return values.reshape(about["count"], -1).astype(float)

    def _worlds(self, tracks, count):
        found, waiting = {}, [(root, np.eye(4)) for root in self.scene["scenes"][0]["nodes"]]
        for index, above in waiting:
            node = self.scene["nodes"][index]
            own = np.tile(np.reshape(node.get("matrix", np.eye(4)), (4, 4)).T, (count, 1, 1))
            if "matrix" not in node:
                turn = Rotation.from_quat(tracks.get((index, "rotation"), node["rotation"]))
                own[:, :3, :3] = turn.as_matrix() * node["scale"]
                own[:, :3, 3] = tracks.get((index, "translation"), node["translation"])
            found[node["extras"]["part"]] = world = above @ own
            waiting += [(child, world) for child in node.get("children", [])]
        return found

    def joint(self, part):
        return self.world[part][:, :3, 3]

    def carried(self, part, point):
        """The path of what lies at `point` at rest, and is fixed to a part."""
        return (self.world[part] @ np.linalg.solve(self.rest[part], [*point, 1]))[:, :3]

    def sole(self, side, floor=0):
        """The paths of the heel, of the ball lowered to the sole, and of the toes' tip."""
        ankle, toe = (self.rest[f"{side}_{part}"][:3, 3] for part in ("ankle", "toe"))
        ahead, level = (toe - ankle) * (1, 0, 1), np.array([ankle[0], floor, ankle[2]])
        heel = self.carried(f"{side}_ankle", level - 0.3 * ahead)
        ball = self.joint(f"{side}_toe") - (0, toe[1] - floor, 0)
        return heel, ball, self.carried(f"{side}_toe", level + 1.4 * ahead)
