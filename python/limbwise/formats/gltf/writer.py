"""An animated, skinned figure as glTF, in metres.

A bone waits through a gap. So that this does not pass for data, each part of the figure that is
not always seen has a morph target, which thins it while it is inferred and hides it while missing.
Four more swell a heel or toe a little while it is planted, which gives animators a curve for each.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.body.motion import JOINTS, Motion
from limbwise.body.skeleton import CONTACTS
from limbwise.formats.export_metadata import BODY_BONES, CONTACT_JOINTS, lifted_mark
from limbwise.formats.export_points import FLOAT32_RANGE, require_within
from limbwise.formats.export_rig import Bone, bones_of
from limbwise.formats.gltf.container import TRIANGLES, VERTICES, Buffer
from limbwise.formats.gltf.mesh import Part, parts_of, rest_places, triangles_of_part
from limbwise.formats.resampling import with_pauses
from limbwise.support.arrays import Floats
from limbwise.version import VERSION

#: A morph target's weight, by `Status`.
_WEIGHTS = np.array([1, 0.5, 0], np.float32)
#: Seconds up to which single precision holds a time to 0.1 ms.
_LATEST_KEPT = 2048
_TRUNK = "Trunk"
#: Some importers drop a morph target that moves nothing.
_SWELLING = 0.1


class Animation:
    """Channels of keys, whose numbers go into `arrays`."""

    def __init__(self, arrays: Buffer) -> None:
        self._arrays = arrays
        self.content: dict[str, Any] = {"name": "Motion", "samplers": [], "channels": []}

    def add(
        self, node: int, what: str, keys: int, values: NDArray[Any], how: str = "LINEAR"
    ) -> None:
        samplers = self.content["samplers"]
        target = {"node": node, "path": what}
        self.content["channels"].append({"sampler": len(samplers), "target": target})
        samplers.append({"input": keys, "output": self._arrays.add(values), "interpolation": how})


def key_times(times: Floats) -> NDArray[np.float32]:
    """The times as they are if single precision holds them, and else from 0."""
    is_kept = times[0] >= 0 and times[-1] < _LATEST_KEPT
    for start in (0, times[0])[not is_kept :]:
        keys = (times - start).astype(np.float32)
        if (np.diff(keys) > 0).all():
            return keys
    raise InputError("glTF's clock cannot tell frames this close apart; give a lower rate")


def _mesh(parts: list[Part], arrays: Buffer) -> dict[str, Any]:
    size = len(parts[0].vertices)
    joints = np.repeat(np.array([[part.bone, 0, 0, 0] for part in parts], np.uint16), size, axis=0)
    attributes = {
        "POSITION": np.concatenate([part.vertices for part in parts]),
        "NORMAL": np.concatenate([part.normals for part in parts]),
        "COLOR_0": np.repeat([part.colour for part in parts], size, axis=0),
        "JOINTS_0": joints,
        "WEIGHTS_0": np.tile([1.0, 0, 0, 0], (len(joints), 1)),
    }
    triangles = triangles_of_part() + size * np.arange(len(parts))[:, None, None]
    primitive = {
        "attributes": {n: arrays.add(a, VERTICES, n == "POSITION") for n, a in attributes.items()},
        "indices": arrays.add(triangles.reshape(-1).astype(np.uint32), TRIANGLES),
        "material": 0,
    }
    return {"name": "Figure", "primitives": [primitive]}


def _unseen_parts(
    motion: Motion, bones: list[Bone], parts: list[Part]
) -> dict[int | None, NDArray[Any]]:
    """The status of each joint, and under None of the trunk, where that is not always seen."""
    status = motion.status
    trunk = [
        i for i, n in enumerate(motion.names) if n in JOINTS and n.endswith(("hip", "shoulder"))
    ]
    trunk += [
        bone.joint for bone in bones if bone.name in ("Spine1", "Neck") and bone.joint is not None
    ]
    curves = {
        joint: status[:, trunk].max(axis=1, initial=0) if joint is None else status[:, joint]
        for joint in dict.fromkeys(part.joint for part in parts)
    }
    return {joint: curve for joint, curve in curves.items() if _WEIGHTS[curve.min()] > 0}


@dataclass(frozen=True)
class _Morph:
    name: str
    #: Places in the list of parts, and the share of their thickness that a weight of 1 adds.
    parts: list[int]
    growth: float
    weights: NDArray[np.float32]


def _morphs(motion: Motion, bones: list[Bone], parts: list[Part]) -> Iterator[_Morph]:
    names = {bone.joint: bone.name for bone in bones} | {None: _TRUNK}
    for joint, status in _unseen_parts(motion, bones, parts).items():
        chosen = [index for index, part in enumerate(parts) if part.joint == joint]
        yield _Morph(f"{names[joint]} unseen", chosen, -1, _WEIGHTS[status])
    if motion.contacts is None:
        return
    for end, name, is_planted in zip(CONTACTS, CONTACT_JOINTS, motion.contacts.T, strict=True):
        own = [
            index
            for index, part in enumerate(parts)
            if part.joint is not None and motion.names[part.joint] == name
        ]
        if own:  # The last is the ball at the joint.
            title = end.title().replace("_", "")
            yield _Morph(f"{title} planted", own[-1:], _SWELLING, is_planted.astype(np.float32))


def _target(morph: _Morph, parts: list[Part], arrays: Buffer) -> dict[str, int]:
    size, chosen = len(parts[0].vertices), morph.parts
    rows = (size * np.array(chosen)[:, None] + np.arange(size)).reshape(-1)
    moves = np.concatenate([parts[index].vertices - parts[index].core for index in chosen])
    return {"POSITION": arrays.add_sparse(size * len(parts), rows, morph.growth * moves)}


def _nodes(bones: list[Bone], places: Floats) -> list[dict[str, Any]]:
    """The bones, then the armature that holds them, then the figure."""
    nodes: list[dict[str, Any]] = [
        {"name": b.name, "translation": b.offset.tolist()} for b in bones
    ]
    nodes[0]["translation"] = places[0].tolist()
    for index, bone in enumerate(bones[1:], start=1):
        nodes[bone.parent].setdefault("children", []).append(index)
    return [*nodes, {"name": "Armature", "children": [0]}, {"name": "Figure", "mesh": 0, "skin": 0}]


def write_gltf(motion: Motion, path: Path, rigid: bool) -> None:
    require_within(motion, FLOAT32_RANGE)
    motion = with_pauses(motion)
    times, bones = key_times(motion.times), bones_of(motion, rigid, ("Armature", "Figure", _TRUNK))
    places = rest_places(bones)
    parts, nodes = parts_of(bones, places), _nodes(bones, places)
    arrays = Buffer()
    mesh, animation = _mesh(parts, arrays), Animation(arrays)
    keys = arrays.add(times, bounded=True)
    for index, bone in enumerate(bones):
        for what, values in (("translation", bone.shifts), ("rotation", bone.turns)):
            if len(values):
                animation.add(index, what, keys, values)

    if morphs := list(_morphs(motion, bones, parts)):
        mesh["primitives"][0]["targets"] = [_target(morph, parts, arrays) for morph in morphs]
        mesh["extras"] = {"targetNames": [morph.name for morph in morphs]}
        weights = np.column_stack([morph.weights for morph in morphs])
        changes = np.flatnonzero(np.r_[True, (weights[1:] != weights[:-1]).any(axis=1)])
        keys = arrays.add(times[changes], bounded=True)
        animation.add(len(nodes) - 1, "weights", keys, weights[changes].ravel(), "STEP")

    unbind = np.tile(np.eye(4), (len(bones), 1, 1))
    unbind[:, 3, :3] = -places  # Matrices are stored by column.
    skin = {"joints": list(range(len(bones))), "inverseBindMatrices": arrays.add(unbind)}
    about = {
        "start": float(motion.times[0]),
        "lifted": lifted_mark(motion, " ").strip(),
        "absent": [bone.name for bone in bones if bone.joint is None and BODY_BONES.get(bone.name)],
    }
    scene = {
        "asset": {"version": "2.0", "generator": f"Limbwise {VERSION}"},
        "scene": 0,
        "scenes": [{"nodes": [len(nodes) - 2, len(nodes) - 1]}],
        "nodes": nodes,
        "meshes": [mesh],
        "materials": [{"name": "Figure", "pbrMetallicRoughness": {"metallicFactor": 0}}],
        "skins": [skin | {"name": "Armature", "skeleton": 0}],
        "animations": [animation.content | {"extras": about}],
    }
    arrays.write(scene, path)
