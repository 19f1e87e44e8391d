"""Checks that users' arrays and names go through once, on their way in."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise import _core
from limbwise._core import InputError

Floats = NDArray[np.float64]
LONGEST_SIDE = 1_000_000


def floats(values: ArrayLike, name: str, shape: tuple[int | str, ...]) -> Floats:
    """`values` as contiguous float64, copied only if need be. A string in `shape` fits any size."""
    try:
        if isinstance(values, np.ndarray) and values.dtype.kind == "c":
            raise TypeError("it is complex")
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        array = np.asarray(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from None
    if array.ndim != len(shape) or any(
        isinstance(wanted, int) and wanted != size
        for wanted, size in zip(shape, array.shape, strict=True)
    ):
        expected = ", ".join(map(str, shape))
        raise InputError(f"{name} has shape {array.shape}, expected ({expected})")
    if np.isinf(array).any():
        raise InputError(f"{name} holds an infinite value; NaN marks a missing one")
    return array


def vector(values: ArrayLike, name: str, length: int | str) -> Floats:
    """`floats` along one axis, which may come as a matrix of one row or column, as OpenCV's do."""
    with suppress(ValueError):  # Ragged lists get their error below.
        if np.ndim(values) == 2 and 1 in np.shape(values):
            values = np.ravel(values)
    return floats(values, name, (length,))


def is_within(value: object, low: float, high: float) -> bool:
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    return low <= (value if isinstance(value, int) else float(value)) <= high  # An int may be huge.


def timestamps(times: ArrayLike) -> Floats:
    array = floats(times, "times", ("frames",))
    _core.body.check_times(array)
    return array


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError("names must be a list with one name for each joint")
    listed = tuple(map(str, names))
    if len(set(listed)) < len(listed):
        repeated = Counter(listed).most_common(1)[0][0]
        raise InputError(f"the name {repeated!r} is repeated")
    return listed


def picture_size(size: ArrayLike) -> tuple[int, int]:
    width, height = floats(size, "image_size", (2,))
    if not (1 <= width <= LONGEST_SIDE and 1 <= height <= LONGEST_SIDE):
        raise InputError(
            f"image_size must be a width and height in pixels, from 1 to {LONGEST_SIDE:,},"
            f" not {size!r}"
        )
    return round(width), round(height)
