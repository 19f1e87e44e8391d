"""Keypoints and pictures from cameras that move, with the true path of each."""

import av
import cv2
import numpy as np

import limbwise as lw
from limbwise.formats.video.picture import Picture
from scenes import FOCAL, camera


def shake(times, seed=0, degrees=1.5):
    """(time, 3): turns about the camera's axes in radians, as unsteady as a hand's."""
    rng = np.random.default_rng(seed)
    rates, phases = rng.uniform(0.3, 2.5, (2, 4, 3, 1)) * [[[[2 * np.pi]]]]
    return np.radians(degrees) / 2 * np.sin(rates * times + phases).sum(axis=0).T


def path_of(rotations, zooms, focal):
    steps = [
        cv2.Rodrigues(step)[0].ravel() for step in rotations[1:] @ rotations[:-1].swapaxes(1, 2)
    ]
    x, y, z = np.array([np.zeros(3), *steps]).T
    moves = np.column_stack([y * focal * zooms, -x * focal * zooms, np.degrees(z)])
    return np.column_stack([moves.cumsum(axis=0), zooms])


def film(motion, turns, zooms=1.0, view=None, told="path"):
    """From a `view` turned by `turns`. The keypoints know its "path", "moves" or nothing."""
    view, zooms = view or camera(), np.broadcast_to(zooms, len(motion))
    rotations = np.array([cv2.Rodrigues(turn)[0] for turn in turns])
    seen = view.view(motion.positions) @ rotations.swapaxes(1, 2)
    xy = seen[..., :2] / seen[..., 2:] * FOCAL * zooms[:, None, None] + [960, 540]
    path = path_of(rotations, zooms, FOCAL) if told == "path" else None
    return lw.Keypoints(
        xy, lw.JOINTS, motion.times, (1920, 1080), camera_moves=told == "moves", camera_path=path
    )


def room(seed=0, size=(640, 360)):
    """A grey picture of blocks, larger than what the camera shows of it."""
    blocks = np.random.default_rng(seed).integers(20, 230, (size[1] // 30, size[0] // 30), np.uint8)
    return cv2.GaussianBlur(cv2.resize(blocks, size, interpolation=cv2.INTER_NEAREST), (0, 0), 1.2)


def seen(wall, turn=(0, 0, 0), zoom=1.0, focal=300, size=(400, 224)):
    def lens(length, sides):
        return np.array(
            [[length, 0, sides[0] / 2 - 0.5], [0, length, sides[1] / 2 - 0.5], [0, 0, 1]]
        )

    rotation = cv2.Rodrigues(np.array(turn, float))[0]
    warp = lens(focal * zoom, size) @ rotation @ np.linalg.inv(lens(focal, wall.shape[::-1]))
    return cv2.warpPerspective(wall, warp, size, borderMode=cv2.BORDER_REFLECT)


def pictures(images, fps=30):
    frames = (av.VideoFrame.from_ndarray(np.ascontiguousarray(grey), "gray") for grey in images)
    return [Picture(frame, number / fps) for number, frame in enumerate(frames)]
