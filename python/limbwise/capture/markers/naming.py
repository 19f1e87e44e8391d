"""Naming the markers of a person who stands facing the camera, arms down."""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from limbwise.body import mannequin
from limbwise.capture.markers.assignment import linear_assignment
from limbwise.capture.markers.blobs import Blobs
from limbwise.support.arrays import Floats

_MAX_BLOBS = 60
_TOLERANCE = 0.12  # metres by which people's markers differ from the template's
_TOLERANCE_FACTORS = {"elbow": 1.4, "wrist": 2.0, "ankle": 1.3, "toe": 1.5}


def name_markers(blobs: Blobs, joints: tuple[str, ...]) -> tuple[NDArray[np.intp], float] | None:
    """The blob of each joint, and pixels a metre; None if the blobs do not form such a person."""
    times = np.zeros(1)
    figure = mannequin.pose(times, mannequin.standing(times))
    template = np.array([figure.joint(name)[0, :2] * [1, -1] for name in joints])
    tolerance = _TOLERANCE * np.array(
        [_TOLERANCE_FACTORS.get(name.partition("_")[2], 1) for name in joints]
    )
    if len(blobs.area) < len(joints):
        return None
    # In clutter, the markers are among the blobs that have the most others of their size.
    sizes = np.log(blobs.area)
    company = np.searchsorted(np.sort(sizes), [sizes + 0.5, sizes - 0.5])
    kept = np.argsort(company[1] - company[0], kind="stable")[:_MAX_BLOBS]
    xy, sizes = blobs.xy[kept], sizes[kept]

    def misses(scale: float, shift: Floats) -> Floats:
        gaps = np.linalg.norm((template * scale + shift)[:, None] - xy, axis=-1)
        return gaps / scale / tolerance[:, None]

    # Any two blobs may be the highest and the lowest marker.
    top, bottom = template[:, 1].argmin(), template[:, 1].argmax()
    span = template[bottom] - template[top]
    trials = []
    for a, b in permutations(range(len(xy)), 2):
        scale = (xy[b, 1] - xy[a, 1]) / span[1]
        if scale > 20 and abs((xy[b, 0] - xy[a, 0]) / scale - span[0]) < 0.4:
            shift = (xy[a] + xy[b] - (template[top] + template[bottom]) * scale) / 2
            trials.append((np.minimum(misses(scale, shift).min(axis=1), 2).sum(), scale, shift))

    best, least, rows = None, np.inf, np.arange(len(joints))
    for _, scale, shift in sorted(trials, key=lambda trial: trial[0])[:5]:
        chosen = linear_assignment(misses(scale, shift) ** 2)
        for _ in range(2):
            centred = template - template.mean(axis=0)
            scale = max(float((centred * xy[chosen]).sum() / (centred**2).sum()), 1)
            shift = xy[chosen].mean(axis=0) - scale * template.mean(axis=0)
            cost = misses(scale, shift) ** 2 + 0.3 * (sizes - np.median(sizes[chosen])) ** 2
            chosen = linear_assignment(cost)
        if misses(scale, shift)[rows, chosen].max() < 1.3 and cost[rows, chosen].sum() < least:
            best, least = (kept[chosen], scale), cost[rows, chosen].sum()
    return best
