"""Running a LiteRT model on an image, from any number of threads."""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise._core.support import has_fast_integer_vectors
from limbwise.capture.markerless.model_files import cache_folder
from limbwise.formats.video.picture import Pixels
from limbwise.support import runtime
from limbwise.support.staging import whole_file

Outputs = list[NDArray[np.float32]]
#: Raise it whenever models are prepared in another way.
_RECIPE = 1
#: The SHA-256 of the one model whose accuracy in 8 bits has been measured: BlazePose's full one.
_QUANTIZABLE = "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"
_FAULTS = AttributeError, LookupError, TypeError, ValueError, RuntimeError, struct.error


@dataclass(frozen=True)
class Signature:
    """A model takes `side` by `side` RGB scaled to `span`. `outputs` are the shapes wanted."""

    side: int
    span: tuple[float, float]
    outputs: tuple[tuple[int, ...], ...]


class _Instance:
    """One thread at a time may call it."""

    def __init__(self, content: bytes, signature: Signature) -> None:
        low, high = signature.span
        self._scale, self._offset = np.float32((high - low) / 255), np.float32(low)
        self._interpreter = Interpreter(model_content=content, num_threads=1)
        with runtime.litert_start():
            self._interpreter.allocate_tensors()
        (entry,) = self._interpreter.get_input_details()
        if tuple(entry["shape"]) != (1, signature.side, signature.side, 3):
            raise ValueError("the model takes another picture")
        self._input = self._interpreter.tensor(entry["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, image: Pixels) -> Outputs:
        np.multiply(image, self._scale, out=self._input()[0])
        if self._offset:
            self._input()[0] += self._offset
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


def _prepared(original: bytes, signature: Signature, in_8_bits: bool) -> bytes:
    """Without the layers that only other outputs need."""
    from limbwise.capture.markerless.model_graph import ModelGraph
    from limbwise.capture.markerless.quantization import quantize_trunk

    def run(content: bytes, images: Iterable[Pixels]) -> Iterator[Outputs]:
        return map(_Instance(content, signature), images)

    model = ModelGraph(original)
    model.keep_outputs(list(signature.outputs))
    if in_8_bits:
        quantize_trunk(model, run)
    return model.content()


def _cached(original: bytes, signature: Signature, fast: bool) -> bytes:
    """Preparing takes longer than a short clip does, so the result is kept, behind its checksum."""
    digest = hashlib.sha256(original).hexdigest()
    in_8_bits = fast and digest == _QUANTIZABLE and has_fast_integer_vectors()
    path = cache_folder() / f"{digest[:16]}-{8 if in_8_bits else 32}-{_RECIPE}.prepared"
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(content := stored[32:]).digest() == stored[:32]:
            return content
    content = _prepared(original, signature, in_8_bits)
    with suppress(OSError, InputError), whole_file(path) as file:
        file.write_bytes(hashlib.sha256(content).digest() + content)
    return content


class ImageModel:
    def __init__(self, path: Path, signature: Signature, fast: bool) -> None:
        self._signature = signature
        try:
            self._content = _cached(path.read_bytes(), signature, fast)
            self._idle = [_Instance(self._content, signature)]
        except _FAULTS:
            fault = f"{path} is damaged, or not the BlazePose model that its name says"
            raise InputError(fault) from None

    def __call__(self, image: Pixels) -> Outputs:
        try:
            instance = self._idle.pop()
        except IndexError:
            instance = _Instance(self._content, self._signature)
        outputs = instance(image)
        self._idle.append(instance)
        return outputs


@lru_cache(4)
def _opened(path: Path, signature: Signature, fast: bool, _stamp: tuple[int, int]) -> ImageModel:
    return ImageModel(path, signature, fast)


def image_model(path: Path, signature: Signature, fast: bool = False) -> ImageModel:
    """A process opens each once. With `fast`, it may compute in 8 bits."""
    about = path.stat()
    return _opened(path.absolute(), signature, fast, (about.st_size, about.st_mtime_ns))
