"""Dynamic time warping, as in the core's search/subsequence_dtw.hpp and warping_path.hpp."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from limbwise._core.search import PAUSE_COST
from limbwise.body.motion import Motion
from limbwise.search.features import Features
from limbwise.support.arrays import Floats

#: The length of a direction, and the weight of every part when all count alike.
UNIT, EVEN_WEIGHT = 127, 4
#: The cost of a warp: 0.02 of a direction's square.
WARP_PENALTY = 323 * EVEN_WEIGHT
#: For each of the ten parts, a foot's speed and an elbow's bend.
IF_LEGS_MOVE = np.array([3, 3, 1, 1, 4, 4, 8, 8, 2, 10, 5, 3])
IF_LEGS_REST = np.array([4, 4, 4, 4, 1, 1, 1, 1, 2, 4, 0, 4])
FOR_A_POSE = np.array([EVEN_WEIGHT] * 10 + [0, 0])
STANDING = np.r_[np.tile([0, -UNIT, 0], 8), 0, UNIT, np.zeros(8)]
#: Each step of the query whose number is a multiple of this must advance.
MAX_COMPRESSION = 4
#: Steps between the ends of two matches, at least.
MIN_SEPARATION = 8


def search_steps(motion: Motion) -> Floats:
    """The descriptors of an unbroken motion: (step, 34) whole numbers, first three a part."""
    steps = Features.of(motion).steps.view(np.int8)
    return steps[steps[:, 34] == 0, :34].astype(np.float64)


def weights_of(query: Floats) -> tuple[Floats, NDArray[np.float32]]:
    """Those of the dimensions, zero where the query is NaN, and of its steps."""
    restless = (np.nansum(query[:, 12:24].var(axis=0)) / 4 / (0.015 * UNIT**2)) ** 2
    blend = np.rint((IF_LEGS_REST + restless * IF_LEGS_MOVE) / (1 + restless))
    chosen = np.repeat(blend if len(query) > 1 else FOR_A_POSE, [3] * 10 + [2, 2])
    weights = np.where(np.isnan(query[0]), 0.0, chosen)
    telling = np.nan_to_num(np.square(query - STANDING)) @ weights + 0.1 * EVEN_WEIGHT * UNIT**2
    return weights, ((1 + restless * telling / telling.mean()) / (1 + restless)).astype(np.float32)


def subsequence_dtw(query: Floats, series: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """For each step of `series`, the least cost of an alignment that ends there, and its start.

    From one step of the query to the next, the series advances by one step, or, at a penalty, by
    none or two. Every `MAX_COMPRESSION`th must advance, so the cost is infinite for the earliest
    ends. Dimensions that are NaN in the query are not compared. Sums are rounded as the core's are.
    """
    weights, step_weights = weights_of(query)
    steps = np.arange(len(series))
    distances = (
        weight * (np.square(series - row) @ weights).astype(np.float32)
        for row, weight in zip(np.nan_to_num(query), step_weights, strict=True)
    )
    cost, start = next(distances), steps
    for number, distance in enumerate(distances, 1):
        padded = np.pad(cost, (2, 0), constant_values=np.inf)
        stay = cost if number % MAX_COMPRESSION else np.full_like(cost, np.inf)
        step, skip = padded[1:-1], padded[:-2]
        warp = np.minimum(stay, skip) + WARP_PENALTY
        advance = np.where(warp < step, 2 * (skip < stay), 1)
        cost, start = np.minimum(warp, step) + distance, start[steps - advance]
    return cost.astype(np.float64), start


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
