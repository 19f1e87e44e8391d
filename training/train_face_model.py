"""Builds the compact face model from the ICT model, and trains its voters on simulated scans."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

import limbwise as lw
from face_basis import Voter, geometry, voting
from face_scanner import KINDS, scan_face
from face_source import LABELS, FaceSource, Floats, Indices, read_source
from limbwise._core import faces
from limbwise.faces.analysis import MODEL, analyze_with

REGULARITY = 0.05
FOREIGN_SHARE = 0.85


def silent_voters(actions: int) -> bytes:
    widths = [faces.ANGULAR_FEATURES] * len(faces.VIEW_YAWS) + [2 * actions] * 2
    count = len(faces.EXPRESSIONS)
    return voting([(np.zeros((count, width)), np.zeros(count)) for width in widths], np.ones(8))


def measure(
    rng: Generator, source: FaceSource, model: faces.FaceModel, count: int, paired: bool
) -> tuple[list[Floats], Indices]:
    """Each voter's features, as the product finds them in scans, and the true expressions.

    If `paired`, each scan is analysed with another of the same person at rest.
    """
    rows, labels = [], []
    for label in np.resize(LABELS, count):
        person, kind = source.random_person(rng, rng.random() < FOREIGN_SHARE), rng.choice(KINDS)
        with suppress(lw.InputError):
            neutral = None
            if paired:
                neutral = analyze_with(model, scan_face(rng, source, person, kind).scan)
            shape = source.pull(person, source.random_actions(rng, faces.EXPRESSIONS[label]))
            found = analyze_with(model, scan_face(rng, source, shape, kind).scan, neutral)
            weights = np.array(list(found.actions.values()))
            if neutral:
                weights = np.maximum(weights - list(neutral.actions.values()), 0)
            rows.append([*(view.features for view in found.views), np.r_[weights, weights**0.5]])
            labels.append(label)
    print(f"{len(labels)} of {count} faces were found")
    return [np.array(column, float) for column in zip(*rows, strict=True)], np.array(labels)


def train_voter(features: Floats, labels: Indices) -> tuple[Voter, Floats]:
    """The voter, and its scores for samples that it was not trained on."""
    # The floor keeps an action that is hardly ever fitted from being magnified.
    mean, spread = features.mean(axis=0), np.maximum(features.std(axis=0), 0.15)
    standard = (features - mean) / spread
    learner = LogisticRegression(C=REGULARITY, max_iter=500)
    scores = cross_val_predict(learner, standard, labels, method="decision_function")
    weights = learner.fit(standard, labels).coef_ / spread
    return (weights, learner.intercept_ - weights @ mean), scores


def calibrate(views: Sequence[Floats], actions: Floats, labels: Indices) -> tuple[Voter, Floats]:
    """The actions' voter, and how much each counts, so that the pooled probabilities are true.

    `views` are the views' scores for samples that they were not trained on.
    """
    (weights, biases), own = train_voter(actions, labels)
    # Every voter has learnt that neutral is common, which must not count four times.
    at_rest = np.eye(len(biases))[0]
    scores = np.array([*views, own, np.broadcast_to(at_rest, own.shape)])

    def surprise(says: Floats) -> float:
        pooled = log_softmax(np.tensordot(says, scores, 1), axis=1)
        return -pooled[np.arange(len(labels)), labels].mean()

    bounds = [*[(0, 3)] * len(views), (0.1, 3), (-3, 3)]
    says = minimize(surprise, np.full(len(scores), 0.3), bounds=bounds).x
    right = np.mean(np.tensordot(says, scores, 1).argmax(axis=1) == labels)
    print(f"the likeliest is right in {right:.1%}; the voters count {says[:-1].round(2)}")
    return (weights, biases + at_rest * says[-1] / says[-2]), says[:-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the ICT model, as ict_face.npz")
    parser.add_argument("--faces", type=int, default=2700)
    parser.add_argument("--output", type=Path, default=MODEL)
    args = parser.parse_args()
    lw.set_threads(1)
    rng, source = np.random.default_rng(0), read_source(args.source)
    shapes = geometry(source, rng)
    model = faces.FaceModel(shapes + silent_voters(len(source.actions)))
    (*angles, actions), labels = measure(rng, source, model, args.faces, paired=False)
    views, scores = zip(*(train_voter(table, labels) for table in angles), strict=True)
    alone, says = calibrate(scores, actions, labels)
    (*angles, changes), labels = measure(rng, source, model, args.faces // 4, paired=True)
    unseen = [
        table @ weights.T + bias for table, (weights, bias) in zip(angles, views, strict=True)
    ]
    paired, paired_says = calibrate(unseen, changes, labels)
    args.output.write_bytes(shapes + voting([*views, alone, paired], [says, paired_says]))


if __name__ == "__main__":
    main()
