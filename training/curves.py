"""Resampling, and smooth noise."""

import numpy as np
from numpy.random import Generator

from captures import Floats


def sample_at(values: Floats, steps: Floats) -> Floats:
    low = np.minimum(steps.astype(int), len(values) - 2)
    share = (steps - low).reshape(-1, *[1] * (values.ndim - 1))
    return values[low] + share * (values[low + 1] - values[low])


def drift(rng: Generator, frames: int, period: float, shape: tuple[int, ...]) -> Floats:
    """Noise of about unit size that changes over `period` frames."""
    knots = rng.standard_normal((int(frames / period) + 3, *shape))
    return 1.2 * sample_at(knots, np.arange(frames) / period + rng.random())
