"""Batches for the lifting network: many short clips packed end to end."""

import numpy as np
from numpy.random import Generator

from bodies import Troupe, turned_any_way
from captures import RATE, Floats, Performance
from filming import observe, place_camera, scrambled
from limbwise import _core

PATCH = 4
DETECTOR_SHARE, CAUSAL_SHARE, CROPPED_SHARE = 0.55, 0.13, 0.14
GENERATED_SHARE, TURNED_SHARE, SCRAMBLED_SHARE = 0.36, 0.06, 0.02
#: Where the features hold the sine of the virtual camera's roll, and its cosine less one.
ROLL = slice(80, 82)
Batch = dict[str, Floats]


def film(
    rng: Generator, performance: Performance, from_detector: bool, causal: bool, awkward: bool
) -> Batch:
    """The network's input for one performance, and the truth in each tick's virtual camera.

    With `awkward`, some pictures cut the body, and a few keypoints are nonsense, so that the
    network learns to say when it knows nothing.
    """
    positions, cropped = performance.positions, awkward and rng.random() < CROPPED_SHARE
    shot = place_camera(rng, positions, 0.8 if cropped else 1.3)
    pixel = np.exp(-rng.normal(6.9, 0.5))
    rays, confidence = observe(rng, positions, shot, from_detector, pixel, cropped)
    if awkward and rng.random() < SCRAMBLED_SHARE:
        rays = scrambled(rng, rays)
    # The focal length is often a guess.
    zoom = np.exp(rng.normal(0, 0.18)) if rng.random() < (0.8 if from_detector else 0.35) else 1
    features, turn, size = _core.capture.network_features(
        rays * zoom, confidence, pixel * zoom, from_detector, causal
    )

    seen = shot.see(positions)
    aim = turn[:, 2] / turn[:, 2, 2:] / [zoom, zoom, 1]
    aim /= np.linalg.norm(aim, axis=1, keepdims=True)
    right = np.cross([0, 1, 0], aim)
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    down, (sine, cosine) = np.cross(aim, right), (features[:, ROLL] + [0, 1]).T[..., None]
    true_turn = np.stack([cosine * right + sine * down, cosine * down - sine * right, aim], axis=1)
    pelvis = seen[:, 6:8].mean(axis=1)
    velocity = np.gradient(pelvis, axis=0) * RATE
    return {
        "features": features,
        "size": size / zoom,
        "joints": seen @ true_turn.transpose(0, 2, 1),
        "up": true_turn @ shot.rotation[:, 1],
        "velocity": (true_turn @ velocity[..., None])[..., 0],
        "contact": performance.contact,
        "height": positions[:, 6:8, 1].mean(axis=1) - performance.floor,
        "causal": np.full(len(seen), causal),
    }


def excerpt(rng: Generator, take: Performance, frames: int) -> Performance:
    first = rng.integers(max(len(take.positions) - frames, 0) + 1)
    rows = slice(first, first + frames)
    return Performance(take.positions[rows].astype(float), take.contact[rows], take.floor)


def draw_clip(rng: Generator, troupe: Troupe, takes: list[Performance], variety: float) -> Batch:
    """A capture or one of the generated `takes`, filmed. Its length is whole patches."""
    frames = int(rng.integers(4, 32) if rng.random() < 0.15 else rng.integers(40, 120))
    kind, from_detector = rng.random(), rng.random() < DETECTOR_SHARE
    if kind < GENERATED_SHARE:
        performance = excerpt(rng, takes[rng.integers(len(takes))], frames)
    else:
        # A detector sees real people, but joint centres often come from a rig.
        performance = troupe.draw(rng, frames, variety, not from_detector and rng.random() < 0.7)
        if kind < GENERATED_SHARE + TURNED_SHARE:
            performance = turned_any_way(rng, performance)
    clip = film(rng, performance, from_detector, rng.random() < CAUSAL_SHARE, awkward=True)
    length = len(clip["size"]) // PATCH * PATCH
    return {name: values[:length].astype(np.float32) for name, values in clip.items()}


def packed(clips: list[Batch]) -> Batch:
    """The clips end to end, with the number of each tick's clip."""
    numbers = np.repeat(np.arange(len(clips), dtype=np.float32), [len(c["size"]) for c in clips])
    return {
        name: np.concatenate([c[name] for c in clips], dtype=np.float32) for name in clips[0]
    } | {"clip": numbers}
