"""Running a LiteRT model on an image."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.formats.video.picture import Pixels
from limbwise.support import runtime

Shape = tuple[int, ...]
# Fields' places in the model's schema.
_OUTPUTS, _OPERATORS, _SIGNATURES = 8, 10, 18


def _shorten(content: bytearray, table: Any, field: int, kept: list[int], tables: bool) -> None:
    """Leaves these entries of a FlatBuffer's list, in place: packing a model anew is slow."""
    if not (place := table._tab.Offset(field)):
        return
    start = table._tab.Vector(place)
    entries = struct.unpack_from(f"<{table._tab.VectorLen(place)}i", content, start)
    # An entry for a table is the distance to it, which grows as the entry moves forward.
    moved = [entries[old] + 4 * (old - new) * tables for new, old in enumerate(kept)]
    struct.pack_into(f"<{len(kept) + 1}i", content, start - 4, len(kept), *moved)


def _only_outputs(original: bytes, shapes: list[Shape]) -> bytes:
    """The model with just the outputs of these shapes, and the layers that lead to them."""
    model = schema.Model.GetRootAs(content := bytearray(original))
    graph = model.Subgraphs(0)
    outputs = graph.OutputsAsNumpy().tolist()
    if len(outputs) == len(shapes):
        return original
    by_shape = {tuple(graph.Tensors(index).ShapeAsNumpy()): i for i, index in enumerate(outputs)}
    wanted = [by_shape[(1, *shape)] for shape in shapes]
    needed, kept = {outputs[i] for i in wanted}, []
    for number in reversed(range(graph.OperatorsLength())):
        operator = graph.Operators(number)
        if not needed.isdisjoint(operator.OutputsAsNumpy().tolist()):
            needed.update(operator.InputsAsNumpy().tolist())
            kept.append(number)
    _shorten(content, graph, _OUTPUTS, wanted, tables=False)
    _shorten(content, graph, _OPERATORS, kept[::-1], tables=True)
    _shorten(content, model, _SIGNATURES, [], tables=True)
    return bytes(content)


class ImageModel:
    """One thread at a time may call it."""

    def __init__(
        self, path: Path, side: int, span: tuple[float, float], outputs: list[Shape]
    ) -> None:
        """The model takes `side` by `side` RGB scaled to `span`; `outputs` are their shapes."""
        self._scale, self._offset = np.float32((span[1] - span[0]) / 255), np.float32(span[0])
        try:
            content = _only_outputs(path.read_bytes(), outputs)
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            with runtime.litert_start():
                self._interpreter.allocate_tensors()
            (entry,) = self._interpreter.get_input_details()
            by_shape = {
                tuple(o["shape"]): o["index"] for o in self._interpreter.get_output_details()
            }
            self._outputs = [by_shape[(1, *shape)] for shape in outputs]
            fits = tuple(entry["shape"]) == (1, side, side, 3)
        except (AttributeError, LookupError, TypeError, ValueError, RuntimeError, struct.error):
            fits = False
        if not fits:
            raise InputError(f"{path} is damaged, or not the BlazePose model that its name says")
        self._input = self._interpreter.tensor(entry["index"])

    def __call__(self, image: Pixels) -> list[NDArray[np.float32]]:
        np.multiply(image, self._scale, out=self._input()[0])
        if self._offset:
            self._input()[0] += self._offset
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]
