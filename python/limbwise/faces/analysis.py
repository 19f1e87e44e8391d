"""Head pose, landmarks and expression of a scan."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError, faces
from limbwise.faces.cleanup import Curvature, core_options
from limbwise.faces.deformation import BSplineField, Deformation
from limbwise.faces.options import FaceOptions
from limbwise.faces.scan import Scan, as_scan
from limbwise.support.arrays import Floats
from limbwise.support.checks import error_prefix

MODEL = Path(__file__).parents[1] / "data" / "face.bin"
EXPRESSIONS = tuple(faces.EXPRESSIONS)
_NOSE_TIP = 30
_ANGLES = [f"edges_{a}_{b}" for a, b in faces.EDGE_PAIRS]
_ANGLES += [f"corner_{a}_{apex}_{b}" for a, apex, b in faces.CORNERS]


@cache
def model() -> faces.FaceModel:
    return faces.FaceModel(MODEL.read_bytes())


@dataclass(frozen=True, eq=False)
class View:
    """The face from one side, upright, at 2.5 mm a pixel. Off the face, images hold NaN or -1."""

    #: Degrees towards the person's left from which it is seen.
    yaw: float
    #: Millimetres towards the viewer.
    depth: NDArray[np.float32]
    #: Mean curvature, in 1/mm.
    curvature: NDArray[np.float32]
    #: Each pixel's chain-graph region.
    regions: NDArray[np.intc]
    #: (68, 3): column, row and depth.
    landmarks: NDArray[np.float32]
    #: What this view votes on: its angles, then the directions of its edge sets.
    features: NDArray[np.float32]
    #: This view's own vote.
    probabilities: dict[str, float]

    @property
    def angles(self) -> dict[str, float]:
        """Degrees between the region borders near two landmarks, and at corners of three."""
        return dict(zip(_ANGLES, self.features.tolist(), strict=False))


@dataclass(frozen=True, eq=False, repr=False)
class Face:
    """An analysed scan. Places and lengths are in the scan's own frame and unit."""

    #: (3, 3): takes a head that looks along +z, with +y up, to the scanned one.
    rotation: Floats
    #: Degrees: `rotation` turns about y, then the turned x, then the twice-turned z.
    yaw: float
    pitch: float
    roll: float
    #: (68, 3), in the iBUG order.
    landmarks: Floats
    #: (68,): whether the scan has surface at each landmark. The others are inferred.
    seen: NDArray[np.bool_]
    #: A point near the nose tip, and the unit normal towards the person's left.
    symmetry_plane: tuple[Floats, Floats]
    #: Root mean square distance of the face's middle from its mirror image; NaN with one side.
    asymmetry: float
    #: The scan's units in a millimetre, if this face is of average size.
    scale: float
    #: A robust deviation of the fitted model from the scan.
    deviation: float
    #: One of `EXPRESSIONS`, or "unsure" if none reaches 80%: a shape of the face, not a feeling.
    expression: str | None
    #: By expression. Empty, and `expression` None, if the scan lacks the mouth or both brows.
    probabilities: dict[str, float]
    #: How far each action, such as `jawOpen`, is carried out: 0 not at all, 1 fully.
    actions: dict[str, float]
    views: tuple[View, ...]
    #: Without spikes, noise and holes. The given vertices keep their numbers.
    cleaned: Scan
    #: Of `cleaned`.
    curvature: Curvature
    #: Numbers of the vertices that were spikes.
    spikes: NDArray[np.intc]
    #: Deviation of the noise along x, y and z.
    noise: Floats
    holes_filled: int
    #: Only if a neutral face was given.
    deformation: Deformation | None
    _head: faces.Head

    @property
    def nose(self) -> Floats:
        """The nose's tip."""
        return self.landmarks[_NOSE_TIP]

    def __repr__(self) -> str:
        angles = f"yaw {self.yaw:.1f}, pitch {self.pitch:.1f}, roll {self.roll:.1f}"
        return f"Face({self.expression}, {angles})"

    def summary(self) -> dict[str, Any]:
        """Returns all but the images and the mesh, as a dict that is ready for JSON."""
        plain = ("expression", "probabilities", "yaw", "pitch", "roll", "scale", "deviation")
        arrays = ("rotation", "nose", "landmarks", "seen", "noise")
        point, normal = self.symmetry_plane
        moved = self.deformation
        return {
            **{name: getattr(self, name) for name in (*plain, "actions", "holes_filled")},
            **{name: getattr(self, name).tolist() for name in arrays},
            "spikes": len(self.spikes),
            "symmetry_plane": {"point": point.tolist(), "normal": normal.tolist()},
            "asymmetry": None if np.isnan(self.asymmetry) else self.asymmetry,
            "views": [
                {"yaw": view.yaw, "angles": view.angles, "probabilities": view.probabilities}
                for view in self.views
            ],
            "deformation": moved and {"parts": moved.parts, "landmarks": moved.landmarks.tolist()},
        }


def _deformation(neutral: Face, head: faces.Head) -> Deformation:
    moves = faces.landmark_moves(neutral._head, head)
    field = BSplineField(faces.deformation(neutral._head, head))
    return Deformation(field, moves, moves @ neutral.rotation / neutral.scale)


def analyze_with(
    shapes: faces.FaceModel,
    scan: Scan,
    neutral: Face | None = None,
    options: FaceOptions | None = None,
) -> Face:
    resting = neutral._head if neutral else None
    found = faces.analyze(shapes, scan.vertices, scan.triangles, core_options(options), resting)
    head = found["head"]
    yaw, pitch, roll = head.angles.tolist()
    point, normal = head.symmetry_plane
    votes = [dict(zip(EXPRESSIONS, shares, strict=True)) for shares in found["votes"]]
    votes = votes or [{} for _ in faces.VIEW_YAWS]
    views = zip(faces.VIEW_YAWS, found["views"], found["features"], votes, strict=False)
    return Face(
        rotation=head.rotation,
        yaw=yaw,
        pitch=pitch,
        roll=roll,
        landmarks=head.landmarks,
        seen=head.seen[: len(head.landmarks)],
        symmetry_plane=(point, normal),
        asymmetry=head.asymmetry * head.scale,
        scale=head.scale,
        deviation=head.deviation * head.scale,
        expression=found["expression"],
        probabilities=votes[-1],
        actions=dict(zip(shapes.actions, head.weights[-len(shapes.actions) :], strict=True)),
        views=tuple(View(side, *images, features, vote) for side, images, features, vote in views),
        cleaned=Scan(*found["cleaned"]),
        curvature=Curvature(*found["curvature"]),
        spikes=found["spikes"],
        noise=found["noise"],
        holes_filled=found["holes"],
        deformation=_deformation(neutral, head) if neutral else None,
        _head=head,
    )


def analyze_face(
    vertices: Scan | ArrayLike,
    triangles: ArrayLike | None = None,
    *,
    neutral: Face | Scan | None = None,
    options: FaceOptions | None = None,
) -> Face:
    """Clean a scan, and find its head pose, 68 landmarks and expression.

    Parameters
    ----------
    vertices : (vertices, 3), or a `Scan`
        In any unit, place and orientation. Hair, neck and shoulders may be there.
    triangles : (triangles, 3)
        Without them, the vertices are a point cloud.
    neutral
        The same person at rest, as a scan or already analysed. It gives `Face.deformation`.

    Returns
    -------
    Face
        Angles are in degrees, and `landmarks`, (68, 3), in the scan's own frame and unit.

    Raises
    ------
    InputError
        If the scan holds no face.
    """
    scan = as_scan(vertices, triangles)
    if isinstance(neutral, Scan):
        with error_prefix("the neutral scan"):
            neutral = analyze_face(neutral, options=options)
    if not isinstance(neutral, Face | None):
        raise InputError("neutral must be a Scan, or the Face that analyze_face made of one")
    return analyze_with(model(), scan, neutral, options)
