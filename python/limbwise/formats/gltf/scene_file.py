"""Somebody else's glTF file: its nodes, and a copy of it with one more animation."""

import base64
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from limbwise._core import InputError
from limbwise.formats.gltf.container import CHUNK, HEADER, Buffer
from limbwise.formats.text_reader import read_bytes
from limbwise.support.arrays import Floats
from limbwise.support.files import MAX_FILE_BYTES

MAX_JSON_BYTES = 256 << 20
MAX_NODES = 100_000
_LISTS = ("nodes", "skins", "animations", "accessors", "bufferViews", "buffers", "images")
_BESIDE = re.compile(r"[^/\\:\0]{1,200}\.bin", re.IGNORECASE)
_ANIMATED = re.compile(rb'"animations"\s*:\s*\[\s*\{')
_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def _refuse_number(text: str) -> float:
    raise InputError(f"its JSON holds {text[:30]}, which is no finite number")


def _finite(text: str) -> float:
    return number if abs(number := float(text)) < np.inf else _refuse_number(text)


def _parsed(text: memoryview) -> dict[str, Any]:
    if len(text) > MAX_JSON_BYTES:
        raise InputError(f"its JSON is over {MAX_JSON_BYTES >> 20} MB; export it as .glb")
    try:
        scene = json.loads(bytes(text), parse_float=_finite, parse_constant=_refuse_number)
        version = str(scene["asset"]["version"])
    except InputError:
        raise
    except (ValueError, RecursionError, TypeError, KeyError):
        raise InputError("not a glTF file; export it as .glb") from None
    if not version.startswith("2."):
        raise InputError(f"it is glTF {version[:20]}, and only glTF 2 is read")
    for name in _LISTS:
        items = scene.get(name, [])
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise InputError(f"its {name} are not a list of objects")
    return dict(scene)


def _chunk(content: memoryview, kind: bytes) -> tuple[memoryview, memoryview]:
    """The first chunk, if it is of this kind, and what follows."""
    if bytes(content[4:8]) != kind:
        return content[:0], content
    end = CHUNK.size + CHUNK.unpack_from(content)[0]
    if end > len(content):
        raise InputError("it is cut short")
    return content[CHUNK.size : end], content[end:]


@dataclass(frozen=True)
class SceneFile:
    scene: dict[str, Any]
    #: The first buffer, and any chunks that an extension has put after it.
    binary: memoryview
    further_chunks: memoryview


def buffer_of(
    scene: dict[str, Any], chunk: memoryview, folder: Path | None, index: int
) -> memoryview:
    """Embedded, or else a file in `folder` itself. A scene can have no other file opened."""
    buffer = scene["buffers"][index]
    which = "first buffer" if index == 0 else f"buffer {index}"
    if not isinstance(uri := buffer.get("uri", "data:"), str):
        raise InputError(f"its {which} has no address")
    if uri.startswith("data:"):
        try:
            text = uri.partition(";base64,")[2]
            content = memoryview(base64.b64decode(text, validate=True)) if text else chunk
        except ValueError:
            raise InputError(f"its {which} is not valid base64") from None
    elif folder and _BESIDE.fullmatch(name := unquote(uri).removeprefix("./")):
        content = memoryview(read_bytes(folder / name, MAX_FILE_BYTES))
    else:
        raise InputError(
            f"it needs {uri[:80]!r}, which is no .bin file beside it; export it as .glb"
        )
    size = buffer.get("byteLength")
    if not isinstance(size, int) or not 0 <= size <= len(content):
        raise InputError(f"its {which} is shorter than it says")
    return content[:size]


def read_container(path: Path) -> tuple[dict[str, Any], memoryview, memoryview]:
    """The scene, and of a GLB file its binary chunk and any further ones."""
    text = content = memoryview(read_bytes(path, MAX_FILE_BYTES))
    binary = rest = content[:0]
    if bytes(content[:4]) == b"glTF" and len(content) >= HEADER.size:
        _, version, size = HEADER.unpack_from(content)
        if version != 2:
            raise InputError(f"it is glTF {version}, and only glTF 2 is read")
        if size > len(content):
            raise InputError("it is cut short")
        text, rest = _chunk(content[HEADER.size : size], b"JSON")
        binary, rest = _chunk(rest, b"BIN\0")
    return _parsed(text), binary, rest


def is_animated(path: Path) -> bool:
    """Whether it has an animation, and is no character alone."""
    with path.open("rb") as file:
        start = file.read(HEADER.size + CHUNK.size).ljust(HEADER.size + CHUNK.size)
        size = CHUNK.unpack_from(start, HEADER.size)[0] if start[:4] == b"glTF" else MAX_JSON_BYTES
        return bool(_ANIMATED.search(start + file.read(min(size, path.stat().st_size))))


def read_scene(path: Path) -> SceneFile:
    """GLB, VRM, or glTF with everything embedded. No file that it refers to is opened."""
    scene, binary, rest = read_container(path)
    buffers = scene.get("buffers", [])
    for item in (*buffers, *scene.get("images", [])):
        if not isinstance(uri := item.get("uri", "data:"), str) or not uri.startswith("data:"):
            raise InputError(
                f"it needs another file, {str(uri)[:80]!r}; export it as one .glb with its textures"
            )
    return SceneFile(scene, buffer_of(scene, binary, None, 0) if buffers else binary, rest)


def node_numbers(values: object, count: int, what: str) -> list[int]:
    if isinstance(values, list) and all(type(v) is int and 0 <= v < count for v in values):
        return values
    raise InputError(f"{what} are not all among its {count} nodes")


def parents_of(nodes: list[dict[str, Any]]) -> dict[int, int]:
    """Each node's parent, or -1. Parents come first."""
    if len(nodes) > MAX_NODES:
        raise InputError(f"it has over {MAX_NODES:,} nodes")
    children = [node_numbers(n.get("children", []), len(nodes), "a node's children") for n in nodes]
    parents = {child: parent for parent, own in enumerate(children) for child in own}
    if len(parents) < sum(map(len, children)):
        raise InputError("a node has two parents")
    order = [node for node in range(len(nodes)) if node not in parents]
    for node in order:
        order += children[node]
    if len(order) < len(nodes):
        raise InputError("a node is its own ancestor")
    return {node: parents.get(node, -1) for node in order}


def _numbers(node: dict[str, Any], field: str, count: int) -> list[float]:
    values: Any = node.get(field, _AT_REST.get(field))
    is_list = isinstance(values, list) and len(values) == count
    if not is_list or not all(type(v) in (int, float) and abs(v) < 1e30 for v in values):
        raise InputError(
            f"the {field} of {node.get('name', 'a node')!s:.60} is not {count} numbers"
        )
    return list(values)


def _quaternion(axes: Floats) -> list[float]:
    """Of the nearest rotation (Bar-Itzhack's method), as x, y, z, w."""
    turning = (axes - axes.T)[[2, 0, 1], [1, 2, 0]]
    form = np.full((4, 4), axes.trace())
    form[:3, :3], form[3, :3] = axes + axes.T - axes.trace() * np.eye(3), turning
    return [*map(float, np.linalg.eigh(form, UPLO="L")[1][:, -1])]


class Transform(NamedTuple):
    translation: list[float]
    rotation: list[float]
    scale: list[float]


def transform_of(node: dict[str, Any]) -> Transform:
    if "matrix" not in node:
        return Transform(*(_numbers(node, field, len(rest)) for field, rest in _AT_REST.items()))
    matrix = np.array(_numbers(node, "matrix", 16), np.float64).reshape(4, 4).T
    linear = matrix[:3, :3]
    scale = np.linalg.norm(linear, axis=0) * (-1 if np.linalg.det(linear) < 0 else 1)
    axes = np.divide(linear, scale, out=np.eye(3), where=scale != 0)
    if np.abs(axes.T @ axes - np.eye(3)).max() > 0.01:
        raise InputError(f"the matrix of {node.get('name', 'a node')!s:.60} shears")
    return Transform(matrix[:3, 3].tolist(), _quaternion(axes), scale.tolist())


class Extended(Buffer):
    """New arrays come after the file's own, so that whatever refers to those still holds."""

    def __init__(self, file: SceneFile) -> None:
        super().__init__()
        self._further_chunks = file.further_chunks
        self._content = [file.binary, memoryview(bytes(-len(file.binary) % 4))]
        self._size = sum(map(len, self._content))
        self._views = [*file.scene.get("bufferViews", [])]
        self._accessors = [*file.scene.get("accessors", [])]
