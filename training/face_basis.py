"""The compact face model's points and modes, and its file."""

import struct
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from sklearn.utils.extmath import randomized_svd

from face_scanner import MOST_BLUR, closed, range_image, softened, triangle_normals
from face_source import EXPRESSION_UNITS, UNITS, FaceSource, Floats, Indices
from limbwise._core.faces import MODES

SKIN_POINTS = 1900
#: How many random people and scanners the modes come from, and what sliding skin counts in them.
DEPARTURES, ROUNDINGS, SLIDING = 3000, 100, 0.25
#: Action units of the faces that a search looks for, and from which a fit starts.
STOCK: list[dict[int, float]] = [
    {},
    {12: 0.75, 6: 0.7},
    {26: 0.35},
    {26: 0.8},
    {9: 0.7, 10: 0.7, 4: 0.4},
]
COMMON_COST, RARE_COST = 2.0, 12.0

#: A voter's weights, (expression, feature), and its biases.
Voter = tuple[Floats, Floats]


def halves(values: ArrayLike) -> bytes:
    return np.asarray(values).astype("<f2").tobytes()


def integers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def _normals(source: FaceSource, face: Floats) -> Floats:
    sums = np.zeros_like(source.neutral)
    np.add.at(sums, source.triangles, triangle_normals(face, source.triangles)[:, None])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _visible(source: FaceSource, normals: Floats) -> Indices:
    """Vertices that a scanner sees from some side, where neither hair nor collar is likely."""
    seen = np.zeros(len(normals), bool)
    for angles in ((0, 0), (40, 0), (-40, 0), (0, -30), (0, 20)):
        turn = Rotation.from_euler("YX", angles, degrees=True)
        face = turn.apply(source.neutral)
        image = range_image(face, source.triangles, 0.5)
        cells = np.rint((face[:, :2] - image[0, 0, :2]) / [0.5, -0.5]).astype(int)
        column, row = np.minimum(cells, [image.shape[1] - 1, image.shape[0] - 1]).T
        seen |= (face[:, 2] > image[row, column, 2] - 0.8) & (turn.apply(normals)[:, 2] > 0.4)
    _, y, z = source.neutral.T
    return np.flatnonzero(
        seen & (y < 90) & (y > -86) & (z > 52 + np.maximum(abs(y) - 35, 0) * 0.55)
    )


def _spread_out(points: Floats, landmarks: Floats) -> Indices:
    """Farthest-point order, twice as close around the eyes, nose and mouth as on the cheeks."""
    closeness = 1 + np.exp(-((cdist(points, landmarks[17:]).min(axis=1) / 12) ** 2))
    gaps = np.full(len(points), np.inf)
    order = [int(points[:, 2].argmax())]
    while len(order) < SKIN_POINTS:
        gaps = np.minimum(gaps, np.linalg.norm(points - points[order[-1]], axis=1))
        order.append(int((gaps * closeness).argmax()))
    return np.array(order)


def _pose_modes(points: Floats) -> Floats:
    shifts = [np.broadcast_to(axis, points.shape) for axis in np.eye(3)]
    return np.array([points, *shifts, *(np.cross(axis, points) for axis in np.eye(3))])


def _without(fields: Floats, modes: Floats) -> Floats:
    """What remains of each field once the modes have explained what they can."""
    flat, span = fields.reshape(len(fields), -1), np.linalg.qr(modes.reshape(len(modes), -1).T)[0]
    return (flat - flat @ span @ span.T).reshape(fields.shape)


def _rounding(rng: Generator, source: FaceSource, chosen: Indices, normals: Floats) -> Floats:
    """How a random scanner moves each point: it fills the creases of lips, lids and nostrils."""
    turn = Rotation.from_euler("YX", rng.uniform(-1, 1, 2) * [30, 20], degrees=True)
    vertices, triangles = closed(rng, source, source.neutral)
    image = softened(range_image(turn.apply(vertices), triangles, 1), rng.uniform(1, MOST_BLUR))
    across = np.cross(*np.gradient(image, axis=(0, 1)))
    known = np.isfinite(image + across).all(axis=2)
    places, facing = turn.inv().apply(image[known]), turn.inv().apply(across[known])
    points = source.neutral[chosen]
    gaps, nearest = KDTree(places).query(points)
    outward = facing[nearest] / np.linalg.norm(facing[nearest], axis=1, keepdims=True)
    seen = (gaps < 5) & (turn.apply(normals)[:, 2] > 0)
    return (seen * ((places[nearest] - points) * outward).sum(axis=1))[:, None] * outward


def _shape_modes(
    rng: Generator, source: FaceSource, chosen: Indices, normals: Floats, count: int
) -> Floats:
    """The principal components of people's shapes, as scanners show them."""
    part = source.at(chosen)
    departures = np.array([part.random_departure(rng) for _ in range(DEPARTURES)])
    departures = _without(departures, _pose_modes(part.neutral)) / DEPARTURES**0.5
    roundings = np.array([_rounding(rng, source, chosen, normals) for _ in range(ROUNDINGS)])
    fields = np.concatenate([part.identity, departures, roundings / ROUNDINGS**0.5])
    heights = (fields * normals).sum(axis=2)
    # Skin that slides along itself hardly shows, so it must not use up the modes.
    shown = SLIDING * fields + (1 - SLIDING) * heights[..., None] * normals
    mixes = randomized_svd(shown.reshape(len(fields), -1), count, random_state=0)[0]
    return np.tensordot(mixes.T, fields, 1)


def geometry(source: FaceSource, rng: Generator) -> bytes:
    """The file up to its voters; docs/reference/models.md gives the layout."""
    normals = _normals(source, source.neutral)
    visible = _visible(source, normals)
    skin = visible[_spread_out(source.neutral[visible], source.neutral[source.landmarks])]
    chosen = np.r_[source.landmarks, skin]
    nose = source.neutral[source.landmarks[30]]
    points, normals = source.neutral[chosen] - nose, normals[chosen]
    actions = source.actions[:, chosen]
    shapes = _shape_modes(rng, source, chosen, normals, MODES - len(actions))
    modes = np.concatenate([shapes, actions])

    faces = [
        source.pull(source.random_person(rng, False), source.random_actions(rng, expression) / 2)
        for expression in list(EXPRESSION_UNITS) * 30
    ]
    changes = _without((np.array(faces) - source.neutral)[:, chosen], _pose_modes(points))
    spreads = (changes * normals).sum(axis=2).std(axis=0)
    common = source.action_weights(dict.fromkeys(UNITS, 1.0)) > 0
    stock = []
    for weights in map(source.action_weights, STOCK):
        face = source.pull(source.neutral, weights)
        stock.append(halves(np.r_[np.zeros(MODES - len(actions)), weights]))
        stock.append(halves([face[chosen] - nose, _normals(source, face)[chosen]]))
    return b"".join(
        [
            b"limbwise-face" + integers(2, len(points), MODES, len(actions)),
            *(integers(len(name)) + name.encode() for name in source.action_names),
            *map(halves, (spreads, modes.transpose(1, 2, 0))),
            halves(np.where(common, COMMON_COST, RARE_COST)),
            integers(len(STOCK)),
            *stock,
        ]
    )


def voting(voters: Sequence[Voter], says: ArrayLike) -> bytes:
    layers = [integers(*weights.shape) + halves(weights) + halves(bias) for weights, bias in voters]
    return b"".join(layers) + halves(says)
