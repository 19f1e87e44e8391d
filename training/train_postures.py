"""Trains the posture model on the training split, or cross-validates it by person."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

import limbwise as lw
from captures import RATE, Capture, Floats, read_captures
from filming import place_camera
from limbwise import _core
from limbwise._core.postures import smoothed
from limbwise.reference.postures import ARMS_AT_REST, posture_features
from posture_labels import label_frames
from validate import keypoints_of

RULES, FOLDS = 30, 5
GAITS = [lw.POSTURES.index(name) for name in ("walking", "running")]
LYING = lw.POSTURES.index("lying")


@dataclass(frozen=True, eq=False)
class Take:
    subject: str
    #: Index into `POSTURES`, or -1.
    labels: Floats
    captured: Floats
    lifted: Floats
    #: Made up for training, and never measured on.
    invented: bool = False


def features_of(rng: Generator, positions: Floats) -> tuple[Floats, Floats]:
    """As captured, and as lifted from a simulated detector under a random camera."""
    times = np.arange(len(positions)) / RATE
    seen = place_camera(rng, positions).see(positions)
    keypoints = keypoints_of(rng, seen, rng.uniform(1100, 1700), from_detector=True)
    lifted = lw.lift(keypoints, height=float(np.median(_core.body.stature(positions))))
    return posture_features(lw.Motion(positions, lw.JOINTS, times)), posture_features(lifted)


def takes_of(rng: Generator, capture: Capture) -> Iterator[Take]:
    named = label_frames(capture)[:, None] == lw.POSTURES
    labels = np.where(named.any(axis=1), named.argmax(axis=1), -1)
    yield Take(capture.subject, labels, *features_of(rng, capture.positions))
    # Nearly all were captured on a level floor, so walks are also sheared onto slopes.
    if capture.label == "walk":
        sloped = capture.positions.copy()
        sloped[..., 1] += (sloped[..., ::2] - sloped[0, 6, ::2]) @ rng.normal(0, 0.2, 2)
        yield Take(capture.subject, labels, *features_of(rng, sloped), invented=True)
    # The captures lie only face down, so exercises on the spot are laid on the back or side too.
    if "standing" in capture.description and len(labels) > 60:
        x, y, z = capture.positions[:60].transpose(2, 0, 1)
        roll = rng.uniform(0, 2 * np.pi)
        up, across = x * np.cos(roll) + z * np.sin(roll), z * np.cos(roll) - x * np.sin(roll)
        laid = np.stack([across, up - up.min(), -y], axis=-1)
        yield Take(capture.subject, np.full(60, LYING), *features_of(rng, laid), invented=True)


def train(takes: list[Take]) -> lw.DRFNNClassifier:
    rng = np.random.default_rng(0)
    features = np.concatenate([part for take in takes for part in (take.captured, take.lifted)])
    labels = np.concatenate([np.tile(take.labels, 2) for take in takes])
    usable = (labels >= 0) & ~np.isnan(features).any(axis=1)
    features, labels = features[usable], labels[usable]
    # Rare postures are drawn more often.
    chances = np.bincount(labels)[labels] ** -0.3
    rows = rng.choice(len(labels), 150_000, p=chances / chances.sum())
    features, labels = features[rows], labels[rows]
    # Each exercise was captured with its own way of holding the arms, which says nothing about
    # other people. So most frames get another's arms, and a few none, as in footage.
    swapped = rng.random(len(rows)) < np.where(np.isin(labels, GAITS), 0.3, 0.9)
    features[swapped, :2] = features[rng.integers(len(rows), size=swapped.sum()), :2]
    features[::10, :2] = ARMS_AT_REST
    return lw.DRFNNClassifier(RULES).fit(features, labels)


def predicted(model: lw.DRFNNClassifier, features: Floats) -> Floats:
    scores = model.predict_proba(np.nan_to_num(features))
    best = smoothed(scores, np.arange(len(scores)) / RATE).argmax(axis=1)
    return np.where(np.isnan(features).any(axis=1), -1, model.classes_[best])


def report(title: str, truth: Floats, found: Floats) -> None:
    """Lying stands apart, since the captures have it from one person only."""
    counted = (truth >= 0) & (truth != LYING)
    recalls = [
        f"{name} {np.mean(found[truth == k] == k):.0%}"
        for k, name in enumerate(lw.POSTURES)
        if k in truth
    ]
    print(f"{title}: {np.mean((found == truth)[counted]):.1%} of {counted.sum()} frames")
    print("  " + ", ".join(recalls))


def measure(folds: list[tuple[lw.DRFNNClassifier, list[Take]]], title: str) -> None:
    folds = [(model, [take for take in takes if not take.invented]) for model, takes in folds]
    truth = np.concatenate([take.labels for _, takes in folds for take in takes])
    print(f"{title}: {np.mean(truth >= 0):.0%} of the frames have a label")
    for kind in ("captured", "lifted"):
        found = [predicted(model, getattr(take, kind)) for model, takes in folds for take in takes]
        report(f"{title}, {kind}", truth, np.concatenate(found))


def cross_validate(takes: list[Take]) -> None:
    subjects = sorted({take.subject for take in takes})
    folds = []
    for fold in range(FOLDS):
        held = subjects[fold::FOLDS]
        model = train([take for take in takes if take.subject not in held])
        folds.append((model, [take for take in takes if take.subject in held]))
    measure(folds, "Cross-validated by person")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("model", type=Path, nargs="?", help="file to write; else cross-validate")
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    takes = {
        split: [t for capture in read_captures(args.mocap, split) for t in takes_of(rng, capture)]
        for split in ("train", "test", "spare")
    }
    if args.model is None:
        return cross_validate(takes["train"] + takes["test"] + takes["spare"])
    model = train(takes["train"])
    model.save(args.model)
    measure([(model, takes["test"] + takes["spare"])], "People that no model was trained on")


if __name__ == "__main__":
    main()
