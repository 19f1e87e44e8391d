"""Measures the installed lifter on people that it never trained on, under simulated cameras.

Prints the errors for each kind of footage, and how often the 90% intervals hold the truth.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

import limbwise as lw
from bodies import ABOVE_HINGE, BELOW_HINGE, TO_LINKS, unit
from captures import RATE, STATURE, VALIDATION_SUBJECTS, Floats, read_captures
from detector import Habits, detector_noise, landmarks
from filming import inside_edge, place_camera
from generator.performer import repertoire
from limbwise import _core

SIZE = (1920, 1080)
COLUMNS = [*range(14), 16]
SMALL = 120  # pixels of standing height
END_ON = np.cos(np.radians(30))
FAST = 2  # metres a second


class Footage(NamedTuple):
    from_detector: bool = True
    exercises: bool = False
    cropped: bool = False
    small: bool = False


KINDS = {
    "joint centres": Footage(from_detector=False),
    "detector": Footage(),
    "exercises": Footage(exercises=True),
    "cut by an edge": Footage(cropped=True),
    "small person": Footage(small=True),
}
Figures = dict[str, Floats]


def keypoints_of(
    rng: Generator,
    seen: Floats,
    focal: float,
    from_detector: bool,
    size: tuple[int, int] = SIZE,
    habits: Habits | None = None,
) -> lw.Keypoints:
    """A simulated detector's output, or joint centres with 15 mm of jitter."""
    points, noise, confidence = seen, rng.normal(0, 0.015, (len(seen), 18, 2)), None
    if from_detector:
        points = landmarks(habits or rng, seen)
        noise, confidence = detector_noise(rng, points, 1 / focal, habits)
        confidence = confidence[:, COLUMNS].clip(0.2)
    xy = (points[..., :2] + noise) / points[..., 2:] * focal + np.divide(size, 2)
    names = [lw.JOINTS[j] for j in COLUMNS]
    return lw.Keypoints(xy[:, COLUMNS], names, np.arange(len(xy)) / RATE, size, confidence)


def joint_errors(found: Floats, truth: Floats) -> Floats:
    """Of the twelve limb joints, relative to the pelvis, after one scale for the whole clip."""
    a, b = (x[:, :12] - x[:, 6:8].mean(axis=1, keepdims=True) for x in (found, truth))
    return np.linalg.norm(a * np.nansum(a * b) / max(np.nansum(a * a), 1e-9) - b, axis=-1)


def film(rng: Generator, positions: Floats, kind: Footage) -> tuple[lw.Keypoints, float, Floats]:
    """The keypoints, the focal length, and the truth in the camera's frame."""
    seen = place_camera(rng, positions).see(positions)
    focal = rng.uniform(1100, 1700)
    shrink = SMALL * seen[..., 2].mean() / (STATURE * focal) if kind.small else 1
    size = round(SIZE[0] * shrink), round(SIZE[1] * shrink)
    keypoints = keypoints_of(rng, seen, focal := focal * shrink, kind.from_detector, size)
    if kind.cropped:
        keypoints.xy[inside_edge(rng, seen[..., :2] / seen[..., 2:])[:, COLUMNS] < 0] = np.nan
    return keypoints, focal, seen


def errors_of(motion: lw.Motion, positions: Floats, seen: Floats) -> Figures:
    """Each is (time, joint or side). Those named "inside" are errors as shares of their margins."""
    assert motion.camera is not None and motion.margins is not None
    errors = joint_errors(motion.camera.view(motion.positions), seen)
    truth = lw.Motion(positions, lw.JOINTS, motion.times)
    figures = {
        "mm": 1000 * errors,
        "degrees": np.abs(lw.limb_angles(motion) - lw.limb_angles(truth)),
        "inside: joints": errors / motion.margins[:, :12],
    }
    angles, margins, misses = (
        lw.clinical_angles(motion),
        lw.angle_margins(motion),
        defaultdict(list),
    )
    for name, true in lw.clinical_angles(truth).items():
        for group in (name.removeprefix("left_").removeprefix("right_"), "all angles"):
            misses[group].append(np.abs((angles[name] - true + 180) % 360 - 180) / margins[name])
    return figures | {f"inside: {group}": np.transpose(own) for group, own in misses.items()}


def other_methods(
    keypoints: lw.Keypoints, focal: float | None, height: float, seen: Floats
) -> Figures:
    paper = lw.lift(keypoints, focal, height, method="paper")
    assert paper.camera is not None
    lifter = lw.LiveLifter(
        keypoints.names, SIZE, focal, height, from_detector=keypoints.from_detector
    )
    sure = np.ones(keypoints.xy.shape[:2]) if keypoints.confidence is None else keypoints.confidence
    poses = [pose for pose in map(lifter.push, keypoints.xy, keypoints.times, sure) if pose]
    live, due = np.array([pose.camera.view(pose.positions) for pose in poses]), seen[: len(poses)]
    return {
        "paper's chain, mm": 1000 * joint_errors(paper.camera.view(paper.positions), seen),
        "live, mm": 1000 * joint_errors(live, due),
        "live, degrees": np.abs(_core.body.limb_angles(live) - _core.body.limb_angles(due)),
    }


def measure(rng: Generator, positions: Floats, name: str) -> Iterator[tuple[str, Figures]]:
    """One clip's figures, and those of its hardest frames."""
    kind, height = KINDS[name], float(np.median(_core.body.stature(positions)))
    keypoints, focal, seen = film(rng, positions, kind)
    given = None if kind.from_detector else focal
    try:
        figures = errors_of(lw.lift(keypoints, given, height), positions, seen)
    except lw.InputError:
        yield name, {"clips refused, %": np.array([100.0])}
        return
    yield name, figures | {"clips refused, %": np.array([0.0])}
    if not any(kind[1:]):
        yield name, other_methods(keypoints, given, height, seen)
    if kind == Footage():
        limbs = unit((TO_LINKS @ seen)[:, ABOVE_HINGE + BELOW_HINGE])
        speeds = np.linalg.norm(np.gradient(seen, axis=0), axis=-1) * RATE
        for part, frames in (
            (
                "a limb end on",
                np.abs(limbs @ unit(seen[:, 6, :])[..., None]).max(axis=(1, 2)) > END_ON,
            ),
            ("a limb blurred", speeds.max(axis=1) > FAST),
        ):
            yield part, {key: values[frames] for key, values in figures.items()}


def read_clips(mocap: Path, test: bool) -> list[Floats]:
    if test:
        clips = [capture.positions for capture in read_captures(mocap, "test")]
    else:
        held_out = [c for c in read_captures(mocap, "train") if c.subject in VALIDATION_SUBJECTS]
        clips = [capture.positions for capture in held_out]
        clips += [c.positions[60:160] for c in read_captures(mocap, "spare") if c.label]
    return [clip[:300] for clip in clips if len(clip) >= 30]


def clips_asked_for(description: str | None) -> list[Floats]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("--test", action="store_true", help="the test split; never tune on it")
    args = parser.parse_args()
    return read_clips(args.mocap, args.test)


def main() -> None:
    captured = 3 * clips_asked_for(__doc__)
    generated = [
        take.positions.astype(float) for take in repertoire(np.random.default_rng(2000), 80)
    ]
    table: dict[str, dict[str, list[Floats]]] = defaultdict(lambda: defaultdict(list))
    for name, kind in KINDS.items():
        rng = np.random.default_rng(0)
        for clip in generated if kind.exercises else captured:
            for column, figures in measure(rng, clip, name):
                for row, values in figures.items():
                    table[row][column].append(values[~np.isnan(values)])
    columns = list(table["mm"])
    print(f"{'':<28}", *(f"{column:>15}" for column in columns))
    for row, cells in table.items():
        pooled = [np.concatenate([[], *cells[column]]) for column in columns]
        pooled = [100 * (v <= 1) if row.startswith("inside") else v for v in pooled]
        if any(map(len, pooled)):
            print(f"{row:<28}", *(f"{v.mean():15.1f}" if len(v) else " " * 15 for v in pooled))


if __name__ == "__main__":
    main()
