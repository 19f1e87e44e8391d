"""The keys of a glTF animation, as arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from limbwise._core import InputError
from limbwise.support.arrays import Floats

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
#: In the order of the core's `Interpolation`.
_INTERPOLATIONS = ("STEP", "LINEAR", "CUBICSPLINE")
#: Several channels may share one array, but not without end.
_VALUES_FOR_A_BYTE, _VALUES_FOR_FREE = 16, 1 << 20


class Track(NamedTuple):
    times: Floats
    values: Floats
    interpolation: int


def entry(items: Any, index: object, what: str) -> dict[str, Any]:
    is_there = isinstance(items, list) and type(index) is int and 0 <= index < len(items)
    if is_there and isinstance(item := items[index], dict):
        return item
    raise InputError(f"it has no {what} {index!r:.20}")


class Tracks:
    """`buffer` gives the content of a buffer by its number."""

    def __init__(self, scene: dict[str, Any], buffer: Callable[[int], memoryview]) -> None:
        self._scene, self._buffer = scene, buffer
        self._allowance, self._counted = _VALUES_FOR_FREE, set[int]()

    def _array(self, index: object) -> Floats:
        accessor = entry(self._scene.get("accessors"), index, "accessor")
        if "sparse" in accessor or "bufferView" not in accessor:
            raise InputError("its animation is sparse or compressed; export it without that")
        view = entry(self._scene.get("bufferViews"), accessor["bufferView"], "buffer view")
        if "meshopt_compression" in str(view.get("extensions")):
            raise InputError("its animation is compressed with meshopt; export it without that")
        entry(self._scene.get("buffers"), view.get("buffer"), "buffer")
        content = self._buffer(view["buffer"])
        if view["buffer"] not in self._counted:
            self._counted.add(view["buffer"])
            self._allowance += _VALUES_FOR_A_BYTE * len(content)
        try:
            kind, width = np.dtype(_TYPES[accessor["componentType"]]), _WIDTHS[accessor["type"]]
            start, size = view.get("byteOffset", 0), view["byteLength"]
            count, offset = accessor["count"], accessor.get("byteOffset", 0)
            stride = view.get("byteStride") or width * kind.itemsize
            if min(start, size, offset, count - 1, stride - 1) < 0:
                raise ValueError
            part = content[start : start + size]
            stored = np.ndarray((count, width), kind, part, offset, (stride, kind.itemsize))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise InputError(f"its accessor {index} does not fit its buffer") from None
        self._allowance -= stored.size
        if self._allowance < 0:
            raise InputError("its animation uses the same keys too often")
        if not np.isfinite(stored).all():
            raise InputError("its animation holds a value that is no finite number")
        if accessor.get("normalized") and kind.kind != "f":
            return np.maximum(stored / np.iinfo(kind).max, -1, dtype=np.float64)
        return stored.astype(np.float64)

    def of(self, animation: dict[str, Any], channel: dict[str, Any]) -> Track:
        sampler = entry(animation.get("samplers"), channel.get("sampler"), "sampler")
        if (how := sampler.get("interpolation", "LINEAR")) not in _INTERPOLATIONS:
            raise InputError(f"its interpolation {how!r:.30} is unknown")
        times, values = (self._array(sampler.get(end)) for end in ("input", "output"))
        return Track(times.ravel(), values, _INTERPOLATIONS.index(how))
