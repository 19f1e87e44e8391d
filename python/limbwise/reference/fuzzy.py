"""The parts of the fuzzy network. docs/methods/fuzzy.md gives the equations.

Inputs are (sample, input), centres and widths (rule, input), and weights (rule, 1 + input, output).
"""

import numpy as np

from limbwise.support.arrays import Floats


def ebf_layer(inputs: Floats, centres: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """Each rule's share of each sample, and the log of the best firing strength."""
    logs = -0.5 * np.square((inputs[:, None] - centres) / widths).sum(axis=2)
    best = logs.max(axis=1)
    strengths = np.exp(logs - best[:, None])
    return strengths / strengths.sum(axis=1, keepdims=True), best


def regressors(inputs: Floats, centres: Floats, shares: Floats) -> Floats:
    """What the weights multiply: for each rule, its share times 1 and the way from its centre."""
    offsets = inputs[:, None] - centres
    terms = np.concatenate([np.ones((*shares.shape, 1)), offsets], axis=2)
    return (shares[..., None] * terms).reshape(len(inputs), -1)


def predict(inputs: Floats, centres: Floats, widths: Floats, weights: Floats) -> Floats:
    shares, _ = ebf_layer(inputs, centres, widths)
    return regressors(inputs, centres, shares) @ weights.reshape(-1, weights.shape[2])


class OrthogonalLeastSquares:
    """The triangular factor of [regressors, targets], below a ridge that keeps its rank full."""

    def __init__(self, ridge: Floats, columns: Floats, targets: Floats) -> None:
        self.size = len(ridge)
        self.factor = np.diag(np.r_[np.sqrt(ridge), np.zeros(targets.shape[1])])
        self.add(columns, targets)

    def add(self, columns: Floats, targets: Floats) -> None:
        stacked = np.vstack([self.factor, np.hstack([columns, targets])])
        self.factor = np.asarray(np.linalg.qr(stacked, "r"))

    def weights(self) -> Floats:
        size = self.size
        return np.linalg.solve(self.factor[:size, :size], self.factor[:size, size:])

    def residual(self) -> float:
        """The sum of squared errors and the ridge's penalty."""
        return float(np.square(self.factor[self.size :, self.size :]).sum())

    def reductions(self, group: int) -> Floats:
        """How far each group of columns lowers the residual when it is the last to be added."""
        inverse = np.linalg.inv(self.factor[: self.size, : self.size]).reshape(-1, group, self.size)
        weights = self.weights().reshape(len(inverse), group, -1)
        covariances = inverse @ inverse.transpose(0, 2, 1)
        return (weights * np.linalg.solve(covariances, weights)).sum(axis=(1, 2))


def anchor_regressors(inputs: Floats, centres: Floats, widths: Floats) -> tuple[Floats, Floats]:
    """What the weights multiply to give each rule's conclusion less the answer, at its centre and
    then at the sample of which it has the greatest share. Also the tolerance of each such gap."""
    points = np.vstack([centres, inputs[ebf_layer(inputs, centres, widths)[0].argmax(axis=0)]])
    own = np.tile(np.eye(len(centres)), (2, 1)) - ebf_layer(points, centres, widths)[0]
    return regressors(points, centres, own), np.repeat([0.12, 0.25], len(centres))


def candidate_regressors(
    inputs: Floats, centres: Floats, widths: Floats, centre: Floats, width: Floats
) -> Floats:
    """The columns that one more rule would add."""
    shares = ebf_layer(inputs, np.vstack([centres, centre]), np.vstack([widths, width]))[0]
    return regressors(inputs, centre[None], shares[:, -1:])


def independence(inputs: Floats, targets: Floats, noise: float) -> Floats:
    """How much of an independent sample each row is, if none has over 128 neighbours."""
    count = len(inputs)
    if count <= 32:
        return np.ones(count)
    distances = np.linalg.norm(inputs[:, None] - inputs, axis=2)
    nearest, radii, spacing = distances[0], [0.0], 1e-6
    while len(radii) <= 64 and nearest.max() >= 1e-6:
        radii.append(nearest.max())
        nearest = np.minimum(nearest, distances[nearest.argmax()])
    for k in range(16, min(len(radii), count // 2 + 1), 16):
        power = np.log(radii[k // 4] / radii[k]) / np.log(4)
        spacing = max(spacing, radii[k] * (k / count) ** power)

    np.fill_diagonal(distances, np.inf)
    shells = np.digitize(distances / spacing, [1 / 16, 1 / 4, 1 / 2, 1]) == np.c_[:4][..., None]
    counts = shells.sum(axis=2)
    shells[2:, counts[3] > min(4 + count / 40, 64) + 4 * counts[:2].sum(axis=0)] = False
    counts = shells.sum(axis=2)
    variances = (shells * np.square(targets[:, None] - targets).sum(axis=2) / 2).sum(axis=2)
    votes = (1.0 + counts.sum(axis=0)) ** -2
    correlations = 1 - variances @ votes / (noise * counts @ votes + 1e-300)
    weights = 1 / (1 + correlations.clip(0) @ counts)
    if (total := weights.sum()) < 32:
        weights += (1 - weights) * (32 - total) / (count - total)
    return weights


def disturbances(centres: Floats, widths: Floats, weights: Floats, noise: float) -> Floats:
    """E[(g(x + d) - g(x))²] for each rule's term g = firing strength * consequent.

    The inputs x are independent standard normals, and d normal with deviation `noise`.
    """

    def product(first: float, second: float, shared: float) -> Floats:
        """E[g(a) g(b)], where a and b have these variances and covariance in each input."""
        prior = np.array([[first, shared], [shared, second]])
        precision = widths[..., None, None] ** -2
        damping = np.linalg.inv(np.eye(2) + precision * prior)
        means = -centres[..., None] * damping.sum(axis=-1)
        exponent = (0.5 * precision[..., 0] * centres[..., None] * means).sum(axis=(1, 2))
        mass = np.exp(exponent) * np.sqrt(np.linalg.det(damping)).prod(axis=1)
        ends = weights[:, :1] + np.einsum("rie,rio->reo", means, weights[:, 1:])
        spread = np.einsum("ri,rio->r", (damping @ prior)[..., 0, 1], weights[:, 1:] ** 2)
        return mass * (ends.prod(axis=1).sum(axis=1) + spread)

    moved = 1 + noise**2
    return product(moved, moved, moved) - 2 * product(moved, 1, 1) + product(1, 1, 1)
