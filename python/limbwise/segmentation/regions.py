"""Over-segmentation of one image, and region merging on any adjacency graph."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError
from limbwise._core import support as core
from limbwise.support.arrays import Floats, floats
from limbwise.support.checks import check_type

Labels = NDArray[np.int32]

#: Two regions, the length of their border, and the step across it summed over that length.
BORDER = np.dtype([("a", "i4"), ("b", "i4"), ("length", "f4"), ("contrast", "f4")])


@dataclass(frozen=True, kw_only=True)
class RegionOptions:
    """Dividing and merging."""

    #: A difference that means nothing, in the values' own unit. The default suits 8-bit pictures.
    tolerance: float = core.REGION_OPTIONS["tolerance"]
    #: Regions smaller than this merge more easily.
    small_area: float = core.REGION_OPTIONS["small_area"]
    #: The side of a piece where the image is flat, in pixels.
    spacing: int = core.REGION_OPTIONS["spacing"]

    def __post_init__(self) -> None:
        core.REGION_OPTIONS.check(vars(self))


@dataclass(frozen=True, eq=False)
class RegionGraph:
    """Regions, and the borders between those that touch. `from_values` makes one of anything."""

    #: For each region: its area, four channels' sums, and the sum of all their squares.
    moments: Floats
    #: Records with the fields of `BORDER`.
    borders: NDArray[np.void]
    channels: int

    @classmethod
    def from_values(
        cls,
        values: ArrayLike,
        pairs: ArrayLike,
        areas: ArrayLike | None = None,
        lengths: ArrayLike | None = None,
    ) -> Self:
        """Returns a graph of uniform regions, such as a mesh's triangles.

        Parameters
        ----------
        values
            (regions,) or (regions, channels), with at most 4 channels.
        pairs
            (borders, 2): the regions that touch. A border's contrast is their largest difference.
        areas, lengths
            Of each region and each border; 1 by default.
        """
        array = _numbers(values, "values")
        table = floats(array[:, None] if array.ndim == 1 else array, "values", ("n", "channels"))
        count, channels = table.shape
        if not 1 <= channels <= core.MOST_CHANNELS:
            raise InputError(f"values must have 1 to {core.MOST_CHANNELS} channels, not {channels}")
        ends = _numbers(pairs, "pairs")
        ends = floats(ends if ends.size else np.empty((0, 2)), "pairs", ("borders", 2))
        if not ((ends >= 0) & (ends < count) & (ends % 1 == 0)).all():
            raise InputError(f"pairs must be whole numbers from 0 to {count - 1}")
        weights = np.ones(count) if areas is None else floats(areas, "areas", (count,))
        moments = np.zeros((count, core.MOST_CHANNELS + 2))
        moments[:, 0], moments[:, -1] = 1, (table**2).sum(axis=1)
        moments[:, 1 : 1 + channels] = table
        borders = np.empty(len(ends), BORDER)
        borders["a"], borders["b"] = ends.T
        borders["length"] = 1 if lengths is None else floats(lengths, "lengths", (len(ends),))
        steps = np.abs(table[borders["a"]] - table[borders["b"]]).max(axis=1)
        borders["contrast"] = borders["length"] * steps
        return cls(moments * weights[:, None], borders, channels)

    def __len__(self) -> int:
        return len(self.moments)

    @property
    def areas(self) -> Floats:
        """(regions,)."""
        return self.moments[:, 0]

    @property
    def means(self) -> Floats:
        """(regions, channels)."""
        return self.moments[:, 1 : 1 + self.channels] / self.moments[:, :1]


@dataclass(frozen=True, eq=False)
class Regions:
    """Pixels, or the regions of a finer graph, divided into the regions of `graph`."""

    #: Each one's region, from 0; -1 for a pixel that was left out.
    labels: Labels
    graph: RegionGraph


def as_array(values: ArrayLike, name: str) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"{name} is not an array: its rows differ in length") from None


def _numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    if (array := as_array(values, name)).dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def _checked(options: RegionOptions | None) -> RegionOptions:
    check_type("options", options, RegionOptions | None, "RegionOptions")
    return options or RegionOptions()


def _divide(
    image: ArrayLike, valid: ArrayLike | None, given: RegionOptions | None, merged: bool
) -> Regions:
    array, options = _numbers(image, "image"), _checked(given)
    if array.ndim not in (2, 3) or np.atleast_3d(array).shape[2] > core.MOST_CHANNELS:
        raise InputError(
            f"image has shape {array.shape}, expected (height, width) or (height, width, 1 to 4)"
        )
    if array.shape[0] * array.shape[1] > core.MOST_PIXELS:
        raise InputError("the image has over 8192x8192 pixels")
    if given is None and array.dtype != np.uint8:
        raise InputError(
            f"the default tolerance suits uint8, not {array.dtype}: give "
            "RegionOptions(tolerance=...) in the image's own unit, such as 0.05 for values to 1"
        )
    mask = None if valid is None else _numbers(valid, "valid") != 0
    values = np.atleast_3d(array)
    labels, moments, borders = core.divide(values, mask, vars(options), merged)
    graph = RegionGraph(moments, borders.reshape(-1).view(BORDER), values.shape[2])
    return Regions(labels.reshape(array.shape[:2]), graph)


def oversegment(
    image: ArrayLike, options: RegionOptions | None = None, *, valid: ArrayLike | None = None
) -> Regions:
    """Returns `Regions` with labels (height, width): connected pieces that straddle no edge.

    Parameters
    ----------
    image
        (height, width) or (height, width, 1 to 4). Unless it is uint8, `options` are needed.
    valid
        (height, width), false for pixels to leave out. Those may be NaN.
    """
    return _divide(image, valid, options, merged=False)


def segment_image(
    image: ArrayLike, options: RegionOptions | None = None, *, valid: ArrayLike | None = None
) -> Regions:
    """`oversegment`, then `merge_regions`. Returns `Regions` with labels (height, width)."""
    return _divide(image, valid, options, merged=True)


def merge_regions(graph: RegionGraph, options: RegionOptions | None = None) -> Regions:
    """Merges neighbours, best first, while their border's edge evidence is at most the likelihood
    that they are one region. Returns `Regions` with a label for each region of `graph`."""
    if not isinstance(graph, RegionGraph) or getattr(graph.borders, "dtype", None) != BORDER:
        raise InputError("graph must come from oversegment(...).graph or RegionGraph.from_values")
    options = _checked(options)
    records = np.ascontiguousarray(graph.borders).view(np.uint8).reshape(-1, BORDER.itemsize)
    labels, moments, borders = core.merge(graph.moments, records, vars(options))
    return Regions(labels, RegionGraph(moments, borders.reshape(-1).view(BORDER), graph.channels))
