"""Values that a careless or unlucky caller might give in place of a valid one."""

import threading
from contextlib import contextmanager
from functools import partial

import numpy as np

NUMBERS = [np.nan, np.inf, -np.inf, 1e308, -1e30, 1e9, 1e-310, -1, 0, 1, 999, 2**31 - 1, -(2**31)]
OTHERS = [None, "", "x", b"", [], {}, object(), 2**63 - 1, 2**64 - 1, 10**400, np.zeros((0, 0))]
DTYPES = [bool, np.int8, np.int64, np.uint64, np.float16, ">f8", complex, object, "U3"]
DEEPEST = 3


def variants(value, rng, depth=0):
    """Pairs of a label and a function that makes the hostile value. `value` is left as it is."""
    for other in [*OTHERS, *NUMBERS] if depth < 2 or np.isscalar(value) else [None]:
        yield f"= {other!r:.20}", lambda other=other: other
    if isinstance(value, np.ndarray) and value.size:
        for label, change in array_changes(value, rng):
            yield label, partial(np.errstate(all="ignore")(change), value)
    elif isinstance(value, bytes) and value:
        for place in rng.integers(len(value), size=6) >> [0, 0, 0, 4, 8, 16]:
            yield f"cut at {place}", lambda n=place: value[:n]
            yield f"255 at {place}", lambda n=place: value[:n] + b"\xff" + value[n + 1 :]
    elif isinstance(value, list | tuple) and value and depth < DEEPEST:
        yield from [("shorter", lambda: value[:-1]), ("twice", lambda: value * 2)]
        for index in range(len(value)) if len(value) < 4 else [int(rng.integers(len(value)))]:
            for label, make in variants(value[index], rng, depth + 1):
                yield (
                    f"[{index}] {label}",
                    lambda i=index, m=make: [*value[:i], m(), *value[i + 1 :]],
                )
    elif type(value).__module__.startswith("limbwise") and depth < DEEPEST:
        yield "made by __new__ alone", lambda: type(value).__new__(type(value))
        for name, field in getattr(value, "__dict__", {}).items():
            for label, make in variants(field, rng, depth + 1):
                yield f".{name} {label}", lambda n=name, m=make: with_attribute(value, n, m())


def with_attribute(value, name, field):
    changed = object.__new__(type(value))
    vars(changed).update(vars(value) | {name: field})
    return changed


def with_cells(array, cells, number):
    changed = array.copy()
    changed.flat[cells] = np.array(number).astype(changed.dtype)
    return changed


def unaligned(array):
    return np.frombuffer(bytearray(b"\0" + array.tobytes()), array.dtype, offset=1).reshape(
        array.shape
    )


def array_changes(array, rng):
    noise = rng.bytes(array.nbytes)
    for number in NUMBERS if array.dtype.kind in "fiub" else ():
        some = rng.integers(array.size, size=1 + array.size // 3)
        for label, cells in [("all", slice(None)), ("some", some), ("one", some[0]), ("last", -1)]:
            yield f"{label} {number}", partial(with_cells, cells=cells, number=number)
    for dtype in DTYPES:
        yield f"as {dtype}", lambda a, dtype=dtype: a.astype(dtype)
    for axis in range(array.ndim):
        size = array.shape[axis]
        for count in {0, 1, 2, size - 1, size + 1, 2 * size} - {size}:
            yield (
                f"{count} along {axis}",
                partial(np.take, indices=range(count), axis=axis, mode="wrap"),
            )
        yield f"reversed along {axis}", partial(np.flip, axis=axis)
    for factor in (1e-300, 1e-20, 1e-6, -1, 1e6, 1e20, 1e150):
        yield f"times {factor}", lambda a, factor=factor: a * factor
    if array.dtype != object:
        yield "random bytes", lambda a: np.frombuffer(noise, a.dtype).reshape(a.shape)
        yield "unaligned", unaligned
    yield "one more axis", lambda a: a[None]
    yield "one axis less", lambda a: a[0]
    yield "flat", np.ravel
    yield "transposed", np.transpose
    yield "in columns", np.asfortranarray
    yield "one row over and over", lambda a: np.broadcast_to(a[:1], a.shape)
    yield "masked", lambda a: np.ma.masked_array(a, np.ones(a.shape, bool))


def with_own_arrays(value):
    if isinstance(value, list | tuple):
        return type(value)(map(with_own_arrays, value))
    return value.copy() if isinstance(value, np.ndarray) else value


@contextmanager
def flickering(array, number):
    """Meanwhile, a thread writes `number` over parts of the array, and its own values back."""
    sound, stop, rng = array.copy(), threading.Event(), np.random.default_rng(0)
    spoilt = [with_cells(array, rng.integers(array.size, size=n), number) for n in (1, 9, 999)]

    def flicker():
        while not stop.is_set():
            for values in spoilt:
                array[...] = values
                for _ in range(3):
                    array[...] = sound

    thread = threading.Thread(target=flicker)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
