"""Measures the installed lifter on people that it never trained on, under simulated cameras.

Prints errors offline and live, and how often the 90% intervals hold the truth. The factors are
what their widths would have to be multiplied by to make that 90%.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.random import Generator

import limbwise as lw
from captures import RATE, VALIDATION_SUBJECTS, Floats, read_captures
from filming import detector_noise, landmarks, place_camera
from limbwise import _core

SIZE = (1920, 1080)
COLUMNS = [*range(14), 16]


def keypoints_of(rng: Generator, seen: Floats, focal: float, from_detector: bool) -> lw.Keypoints:
    """A simulated detector's output, or joint centres with 15 mm of jitter."""
    points, noise, confidence = seen, rng.normal(0, 0.015, (len(seen), 18, 2)), None
    if from_detector:
        points = landmarks(rng, seen)
        noise, confidence = detector_noise(rng, points)
        confidence = confidence[:, COLUMNS].clip(0.2)
    xy = (points[..., :2] + noise) / points[..., 2:] * focal + np.divide(SIZE, 2)
    names = [lw.JOINTS[j] for j in COLUMNS]
    return lw.Keypoints(xy[:, COLUMNS], names, np.arange(len(xy)) / RATE, SIZE, confidence)


def joint_errors(found: Floats, truth: Floats) -> Floats:
    """Of the twelve limb joints, relative to the pelvis, after one scale for the whole clip."""
    a, b = (x[:, :12] - x[:, 6:8].mean(axis=1, keepdims=True) for x in (found, truth))
    return np.linalg.norm(a * (a * b).sum() / (a * a).sum() - b, axis=-1)


def measure(rng: Generator, positions: Floats, from_detector: bool) -> dict[str, Floats]:
    shot, focal = place_camera(rng, positions), rng.uniform(1100, 1700)
    seen = shot.see(positions)
    keypoints = keypoints_of(rng, seen, focal, from_detector)
    height, given = (
        float(np.median(_core.body.stature(positions))),
        None if from_detector else focal,
    )
    truth = lw.Motion(positions, lw.JOINTS, keypoints.times)
    motion = lw.lift(keypoints, given, height)
    assert motion.camera is not None and motion.margins is not None

    errors = joint_errors(motion.camera.view(motion.positions), seen)
    figures = {
        "offline, mm": 1000 * errors,
        "offline, degrees": np.abs(lw.limb_angles(motion) - lw.limb_angles(truth)),
        "interval: joints": errors / motion.margins[:, :12],
    }
    paper = lw.lift(keypoints, given, height, method="paper")
    assert paper.camera is not None
    placed = ~np.isnan(paper.positions[:, :12]).any(axis=(1, 2))
    chain = paper.camera.view(paper.positions[placed])
    figures["paper's chain, mm"] = 1000 * joint_errors(chain, seen[placed])
    angles, margins = lw.clinical_angles(motion), lw.angle_margins(motion)
    for name, true in lw.clinical_angles(truth).items():
        miss = np.abs((angles[name] - true + 180) % 360 - 180) / margins[name]
        if not len(miss := miss[~np.isnan(miss)]):
            continue
        key = "interval: " + name.removeprefix("left_").removeprefix("right_")
        for group in (key, "interval: all angles"):
            figures[group] = np.r_[figures.get(group, []), miss]

    lifter = lw.LiveLifter(keypoints.names, SIZE, given, height, from_detector=from_detector)
    sure = np.ones(keypoints.xy.shape[:2]) if keypoints.confidence is None else keypoints.confidence
    poses = [pose for pose in map(lifter.push, keypoints.xy, keypoints.times, sure) if pose]
    live = np.array([pose.camera.view(pose.positions) for pose in poses])
    figures["live, mm"] = 1000 * joint_errors(live, seen[: len(live)])
    figures["live, degrees"] = np.abs(
        _core.body.limb_angles(live) - lw.limb_angles(truth)[: len(live)]
    )
    return figures


def read_clips(mocap: Path, test: bool) -> list[Floats]:
    if test:
        clips = [capture.positions for capture in read_captures(mocap, "test")]
    else:
        held_out = [c for c in read_captures(mocap, "train") if c.subject in VALIDATION_SUBJECTS]
        clips = [capture.positions for capture in held_out]
        clips += [c.positions[60:160] for c in read_captures(mocap, "spare") if c.label]
    return [clip[:300] for clip in clips if len(clip) >= 30]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("--test", action="store_true", help="the test split; never tune on it")
    args = parser.parse_args()
    clips = read_clips(args.mocap, args.test)

    for from_detector in (False, True):
        print("Simulated detector" if from_detector else "Joint centres with jitter")
        rng, figures = np.random.default_rng(0), defaultdict(list)
        for clip in 3 * clips:
            for name, values in measure(rng, clip, from_detector).items():
                figures[name].append(values.ravel())
        for name in sorted(figures):
            values = np.concatenate(figures[name])
            if name.startswith("interval"):
                covered, factor = np.mean(values <= 1), np.percentile(values, 90)
                print(f"  {name:<32}{covered:7.1%}  factor {factor:.2f}")
            else:
                print(f"  {name:<32}{values.mean():7.2f}")


if __name__ == "__main__":
    main()
