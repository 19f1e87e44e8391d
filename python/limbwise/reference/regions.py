"""Over-segmentation, and the chain-graph paper's region merging (Algorithm 2)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise.segmentation.regions import BORDER, Labels, RegionGraph, RegionOptions, Regions
from limbwise.support.arrays import Floats

_BAND = 64  # Pieces end at every 64th row.


def _pooled(borders: NDArray[np.void], labels: Labels) -> NDArray[np.void]:
    """One border for each pair of different labels, in order."""
    ends = np.sort([labels[borders["a"]], labels[borders["b"]]], axis=0).astype(np.int64)
    apart = ends[0] != ends[1]
    pairs, which = np.unique(ends[0, apart] << 32 | ends[1, apart], return_inverse=True)
    pooled = np.zeros(len(pairs), BORDER)
    pooled["a"], pooled["b"] = pairs >> 32, pairs & 0xFFFFFFFF
    for name in ("length", "contrast"):
        np.add.at(pooled[name], which, borders[name][apart])
    return pooled


def _joined(graph: RegionGraph, parents: NDArray[np.intp]) -> Regions:
    """Makes one region of all that lead to one root."""
    while (parents[parents] != parents).any():
        parents = parents[parents]
    roots, inverse = np.unique(parents, return_inverse=True)
    labels, moments = inverse.astype(np.int32), np.zeros((len(roots), graph.moments.shape[1]))
    np.add.at(moments, labels, graph.moments)
    return Regions(labels, RegionGraph(moments, _pooled(graph.borders, labels), graph.channels))


def oversegment(image: ArrayLike, options: RegionOptions | None = None) -> Regions:
    """Each pixel joins the most similar of its smoother neighbours, unless that is across an edge.

    A bowl in each cell of a grid is added to the roughness, so that flat parts divide too.
    """
    options = options or RegionOptions()
    values, tolerance = np.atleast_3d(np.asarray(image, np.float32)), np.float32(options.tolerance)
    height, width, channels = values.shape
    steps = np.full((4, height, width), np.inf, np.float32)
    up, left, right, down = steps
    left[:, 1:] = right[:, :-1] = np.abs(np.diff(values, axis=1)).max(axis=2)
    up[1:] = down[:-1] = np.abs(np.diff(values, axis=0)).max(axis=2)
    up[::_BAND] = down[_BAND - 1 :: _BAND] = np.inf

    rows, columns = np.indices((height, width))
    bowl = np.abs(np.array([columns, rows]) % options.spacing - options.spacing // 2)
    parts = [*np.nan_to_num([left, right, up, down], posinf=0), *tolerance * bowl.astype("f4")]
    heights = np.sum(parts, axis=0)
    around = np.pad(heights, 1)
    lower = [
        around[:-2, 1:-1] <= heights,
        around[1:-1, :-2] <= heights,
        around[1:-1, 2:] < heights,
        around[2:, 1:-1] < heights,
    ]
    open_steps = np.where(lower & (steps < 2 * steps.min(axis=0) + tolerance), steps, np.inf)
    offsets = np.array([-width, -1, 1, width])[open_steps.argmin(axis=0)]
    index = rows * width + columns
    parents = index + offsets * np.isfinite(open_steps.min(axis=0))

    neighbours = [(index[:, :-1], index[:, 1:]), (index[:-1], index[1:])]
    pairs = np.concatenate([np.stack(pair, axis=-1).reshape(-1, 2) for pair in neighbours])
    pieces = _joined(RegionGraph.from_values(values.reshape(-1, channels), pairs), parents.ravel())
    return Regions(pieces.labels.reshape(height, width), pieces.graph)


def merge_cost(a: Floats, b: Floats, contrast: Floats, options: RegionOptions) -> Floats:
    """log(eta) / log(lambda) for regions with moments `a` and `b`. Up to 1, they merge."""
    area_a, area_b = a[..., 0], b[..., 0]
    mean_a, mean_b = a[..., 1:-1] / a[..., :1], b[..., 1:-1] / b[..., :1]
    scatter = a[..., -1] - area_a * (mean_a**2).sum(-1) + b[..., -1] - area_b * (mean_b**2).sum(-1)
    variance = options.tolerance**2 + np.maximum(scatter, 0) / (area_a + area_b)
    inflation = 1 + options.small_area * (1 / area_a + 1 / area_b)
    log_eta = -((mean_a - mean_b) ** 2).sum(-1) / (2 * variance * inflation)
    return log_eta * contrast / -options.tolerance


def _sweep(graph: RegionGraph, limit: float, options: RegionOptions) -> Regions:
    """Visits the borders from the cheapest, pricing each with its regions as they are by then."""
    moments, parents = graph.moments.copy(), np.arange(len(graph))
    firsts, seconds = graph.borders["a"], graph.borders["b"]
    contrasts = (graph.borders["contrast"] / graph.borders["length"]).astype(float)
    costs = merge_cost(moments[firsts], moments[seconds], contrasts, options)
    ranks = np.abs(costs).astype(np.float32).view(np.uint32) >> 20  # eight to each doubling

    def root(region: int) -> int:
        while parents[region] != region:
            parents[region] = region = parents[parents[region]]
        return region

    order = np.argsort(ranks, kind="stable")
    for border in order[costs[order] <= limit]:
        a, b = sorted((root(firsts[border]), root(seconds[border])))
        if a != b and merge_cost(moments[a], moments[b], contrasts[border], options) <= limit:
            moments[a] += moments[b]
            parents[b] = a
    return _joined(graph, parents)


def merge_regions(graph: RegionGraph, options: RegionOptions | None = None) -> Regions:
    """Sweeps under a limit that rises to 1, and then until nothing more merges."""
    merged, limit = _joined(graph, np.arange(len(graph))), 1 / 64
    while True:
        swept = _sweep(merged.graph, limit, options or RegionOptions())
        if limit == 1 and len(swept.graph) == len(merged.graph):
            return merged
        merged, limit = Regions(swept.labels[merged.labels], swept.graph), min(4 * limit, 1)
