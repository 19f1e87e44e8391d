"""Exports as other libraries read them. Each reader gives times, and metres by name."""

import base64
import warnings
from pathlib import Path

import bvh
import c3d
import ezc3d
import numpy as np
import pandas as pd
import pygltflib
from scipy.spatial.transform import Rotation

#: The bone that starts at each joint.
BONES = {"waist": "Spine1", "neck": "Neck", "head": "Head", "head_top": "HeadTop_End"} | {
    f"{side.lower()}_{joint}": side + bone
    for side in ("Left", "Right")
    for joint, bone in {
        **{"shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand"},
        **{"hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "toe": "ToeBase"},
    }.items()
}
_JOINTS = {bone: joint for joint, bone in BONES.items()}


def bvh_bones(path):
    """Times, and by bone its places, its rotations in the world and its own."""
    parsed, bones = bvh.Bvh(Path(path).read_text(encoding="utf-8")), {}
    columns = iter(np.array(parsed.frames, float).T)

    def follow(joint, place, turn):
        values = {channel: next(columns) for channel in joint["CHANNELS"][1:]}
        offset = zip("XYZ", np.array(joint["OFFSET"], float), strict=True)
        shift = [values.pop(f"{axis}position", np.full(parsed.nframes, at)) for axis, at in offset]
        order = "".join(channel[0] for channel in values)
        own = Rotation.from_euler(order, np.column_stack([*values.values()]), degrees=True)
        place = place + turn.apply(np.column_stack(shift)) / 100
        bones[joint.name] = place, turn * own, own
        for child in joint.filter("JOINT"):
            follow(child, place, turn * own)

    follow(next(parsed.root.filter("ROOT")), 0, Rotation.identity())
    return np.arange(parsed.nframes) * parsed.frame_time, bones


def by_bvh(path):
    times, bones = bvh_bones(path)
    return times, {_JOINTS.get(name, name): found[0] for name, found in bones.items()}


def by_ezc3d(path):
    content = ezc3d.c3d(str(path))
    header, about = content["header"]["points"], content["parameters"]["POINT"]
    points = content["data"]["points"][:3].transpose(1, 2, 0) / 1000
    assert about["UNITS"]["value"] == ["mm"]
    times = (header["first_frame"] + np.arange(points.shape[1])) / header["frame_rate"]
    names = [name for key in sorted(about) if "LABELS" in key for name in about[key]["value"]]
    return times, dict(zip(names, points, strict=True))


def c3d_frames(path):
    """Times, labels and (time, label, 5) of x, y, z, residual and cameras."""
    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "No analog data")
        reader = c3d.Reader(file)
        numbers, points, _ = zip(*reader.read_frames(), strict=True)
        names = [label.strip() for label in reader.point_labels]
        return (np.array(numbers) - 1) / float(reader.point_rate), names, np.array(points)


def by_c3d(path):
    times, names, points = c3d_frames(path)
    positions = np.where(points[..., 3:4] < 0, np.nan, points[..., :3] / 1000)
    return times, dict(zip(names, positions.transpose(1, 0, 2), strict=True))


def trc_by_pandas(path):
    names = pd.read_csv(path, sep="\t", skiprows=3, nrows=0).columns[2::3]
    rows = pd.read_csv(path, sep="\t", skiprows=5, header=None).to_numpy()
    points = rows[:, 2:].reshape(len(rows), -1, 3).transpose(1, 0, 2)
    return rows[:, 1], dict(zip(names, points, strict=True))


def csv_by_pandas(path):
    table = pd.read_csv(path)
    names = [heading[:-2] for heading in table if heading.endswith("_x")]
    return table.time.to_numpy(), {n: table[[f"{n}_{a}" for a in "xyz"]].to_numpy() for n in names}


def mot_by_pandas(path):
    lines = path.read_text().split("\n")
    table = pd.read_csv(path, sep="\t", skiprows=lines.index("endheader") + 1)
    assert {f"nRows={len(table)}", f"nColumns={table.shape[1]}", "inDegrees=yes"} <= set(lines)
    return table


class Gltf:
    def __init__(self, path):
        self.scene = scene = pygltflib.GLTF2().load(path)
        uri = scene.buffers[0].uri
        self.blob = base64.b64decode(uri.partition(",")[2]) if uri else scene.binary_blob()
        (animation,) = scene.animations
        #: Times and values by node and what moves.
        self.tracks = {
            (channel.target.node, channel.target.path): (
                self.array(animation.samplers[channel.sampler].input)[:, 0],
                self.array(animation.samplers[channel.sampler].output),
            )
            for channel in animation.channels
        }
        self.times = self.tracks[scene.skins[0].skeleton, "translation"][0]

    def _view(self, index, kind):
        view = self.scene.bufferViews[index]
        content = self.blob[view.byteOffset : view.byteOffset + view.byteLength]
        return np.frombuffer(content, {5123: "<u2", 5125: "<u4", 5126: "<f4"}[kind])

    def array(self, index):
        about = self.scene.accessors[index]
        if about.sparse:
            values = np.zeros((about.count, 3))
            rows = self._view(about.sparse.indices.bufferView, about.sparse.indices.componentType)
            values[rows] = self._view(about.sparse.values.bufferView, 5126).reshape(-1, 3)
            return values
        return self._view(about.bufferView, about.componentType).reshape(about.count, -1) + 0

    def bones(self):
        """By node, its places and rotations in the world."""
        found = {}

        def follow(index, place, turn):
            node, count = self.scene.nodes[index], len(self.times)
            shifts = self.tracks.get(
                (index, "translation"), [np.tile(node.translation, (count, 1))]
            )
            place = place + turn.apply(shifts[-1].astype(float))
            if (index, "rotation") in self.tracks:
                turn = turn * Rotation.from_quat(self.tracks[index, "rotation"][1])
            found[index] = place, turn
            for child in node.children:
                follow(child, place, turn)

        follow(self.scene.skins[0].skeleton, 0, Rotation.identity(len(self.times)))
        return found

    def weights(self):
        """(time, morph target), and the targets' names."""
        names = self.scene.meshes[0].extras.get("targetNames", [])
        if not names:
            return np.zeros((len(self.times), 0)), names
        ((keys, values),) = (track for key, track in self.tracks.items() if key[1] == "weights")
        return values.reshape(len(keys), -1)[np.searchsorted(keys, self.times, "right") - 1], names

    def surface(self, frame):
        """The skinned vertices, (vertex, 3), and the triangles."""
        (primitive,), (skin,) = self.scene.meshes[0].primitives, self.scene.skins
        vertices = self.array(primitive.attributes.POSITION).astype(float)
        for weight, target in zip(self.weights()[0][frame], primitive.targets, strict=True):
            vertices += weight * self.array(target["POSITION"])
        owners, bones = self.array(primitive.attributes.JOINTS_0)[:, 0], self.bones()
        unbind = self.array(skin.inverseBindMatrices).reshape(-1, 4, 4)
        for place, node in enumerate(skin.joints):
            own = vertices[owners == place] @ unbind[place, :3, :3] + unbind[place, 3, :3]
            vertices[owners == place] = own @ bones[node][1][frame].as_matrix().T
            vertices[owners == place] += bones[node][0][frame]
        return vertices, self.array(primitive.indices).reshape(-1, 3)


def by_pygltflib(path):
    gltf = Gltf(path)
    points = {gltf.scene.nodes[node].name: place for node, (place, _) in gltf.bones().items()}
    weights, names = gltf.weights()
    for weight, name in zip(weights.T, names, strict=True):
        if (bone := name.removesuffix(" unseen")) in points:
            points[bone] = np.where(weight[:, None] == 1, np.nan, points[bone])
    return gltf.times.astype(float), {_JOINTS.get(n, n): place for n, place in points.items()}


READERS = {
    "bvh": (".bvh", by_bvh),
    "ezc3d": (".c3d", by_ezc3d),
    "c3d": (".c3d", by_c3d),
    "trc": (".trc", trc_by_pandas),
    "csv": (".csv", csv_by_pandas),
    "glb": (".glb", by_pygltflib),
    "gltf": (".gltf", by_pygltflib),
}
