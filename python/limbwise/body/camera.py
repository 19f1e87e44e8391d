"""The camera that filmed a motion, and its calibration."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from limbwise import _core
from limbwise._core import InputError
from limbwise.body.orientation import AS_PLAYED, Orientation
from limbwise.support.arrays import Floats, floats, picture_size, vector
from limbwise.support.checks import check_number

_NEAR_PLANE = 0.1  # metres from the camera


def _checked_pose(pose: tuple[ArrayLike, ArrayLike]) -> tuple[Floats, Floats]:
    if not isinstance(pose, tuple | list) or len(pose) != 2:
        raise InputError("pose must be a pair: a rotation (3, 3) and a translation (3,)")
    rotation = floats(pose[0], "the pose's rotation", (3, 3))
    translation = vector(pose[1], "the pose's translation", 3)
    if not (
        (np.abs(rotation) < 2).all()
        and np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-3)
        and np.linalg.det(rotation) > 0
    ):
        raise InputError("the pose's rotation is not a rotation matrix")
    if not (np.abs(translation) < 1e30).all():
        raise InputError("the pose's translation must be three finite numbers")
    return rotation, translation


class Calibration:
    """A lens as OpenCV calibrates it.

    Parameters
    ----------
    matrix : (3, 3)
        [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels.
    image_size
        Width and height of the calibrated picture.
    distortion
        k1, k2, p1, p2, k3. Trailing ones may be left out. OpenCV's (1, 5) and (5, 1) will do.
    pose
        Where the camera stood, if that was calibrated too: a rotation (3, 3) and a translation
        (3,), with x_camera = rotation @ x_world + translation, in the calibration's own unit.
    """

    def __init__(
        self,
        matrix: ArrayLike,
        image_size: ArrayLike,
        distortion: ArrayLike = (),
        pose: tuple[ArrayLike, ArrayLike] | None = None,
    ) -> None:
        self.matrix = floats(matrix, "the camera matrix", (3, 3))
        self.image_size = picture_size(image_size)
        terms = vector(distortion, "distortion", "terms")
        if terms[5:].any() or np.isnan(terms).any():
            raise InputError("distortion must be at most five numbers: k1, k2, p1, p2, k3")
        self.distortion = np.concatenate([terms, np.zeros(5)])[:5]
        if not (np.array_equal(self.matrix[2], [0, 0, 1]) and (np.abs(self.matrix) < 1e30).all()):
            raise InputError("the camera matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        self.pose = None if pose is None else _checked_pose(pose)

    @classmethod
    def of_lens(cls, lens: _core.capture.Lens, image_size: tuple[int, int]) -> Self:
        (fx, fy), (cx, cy) = lens.focal, lens.centre
        return cls([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], image_size, lens.distortion)

    def without_pose(self) -> "Calibration":
        """Returns the lens alone, for a camera that has been moved since."""
        return Calibration(self.matrix, self.image_size, self.distortion)

    def lens(self, image_size: tuple[int, int]) -> _core.capture.Lens:
        """The lens for footage of this size, which may be the calibrated picture scaled."""
        across, down = np.divide(image_size, self.image_size)
        if abs(across / down - 1) > 0.02:
            sizes = ["x".join(map(str, size)) for size in (self.image_size, image_size)]
            raise InputError(f"the calibration is for {sizes[0]} pixels, the footage {sizes[1]}")
        # A slightly different shape comes from codecs' padding, which the nearer scale ignores.
        scaled = self.matrix[:2] * min(across, down, key=lambda scale: abs(scale - 1))
        return _core.capture.Lens(scaled.diagonal(), scaled[:, 2], self.distortion.tolist())


@dataclass(frozen=True, eq=False)
class Viewpoints:
    """A camera's pose in each frame."""

    times: Floats
    #: (time, 3, 3) and (time, 3), as a `Camera`'s.
    rotations: Floats
    translations: Floats
    #: Each frame's focal length over the calibration's.
    zooms: Floats


@dataclass(frozen=True, eq=False)
class Camera:
    """Where the camera stood: x_camera = rotation @ x_world + translation.

    The camera's x is to the right, y down and z ahead. If it `moves`, or the footage has cuts,
    this pose is the first shot's usual one, and `at` gives that of any moment.
    """

    rotation: Floats
    translation: Floats
    calibration: Calibration
    #: One standard deviation of `focal`, as a share of it; 0 if it was given.
    focal_spread: float = 0.0
    moves: bool = False
    #: How the video's picture was turned or flipped to give this camera's.
    orientation: Orientation = AS_PLAYED
    #: Its pose in each frame, if that changes.
    viewpoints: Viewpoints | None = None

    @property
    def is_placed(self) -> bool:
        """Whether `at` knows its pose, so that the motion can be drawn over the footage."""
        return not self.moves or self.viewpoints is not None

    def at(self, time: float) -> "Camera":
        """Returns the camera as it stood in the frame nearest to `time`, in seconds."""
        check_number("time", time, -np.inf, np.inf)
        if (path := self.viewpoints) is None:
            return self
        row = min(int(path.times.searchsorted(time)), len(path.times) - 1)
        row -= bool(row and time - path.times[row - 1] < path.times[row] - time)
        lens, zoom = self.calibration, path.zooms[row]
        return replace(
            self,
            rotation=path.rotations[row],
            translation=path.translations[row],
            calibration=Calibration(
                lens.matrix * [zoom, zoom, 1], lens.image_size, lens.distortion
            ),
            moves=False,
            viewpoints=None,
        )

    @property
    def focal(self) -> float:
        """Focal length in pixels."""
        return float(self.calibration.matrix.diagonal()[:2].mean())

    @property
    def position(self) -> Floats:
        """Where it stood in the world, (3,), in metres."""
        return -self.rotation.T @ self.translation

    def view(self, points: Floats) -> Floats:
        """Returns world points (..., 3) in the camera's frame, (..., 3), in metres."""
        return points @ self.rotation.T + self.translation

    def project(self, points: Floats) -> Floats:
        """Returns the pixels (..., 2) at which world points (..., 3) appear."""
        seen = self.view(points)
        rays = (seen[..., :2] / seen[..., 2:]).reshape(-1, 2)
        lens = self.calibration.lens(self.calibration.image_size)
        return lens.pixels(rays).reshape(*seen.shape[:-1], 2)


def rescaled(camera: Camera, factors: ArrayLike) -> Camera:
    """For a world whose axes are multiplied by `factors`, which differ at most in sign."""
    signs, path = np.sign(factors) * np.ones(3), camera.viewpoints
    both = np.outer(signs, signs)
    if path:
        rotations, translations = path.rotations * both, path.translations * np.asarray(factors)
        path = replace(path, rotations=rotations, translations=translations)
    rotation, translation = camera.rotation * both, camera.translation * np.asarray(factors)
    return replace(camera, rotation=rotation, translation=translation, viewpoints=path)


def pixels_over_time(poses: Floats, times: Floats, camera: Camera) -> Floats:
    """`pixels_of` poses (time, joint, 3), each by the camera of its moment."""
    if camera.viewpoints is None:
        return pixels_of(poses, camera)
    return np.array([pixels_of(pose, camera.at(t)) for pose, t in zip(poses, times, strict=True)])


def pixels_of(points: Floats, camera: Camera) -> Floats:
    """`Camera.project`, with NaN for points that it cannot place."""
    seen = camera.view(points)
    ahead = np.where(seen[..., 2:] > _NEAR_PLANE, points, np.nan)
    pixels = camera.project(ahead)
    # Far outside the picture, a lens's polynomial folds back into it.
    matrix, size = camera.calibration.matrix, np.array(camera.calibration.image_size)
    plain = np.abs(seen[..., :2]) * matrix.diagonal()[:2]
    return np.where((plain < 1.5 * size * seen[..., 2:]).all(-1, keepdims=True), pixels, np.nan)
