"""Dynamic time warping, as in the core's search/subsequence_dtw.hpp and warping_path.hpp."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from limbwise._core.search import PAUSE_COST
from limbwise.body.motion import Motion
from limbwise.search.features import Features
from limbwise.support.arrays import Floats

#: The length of a direction, and the cost of a warp: 0.02 of its square.
UNIT, WARP_PENALTY = 127, 323
#: Each step of the query whose number is a multiple of this must advance.
MAX_COMPRESSION = 4
#: Steps between the ends of two matches, at least.
MIN_SEPARATION = 8


def search_steps(motion: Motion) -> Floats:
    """The descriptors of an unbroken motion: (step, 30) whole numbers, three for each part."""
    steps = Features.of(motion).steps.view(np.int8)
    return steps[steps[:, 30] == 0, :30].astype(np.float64)


def subsequence_dtw(query: Floats, series: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """For each step of `series`, the least cost of an alignment that ends there, and its start.

    From one step of the query to the next, the series advances by one step, or, at a penalty, by
    none or two. Every `MAX_COMPRESSION`th must advance, so the cost is infinite for the earliest
    ends. Dimensions that are NaN in the query are not compared.
    """
    compared = ~np.isnan(query[0])
    query, series = query[:, compared], series[:, compared]
    steps = np.arange(len(series))
    cost, start = np.square(series - query[0]).sum(axis=1), steps
    for number, row in enumerate(query[1:], 1):
        padded = np.r_[np.inf, np.inf, cost]
        stay = cost + (WARP_PENALTY if number % MAX_COMPRESSION else np.inf)
        choices = np.array([padded[1:-1], stay, padded[:-2] + WARP_PENALTY])
        advance = np.array([1, 0, 2])[choices.argmin(axis=0)]
        cost, start = (
            choices.min(axis=0) + np.square(series - row).sum(axis=1),
            start[steps - advance],
        )
    return cost, start


def best_matches(
    queries: Sequence[Floats], clips: Sequence[Floats], k: int
) -> list[tuple[float, int, int, int]]:
    """(cost, clip, start, end) of the `k` best alignments of any query that do not overlap."""
    ends = [
        (float(cost), clip, end, side, int(start))
        for side, query in enumerate(queries)
        for clip, series in enumerate(clips)
        for end, (cost, start) in enumerate(zip(*subsequence_dtw(query, series), strict=True))
    ]
    kept: list[tuple[float, int, int, int]] = []
    taken = [np.zeros(len(series), bool) for series in clips]
    for cost, clip, end, _, start in sorted(ends):
        if len(kept) == k or cost == np.inf:
            break
        claim = slice(max(min(start, end + 1 - MIN_SEPARATION), 0), end + 1)
        if not taken[clip][claim].any():
            taken[clip][claim] = True
            kept.append((cost, clip, start, end))
    return kept


def warping_cost(a: Floats, b: Floats, within: bool = False) -> float:
    """That of the cheapest path through the rows of both, or through `a` and a stretch of `b`."""
    table = np.full((len(a) + 1, len(b) + 1), np.inf)
    table[0, : None if within else 1] = 0
    for i, j in np.ndindex(len(a), len(b)):
        paused = min(table[i, j + 1], table[i + 1, j]) + PAUSE_COST
        table[i + 1, j + 1] = np.square(a[i] - b[j]).sum() + min(table[i, j], paused)
    return float(table[-1].min() if within else table[-1, -1])
