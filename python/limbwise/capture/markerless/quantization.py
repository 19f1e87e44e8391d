"""The joint model's trunk in 8-bit integers (Jacob et al., 2018), which runs twice as fast.

Weights get a scale for each channel, and activations one for each tensor. The first layers and the
heads stay in floating point: they are cheap, and rounding there would move the joints most.
"""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from limbwise.body import mannequin
from limbwise.capture.markerless.model_graph import Kind, ModelGraph, Operator, Type
from limbwise.formats.video.picture import Pixels
from limbwise.support.arrays import Floats

#: Runs a model on each of some pictures.
Run = Callable[[bytes, Iterable[Pixels]], Iterator[list[NDArray[np.float32]]]]

_FLOAT_CONVOLUTIONS = 3
_CHANNEL_AXES = {Kind.CONV_2D: 0, Kind.DEPTHWISE_CONV_2D: 3}
_PICTURES, _SIDE = 16, 256
_PIXELS_IN_METRE = 115
_SWUNG = ("hip_flexion", "knee_flexion", "shoulder_flexion", "shoulder_abduction", "elbow_flexion")
# Two joints, the width between them in pixels, and whether that is trousers, shirt or skin.
_PARTS = [(6, 8, 17, 0), (7, 9, 17, 0), (8, 10, 12, 0), (9, 11, 12, 0), (6, 7, 20, 0)]
_PARTS += [(14, 15, 30, 1), (0, 1, 12, 1), (0, 2, 11, 1), (1, 3, 11, 1)]
_PARTS += [(10, 12, 8, 2), (11, 13, 8, 2), (2, 4, 8, 2), (3, 5, 8, 2), (16, 16, 23, 2)]


def _calibration_picture(rng: Generator) -> Pixels:
    """A figure in front of strokes of all sizes, whose statistics are like a photograph's."""
    image, saturation = np.zeros((_SIDE, _SIDE, 3), np.uint8), rng.uniform(10, 70)

    def colour() -> Floats:
        return np.clip(rng.uniform(-30, 285) + rng.normal(0, saturation, 3), 0, 255)

    def stroke(ends: Floats, width: float, paint: Floats) -> None:
        start, end = ends.astype(int).tolist()
        cv2.line(image, start, end, paint.tolist(), int(width), cv2.LINE_AA)

    for width in 1 + 400 * np.arange(1, rng.integers(20, 300)) ** -0.8:
        stroke(rng.uniform(0, _SIDE, 2) + rng.normal(0, 1.5 * width + 2, (2, 2)), width, colour())
    angles = {f"{side}_{name}": rng.uniform(0, 90) for side in ("left", "right") for name in _SWUNG}
    (joints,) = mannequin.pose(np.zeros(1), angles | {"heading": rng.uniform(0, 360)}).positions
    points = _SIDE / 2 + (joints - joints[6:8].mean(axis=0))[:, :2] * [1, -1] * _PIXELS_IN_METRE
    paints = colour(), colour(), np.multiply([225, 170, 140], rng.uniform(0.4, 1.1))
    for first, second, width, paint in _PARTS:
        stroke(points[[first, second]], width, paints[paint])
    return image


def _trunk_of(model: ModelGraph) -> list[Operator]:
    """The layers that all outputs share, after the first few."""
    needs = [model.leading_to([output]) for output in model.graph.outputs]
    shared = [one for one in needs[0] if all(one in others for others in needs[1:])]
    layers = [one for one in shared if model.kind_of(one) != Kind.DEQUANTIZE]
    convolutions = [one for one in layers if model.kind_of(one) in _CHANNEL_AXES]
    return layers[layers.index(convolutions[_FLOAT_CONVOLUTIONS]) :]


def _ranges(model: ModelGraph, tensors: list[int], run: Run) -> dict[int, tuple[float, float]]:
    outputs, model.graph.outputs = model.graph.outputs, tensors
    rng = np.random.default_rng(0)
    results = run(model.content(), (_calibration_picture(rng) for _ in range(_PICTURES)))
    model.graph.outputs = outputs
    seen = np.array([[(one.min(), one.max()) for one in result] for result in results])
    # Rounded outwards, so that processors that differ in the last digit make the same model.
    lows, highs = np.floor(8 * seen.min(axis=(0, 2))) / 8, np.ceil(8 * seen.max(axis=(0, 2))) / 8
    return {
        t: (min(low, 0), max(high, 1)) for t, low, high in zip(tensors, lows, highs, strict=True)
    }


def _weights_and_bias(model: ModelGraph, layer: Operator, input_scale: float) -> list[int]:
    weights, bias = (model.weights(tensor) for tensor in layer.inputs[1:])
    axis = _CHANNEL_AXES[model.kind_of(layer)]
    largest = np.abs(weights).max(axis=tuple({0, 1, 2, 3} - {axis}), keepdims=True)
    # A channel of tiny weights must still be able to hold its bias in 32 bits.
    least = np.maximum(np.abs(bias).reshape(largest.shape) / input_scale / 2**30, 1e-8)
    scales = np.maximum(largest / 127, least).astype(np.float32)
    steps = scales.ravel() * np.float32(input_scale)
    return [
        model.add_tensor(
            weights.shape, Type.INT8, scales, 0, axis, np.round(weights / scales).astype(np.int8)
        ),
        model.add_tensor(
            bias.shape, Type.INT32, steps, values=np.round(bias / steps).astype("<i4")
        ),
    ]


def quantize_trunk(model: ModelGraph, run: Run) -> None:
    """The trunk may hold convolutions, sums and padding."""
    trunk = _trunk_of(model)
    entry = int(trunk[0].inputs[0])
    ranges = _ranges(model, [entry, *(int(layer.outputs[0]) for layer in trunk)], run)
    twins: dict[int, int] = {}

    def twin_of(tensor: int) -> int:
        low, high = ranges[tensor]
        scale = (high - low) / 255
        shape, zero = model.shape_of(tensor), round(-128 - low / scale)
        return twins.setdefault(tensor, model.add_tensor(shape, Type.INT8, scale, zero))

    layers = []
    for layer in model.graph.operators:
        if layer is trunk[0]:
            layers.append(model.conversion(Kind.QUANTIZE, entry, twin_of(entry)))
        layers.append(layer)
        if layer not in trunk:
            continue
        source, result = int(layer.inputs[0]), int(layer.outputs[0])
        inputs = [twins.get(tensor, tensor) for tensor in layer.inputs]
        if model.kind_of(layer) in _CHANNEL_AXES:
            inputs[1:] = _weights_and_bias(model, layer, np.ptp(ranges[source]) / 255)
        elif model.kind_of(layer) == Kind.PAD:
            ranges[result] = ranges[source]
        layer.inputs, layer.outputs = inputs, [twin_of(result)]
        layers.append(model.conversion(Kind.DEQUANTIZE, twins[result], result))
    model.graph.operators = layers
    # That drops the conversions and the weights that nothing reads.
    model.graph.operators = model.leading_to(model.graph.outputs)
