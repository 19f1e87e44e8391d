"""A page's data as JSON that cannot end its script element. `scripts/data.js` reads it back."""

import json
from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limbwise.support.arrays import Floats

_MISSING, _LARGEST = -32768, 32767


def rounded(values: Floats, step: float) -> dict[str, Any]:
    """Two bytes a value: multiples of `step`, or of a coarser one if they would not fit."""
    finite = np.isfinite(values)
    step = max(step, float(np.abs(values).max(initial=0, where=finite)) / _LARGEST)
    steps = np.where(finite, np.rint(values / step), _MISSING)
    return _packed(steps.astype("<i2")) | {"step": step}


def _packed(values: NDArray[Any]) -> dict[str, Any]:
    if values.dtype.str[1:] not in ("u1", "i2"):
        values = values.astype("<f8", copy=False)
    return {"packed": b64encode(values.tobytes()).decode(), "type": values.dtype.str[1:]}


def as_json(data: object) -> bytes:
    """Arrays arrive flat, as typed arrays."""
    text = json.dumps(data, default=_packed, allow_nan=False, separators=(",", ":"))
    return text.replace("<", "\\u003c").encode()
