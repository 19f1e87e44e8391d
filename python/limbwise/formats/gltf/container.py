"""The container of a glTF 2.0 scene: its arrays, and one file that holds everything."""

import base64
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError

VERTICES, TRIANGLES = 34962, 34963
HEADER, CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
_COMPONENTS = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_KINDS = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
_LARGEST = (1 << 32) - (1 << 26)
_TOO_LARGE = "a glTF file can hold up to 4 GB; cut the motion, or give a lower rate"
_ENCODED_AT_ONCE = 3 << 20


class Buffer:
    """A scene's numbers. Every array's size is a multiple of four bytes, so none needs padding."""

    def __init__(self) -> None:
        self._content: list[memoryview] = []
        self._views: list[dict[str, int]] = []
        self._accessors: list[dict[str, Any]] = []
        self._size = 0
        self._further_chunks = memoryview(b"")

    def _view(self, array: NDArray[Any], target: int | None = None) -> int:
        if self._size + array.nbytes > _LARGEST:
            raise InputError(_TOO_LARGE)
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": array.nbytes}
        self._views.append(view | ({"target": target} if target else {}))
        self._content.append(np.ascontiguousarray(array).data.cast("B"))
        self._size += array.nbytes
        return len(self._views) - 1

    def _accessor(self, array: NDArray[Any], **fields: Any) -> int:
        kind = {"componentType": _COMPONENTS[array.dtype.name], "type": _KINDS[array.shape[1:]]}
        self._accessors.append(kind | {"count": len(array)} | fields)
        return len(self._accessors) - 1

    def add(self, array: NDArray[Any], target: int | None = None, bounded: bool = False) -> int:
        """The number by which the scene refers to the array."""
        array = array.astype(np.float32, copy=False) if array.dtype.kind == "f" else array
        bounds = _bounds(array) if bounded else {}
        return self._accessor(array, bufferView=self._view(array, target), **bounds)

    def add_sparse(self, count: int, rows: NDArray[Any], values: NDArray[Any]) -> int:
        """An array of `count` rows, which are zero except for these."""
        values = values.astype(np.float32)
        places = self._view(rows.astype(np.uint32))
        sparse = {
            "count": len(rows),
            "indices": {"bufferView": places, "componentType": _COMPONENTS["uint32"]},
            "values": {"bufferView": self._view(values)},
        }
        bounds = _bounds(np.pad(values, ((0, int(len(rows) < count)), (0, 0))))
        return self._accessor(values, count=count, sparse=sparse, **bounds)

    def write(self, scene: dict[str, Any], path: Path) -> None:
        is_binary = path.suffix.lower() == ".glb"
        uri = {} if is_binary else {"uri": "data:application/octet-stream;base64,"}
        scene = scene | {"accessors": self._accessors, "bufferViews": self._views}
        first, *others = scene.get("buffers") or [{}]
        first = {key: value for key, value in first.items() if key != "uri"}
        scene["buffers"] = [first | {"byteLength": self._size} | uri, *others]
        text = json.dumps(scene, separators=(",", ":"), allow_nan=False).encode()
        if is_binary:
            text += b" " * (-len(text) % 4)
            heads = CHUNK.pack(len(text), b"JSON") + text + CHUNK.pack(self._size, b"BIN\0")
            if (size := HEADER.size + len(heads) + self._size + len(self._further_chunks)) >> 32:
                raise InputError(_TOO_LARGE)
            with path.open("wb") as file:
                file.write(HEADER.pack(b"glTF", 2, size) + heads)
                file.writelines([*self._content, self._further_chunks])
            return
        with path.open("wb") as file:
            # The text ends with the address, to which the content is added.
            opening, quote, closing = text.rpartition(b'"')
            file.write(opening)
            content = memoryview(b"".join(self._content))
            for at in range(0, len(content), _ENCODED_AT_ONCE):
                file.write(base64.b64encode(content[at : at + _ENCODED_AT_ONCE]))
            file.write(quote + closing)


def _bounds(array: NDArray[Any]) -> dict[str, list[float]]:
    table = array.reshape(len(array), -1)
    return {"min": table.min(axis=0).tolist(), "max": table.max(axis=0).tolist()}
