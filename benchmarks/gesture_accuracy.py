"""Accuracy beside the peers, by examples and by learner; calibration; unknowns; the ablation.

The peers need `pip install aeon dtaidistance`.
"""

import time

import numpy as np

import gesture_sets
import limbwise as lw
from limbwise.gestures.options import STEPS

DRAWS = 3  # of few examples, spread over the splits


def trained(known, seed, **options):
    options = lw.GestureOptions(seed=seed, spotting=False, **options)
    return lw.GestureModel.train(known.clips, known.labels, options)


def limbwise(known, test, seed, **options):
    return trained(known, seed, **options).classify(test.clips).labels


def minirocket(known, test, seed):
    from aeon.classification.convolution_based import MiniRocketClassifier

    peer = MiniRocketClassifier(random_state=seed)
    peer.fit(gesture_sets.for_peers(known.clips), known.labels)
    return peer.predict(gesture_sets.for_peers(test.clips))


def nearest_by_dtw(known, test, seed):
    from dtaidistance import dtw_ndim

    series = gesture_sets.for_peers(test.clips + known.clips).transpose(0, 2, 1).copy()
    count = len(test.clips)
    distances = dtw_ndim.distance_matrix_fast(
        series, block=((0, count), (count, len(series))), compact=True, parallel=False
    )
    return known.labels[np.reshape(distances, (count, -1)).argmin(axis=1)]


def accuracy(method, splits, seed, **options):
    right = [np.mean(method(known, test, seed, **options) == test.labels) for known, test in splits]
    return f"{100 * np.mean(right):.1f}"


def with_few(splits, each, seed):
    rng = np.random.default_rng(seed)
    for draw in range(DRAWS):
        known, test = splits[draw % len(splits)]
        rows = [rng.permutation(np.flatnonzero(known.labels == c)) for c in np.unique(known.labels)]
        yield known[np.concatenate([own[:each] for own in rows])], test


def peers(splits, seed):
    for each in (1, 3, 5, "all"):
        trials = splits if each == "all" else list(with_few(splits, each, seed))
        methods = (limbwise, minirocket, nearest_by_dtw)
        figures = ", ".join(f"{m.__name__} {accuracy(m, trials, seed)}" for m in methods)
        yield f"{each} a class: {figures}"


def learners(splits, seed):
    lw.set_threads(1)
    minirocket(*splits[0], seed)  # compiles it
    trials = [(f"without {w}", limbwise, {"without": w}) for w in ([], ["networks"], ["kernels"])]
    for name, method, options in [*trials, ("MiniRocket", minirocket, {})]:
        start = time.process_time()
        right = accuracy(method, splits, seed, **options)
        yield f"{name}: {right} in {(time.process_time() - start) / len(splits):.2f} s"


def confidence(splits, seed):
    sure, right, accepted, rejected = [], [], [], []
    for known, test in splits:
        found = trained(known, seed).classify(test.clips)
        sure.extend(found.probabilities.max(axis=1))
        right.extend(found.labels == test.labels)
        untaught = np.unique(known.labels)[::3]
        found = trained(known[~np.isin(known.labels, untaught)], seed).classify(test.clips)
        accepted.extend(found.known[~np.isin(test.labels, untaught)])
        rejected.extend(~found.known[np.isin(test.labels, untaught)])
    bins = np.minimum(np.multiply(sure, 10).astype(int), 9)
    error = np.abs(np.bincount(bins, np.subtract(sure, right))).sum() / len(sure)
    yield f"mean confidence {np.mean(sure):.1%}, calibration error {error:.1%}"
    yield f"taught and known {np.mean(accepted):.0%}, untaught and unknown {np.mean(rejected):.0%}"


def ablation(splits, seed):
    """Of the paper's networks alone."""
    for step in STEPS:
        if step != "networks":
            yield f"without {step}: {accuracy(limbwise, splits, seed, without=[step, 'kernels'])}"


def main():
    tables = {table.__name__: table for table in (peers, learners, confidence, ablation)}
    parser = gesture_sets.parser(__doc__)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--sets", nargs="+", choices=gesture_sets.NAMES, default=gesture_sets.NAMES)
    args = parser.parse_args()
    for name in args.sets:
        for row in tables[args.table](
            gesture_sets.splits(args.data, name, args.validate), args.seed
        ):
            print(f"{name}: {row}", flush=True)


if __name__ == "__main__":
    main()
