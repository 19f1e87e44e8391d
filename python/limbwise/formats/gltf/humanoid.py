"""Which of a scene's nodes are the bones of a body.

Limbs and the head go by name. The hips, the back, the neck and the collarbones are whatever lies
between those in the tree, however many they are.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from limbwise._core import InputError
from limbwise.formats.gltf.scene_file import node_numbers
from limbwise.formats.labels import LIMB_JOINTS, SIDES, LabelError, listed
from limbwise.formats.options import ReadOptions
from limbwise.formats.rigs import map_rig

MAX_BONES = 10_000
_ARM, _LEG = ("collar", "shoulder", "elbow", "wrist"), ("hip", "knee", "ankle", "toe")
#: A bone is known by the joint at which it starts. Each has this name in VRM's table.
_IN_VRM = {"pelvis": "hips", "head": "head"} | {
    f"{side}_{joint}": side + bone
    for side in SIDES
    for joint, bone in zip(
        (*_ARM, *_LEG),
        ("Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"),
        strict=True,
    )
}
PARTS = (*_IN_VRM, "chest")
#: Rigify numbers its back up to the head, and its deforming bones need not hang on each other.
_IN_RIGIFY = {"pelvis": "spine", "chest": "spine.003", "head": "spine.006"}
_IN_RIGIFY |= {"left_collar": "shoulder.L", "right_collar": "shoulder.R"}
_DEFORMING = "DEF-"
_PELVIS = re.compile(r"(hips?|pelvis)$", re.IGNORECASE)
_NUMBERING = re.compile(r"_\d+$")
_ADVICE = "name its bones with --bones FILE (in Python, bones=), in lines such as"


@dataclass(frozen=True)
class Humanoid:
    """Node numbers, as in the core's formats/retargeting.hpp."""

    hips: int
    spine: list[int]
    neck: list[int]
    head: int
    arms: list[list[int]]
    legs: list[list[int]]
    loose: list[int]
    #: All of those and their ancestors.
    nodes: set[int]


def bone_names(scene: dict[str, Any], names: list[str]) -> dict[int, str]:
    """Those of the nodes that may move the body, without what an exporter has added."""
    skins = [skin.get("joints") for skin in scene.get("skins", [])]
    joints = {n for skin in skins for n in node_numbers(skin, len(names), "a skin's joints")}
    if len(bones := {n: names[n] for n in sorted(joints) or range(len(names))}) > MAX_BONES:
        raise InputError(f"it has over {MAX_BONES:,} bones")
    if sum(bool(_NUMBERING.search(name)) for name in bones.values()) > 0.9 * len(bones):
        bones = {node: _NUMBERING.sub("", name) for node, name in bones.items()}
    deforming = {n: name[len(_DEFORMING) :] for n, name in bones.items() if name[:4] == _DEFORMING}
    return deforming if len(deforming) >= len(LIMB_JOINTS) else bones


def _from_vrm(scene: dict[str, Any], count: int) -> dict[str, int]:
    try:
        extensions = scene.get("extensions", {})
        if not (vrm := extensions.get("VRMC_vrm") or extensions.get("VRM")):
            return {}
        table = vrm["humanoid"]["humanBones"]
        if isinstance(table, list):  # before version 1
            table = {entry["bone"]: entry for entry in table}
        found = {part: table[name]["node"] for part, name in _IN_VRM.items() if name in table}
    except (TypeError, KeyError, AttributeError):
        raise InputError("its VRM table of humanoid bones is malformed") from None
    found = {part: node for part, node in found.items() if node != -1}
    node_numbers([*found.values()], count, "its VRM bones")
    return found


def _from_user(given: Mapping[str, str], names: list[str], bones: dict[int, str]) -> dict[str, int]:
    if not isinstance(given, Mapping):
        raise InputError('bones must be a table, such as {"left_knee": "Bone.012"}')
    found = {}
    for part, name in given.items():
        if part not in PARTS:
            raise InputError(f"a character has no part {part!r}; the parts are {', '.join(PARTS)}")
        nodes = [node for node, own in enumerate(names) if own == name]
        nodes = [node for node in nodes if node in bones] or nodes
        if len(nodes) != 1:
            has = f"{len(nodes)} of that name" if nodes else listed([names[n] for n in bones])
            raise InputError(f"{part} is mapped to {name!r}, but it has {has}")
        found[part] = nodes[0]
    return found


def _by_name(bones: dict[int, str], known: dict[str, int]) -> dict[str, int]:
    """What is `known` already need not have a name that tells."""
    options = ReadOptions(joints={joint: [] for joint in known.keys() & LIMB_JOINTS})
    try:
        places = map_rig([*bones.values()], options)
    except LabelError as error:
        lacking = [joint for joint in error.lacking or LIMB_JOINTS if joint not in known]
        if not lacking:
            return {}
        raise InputError(
            f"unknown rig: {error.cause}. It has {listed([*bones.values()])}; {_ADVICE}"
            f' {lacking[0]} = "NAME"'
        ) from None
    order = [*bones]
    found = {j: order[at[0]] for j, at in places.items() if j in PARTS and len(at) == 1}
    by_name = {name: node for node, name in bones.items()}
    if by_name.keys() >= {*_IN_RIGIFY.values()} - {"spine.006"}:
        found = {p: by_name[name] for p, name in _IN_RIGIFY.items() if name in by_name} | found
    return {part: node for part, node in found.items() if node not in known.values()}


class _Tree:
    def __init__(self, parents: dict[int, int]) -> None:
        self._parents = parents

    def line(self, node: int) -> list[int]:
        """The node and its ancestors, from the root down."""
        line = []
        while node >= 0:
            line.append(node)
            node = self._parents[node]
        return line[::-1]

    def shared_line(self, *nodes: int) -> list[int]:
        rows = zip(*map(self.line, nodes), strict=False)
        return [row[0] for row in rows if len(set(row)) == 1]

    def between(self, top: int, bottom: int) -> list[int]:
        """Nothing, unless `bottom` hangs on `top`."""
        line = self.line(bottom)
        return line[line.index(top) + 1 : -1] if top in line else []

    def with_ancestors(self, nodes: set[int]) -> set[int]:
        found = set(nodes)
        for node, parent in reversed(self._parents.items()):
            if node in found and parent >= 0:
                found.add(parent)
        return found

    def loose(self, bones: dict[int, str], driven: set[int]) -> list[int]:
        """The topmost bones that neither carry nor hang on one that is `driven`."""
        carried: set[int] = set()
        for node, parent in self._parents.items():
            if node in driven or parent in carried:
                carried.add(node)
        free = bones.keys() - self.with_ancestors(driven) - carried
        return [node for node in sorted(free) if self._parents[node] not in free]


def find_humanoid(
    scene: dict[str, Any], names: list[str], parents: dict[int, int], given: Mapping[str, str]
) -> Humanoid:
    bones, tree = bone_names(scene, names), _Tree(parents)
    found = _from_vrm(scene, len(names)) | _from_user(given, names, bones)
    found = _by_name(bones, found) | found

    def needed(part: str, choices: list[int]) -> int:
        if part not in found and not choices:
            raise InputError(f'unknown rig: nothing maps to {part}; {_ADVICE} {part} = "NAME"')
        return found[part] if part in found else choices[-1]

    arms = [[-1, *(needed(f"{side}_{joint}", []) for joint in _ARM[1:])] for side in SIDES]
    legs = [[needed(f"{side}_{joint}", []) for joint in _LEG[:3]] for side in SIDES]
    above_arms = tree.shared_line(arms[0][1], arms[1][1])
    trunk = tree.shared_line(arms[0][1], arms[1][1], legs[0][0], legs[1][0])
    # 3ds Max hangs the thighs on the back, so the pelvis may be further up the tree.
    hips = needed("pelvis", [n for n in trunk if _PELVIS.search(bones.get(n, ""))][:1] or trunk)
    chest, head = needed("chest", above_arms), found.get("head", -1)
    spine = [*tree.between(hips, chest), chest] if chest != hips else []
    neck = tree.between(chest, head)
    for side, arm, leg in zip(SIDES, arms, legs, strict=True):
        arm[0] = found.get(f"{side}_collar", [*tree.between(chest, arm[1]), -1][0])
        leg.append(found.get(f"{side}_toe", -1))

    chains = [
        [hips, *spine, *neck, head],
        *([chest, *a] for a in arms),
        *([hips, *g] for g in legs),
    ]
    chains = [[node for node in chain if node >= 0] for chain in chains]
    driven = {node for chain in chains for node in chain}
    is_one_tree = all(set(chain) <= set(tree.line(chain[-1])) for chain in chains)
    loose = [] if is_one_tree or not scene.get("skins") else tree.loose(bones, driven)
    nodes = tree.with_ancestors({*driven, *loose})
    return Humanoid(hips, spine, neck, head, arms, legs, loose, nodes)
