"""Random faces from the ICT morphable model, in millimetres."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

#: The Facial Action Coding System's units, as the ICT shapes that make them.
UNITS = {
    1: ("browInnerUp",),
    2: ("browOuterUp",),
    4: ("browDown",),
    5: ("eyeWide",),
    6: ("cheekRaiser", "cheekSquint"),
    7: ("eyeSquint",),
    9: ("noseSneer",),
    10: ("mouthUpperUp",),
    12: ("mouthSmile",),
    15: ("mouthFrown",),
    16: ("mouthLowerDown",),
    17: ("mouthShrugLower",),
    20: ("mouthStretch",),
    24: ("mouthPress",),
    26: ("jawOpen",),
}
RESTING_SPREAD = 0.15
#: For each expression, the chance that each unit takes part.
EXPRESSION_UNITS: dict[str, dict[int, float]] = {
    "neutral": {},
    "happiness": {12: 1, 6: 0.8, 7: 0.2, 10: 0.2, 16: 0.2, 26: 0.25},
    "sadness": {15: 1, 1: 0.9, 4: 0.5, 17: 0.6},
    "surprise": {1: 1, 2: 1, 5: 0.8, 26: 0.85},
    "fear": {20: 1, 1: 0.9, 5: 0.85, 4: 0.7, 2: 0.4, 26: 0.35},
    "anger": {4: 1, 7: 0.85, 24: 0.8, 5: 0.2, 17: 0.25},
    "disgust": {9: 0.9, 10: 0.85, 4: 0.55, 15: 0.15, 16: 0.15, 17: 0.2},
}


@dataclass(frozen=True, eq=False)
class FaceSource:
    neutral: Floats
    triangles: Indices
    landmarks: Indices
    #: (mode, vertex, axis).
    identity: Floats
    actions: Floats
    action_names: list[str]

    def action_weights(self, units: dict[int, float]) -> Floats:
        strengths = {shape: size for unit, size in units.items() for shape in UNITS[unit]}
        return np.array([strengths.get(name.partition("_")[0], 0.0) for name in self.action_names])

    def random_actions(self, rng: Generator, expression: str) -> Floats:
        """A variant of the expression, uneven between the sides, with a few spurious actions."""
        units = {
            unit: rng.uniform(0.4, 1) * (0.5 if unit == 26 and chance < 0.5 else 1)
            for unit, chance in EXPRESSION_UNITS[expression].items()
            if rng.random() < chance
        }
        count = len(self.action_names)
        spurious = (rng.random(count) < 0.05) * rng.uniform(0, 0.25, count)
        return self.action_weights(units) * rng.uniform(0.8, 1.1, count) + spurious

    def random_person(self, rng: Generator, foreign: bool) -> Floats:
        """A `foreign` person is bent out of the model's reach, as every real one is."""
        face = self.neutral + np.tensordot(rng.normal(size=len(self.identity)), self.identity, 1)
        if not foreign:
            return face
        # People at rest have low brows or thin lips, which must not pass for an expression.
        resting = {unit: rng.normal(0, 0.03 if unit == 26 else RESTING_SPREAD) for unit in UNITS}
        return self.pull(face, self.action_weights(resting)) + random_bends(rng, self.neutral)

    def pull(self, person: Floats, actions: Floats) -> Floats:
        used = np.flatnonzero(actions)
        return person + np.tensordot(actions[used], self.actions[used], 1)


def random_bends(rng: Generator, points: Floats) -> Floats:
    """Smooth, mostly symmetric displacements of about 1.3 mm along each axis."""
    waves = 16
    bends = np.zeros_like(points)
    for length, size, symmetric in ((35, 1.0, True), (12, 0.6, True), (30, 0.5, False)):
        places = np.c_[np.abs(points[:, 0]), points[:, 1:]] if symmetric else points
        phases = places @ rng.normal(0, 1 / length, (3, waves)) + rng.uniform(0, 2 * np.pi, waves)
        bend = np.cos(phases.astype(np.float32)) @ rng.normal(
            0, size * (2 / waves) ** 0.5, (waves, 3)
        )
        if symmetric:
            bend[:, 0] *= np.tanh(points[:, 0] / 15)
        bends += bend
    return bends


def read_source(path: Path) -> FaceSource:
    with np.load(path, allow_pickle=False) as file:
        names = [str(name) for name in file["expression_names"]]
        # Gaze barely moves the skin, and a scan does not show it.
        kept = [i for i, name in enumerate(names) if not name.startswith("eyeLook")]
        return FaceSource(
            10 * file["neutral"].astype(float),
            file["triangles"].astype(np.int64),
            file["landmarks68"].astype(np.int64),
            10 * file["identity"].astype(float),
            10 * file["expression"][kept].astype(float),
            [names[i] for i in kept],
        )
