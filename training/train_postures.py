"""Trains the posture model on the training split, or cross-validates it by person."""

import argparse
from pathlib import Path

import numpy as np

import limbwise as lw
from captures import RATE, Floats
from limbwise._core.postures import smoothed
from limbwise.reference.postures import ARMS_AT_REST
from posture_takes import Take, generated_takes, takes_of_split

RULES, FOLDS, SAMPLES = 40, 5, 150_000
GAITS = [lw.POSTURES.index(name) for name in ("walking", "running")]
LYING = lw.POSTURES.index("lying")


def train(takes: list[Take]) -> lw.DRFNNClassifier:
    rng = np.random.default_rng(0)
    features = np.concatenate([part for take in takes for part in (take.captured, take.lifted)])
    labels = np.concatenate([np.tile(take.labels, 2) for take in takes])
    generated = np.concatenate([[t.source == "generator"] * 2 * len(t.labels) for t in takes])
    usable = (labels >= 0) & ~np.isnan(features).any(axis=1)
    features, labels, generated = features[usable], labels[usable], generated[usable]
    # Rare postures are drawn more often.
    chances = np.bincount(labels)[labels] ** -0.3
    rows = rng.choice(len(labels), SAMPLES, p=chances / chances.sum())
    features, labels = features[rows], labels[rows]
    # Each exercise was captured with its own way of holding the arms, which says nothing about
    # other people. So most frames get another's arms, and a few none, as in footage. The generator
    # varies arms itself, and only they tell its hanging from standing.
    swapped = rng.random(len(rows)) < np.where(np.isin(labels, GAITS), 0.3, 0.9)
    swapped &= ~generated[rows]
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
    print("    " + ", ".join(recalls))


def measure(folds: list[tuple[lw.DRFNNClassifier, list[Take]]], title: str) -> None:
    for source in ("capture", "treadmill", "generator"):
        pairs = [(model, take) for model, takes in folds for take in takes if take.source == source]
        truth = np.concatenate([take.labels for _, take in pairs])
        print(f"{title}, {source}: {np.mean(truth >= 0):.0%} of the frames have a label")
        for kind in ("captured", "lifted"):
            found = [predicted(model, getattr(take, kind)) for model, take in pairs]
            report(f"  {kind}", truth, np.concatenate(found))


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
    parser.add_argument(
        "--cache", type=Path, help="folder that keeps what was lifted; empty it for a new lifter"
    )
    args = parser.parse_args()
    training = takes_of_split(args.mocap, "train", args.cache) + generated_takes(0, 8, args.cache)
    if args.model is None:
        return cross_validate(training)
    model = train(training)
    model.save(args.model)
    others = [
        t for split in ("test", "spare") for t in takes_of_split(args.mocap, split, args.cache)
    ]
    measure([(model, others + generated_takes(1, 2, args.cache))], "Never trained on")


if __name__ == "__main__":
    main()
