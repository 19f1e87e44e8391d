"""Ridge regression and the warped distance, as in the core's ridge.hpp and exemplars.hpp."""

import numpy as np

from limbwise.support.arrays import Floats

_BAND, _STILL, _MODERATE, _POSTURE_WEIGHT = 4, 0.002, 0.06, 0.09
_ROUNDS, _SETTLED = 3, 0.05


def fit_ridge(samples: Floats, shrinkage: float, outputs: Floats) -> Floats:
    """Weights (output, column) from `samples` (sample, column) and `outputs` (output, sample)."""
    products = samples.T @ samples
    ridge = shrinkage * products.diagonal().mean() * np.eye(len(products))
    return np.asarray(np.linalg.solve(products + ridge, samples.T @ outputs.T).T, np.float64)


def _aligned(first: Floats, second: Floats, offset: Floats) -> tuple[Floats, Floats]:
    steps = len(first)
    costs = ((first[:, None] - second - offset) ** 2).sum(axis=2)
    # For each pair of steps, the cheapest path there: its cost, and its pairs. A diagonal move
    # lists its pair twice, so that all paths are equally long.
    best: dict[tuple[int, int], tuple[float, list[tuple[int, int]]]] = {(-1, -1): (0, [])}
    for i in range(steps):
        for j in range(max(i - _BAND, 0), min(i + _BAND + 1, steps)):
            moves = (((i - 1, j - 1), 2), ((i - 1, j), 1), ((i, j - 1), 1))
            best[i, j] = min(
                (best[start][0] + times * costs[i, j], best[start][1] + times * [(i, j)])
                for start, times in moves
                if start in best
            )
    path = np.array(best[steps - 1, steps - 1][1])
    return first[path[:, 0]], second[path[:, 1]]


def warped_distance(first: Floats, second: Floats) -> float:
    """Between two trajectories (step, column) of equal length."""
    offset = (first.min(axis=0) + first.max(axis=0) - second.min(axis=0) - second.max(axis=0)) / 2
    for _ in range(_ROUNDS):
        a, b = _aligned(first, second, offset)
        before, offset = offset, (a - b).mean(axis=0)
        if ((offset - before) ** 2).sum() <= _SETTLED * (a - b).var(axis=0).sum():
            break
    variances = a.var(axis=0).sum() + b.var(axis=0).sum()
    movement = (a - b).var(axis=0).sum() / (variances + _STILL)
    posture = (offset**2).sum() / max(variances, _MODERATE)
    return float(movement + _POSTURE_WEIGHT * posture)
