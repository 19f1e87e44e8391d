"""The DRFNN's online learning for squared error, without refinement."""

from copy import copy

import numpy as np

from limbwise.reference.fuzzy import (
    OrthogonalLeastSquares,
    anchor_regressors,
    candidate_regressors,
    disturbances,
    ebf_layer,
    independence,
    predict,
    regressors,
)
from limbwise.support.arrays import Floats

RIDGE = (0.01, 0.05)  # on constants and slopes
_WIDTHS = (0.01, 100)


class OnlineDRFNN:
    """Learns as `DRFNNRegressor.partial_fit` does, for as long as its memory holds every sample.

    After the first sample, every column must vary, and the target must not drift.
    """

    least_squares: OrthogonalLeastSquares

    def __init__(self, inputs: int, outputs: int, max_rules: int = 20) -> None:
        self.max_rules, self.terms = max_rules, inputs + 1
        self.background = max(0.4 * np.sqrt(inputs), 1.0)
        self.centres, self.widths = np.zeros((1, inputs)), np.full((1, inputs), self.background)
        self.weights = np.zeros((1, self.terms, outputs))
        self.rows: list[Floats] = []
        self.means, self.scales = np.zeros(inputs + outputs), np.ones(inputs + outputs)
        self.error = self.coverage = 0.0
        self.novel: list[tuple[float, Floats]] = []
        self.next_review = 1

    def _standard(self, rows: Floats) -> list[Floats]:
        """Inputs and targets."""
        scales = np.where(self.scales > 0, self.scales, np.inf)
        return np.hsplit((rows - self.means) / scales, [self.terms - 1])

    def predict(self, inputs: Floats) -> Floats:
        count, rows = self.terms - 1, np.array(self.rows)
        x = self._standard(np.pad(inputs, [(0, 0), (0, rows.shape[1] - count)]))[0]
        outputs = predict(x, self.centres, self.widths, self.weights)
        outputs = outputs * self.scales[count:] + self.means[count:]
        least, most = rows[:, count:].min(axis=0), rows[:, count:].max(axis=0)
        margin = (most - least) / 4 if len(self.centres) > 1 else np.inf
        return outputs.clip(least - margin, most + margin)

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
            self.novel.append((ratio / 2 if covered else ratio, row))
        root = np.sqrt(np.clip(ratio**2, 0.5, 2) * self.independence[-32:].mean())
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

    def _rescale(self, rows: Floats) -> None:
        """To the rows' means and deviations, in which copies count once."""
        count, deviations = self.terms - 1, np.where(rows.std(axis=0) > 0, rows.std(axis=0), 1)
        errors = (rows[:, count:] - self.predict(rows[:, :count])) / deviations[count:]
        x, y = np.hsplit((rows - rows.mean(axis=0)) / deviations, [count])
        self.independence = independence(x, y, np.square(errors).sum() / len(rows))
        means = np.average(rows, axis=0, weights=self.independence)
        scales = np.sqrt(np.average((rows - means) ** 2, axis=0, weights=self.independence))
        if len(self.centres) == 1:
            self.centres[:], self.widths[:] = 0, self.background
        else:
            self.centres = self.centres * self.scales[:count] + (self.means - means)[:count]
            self.centres /= scales[:count]
            self.widths = (self.widths * (self.scales / scales)[:count]).clip(*_WIDTHS)
        self.means, self.scales = means, scales

    def _review(self) -> None:
        rows, before = np.array(self.rows), len(self.centres)
        self._rescale(rows)
        most = np.clip(round(self.independence.sum()) // 2 // self.terms, 1, self.max_rules)
        self._refit(rows)
        if self.novel and most > 1:
            self._grow(rows, most)
        while (weakest := self._weakest(rows, most, before)) is not None:
            self.centres = np.delete(self.centres, weakest, axis=0)
            self.widths = np.delete(self.widths, weakest, axis=0)
            self._refit(rows)
            if len(self.centres) <= most:
                break
        if len(self.centres) > 1:
            self._narrow_gaps(rows)
        self.novel = []
        pause = len(rows) // (6 if len(self.centres) == before else 16)
        self.next_review = len(rows) + max(pause, min(len(rows), 8))

    def _grow(self, rows: Floats, most: int) -> None:
        inputs, candidates = self._standard(rows)[0], []
        for _, row in sorted(self.novel, key=lambda own: -own[0])[:4]:
            x = self._standard(row[None])[0][0]
            distance = np.linalg.norm(self.centres - x, axis=1).min()
            nearest = self.centres[np.abs(self.centres - x).argmin(axis=0), np.arange(len(x))]
            centre = np.where(np.abs(nearest - x) < 0.05, nearest, x)
            for overlap in (0.6, 0.3):
                width = np.full(len(x), overlap * distance).clip(0.1, _WIDTHS[1])
                columns = candidate_regressors(inputs, self.centres, self.widths, centre, width)
                left = self._fitted(rows, self.centres, self.widths, columns).residual()
                candidates.append((self.least_squares.residual() - left, centre, width))
        gain, centre, width = max(candidates, key=lambda own: own[0])
        weakest = self.of_rules.min() if len(self.centres) >= most else 0
        if gain >= 0.3 * max(self._significant(), weakest):
            self.centres = np.vstack([self.centres, centre])
            self.widths = np.vstack([self.widths, width])
            self._refit(rows)

    def _narrow_gaps(self, rows: Floats) -> None:
        inputs, outputs = self._standard(rows)[0], self.weights.shape[2]
        columns, tolerances = anchor_regressors(inputs, self.centres, self.widths)
        residual, values = self.least_squares.residual(), self.independence.sum() * outputs
        for price in (10, 2, 0.4, 0.08):
            trial, roots = copy(self.least_squares), np.sqrt(price * residual / values) / tolerances
            trial.add(roots[:, None] * columns, np.zeros((len(columns), outputs)))
            if trial.residual() <= 1.5 * residual + 0.002 * values:
                self.least_squares = trial
                self.weights = trial.weights().reshape(self.weights.shape)
                return

    def _fitted(
        self, rows: Floats, centres: Floats, widths: Floats, *further: Floats
    ) -> OrthogonalLeastSquares:
        (x, y), roots = self._standard(rows), np.sqrt(self.independence)[:, None]
        ridge = np.tile(np.repeat(RIDGE, [1, self.terms - 1]), len(centres) + len(further))
        columns = np.hstack([regressors(x, centres, ebf_layer(x, centres, widths)[0]), *further])
        return OrthogonalLeastSquares(ridge, roots * columns, roots * y)

    def _significant(self) -> float:
        freedom = max(self.independence.sum() - len(self.centres) * self.terms // 2, 1)
        return (2 * self.terms + 4) * max(self.least_squares.residual() / freedom, 1e-12)

    def _refit(self, rows: Floats) -> None:
        count, self.least_squares = len(self.centres), self._fitted(rows, self.centres, self.widths)
        self.weights = self.least_squares.weights().reshape(count, self.terms, -1)
        self.of_rules = self.least_squares.reductions(self.terms)
        self.of_terms = self.least_squares.reductions(1).reshape(count, -1)

    def _weakest(self, rows: Floats, most: int, newcomer: int) -> int | None:
        count, residual = len(self.centres), self.least_squares.residual()
        significant = self._significant()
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
