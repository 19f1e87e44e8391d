"""Builds the compact face model from the ICT model, and trains its voters on simulated scans."""

import argparse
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
from face_source import FaceSource, Floats, Indices, read_source
from limbwise._core import faces
from limbwise.faces.analysis import MODEL, analyze_with

REGULARITY = 0.05


def silent_voters(actions: int) -> bytes:
    widths = [faces.ANGULAR_FEATURES] * len(faces.VIEW_YAWS) + [2 * actions]
    count = len(faces.EXPRESSIONS)
    return voting([(np.zeros((count, width)), np.zeros(count)) for width in widths], np.ones(4))


def measure(
    rng: Generator, source: FaceSource, model: faces.FaceModel, count: int
) -> tuple[list[Floats], Indices]:
    """Each voter's features, as the product finds them in scans, and the true expressions."""
    rows, labels = [], []
    for label in np.arange(count) % len(faces.EXPRESSIONS):
        actions = source.random_actions(rng, faces.EXPRESSIONS[label])
        shape = source.pull(source.random_person(rng, foreign=rng.random() < 0.7), actions)
        sitting = scan_face(rng, source, shape, KINDS[rng.integers(len(KINDS))])
        with suppress(lw.InputError):
            found = analyze_with(model, sitting.scan)
            weights = np.array(list(found.actions.values()))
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


def weigh(scores: Floats, labels: Indices) -> Floats:
    """How much each voter counts, so that the pooled probabilities are as true as can be."""

    def surprise(says: Floats) -> float:
        pooled = log_softmax(np.tensordot(says, scores, 1), axis=1)
        return -pooled[np.arange(len(labels)), labels].mean()

    return minimize(surprise, np.full(len(scores), 0.3), bounds=[(0, 3)] * len(scores)).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the ICT model, as ict_face.npz")
    parser.add_argument("--faces", type=int, default=3500)
    parser.add_argument("--output", type=Path, default=MODEL)
    args = parser.parse_args()
    lw.set_threads(1)
    rng, source = np.random.default_rng(0), read_source(args.source)
    shapes = geometry(source, rng)
    model = faces.FaceModel(shapes + silent_voters(len(source.actions)))
    features, labels = measure(rng, source, model, args.faces)
    voters, scores = zip(*(train_voter(table, labels) for table in features), strict=True)
    says = weigh(np.array(scores), labels)
    for name, say, score in zip((*faces.VIEW_YAWS, "actions"), says, scores, strict=True):
        print(f"{name}: {np.mean(score.argmax(axis=1) == labels):.1%} right, counts {say:.2f}")
    pooled = np.tensordot(says, np.array(scores), 1)
    print(f"together: {np.mean(pooled.argmax(axis=1) == labels):.1%} right")
    args.output.write_bytes(shapes + voting(voters, says))


if __name__ == "__main__":
    main()
