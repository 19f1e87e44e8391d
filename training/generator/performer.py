"""Performs declared exercises, with variation in build, depth, pace, asymmetry and impairment."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from captures import FEET, RATE, Floats, Performance
from curves import drift, sample_at
from generator.exercises import EXERCISES
from generator.figure import (
    ARM,
    FLESH,
    LEAST,
    MIRROR_SIGNS,
    MOST,
    NAMES,
    PELVIS,
    POINTS,
    SEGMENTS,
    SPREADS,
    TWINS,
    draw_builds,
    place,
)
from generator.poses import CROUCHED, IDLE_ARMS, ON_THE_MAT, Pose
from generator.resting import clearance, settle
from limbwise.body.keypoints import twin_columns

KEYS = 9  # poses in a take
_BETWEEN = 6  # frames that are fitted to the supports from each pose to the next
_FASTEST = 140  # degrees a second, on average from one rest to the next
_PARTS = {"foot": ["heel", "toe"], "feet": ["heel", "toe"], "hand": ["wrist"]}
_OF_PELVIS, _OF_ARMS = SEGMENTS == PELVIS, (SEGMENTS >= ARM) & (SEGMENTS < ARM + 4)
_OF_LIMBS, _OF_RIGHT = np.arange(len(NAMES)) != TWINS, np.arange(len(NAMES)) > TWINS


def _angles(pose: Pose) -> Floats:
    angles = np.zeros(len(NAMES))
    for name, value in pose.angles.items():
        if name not in NAMES:
            raise ValueError(f"the figure has no angle {name!r}")
        angles[name == NAMES] = value
    return angles


def _supports(pose: Pose) -> tuple[Floats, Floats]:
    """For each point, the height of its support or NaN, and whether it keeps its place there."""
    heights, holds = np.full(len(POINTS), np.nan), np.zeros(len(POINTS), bool)
    for word in pose.on.split():
        name, _, height = word.lstrip("~").partition("@")
        side, _, part = name.removesuffix("s").rpartition("_")
        for point in _PARTS.get(part, [part]):
            names = [f"{s}_{point}" for s in ([side] if side else ["left", "right"])]
            columns = [POINTS.index(n) for n in ([point] if point in POINTS else names)]
            heights[columns], holds[columns] = float(height or 0), word[0] != "~"
    return heights, holds


class Script:
    """What one person means to do: `KEYS` poses, as arrays."""

    def __init__(self, poses: Sequence[Pose]) -> None:
        self.angles = np.array([_angles(pose) for pose in poses])
        self.heights, self.holds = map(np.array, zip(*map(_supports, poses), strict=True))
        self.passed = np.array([pose.passed for pose in poses])

    def mirror(self, keys: Floats) -> None:
        self.angles[keys] = self.angles[keys][:, TWINS] * MIRROR_SIGNS
        for values in (self.heights, self.holds):
            values[keys] = values[keys][:, twin_columns(POINTS)]

    def restyle(self, rng: Generator, amount: float) -> None:
        """Habits last the whole take and are mostly alike on both sides; slips last one pose."""
        for shape, size in (((1, len(NAMES)), 0.9), (self.angles.shape, 0.45)):
            change = rng.standard_normal(shape)
            alike = change[:, TWINS] + rng.uniform(0.2, 0.8) * change
            self.angles += amount * size * SPREADS * np.where(_OF_RIGHT, alike, change)
        self.heights = self.heights * rng.uniform(0.85, 1.15)
        self.angles[:, _OF_PELVIS] = np.unwrap(self.angles[:, _OF_PELVIS], period=360, axis=0)
        # The shoulder girdle rises with the arm.
        swings = np.radians([self.angles[:, name == NAMES] for name in ("shoulder", "arm_out")])
        self.angles[:, NAMES == "shrug"] += rng.uniform(3, 11) * (1 - np.cos(swings).prod(axis=0))
        self.angles = self.angles.clip(LEAST, MOST)


def script_of(rng: Generator, cycle: Sequence[Pose]) -> Script:
    script = Script([cycle[key % len(cycle)] for key in range(KEYS)])
    if not any(set(pose.angles) & set(NAMES[_OF_ARMS]) for pose in cycle):
        holds = [_angles(IDLE_ARMS[i]) for i in rng.integers(len(IDLE_ARMS), size=2)]
        changes = (np.arange(KEYS) % len(cycle) > 0) & (rng.random() < 0.3)
        script.angles += np.where(changes[:, None], holds[1], holds[0])
    # Depth and impairment shorten the movement, unless it has to reach a new support.
    same = np.isnan(script.heights) >= np.isnan(script.heights[0])
    if same.all() and not script.passed.any():
        depth = rng.uniform(0.55, 1.12) + rng.normal(0, 0.05, (KEYS, 1)) + np.zeros(len(NAMES))
        if rng.random() < 0.25:
            depth[:, _OF_RIGHT] *= rng.uniform(0.4, 0.9)
            script.angles[1::2, NAMES == "bend"] += rng.normal(0, 8)
        script.angles = script.angles[0] + depth * (script.angles - script.angles[0])
    if all(map(_is_standing, cycle)) and rng.random() < 0.35:
        crouch = _angles(CROUCHED) * rng.uniform(0.2, 1)
        script.angles += crouch * (
            1 - script.angles[:, NAMES == "knee"].min(axis=1, keepdims=True) / 120
        )
    script.restyle(rng, rng.uniform(0.5, 1.5))
    return script


def exercise_script(rng: Generator, name: str) -> Script:
    script = script_of(rng, EXERCISES[name][rng.integers(len(EXERCISES[name]))])
    script.mirror(np.full(KEYS, rng.random() < 0.5))
    return script


_MAT = Script(ON_THE_MAT).angles
_MAT_GAPS = (np.abs(_MAT[:, None] - _MAT) * np.where(_OF_PELVIS, 8, 1)).sum(axis=-1)


def mat_script(rng: Generator) -> Script:
    """A wander from pose to nearby pose, with the odd limb doing something else."""
    path = [int(rng.integers(len(ON_THE_MAT)))]
    while len(path) < KEYS:
        path.append(int(np.argsort(_MAT_GAPS[path[-1]])[rng.geometric(0.16) % 20]))
    script = Script([ON_THE_MAT[i] for i in path])
    script.mirror(np.cumsum(rng.random(KEYS) < [0.5, *[0.1] * (KEYS - 1)]) % 2 == 1)
    limbs = {"shoulder elbow wrist": (ARM, ARM + 2), "knee ankle toe heel": (8, 10, 12)}
    for key in np.flatnonzero(rng.random(KEYS) < 0.45):
        (parts, segments), side = list(limbs.items())[rng.random() < 0.4], rng.integers(2)
        hinges = np.isin(SEGMENTS, np.add(segments, side))
        other = _MAT[rng.integers(len(_MAT))] + 2 * SPREADS * rng.standard_normal(len(NAMES))
        script.angles[key, hinges] += rng.uniform(0.3, 1) * (other - script.angles[key])[hinges]
        freed = [POINTS.index(f"left_{part}") + side for part in parts.split()]
        script.heights[key, freed], script.holds[key, freed] = np.nan, False
    script.restyle(rng, rng.uniform(0.8, 2.2))
    return script


def _at_clearance(builds: Floats, states: Floats, gap: Floats | float) -> Floats:
    states[:, 1] += gap - clearance(place(builds, states)[0])
    return states


def _rehearse(builds: Floats, scripts: list[Script]) -> tuple[Floats, Floats]:
    """States (take, frame, state) that meet their supports, and the points held in each frame."""
    angles, heights, holds = (
        np.stack([getattr(script, part) for script in scripts], axis=1)
        for part in ("angles", "heights", "holds")
    )
    frames: list[Floats] = []
    held: list[Floats] = []
    points, state = np.zeros((len(scripts), len(POINTS), 3)), np.zeros((len(scripts), 3))
    for key in range(KEYS):
        level = (heights[key] == heights[key - 1]) & (key > 0)
        stays = level & holds[key] & holds[key - 1]
        supports = np.where(stays[..., None], points, np.nan)
        supports[..., 1] = heights[key] + FLESH
        wanted = _at_clearance(builds, np.c_[state[:, :3], angles[key]], 0)
        before, gap = state, clearance(points)
        state = settle(builds, wanted, supports, 10, balance=True)
        points = place(builds, state)[0]
        supports[~level] = np.nan
        for share in np.arange(1, _BETWEEN if key else 0) / _BETWEEN:
            between = before + share * (state - before)
            between = _at_clearance(builds, between, gap + share * (clearance(points) - gap))
            frames.append(settle(builds, between, supports, 3, balance=False))
        frames.append(state)
        held += [stays] * (len(frames) - len(held))
    return np.stack(frames, axis=1), np.stack(held, axis=1)


def _timing(rng: Generator, script: Script, states: Floats) -> Floats:
    """How far through the poses each tick is. Movement eases in and out, and pauses at rest."""
    pace, patience = np.exp(rng.normal(-0.1, 0.4)), rng.exponential(0.25)
    turns = np.abs(np.diff(states[::_BETWEEN, 3:], axis=0)) * np.where(_OF_PELVIS, 2, 1)
    ticks = []
    for key in range(KEYS - 1):
        passed = script.passed[key : key + 2]
        seconds = passed.max() * pace**0.3 if passed.any() else pace * rng.uniform(0.75, 1.3)
        if not passed.any():
            seconds = max(seconds, turns[key].max() / _FASTEST)
        t = np.linspace(0, 1, max(round(seconds * RATE), 3), endpoint=False)
        # Leaving or meeting rest at twice the mean speed makes a parabola, as in flight.
        first, last = (passed > 0) * (1 if passed.all() else 2)
        rests = script.holds[key].any() and not passed[0]
        ticks.append(np.full(rests * int(rng.exponential(patience) * RATE), key))
        ticks.append(key + t * t * (3 - 2 * t) + t * (1 - t) * (first * (1 - t) - last * t))
    return np.concatenate(ticks)


def perform(rng: Generator, scripts: list[Script]) -> list[Performance]:
    builds, takes = draw_builds(rng, len(scripts)), []
    for script, build, states, held in zip(
        scripts, builds, *_rehearse(builds, scripts), strict=True
    ):
        steps = _timing(rng, script, states) * _BETWEEN
        states = sample_at(states, steps)
        for _ in range(3):
            states[1:-1] = (states[:-2] + 2 * states[1:-1] + states[2:]) / 4
        planned = place(build[None], states)[0]
        # Joints do not move in step: each runs a few ticks ahead or behind.
        lead = drift(rng, len(steps), 25, SPREADS.shape) * rng.uniform(0, 0.8) * _OF_LIMBS
        states[:, 3:] += lead * np.gradient(states[:, 3:], axis=0)
        sway = drift(rng, len(steps), rng.choice([4, 20, 40], p=[0.1, 0.5, 0.4]), SPREADS.shape)
        states[:, 3:] += rng.uniform(0.02, 0.1) * SPREADS * sway * ~_OF_PELVIS
        positions = place(build[None], states)[0]
        grip = sample_at(held.astype(float), steps)[..., None]
        slip = (grip * (positions - planned)).sum(axis=1) / grip.sum(axis=1).clip(1)
        positions -= slip[:, None]
        positions[..., 1] -= np.minimum(clearance(positions) + 0.02, 0)[:, None]
        speed = np.linalg.norm(np.gradient(positions[:, FEET], axis=0), axis=-1) * RATE
        down = positions[:, FEET, 1] < [0.12, 0.12, 0.06, 0.06]
        down |= held[np.ceil(steps).astype(int)][:, [18, 19, 12, 13]]
        takes.append(Performance(positions[:, :18].astype(np.float32), down & (speed < 0.25), 0))
    return takes


def _is_standing(pose: Pose) -> bool:
    return all(word.endswith(("feet", "foot", "toe", "toes")) for word in pose.on.split() or [""])


def repertoire(rng: Generator, count: int) -> list[Performance]:
    """Takes of every exercise, and of free movement on a mat."""
    # Captures already show people on their feet, so exercises off them get three times the takes.
    odds = np.array([1 if all(map(_is_standing, forms[0])) else 3 for forms in EXERCISES.values()])
    names = rng.choice(list(EXERCISES), count, p=odds / odds.sum())
    scripts = [exercise_script(rng, n) if rng.random() < 0.6 else mat_script(rng) for n in names]
    return [take for i in range(0, count, 500) for take in perform(rng, scripts[i : i + 500])]
