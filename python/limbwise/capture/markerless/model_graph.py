"""A LiteRT model as a graph that can be edited, by the format's public schema."""

from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import NDArray

Shape = tuple[int, ...]
#: One of the schema's `OperatorT`. Its `inputs` and `outputs` are tensors' numbers.
Operator = Any
Kind, Type = schema.BuiltinOperator, schema.TensorType


class ModelGraph:
    def __init__(self, content: bytes) -> None:
        self._model = schema.ModelT.InitFromObj(schema.Model.GetRootAs(content))
        # These describe the original's outputs.
        self._model.signatureDefs = self._model.metadata = None
        #: Has the `tensors`, the `operators` in their order, and the `inputs` and `outputs`.
        (self.graph,) = self._model.subgraphs
        self._makers = {int(one.outputs[0]): one for one in self.graph.operators}

    def kind_of(self, operator: Operator) -> int:
        code = self._model.operatorCodes[operator.opcodeIndex]
        return int(max(code.builtinCode, code.deprecatedBuiltinCode))

    def shape_of(self, tensor: int) -> Shape:
        return tuple(self.graph.tensors[tensor].shape)

    def leading_to(self, tensors: list[int]) -> list[Operator]:
        needed, kept = set(tensors), []
        for operator in reversed(self.graph.operators):
            if not needed.isdisjoint(operator.outputs):
                needed.update(operator.inputs)
                kept.append(operator)
        return kept[::-1]

    def keep_outputs(self, shapes: list[Shape]) -> None:
        """Leaves those of these shapes, in this order, and the layers that lead to them."""
        by_shape = {self.shape_of(tensor): int(tensor) for tensor in self.graph.outputs}
        self.graph.outputs = [by_shape[(1, *shape)] for shape in shapes]
        self.graph.operators = self.leading_to(self.graph.outputs)

    def weights(self, tensor: int) -> NDArray[np.float32]:
        """They are stored in half precision, behind an operator that widens them."""
        (stored,) = self._makers[tensor].inputs
        data = self._model.buffers[self.graph.tensors[stored].buffer].data
        return data.view("<f2").astype(np.float32).reshape(self.shape_of(tensor))

    def add_tensor(
        self, shape: Shape, kind: int, scales: Any, zero: int = 0, axis: int = 0, values: Any = None
    ) -> int:
        """Integers that stand for `scales * (values - zero)`, with `scales` along `axis`."""
        tensor, about = schema.TensorT(), schema.QuantizationParametersT()
        about.scale, about.quantizedDimension = np.ravel(scales).astype(np.float32), axis
        about.zeroPoint = np.full(len(about.scale), zero, np.int64)
        tensor.shape, tensor.type, tensor.quantization = list(shape), kind, about
        tensor.name = f"integers {len(self.graph.tensors)}"
        if values is not None:
            self._model.buffers.append(buffer := schema.BufferT())
            buffer.data, tensor.buffer = values.ravel().view(np.uint8), len(self._model.buffers) - 1
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def conversion(self, kind: int, source: int, target: int) -> Operator:
        code, operator = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode = code.deprecatedBuiltinCode = kind
        code.version = 2  # the first for 8 bits with a sign
        self._model.operatorCodes.append(code)
        operator.opcodeIndex = len(self._model.operatorCodes) - 1
        operator.inputs, operator.outputs = [source], [target]
        return operator

    def content(self) -> bytes:
        builder = flatbuffers.Builder(1 << 24)
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return bytes(builder.Output())
