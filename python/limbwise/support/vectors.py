"""Vectors along an array's last axis."""

import numpy as np

from limbwise.support.arrays import Floats

UP = np.array([0.0, 1.0, 0.0])


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(length(vectors), 1e-12)[..., None])


def dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", a, b))


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def level(vectors: Floats) -> Floats:
    return np.asarray(vectors * (1 - UP))
