"""The DRFNN's online learning for squared error, without refinement."""

import numpy as np

from limbwise.reference.fuzzy import (
    OrthogonalLeastSquares,
    disturbances,
    ebf_layer,
    predict,
    regressors,
)
from limbwise.support.arrays import Floats

RIDGE = (0.01, 0.05)  # on constants and slopes
_WIDTHS = (0.01, 100)


class OnlineDRFNN:
    """Learns as `DRFNNRegressor.partial_fit` does, for as long as its memory holds every sample.

    After the first sample, every column must vary.
    """

    def __init__(self, inputs: int, outputs: int, max_rules: int = 20) -> None:
        self.max_rules, self.terms = max_rules, inputs + 1
        self.centres, self.widths = np.zeros((1, inputs)), np.full((1, inputs), 3.0)
        self.weights = np.zeros((1, self.terms, outputs))
        self.rows: list[Floats] = []
        self.means, self.scales = np.zeros(inputs + outputs), np.ones(inputs + outputs)
        self.error = self.coverage = self.surprise = 0.0
        self.next_review = 1

    def _standard(self, rows: Floats) -> list[Floats]:
        """Inputs and targets."""
        scales = np.where(self.scales > 0, self.scales, np.inf)
        return np.hsplit((rows - self.means) / scales, [self.terms - 1])

    def predict(self, inputs: Floats) -> Floats:
        count = self.terms - 1
        inputs = (inputs - self.means[:count]) / self.scales[:count]
        outputs = predict(inputs, self.centres, self.widths, self.weights)
        return outputs * self.scales[count:] + self.means[count:]

    def learn(self, inputs: Floats, targets: Floats) -> None:
        for row in np.hstack([inputs, targets]):
            if self.rows:
                self._update(row)
            self.rows.append(row)
            if len(self.rows) >= self.next_review:
                self._review()

    def _update(self, row: Floats) -> None:
        x, y = self._standard(row[None])
        shares, best = ebf_layer(x, self.centres, self.widths)
        columns = regressors(x, self.centres, shares)
        output = (columns @ self.weights.reshape(columns.size, -1))[0]
        error, coverage = y[0] - output, np.exp(best[0])

        rate = 1 / min(len(self.rows), 64)
        self.error += rate * (float(np.linalg.norm(error)) - self.error)
        self.coverage += rate * (coverage - self.coverage)
        ratio = float(np.linalg.norm(error)) / (self.error + 1e-9)
        if ratio > 1:
            covered = coverage >= self.coverage
            if covered:
                self._modify(x[0], shares[0], output, error)
            if (surprise := ratio / 2 if covered else ratio) > self.surprise:
                self.surprise, self.candidate = surprise, row
        root = np.sqrt(np.clip(ratio**2, 0.5, 2))
        self.least_squares.add(root * columns, root * y)
        self.weights = self.least_squares.weights().reshape(self.weights.shape)

    def _modify(self, x: Floats, shares: Floats, output: Floats, error: Floats) -> None:
        j = np.argmax(shares * self.of_rules)
        i = np.argmax(self.of_terms[j, 1:])
        lever = shares[j] * (np.r_[1, x - self.centres[j]] @ self.weights[j] - output)
        offsets = (x - self.centres[j]) / self.widths[j]
        slope = lever @ lever * (np.sum(offsets**4) + offsets[i] ** 2)
        step = min(0.3, 30 / len(self.rows)) * lever @ error / (slope + error @ error)
        self.centres[j, i] += self.widths[j, i] * np.clip(step * offsets[i], -0.05, 0.05)
        self.widths[j] *= np.exp(np.clip(step * offsets**2, -0.05, 0.05))
        self.widths[j] = self.widths[j].clip(*_WIDTHS)

    def _review(self) -> None:
        rows, count = np.array(self.rows), self.terms - 1
        means, scales = rows.mean(axis=0), rows.std(axis=0)
        if len(self.centres) == 1:
            self.centres[:], self.widths[:] = 0, 3
        else:
            self.centres = self.centres * self.scales[:count] + (self.means - means)[:count]
            self.centres /= scales[:count]
            self.widths = (self.widths * (self.scales / scales)[:count]).clip(*_WIDTHS)
        self.means, self.scales = means, scales

        before, most = len(self.centres), np.clip(len(rows) // 2 // self.terms, 1, self.max_rules)
        if self.surprise and most > 1:
            self._grow(self._standard(self.candidate[None])[0][0])
        self._refit(rows)
        while (weakest := self._weakest(rows, most, before)) is not None:
            self.centres = np.delete(self.centres, weakest, axis=0)
            self.widths = np.delete(self.widths, weakest, axis=0)
            self._refit(rows)
            if len(self.centres) <= most:
                break
        self.surprise = 0
        pause = len(rows) // (6 if len(self.centres) == before else 16)
        self.next_review = len(rows) + max(pause, min(len(rows), 8))

    def _grow(self, x: Floats) -> None:
        width = max(0.6 * np.linalg.norm(self.centres - x, axis=1).min(), 0.1)
        nearest = self.centres[np.abs(self.centres - x).argmin(axis=0), np.arange(len(x))]
        self.centres = np.vstack([self.centres, np.where(np.abs(nearest - x) < 0.05, nearest, x)])
        self.widths = np.vstack([self.widths, np.full(len(x), width).clip(*_WIDTHS)])

    def _fitted(self, rows: Floats, centres: Floats, widths: Floats) -> OrthogonalLeastSquares:
        x, y = self._standard(rows)
        ridge = np.tile(np.repeat(RIDGE, [1, self.terms - 1]), len(centres))
        return OrthogonalLeastSquares(
            ridge, regressors(x, centres, ebf_layer(x, centres, widths)[0]), y
        )

    def _refit(self, rows: Floats) -> None:
        count, self.least_squares = len(self.centres), self._fitted(rows, self.centres, self.widths)
        self.weights = self.least_squares.weights().reshape(count, self.terms, -1)
        self.of_rules = self.least_squares.reductions(self.terms)
        self.of_terms = self.least_squares.reductions(1).reshape(count, -1)

    def _weakest(self, rows: Floats, most: int, newcomer: int) -> int | None:
        count, residual = len(self.centres), self.least_squares.residual()
        freedom = max(len(rows) - count * self.terms // 2, 1)
        significant = 2 * self.terms * max(residual / freedom, 1e-12)
        idle, forced = self.of_rules < significant, count > most
        if count == 1 or not (forced or idle.any()):
            return None
        disturbed = disturbances(self.centres, self.widths, self.weights, 0.1)
        rule = int((np.where(idle, disturbed, np.inf) if idle.any() else self.of_rules).argmin())
        if rule == newcomer:
            return rule
        gain = self.of_rules[newcomer] if newcomer < count else 0
        others = np.delete(self.centres, rule, axis=0), np.delete(self.widths, rule, axis=0)
        if self._fitted(rows, *others).residual() - residual <= max(significant, gain * forced):
            return rule
        return newcomer if newcomer < count and (forced or gain < significant) else None
