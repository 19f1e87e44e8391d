"""Acclaim skeleton files. A bone's name stands for the joint at which it starts."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from limbwise._core import InputError, formats
from limbwise.formats.text_reader import read_text
from limbwise.support.arrays import Floats

MAX_BONES, MAX_SKELETON_BYTES = 10_000, 4 << 20
_INCH = 0.0254
#: A section's or a bone's lines, by their first word.
_Fields = dict[str, list[str]]


@dataclass(frozen=True)
class Skeleton:
    names: list[str]
    nodes: list[formats.Node]
    #: Each bone's name and number of channels, in the order of the nodes' columns.
    bones: list[tuple[str, int]]
    in_radians: bool
    turns: list[bool]
    unit: float


def _sections(text: str) -> dict[str, list[list[str]]]:
    sections: dict[str, list[list[str]]] = {}
    lines: list[list[str]] = []
    for line in text.lower().splitlines():
        words = re.sub(r"[(),]", " ", line.partition("#")[0]).split()
        if words and words[0].startswith(":"):
            lines = sections.setdefault(words[0][1:], [])
        elif words:
            lines.append(words)
    for needed in ("root", "bonedata", "hierarchy"):
        if needed not in sections:
            raise InputError(f"not an ASF skeleton: it has no :{needed}")
    return sections


def _fields(lines: list[list[str]]) -> _Fields:
    return {words[0]: words[1:] for words in lines}


def _bones(lines: list[list[str]]) -> dict[str, _Fields]:
    starts = [i for i, words in enumerate(lines) if words[0] == "begin"]
    if len(starts) > MAX_BONES:
        raise InputError(f"there are over {MAX_BONES:,} bones")
    bones = [_fields(lines[a:b]) for a, b in zip(starts, [*starts[1:], len(lines)], strict=False)]
    return {" ".join(bone.get("name", ())): bone for bone in bones}


def _numbers(fields: _Fields, key: str, default: list[float], extra: int = 0) -> list[float]:
    if key not in fields:
        return default
    try:
        numbers = [float(word) for word in fields[key][: len(default)]]
    except ValueError:
        numbers = []
    fits = len(numbers) == len(default) and len(fields[key]) <= len(default) + extra
    if not (fits and all(abs(number) < 1e30 for number in numbers)):
        raise InputError(f"{key} needs {len(default)} numbers, not {' '.join(fields[key])[:60]!r}")
    return numbers


def _rotation(radians: list[float], order: str) -> Floats:
    """Turns about the fixed axes, in this order. The angles are always those about x, y and z."""
    if sorted(order) != ["x", "y", "z"]:
        raise InputError(f"{order[:20]!r} is not an order of axes, such as XYZ")
    matrix = np.eye(3)
    for axis in map("xyz".index, order):
        a, b = (axis + 1) % 3, (axis + 2) % 3
        cosine, sine = math.cos(radians[axis]), math.sin(radians[axis])
        row_a, row_b = matrix[a], matrix[b]
        matrix[a], matrix[b] = cosine * row_a - sine * row_b, sine * row_a + cosine * row_b
    return matrix


def _channels(words: list[str], first_column: int) -> list[tuple[int, int, bool]]:
    for word in words:
        if not re.fullmatch("[rt][xyz]", word):
            raise InputError(f"the degree of freedom {word[:20]!r} is not supported")
    # Turns about fixed axes are, in reverse, turns about moving ones.
    return [(first_column + i, "xyz".index(w[1]), w[0] == "r") for i, w in enumerate(words)][::-1]


def read_asf(path: Path) -> Skeleton:
    sections = _sections(read_text(path, MAX_SKELETON_BYTES).decode(errors="replace"))
    units, root = _fields(sections.get("units", [])), _fields(sections["root"])
    in_radians = "".join(units.get("angle", ())).startswith("rad")
    scale = 1 if in_radians else math.pi / 180
    (length,) = _numbers(units, "length", [1])
    children: dict[str, list[str]] = {}
    for first, *listed in sections["hierarchy"]:
        children.setdefault(first, []).extend(listed)

    unplaced, zeros = _bones(sections["bonedata"]), [0.0] * 3
    preset = [scale * angle for angle in _numbers(root, "orientation", zeros)]
    rest = _rotation(preset, "".join(root.get("axis", "xyz")))
    order = root.get("order", [])
    names, bones, turns = ["root"], [("root", len(order))], [word[0] == "r" for word in order]
    nodes = [formats.Node(-1, _numbers(root, "position", zeros), rest, _channels(order, 0))]
    # Directions and axes are given in the world. Nodes need them in their parent's axes.
    waiting = [("root", 0, np.eye(3), np.zeros(3))]
    for name, parent, parent_axes, reach in waiting:
        if not children.get(name):
            names.append(f"{name}_End")
            nodes.append(formats.Node(parent, parent_axes.T @ reach, np.eye(3), []))
        for child in children.get(name, ()):
            if (bone := unplaced.pop(child, None)) is None:
                raise InputError(f"the bone {child[:60]!r} is undefined or has two parents")
            angles = [scale * angle for angle in _numbers(bone, "axis", zeros, extra=1)]
            axes = _rotation(angles, "".join(bone.get("axis", [])[3:]) or "xyz")
            vector = np.multiply(_numbers(bone, "direction", zeros), _numbers(bone, "length", [0]))
            free = bone.get("dof", [])
            channels = _channels(free, len(turns))
            waiting.append((child, len(nodes), axes, vector))
            nodes.append(
                formats.Node(parent, parent_axes.T @ reach, parent_axes.T @ axes, channels)
            )
            names.append(child)
            bones.append((child, len(free)))
            turns += [word[0] == "r" for word in free]
    return Skeleton(names, nodes, bones, in_radians, turns, _INCH / (length or 1))
