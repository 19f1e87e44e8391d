"""Random faces from the ICT morphable model, in millimetres."""

from dataclasses import dataclass, replace
from functools import cached_property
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
#: Millimetres: how far people at rest differ along each unit, where it moves the skin most.
RESTING_SPREAD = 1.5
#: How far each part of a face departs from the whole's identity weights, and a part's size in mm.
PART_SPREAD, PART_SIZE = 0.4, 20.0
#: Bends: their length and size in millimetres, and whether both sides have them.
BENDS = ((35, 0.7, True), (12, 0.5, True), (30, 0.5, False), (6, 0.25, True))
LIP_ROLLS = ("mouthRollUpper", "mouthRollLower")
UPPER_LIP, LOWER_LIP = [61, 62, 63], [67, 66, 65]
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
#: Expressions come in this cycle, so the probabilities take a third of faces to be at rest.
LABELS = (0, 0, *range(len(EXPRESSION_UNITS)))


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
        parted_lips = self.action_weights({26: rng.uniform(0, 0.12) * (rng.random() < 0.2)})
        return self.action_weights(units) * rng.uniform(0.8, 1.1, count) + spurious + parted_lips

    def random_person(self, rng: Generator, foreign: bool) -> Floats:
        """A `foreign` person lies outside the model's 30 modes, as every real one does."""
        face = self.neutral + np.tensordot(rng.normal(size=len(self.identity)), self.identity, 1)
        if not foreign:
            return face
        # People at rest have low brows or thin lips, which must not pass for an expression.
        resting = np.tensordot(rng.normal(size=len(UNITS)), self._resting_modes, 1)
        return face + rng.uniform(0.5, 1.5) * (self.random_departure(rng) + resting)

    def random_departure(self, rng: Generator) -> Floats:
        """One person's nose with another's mouth, thin or full lips, and smooth bends."""
        parts = PART_SPREAD * _waves(rng, self.neutral, PART_SIZE, len(self.identity), True)
        mixed = np.einsum("vm,mva->va", parts, self.identity)
        rolls = self.actions[[self.action_names.index(name) for name in LIP_ROLLS]]
        lips = np.tensordot(rng.normal(size=len(rolls)), _at_resting_size(rolls), 1)
        return mixed + lips + sum(random_bend(rng, self.neutral, *bend) for bend in BENDS)

    @cached_property
    def _resting_modes(self) -> Floats:
        """The units, without what would part the lips or push one through the other."""
        weights = [self.action_weights({unit: 1}) for unit in UNITS]
        units = _at_resting_size(np.array([self.pull(0 * self.neutral, row) for row in weights]))
        heights = units[:, self.landmarks, 1]
        parting = (heights[:, UPPER_LIP] - heights[:, LOWER_LIP]).mean(axis=1)
        sealed = np.eye(len(units)) - np.outer(parting, parting) / (parting @ parting)
        return np.tensordot(sealed, units, 1)

    def pull(self, person: Floats, actions: Floats) -> Floats:
        used = np.flatnonzero(actions)
        return person + np.tensordot(actions[used], self.actions[used], 1)

    def at(self, vertices: Indices) -> "FaceSource":
        """These vertices alone, of which the first are the landmarks."""
        return replace(
            self,
            neutral=self.neutral[vertices],
            triangles=self.triangles[:0],
            landmarks=np.arange(len(self.landmarks)),
            identity=self.identity[:, vertices],
            actions=self.actions[:, vertices],
        )


def _at_resting_size(shapes: Floats) -> Floats:
    return RESTING_SPREAD * shapes / np.linalg.norm(shapes, axis=2).max(axis=1)[:, None, None]


def _waves(rng: Generator, points: Floats, length: float, count: int, symmetric: bool) -> Floats:
    """(point, field): smooth random fields of unit variance."""
    waves = 24
    places = np.c_[np.abs(points[:, 0]), points[:, 1:]] if symmetric else points
    phases = places @ rng.normal(0, 1 / length, (3, waves)) + rng.uniform(0, 2 * np.pi, waves)
    return np.cos(phases.astype(np.float32)) @ rng.normal(0, (2 / waves) ** 0.5, (waves, count))


def random_bend(
    rng: Generator, points: Floats, length: float, size: float, symmetric: bool
) -> Floats:
    """Smooth displacements of `size` along each axis."""
    bend = size * _waves(rng, points, length, 3, symmetric)
    if symmetric:
        bend[:, 0] *= np.tanh(points[:, 0] / 15)
    return bend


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
