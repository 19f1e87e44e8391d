"""Simulated scanners, whose meshes share no vertex, order or outline with the source model."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from face_source import FaceSource, Floats, Indices, random_bend
from limbwise.faces import Scan
from limbwise.faces.depth import grid_scan

KINDS = ("range", "coarse", "cloud", "mesh")
MOST_BLUR = 3.0  # millimetres


@dataclass(frozen=True, eq=False)
class Sitting:
    scan: Scan
    rotation: Floats
    landmarks: Floats
    #: The scan's units in a millimetre.
    unit: float


def triangle_normals(vertices: Floats, triangles: Indices) -> Floats:
    """As long as twice the triangles' areas."""
    a, b, c = vertices[triangles.T]
    return np.cross(b - a, c - a)


def closed(rng: Generator, source: FaceSource, face: Floats) -> tuple[Floats, Indices]:
    """The model's eyes and mouth are holes; a scanner sees domes, and teeth or a tongue."""
    rims = [source.landmarks[first:last] for first, last in ((36, 42), (42, 48), (60, 68))]
    domes = [face[rim[[1, 2, 4, 5]]].mean(axis=0) + np.array([0, 0, 0.3]) for rim in rims[:2]]
    inside = face[rims[2][[2, 6]]].mean(axis=0) - [0, 0, rng.uniform(0, 15)]
    fans = [
        (len(face) + i, after, before)
        for i, rim in enumerate(rims)
        for before, after in zip(rim, np.roll(rim, -1), strict=True)
    ]
    return np.vstack([face, *domes, inside]), np.vstack([source.triangles, fans])


def range_image(vertices: Floats, triangles: Indices, pixel: float) -> Floats:
    """(row, column, axis): the nearest surface from +z, with rows from the top. NaN where none."""
    origin = np.array([vertices[:, 0].min(), vertices[:, 1].max()])
    flat = (vertices[:, :2] - origin) / [pixel, -pixel]
    corners = flat[triangles]
    low = np.ceil(corners.min(axis=1)).astype(int)
    sizes = np.floor(corners.max(axis=1)).astype(int) - low + 1
    counts = sizes.prod(axis=1)
    owner = np.repeat(np.arange(len(triangles)), counts)
    row, column = np.divmod(
        np.arange(len(owner)) - (counts.cumsum() - counts)[owner], sizes[owner, 0]
    )
    at = low[owner] + np.c_[column, row]
    x, y = np.moveaxis(corners[owner] - at[:, None], 2, 0)
    areas = x[:, [1, 2, 0]] * y[:, [2, 0, 1]] - x[:, [2, 0, 1]] * y[:, [1, 2, 0]]
    inside = (areas <= 0).all(axis=1) & (areas.sum(axis=1) < 0)
    heights = np.average(vertices[triangles[owner[inside]], 2], axis=1, weights=areas[inside])
    depth = np.full(flat.max(axis=0).astype(int)[::-1] + 1, np.nan)
    np.fmax.at(depth, (at[inside, 1], at[inside, 0]), heights)
    rows, columns = np.indices(depth.shape)
    return np.dstack([origin[0] + pixel * columns, origin[1] - pixel * rows, depth])


def _clustered(vertices: Floats, triangles: Indices, side: float) -> tuple[Floats, Indices]:
    cells = np.floor(vertices / side) @ [1, 1e3, 1e6]
    _, cluster, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    sums = np.column_stack([np.bincount(cluster, axis) for axis in vertices.T])
    return sums / sizes[:, None], cluster[triangles]


def softened(image: Floats, pixels: float) -> Floats:
    """Most scanners round off lids, lips and nostrils."""
    known = ~np.isnan(image[..., 2])
    sums, weights = (
        gaussian_filter(a, pixels) for a in (np.nan_to_num(image[..., 2]), 1.0 * known)
    )
    return np.dstack([image[..., :2], sums / np.where(known, weights, np.nan)])


def _surface(rng: Generator, kind: str, vertices: Floats, triangles: Indices) -> Scan:
    if kind == "coarse":
        return Scan(*_clustered(vertices, triangles, rng.uniform(3, 5)))
    if kind == "mesh":
        return Scan(vertices, triangles[triangle_normals(vertices, triangles)[:, 2] > 0])
    pixel = rng.uniform(1.5, 3.5)
    image = softened(range_image(vertices, triangles, pixel), rng.uniform(0, MOST_BLUR) / pixel)
    scan = grid_scan(image, pixel)
    return scan if kind == "range" else Scan(scan.vertices)


def scan_face(rng: Generator, source: FaceSource, face: Floats, kind: str) -> Sitting:
    """From a random side, cropped at random, with holes, noise and spikes, in any frame."""
    turn = Rotation.from_euler("YXZ", rng.uniform(-1, 1, 3) * [45, 30, 180], degrees=True)
    vertices, triangles = (face, source.triangles) if kind == "mesh" else closed(rng, source, face)
    scan = _surface(rng, kind, turn.apply(vertices), triangles)
    landmarks = turn.apply(face[source.landmarks])
    points = scan.vertices + rng.normal(0, rng.uniform(0, 0.4), scan.vertices.shape)
    if kind != "mesh":  # A scanner's errors are alike over several millimetres.
        points += random_bend(rng, points, 5, rng.uniform(0, 0.6), False)
    lost = np.linalg.norm(points - landmarks[30], axis=1) > rng.uniform(90, 250)
    for centre in points[rng.integers(len(points), size=4)]:
        lost |= np.linalg.norm(points - centre, axis=1) < rng.uniform(2, 8)
    points[rng.integers(len(points), size=15), 2] += rng.normal(0, 15, 15)
    points[lost] = np.nan
    frame, unit = Rotation.random(random_state=rng), 10 ** rng.uniform(-3, 0)
    shift = rng.uniform(-500, 500, 3)
    return Sitting(
        Scan(unit * (frame.apply(points) + shift), scan.triangles),
        (frame * turn).as_matrix(),
        unit * (frame.apply(landmarks) + shift),
        unit,
    )
