"""Small tasks for the fuzzy networks."""

import numpy as np


def hill_heights(x):
    return np.sin(2 * x[:, 0]) * np.exp(-(x[:, 1] ** 2) / 2)


def hills(count, seed=0, noise=0.0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (count, 2))
    return x, hill_heights(x) + rng.normal(0, noise, count)


def rings(count, seed=0):
    x = np.random.default_rng(seed).normal(size=(count, 2))
    return x, np.array(["core", "ring", "rim"])[np.digitize(np.hypot(*x.T), [0.9, 1.5])]


def rmse(model, x, y):
    return np.sqrt(np.mean((model.predict(x) - y) ** 2))
