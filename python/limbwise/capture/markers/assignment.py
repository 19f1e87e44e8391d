"""The cheapest way to give each row a column of its own (Jonker and Volgenant, 1987)."""

import numpy as np
from numpy.typing import NDArray

from limbwise.support.arrays import Floats


def linear_assignment(costs: Floats) -> NDArray[np.intp]:
    """A column for each row. Costs are finite, and there are no fewer columns than rows."""
    # Most rows simply get their best column. Each of the others then finds the shortest chain of
    # exchanges that ends in a free one, by costs less prices, which are never negative.
    row_prices, column_prices = costs.min(axis=1), np.zeros(costs.shape[1])
    columns, owners = costs.argmin(axis=1), np.full(costs.shape[1], -1)
    owners[columns] = np.arange(len(costs))
    for start in np.flatnonzero(owners[columns] != np.arange(len(costs))):
        distances, sources = np.full(len(owners), np.inf), np.zeros(len(owners), np.intp)
        settled = np.zeros(len(owners), bool)
        row, reached = start, 0.0
        while row >= 0:
            onwards = reached + costs[row] - row_prices[row] - column_prices
            nearer = (onwards < distances) & ~settled
            distances[nearer], sources[nearer] = onwards[nearer], row
            column = np.where(settled, np.inf, distances).argmin()
            row, reached, settled[column] = owners[column], distances[column], True
        settled[column] = False
        row_prices[start] += reached
        row_prices[owners[settled]] += reached - distances[settled]
        column_prices[settled] -= reached - distances[settled]
        while row != start:
            row = owners[column] = sources[column]
            columns[row], column = column, columns[row]
    return columns
