"""The smallest models that load, so that most mutations land on their structure."""

import io
import struct

import numpy as np

from limbwise.faces.analysis import MODEL


def _integers(*values):
    return struct.pack(f"<{len(values)}i", *values)


def _weights(count, kind):
    return np.random.default_rng(count).normal(0, 0.05, count).astype(kind).tobytes()


def archives():
    """A motion, and networks of two rules on one angle."""
    motion = {"positions": np.ones((2, 1, 3)), "names": ["neck"], "times": [0, 0.1]}
    motion["status"] = [[2], [2]]
    network = {"centres": [[0.0], [1]], "widths": [[9.0], [1]], "weights": np.full((4, 1), 0.5)}
    network |= {"extremes": [[0.0], [1]], "classes": False}
    for side in ("input", "output"):
        network |= {f"{side}_means": [0.0], f"{side}_scales": [1.0]}
    form = network | {"angles": ["left_knee_flexion"], "tolerances": [5.0], "ranges": [40.0]}
    for kind, arrays in (("motion", motion), ("fuzzy", network), ("form", form)):
        np.savez(stream := io.BytesIO(), format=f"limbwise-{kind}", version=1, **arrays)
        yield stream.getvalue()


def lifter():
    def dense(inputs, outputs):
        return _integers(outputs, inputs) + _weights((inputs + 1) * outputs, "<f2")

    layers = [(332, 16), (32, 32), (16, 16), (16, 64), (99, 32), (115, 119)]
    return b"LWLIFTER" + _integers(2, 1, 2) + b"".join(dense(*layer) for layer in layers)


def gesture():
    """Two classes of an arm of three joints in a plane, told apart by its bones."""

    def listed(values, kind="<f4"):
        return _integers(len(values)) + np.array(values, kind).tobytes()

    def members(outputs):
        bones, count = 4, (4 + 2) * 16 + (16 + 1) * 16
        shape = _integers(1, 0, 1, 24, bones, outputs, 1, 1, 16, 24)
        return shape + _integers(count) + _weights(count, "<f4")

    rig = _integers(3, 2, 1, 1, 1)
    rig += b"".join(listed(joints, "<i4") for joints in ([0, 1, 2], [0, 0, 1], [0, 1, 2], [2]))
    rig += listed([0.5, 0.3, 0.2]) + listed([0, 1, 1]) + listed([0, 0, 0, 1, 0, -1])
    columns = 32
    classifier = listed([0] * columns) + listed([1] * columns) + members(2) + listed([0.1] * 32)
    weights, lengths = struct.pack("<4f", 1, 1, 1, 0.1), struct.pack("<3f", 0.4, 0.5, 0.6)
    return b"LWG1" + rig + classifier + weights + members(3) + lengths


def face(points=1000):
    """The shipped model's mean face, thinned out, with a mark for cpp/face.cpp to put the modes."""
    content, at = MODEL.read_bytes(), 0

    def take(size):
        nonlocal at
        at += size
        return content[at - size : at]

    def integer():
        return int.from_bytes(take(4), "little")

    start, count, modes, actions = take(17), integer(), integer(), integer()
    names = [take(integer()) for _ in range(actions)]
    parts = [start, _integers(points, modes, actions), *(_integers(1) + n[:1] for n in names)]
    parts += [take(2 * count)[: 2 * points], b"<modes>"]
    take(6 * count * modes)
    parts += [take(2 * actions), _integers(1)]
    stock = [[take(2 * modes), take(6 * count), take(6 * count)] for _ in range(integer())]
    return b"".join([*parts, *(part[: 6 * points] for part in stock[0]), content[at:]])
