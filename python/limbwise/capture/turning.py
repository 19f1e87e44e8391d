"""Finding which way is up in a picture, and turning what refers to that picture."""

import numpy as np

from limbwise._core import capture
from limbwise.body.camera import Calibration
from limbwise.body.keypoints import Keypoints, other_side, twin_columns
from limbwise.body.orientation import AS_PLAYED, Orientation


def turn_to_upright(keypoints: Keypoints) -> int:
    """Degrees clockwise that stand the person up. It is 0 if they may really be lying down."""
    return capture.turn_to_upright(
        capture.KeypointMap(keypoints.names), keypoints.times, keypoints.xy, keypoints.confidence
    )


def turned_keypoints(keypoints: Keypoints, orientation: Orientation) -> Keypoints:
    """A keypoint file's points, as a detector would give them for the turned picture."""
    if orientation == AS_PLAYED:
        return keypoints
    names, size = keypoints.names, keypoints.image_size
    columns = twin_columns(names) if orientation.mirror else list(range(len(names)))
    return Keypoints(
        orientation.pixels(keypoints.xy[:, columns], size),
        [other_side(names[column]) for column in columns] if orientation.mirror else names,
        keypoints.times,
        orientation.size(size),
        None if keypoints.confidence is None else keypoints.confidence[:, columns],
        from_detector=keypoints.from_detector,
        orientation=orientation,
    )


def turned_calibration(
    calibration: Calibration | None, orientation: Orientation, size: tuple[int, int]
) -> Calibration | None:
    """The lens for a turned picture, now of `size`, from the lens for the picture as it plays.

    One whose shape shows that it is for the turned picture already is left so.
    """
    if calibration is None or orientation == AS_PLAYED:
        return calibration
    played, matrix = calibration.image_size, calibration.matrix
    if orientation.rotate % 180 and (played[0] - played[1]) * (size[0] - size[1]) > 0:
        orientation = Orientation(0, orientation.mirror)
    turn = orientation.matrix
    fx, fy = np.abs(turn) @ matrix.diagonal()[:2]
    cx, cy = orientation.pixels(matrix[:2, 2], played)
    k1, k2, p1, p2, k3 = calibration.distortion
    p2, p1 = turn @ [p2, p1]  # The tangential terms turn as a direction does.
    pose = None
    if calibration.pose is not None:
        axes = np.eye(3)
        axes[:2, :2] = turn
        # A mirror image shows a mirrored world, so the world's x is flipped back with the picture.
        world = [-1 if orientation.mirror else 1, 1, 1]
        pose = axes @ calibration.pose[0] * world, axes @ calibration.pose[1]
    return Calibration(
        [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], orientation.size(played), [k1, k2, p1, p2, k3], pose
    )
