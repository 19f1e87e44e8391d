"""Fits the catalogue's prototypes to generated exercises and to the captures of the train split.

Each example is taken twice: as it was, and as it is lifted from a simulated detector.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import kmeans2

import limbwise as lw
from bodies import unit
from captures import RATE, Capture, Floats, read_captures
from fit_prototypes import PROTOTYPES
from generator import performer, poses
from generator.exercises import EXERCISES
from limbwise._core import measures as core
from limbwise.measures.catalogue import TRAITS, Prototypes
from limbwise.support.archive import write_archive
from limbwise.support.files import read_toml
from validate import Footage, film

SIDE = 14
ARMS = np.isin(np.arange(TRAITS) % core.FEATURES, [*range(6), *range(SIDE, SIDE + 6)])
LEGS = ~ARMS & (np.arange(TRAITS) % core.FEATURES < 2 * SIDE)
THIGH_UP, UP, HEIGHT = 8, core.FEATURES - 2, core.FEATURES - 1
REST, CHANGE = slice(core.FEATURES), slice(core.FEATURES, 2 * core.FEATURES)
#: The captures' own names for exercises, where they are not the catalogue's with underscores.
CAPTURED = {"squat-leaning": "squat", "stand_up": "sit to stand", "walk": "gait", "run": "gait"}
FACTS = read_toml(Path(__file__).with_name("catalogue.toml"))
NO_EXERCISE = {"other movement": core.UNNAMED, "other poses": core.UNNAMED, "gait": core.GAIT}
HOLDS = [name for name, facts in FACTS.items() if "angle" not in facts]
#: People hold their arms anyhow in these.
FREE_ARMS = {name for name, facts in FACTS.items() if "shoulder" not in facts["joints"]}
ALSO_SEATED = {name for name in FACTS if name.startswith("shoulder")} | {"curl"}
# Real people and real detectors differ more than simulated ones do.
SPREAD, LEAST_DEVIATION = 1.5, 0.08


class Example(NamedTuple):
    owner: str
    form: int
    traits: Floats  # (as it was or lifted, column)


def features(positions: Floats) -> Floats:
    values, weights = core.pose_features(positions, np.ones(positions.shape[:2], bool)).swapaxes(
        0, 1
    )
    return np.where(weights > 0, values, np.nan)


def both_ways(rng: Generator, positions: Floats) -> Floats:
    """(as it was or lifted, frame, feature)."""
    true = features(positions)
    keypoints, focal, _ = film(rng, positions, Footage())
    try:
        lifted = features(lw.lift(keypoints, focal * np.exp(rng.normal(0, 0.15))).positions)
    except lw.InputError:  # The detector's noise can be too much.
        lifted = true
    return np.array([true, np.where(np.isnan(lifted), true, lifted)])


def traits_of(both: Floats, rest: int, turn: int) -> Floats:
    way = both[0, rest : turn + 1]
    halfway = rest + np.argmax(
        np.linalg.norm(way - way[0], axis=1) >= np.linalg.norm(way - way[-1], axis=1)
    )
    change = both[:, turn] - both[:, rest]
    traits = np.c_[both[:, rest], change, both[:, halfway] - both[:, rest] - change / 2]
    traits[:, HEIGHT] = np.ptp(both[:, rest : rest + 2 * (turn - rest) + 1, HEIGHT], axis=1)
    return traits


def mirrored(traits: Floats) -> Floats:
    order = np.r_[SIDE : 2 * SIDE, :SIDE, 2 * SIDE : core.FEATURES]
    signs = np.where(np.arange(core.FEATURES) == 2 * SIDE + 1, -1, 1)
    return (traits.reshape(*traits.shape[:-1], 3, -1)[..., order] * signs).reshape(traits.shape)


def furthest(true: Floats) -> int:
    return int(np.linalg.norm(true - true[0], axis=1).argmax())


def turn_of(name: str, true: Floats) -> int:
    """A burpee turns in the plank, though its crouch is less like standing."""
    if name == "burpee":
        return int(np.argmin(np.where(true[:, UP] < 0.5, true[:, THIGH_UP], np.inf)))
    return furthest(true)


def generated(rng: Generator, names: list[str], takes: int) -> Iterator[Example]:
    for name in names:
        for form, cycle in enumerate(EXERCISES[name]):
            scripts = [performer.script_of(rng, cycle) for _ in range(takes)]
            for take in performer.perform(rng, scripts):
                both = both_ways(rng, take.positions[: 6 * RATE].astype(float))
                yield Example(name, form, traits_of(both, 0, turn_of(name, both[0])))


def captured(rng: Generator, captures: list[Capture], names: list[str]) -> Iterator[Example]:
    for key, spec in PROTOTYPES.items():
        name = CAPTURED.get(key, key.replace("_", " "))
        takes = [c for c in captures if re.match(spec.takes, c.label or c.description)]
        for take in takes * (name in [*names, "gait"]):
            cuts = spec.cut(take.positions)
            for cut in [cuts[i] for i in rng.permutation(len(cuts))[:4]]:
                first = max(cut[0] - RATE // 2, 0)
                both = both_ways(rng, take.positions[first : cut[-1] + RATE // 2])[
                    :, cut[0] - first :
                ]
                # Any moment of a stride may be taken for its start.
                rest = int(rng.integers(len(both[0]) // 3)) if name == "gait" else 0
                turn = rest + furthest(both[0, rest : cut[-1] - cut[0] + 1])
                yield Example(name, -1 - (key == "run"), traits_of(both, rest, turn))


def others(rng: Generator, captures: list[Capture], takes: int) -> Iterator[Example]:
    """Movement and still poses that are no exercise of the catalogue."""
    clips = [c.positions[: 10 * RATE] for c in captures if not c.label and len(c.positions) > 90]
    clips = [clips[i] for i in rng.permutation(len(clips))[:takes]]
    holds = [poses.PLANK, poses.FOREARM_PLANK, poses.SIDE_PLANK, poses.ON_LEFT]
    resting = [
        p
        for p in poses.ON_THE_MAT
        if all(p.on != hold.on for hold in holds) and "right_ankle" not in p.on
    ]
    resting += [
        poses.STAND,
        poses.SEATED,
        poses.SEATED(pitch=10, hip=98),
        poses.SEATED(pitch=-20, hip=62),
    ] * 5
    resting += [poses.DOWN_DOG, poses.BEAR, poses.HANG, poses.ON_BARS, poses.BENCH, poses.WIDE]
    scripts = [
        performer.script_of(rng, [resting[i] for i in rng.integers(len(resting), size=3)])
        for _ in range(takes)
    ]
    clips += [take.positions[: 8 * RATE].astype(float) for take in performer.perform(rng, scripts)]
    for clip in clips:
        both = both_ways(rng, clip)
        speeds = np.linalg.norm(
            both[0, 8:, LEGS[: core.FEATURES]] - both[0, :-8, LEGS[: core.FEATURES]], axis=0
        )
        for frame in rng.permutation(np.flatnonzero(speeds < 0.06))[:6] + 4:
            yield Example("other poses", 0, traits_of(both, frame, frame))
        for rest in rng.integers(len(clip) - 20, size=6):
            yield Example(
                "other movement",
                0,
                traits_of(both, rest, rest + furthest(both[0, rest : rest + 45])),
            )


def factor_analysis(samples: Floats) -> tuple[Floats, Floats, Floats]:
    mean = samples.mean(axis=0)
    _, sizes, axes = np.linalg.svd((samples - mean) / np.sqrt(len(samples)), full_matrices=False)
    factors = sizes[: core.FACTORS, None] * axes[: core.FACTORS]
    left = np.maximum(samples.var(axis=0) - (factors**2).sum(axis=0), 0)
    return mean, SPREAD**2 * left + LEAST_DEVIATION**2, SPREAD * factors


def aligned(examples: list[Example]) -> Floats:
    """(sample, column), each on the side that is nearer to the others."""
    traits = np.array([example.traits for example in examples])
    mean = traits[0, 0]
    for _ in range(3):
        gaps = [np.linalg.norm(own[:, 0] - mean, axis=-1) for own in (traits, mirrored(traits))]
        traits = np.where((gaps[1] < gaps[0] - 0.5)[:, None, None], mirrored(traits), traits)
        mean = traits[:, 0].mean(axis=0)
    return traits.reshape(-1, traits.shape[-1])


def unlike(samples: Floats, usual: Floats) -> Floats:
    """Without those whose legs and trunk do what those of one of `usual` do, either way."""
    usual = usual[np.linalg.norm((usual * ~ARMS)[:, CHANGE], axis=1) > 1]
    usual, own = np.r_[usual, mirrored(usual)] * ~ARMS, samples * ~ARMS
    cosines = unit(own[:, CHANGE]) @ unit(usual[:, CHANGE]).T
    middles = [x[:, REST] + x[:, CHANGE] / 2 for x in (own, usual)]
    is_near = np.linalg.norm(middles[0][:, None] - middles[1], axis=-1) < 1.2
    return samples[~((np.abs(cosines) > 0.85) & is_near).any(axis=1)]


def prototypes(rng: Generator, examples: list[Example]) -> Iterator[tuple[str, Floats]]:
    """Each prototype's owner and samples."""
    groups = defaultdict(list)
    for example in examples:
        groups[example.owner, example.form].append(example)
    # Holds stay on the side that they were declared on, which is how theirs is told.
    samples = {
        key: np.concatenate([e.traits for e in own]) if key[0] in HOLDS else aligned(own)
        for key, own in groups.items()
    }
    upright = {key: own for key, own in samples.items() if own[:, UP].mean() > 0.8}
    arms = np.concatenate([own for (name, _), own in upright.items() if name in FREE_ARMS])
    # People squat and bend in the course of other movement too, and that is no counter-example.
    usual = np.array(
        [
            own.mean(axis=0)
            for (name, _), own in samples.items()
            if name in FACTS and name not in HOLDS
        ]
    )
    samples["other movement", 0] = unlike(samples["other movement", 0], usual)
    # Standing is no hold, whatever the arms do, and on tiptoe too.
    for exercise, share in (("squat", 0), ("heel raise", 0.8)):
        own = np.concatenate([own for key, own in samples.items() if key[0] == exercise])
        still = np.pad(own[:, REST] + share * own[:, CHANGE], [(0, 0), (0, 2 * core.FEATURES)])
        yield "other poses", still
    seated = samples["knee extension", 0] * (np.arange(TRAITS) < core.FEATURES)
    for (name, _), own in samples.items():
        if name.startswith("other"):
            labels = kmeans2(
                own[:, : core.FEATURES] * ~ARMS[: core.FEATURES],
                20 if "poses" in name else 6,
                minit="++",
                seed=0,
            )[1]
            yield from (
                (name, own[labels == k])
                for k in set(labels)
                if np.sum(labels == k) > 2 * core.FACTORS
            )
            continue
        if name in FREE_ARMS:
            own = np.r_[
                own,
                np.where(ARMS, arms[rng.integers(len(arms), size=2 * len(own))], np.r_[own, own]),
            ]
        yield name, own
        if name in ALSO_SEATED:
            yield name, np.where(LEGS, seated[rng.integers(len(seated), size=len(own))], own)


def examples_of(mocap: Path, takes: int) -> list[Example]:
    rng, captures = np.random.default_rng(0), read_captures(mocap, "train")
    # A jump's knee bends are a squat's. It is known by its flight.
    names = [name for name in FACTS if name != "jump"]
    return [
        *generated(rng, names, takes),
        *captured(rng, captures, names),
        *others(rng, captures, 5 * takes),
    ]


def write_catalogue(examples: list[Example], path: Path) -> None:
    """The format is in docs/reference/models.md."""
    owners, samples = zip(*prototypes(np.random.default_rng(0), examples), strict=True)
    places = {name: place for place, name in enumerate(FACTS)} | NO_EXERCISE
    arrays = {
        "names": list(FACTS),
        "angles": [facts.get("angle", "") for facts in FACTS.values()],
        "joints": [" ".join(facts["joints"]) for facts in FACTS.values()],
        "one_way": [facts.get("one_way", False) for facts in FACTS.values()],
        "owners": [places[name] for name in owners],
        "held": [name in (*HOLDS, "other poses") for name in owners],
    }
    parts = (
        np.array(part, np.float32) for part in zip(*map(factor_analysis, samples), strict=True)
    )
    write_archive(path, "catalogue", 1, arrays | dict(zip(Prototypes._fields, parts, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("catalogue", type=Path, help="file to write")
    parser.add_argument("--takes", type=int, default=72, help="of each form of each exercise")
    args = parser.parse_args()
    write_catalogue(examples_of(args.mocap, args.takes), args.catalogue)


if __name__ == "__main__":
    main()
