"""Two visits of a patient, simulated: other repetitions, the camera put back, other clothes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

import limbwise as lw
from bodies import FROM_LINKS, TO_LINKS, rotations, trunk_axes, unit
from captures import RATE, Capture, Floats
from curves import sample_at
from detector import Habits
from filming import Shot, carried_round, place_camera, put_back
from limbwise.measures.comparing.results import MovementChange
from validate import keypoints_of

#: The share of a detector's habits that a second visit keeps. No recordings of one person on two
#: days were at hand, so this range is an assumption: from other clothes and light, to one session.
KEPT = (0.5, 1.0)
_angles = lru_cache(8)(lw.clinical_angles)


def captured(positions: Floats) -> lw.Motion:
    return lw.Motion(positions, lw.JOINTS, np.arange(len(positions)) / RATE)


def is_steady(take: Capture) -> bool:
    """An exercise in good form, with repetitions enough for two visits."""
    good = take.subject.startswith("uiprmd") and "non-optimal" not in take.description
    return good and len(take.positions) >= 12 * RATE


def halves(positions: Floats) -> list[Floats]:
    """Early and late repetitions, cut between two. The person stands at the origin, facing +Z."""
    ahead = trunk_axes(TO_LINKS @ positions)[:, 2].mean(axis=0)
    turn = rotations(np.array([0, -np.arctan2(ahead[0], ahead[2]), 0]))
    positions = (positions - positions[:, 6:8].mean(axis=(0, 1)) * [1, 0, 1]) @ turn.T
    sets = lw.measure(captured(positions)).sets
    starts = [round(r.start * RATE) for done in sets for r in done.repetitions[1:]]
    middle = len(positions) // 2
    cut = min(starts, key=lambda start: abs(start - middle), default=middle)
    cut = cut if abs(cut - middle) < middle / 2 else middle
    return [positions[: cut + 5], positions[cut - 5 :]]


def shallower(positions: Floats, angle: str, degrees: float) -> Floats:
    """Every link stops short on its way from rest, so that `angle` peaks `degrees` lower."""
    links, values = TO_LINKS @ positions, lw.clinical_angles(captured(positions))[angle]
    low, high = np.percentile(values, [10, 95])
    rest = unit(links[values <= low].mean(axis=0))
    swings = np.arccos((unit(links) * rest).sum(axis=-1, keepdims=True).clip(-1, 1))
    back = rotations(unit(np.cross(links, rest)) * swings * degrees / (high - low))
    body = FROM_LINKS @ (back @ links[..., None])[..., 0]
    planted = 10 + positions[:, 10:12].std(axis=0).sum(axis=-1).argmin()
    return body + (positions[:, planted] - body[:, planted])[:, None]


class Filmed(NamedTuple):
    lifted: lw.Motion
    truth: lw.Motion


@dataclass(frozen=True)
class Visit:
    """Where the cameras stand, and how a detector reads the person that day."""

    shots: Sequence[Shot]
    focal: float
    person: int
    kept: float
    day: int = 0

    @classmethod
    def first(
        cls, rng: Generator, positions: Floats, cameras: int = 1, kept: Sequence[float] = KEPT
    ) -> "Visit":
        """From any side. Further cameras stand about a quarter turn on."""
        shots, centre = [place_camera(rng, positions, nearest=2)], np.zeros(3)
        while len(shots) < cameras:
            shots.append(
                put_back(rng, carried_round(shots[-1], centre, rng.uniform(60, 120)), centre)
            )
        return cls(
            shots, rng.uniform(1100, 1700), int(rng.integers(2**31)), rng.uniform(kept[0], kept[1])
        )

    def again(self, rng: Generator, degrees: float = 0) -> "Visit":
        """On another day, with the cameras put back by eye, and `degrees` further round."""
        centre = np.zeros(3)
        shots = [put_back(rng, carried_round(shot, centre, degrees), centre) for shot in self.shots]
        return replace(self, shots=shots, day=int(rng.integers(1, 2**31)))

    def of_another(self, rng: Generator) -> "Visit":
        """The same set-up, for someone whom the detector reads in another way."""
        return replace(self.again(rng), person=int(rng.integers(2**31)))

    def film(self, rng: Generator, positions: Floats) -> Filmed:
        """At another pace, and lifted with neither the focal length nor the height given."""
        positions = sample_at(positions, np.arange(0, len(positions) - 1, rng.uniform(0.85, 1.18)))
        views = [
            keypoints_of(
                rng,
                shot.see(positions),
                self.focal,
                True,
                habits=Habits(self.person, self.day, self.kept),
            )
            for shot in self.shots
        ]
        if views[1:]:
            with suppress(lw.InputError):  # views that are refused leave the first camera
                return Filmed(lw.lift(views), captured(positions))
        return Filmed(lw.lift(views[0]), captured(positions))


def figure_errors(movement: MovementChange, name: str, both: Sequence[Filmed]) -> Floats:
    """(recording, figure): degrees by which an angle's figures are off the reference's."""
    figures, errors = movement.angles[name].figures().values(), []
    for which, (_, truth) in zip(("before", "after"), both, strict=True):
        cycles = np.interp(getattr(movement, which).times, truth.times, _angles(truth)[name])
        true = [of(cycles, axis=1).mean() for of in (np.max, np.min, np.ptp, np.mean)]
        errors.append(np.subtract([getattr(figure, which) for figure in figures], true))
    return np.array(errors)
