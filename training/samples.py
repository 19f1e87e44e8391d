"""Batches for the lifting network: many short clips packed end to end."""

import numpy as np
from numpy.random import Generator

from bodies import Performance, Troupe
from captures import RATE, Floats
from filming import observe, place_camera
from limbwise import _core

PATCH = 4
DETECTOR_SHARE, CAUSAL_SHARE = 0.35, 0.15
Batch = dict[str, Floats]


def film(rng: Generator, performance: Performance, from_detector: bool, causal: bool) -> Batch:
    """The network's input for one performance, and the truth in each tick's virtual camera."""
    positions = performance.positions
    shot = place_camera(rng, positions)
    rays, confidence = observe(rng, positions, shot, from_detector)
    # The focal length is often a guess.
    zoom = np.exp(rng.normal(0, 0.18)) if rng.random() < (0.8 if from_detector else 0.35) else 1
    features, turn, size = _core.capture.network_features(
        rays * zoom, confidence, from_detector, causal
    )

    seen = shot.see(positions)
    aim = turn[:, 2] / turn[:, 2, 2:] / [zoom, zoom, 1]
    aim /= np.linalg.norm(aim, axis=1, keepdims=True)
    right = np.cross([0, 1, 0], aim)
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    true_turn = np.stack([right, np.cross(aim, right), aim], axis=1)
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


def draw_batch(rng: Generator, troupe: Troupe, ticks: int, variety: float) -> Batch:
    clips: list[Batch] = []
    total = 0
    while total < ticks:
        wanted = rng.integers(4, 32) if rng.random() < 0.15 else rng.integers(40, 140)
        performance = troupe.draw(rng, int(wanted), variety)
        clip = film(rng, performance, rng.random() < DETECTOR_SHARE, rng.random() < CAUSAL_SHARE)
        length = min(len(clip["size"]) // PATCH * PATCH, ticks - total)
        clip["clip"] = np.full(length, len(clips))
        clips.append({name: values[:length] for name, values in clip.items()})
        total += length
    return {name: np.concatenate([c[name] for c in clips], dtype=np.float32) for name in clips[0]}
