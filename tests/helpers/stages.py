"""Small fixed-camera clips with known masks."""

import numpy as np

HEIGHT, WIDTH = 120, 160
SHIRT = (40, 60, 170)


def room(seed=0, height=HEIGHT, width=WIDTH):
    """A smooth, colourful texture."""
    values = np.random.default_rng(seed).normal(size=(height, width, 3)) * 0.4
    values += np.random.default_rng(seed + 100).normal(size=(height, width, 1))
    for axis in (0, 1, 0, 1):
        values = values + np.roll(values, 1, axis) + np.roll(values, -1, axis)
    return (150, 140, 120) + values * (14 / values.std())


def figure(x, y=60, size=1.0, shape=(HEIGHT, WIDTH)):
    rows, columns = np.indices(shape)
    body = ((columns - x) / (11 * size)) ** 2 + ((rows - y) / (30 * size)) ** 2 < 1
    return body | (np.hypot(columns - x, rows - y + 35 * size) < 7 * size)


def film(pictures, noise=1.5):
    pictures = np.array(pictures, np.float32)
    grain = np.random.default_rng(1).standard_normal(pictures.shape, np.float32)
    return np.clip(pictures + noise * grain, 0, 255).round().astype(np.uint8)


def painted(background, mask, colour=SHIRT):
    return np.where(mask[..., None], colour, background)


def walk(places, noise=1.5):
    """Frames and true masks of one figure at each x."""
    truths, background = np.array([figure(x) for x in places]), room()
    return film([painted(background, truth) for truth in truths], noise), truths


def crossing(frames=50):
    """From beyond the left edge to the right."""
    return np.linspace(-20, WIDTH - 15, frames)
