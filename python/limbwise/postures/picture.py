"""Frames beside the library poses found for them, as in paper A's Figures 12 to 15."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError
from limbwise.body.camera import pixels_of
from limbwise.body.motion import Motion
from limbwise.body.plots import draw_pose
from limbwise.postures.retrieval import BestPoses
from limbwise.support.arrays import Floats
from limbwise.support.plotting import Figure, literal, new_figure

_SIDE = 320  # pixels


def _crops(video: Path, motion: Motion, rows: Sequence[int], fps: float | None) -> list[Any]:
    """Squares around the person."""
    from limbwise.formats.video.footage import SLACK, open_footage

    assert motion.camera is not None
    crops: list[Any] = []
    size = motion.camera.calibration.image_size
    with open_footage(video, motion, fps) as footage:
        for picture in footage.pictures():
            while picture.time >= motion.times[row := rows[len(crops)]] - SLACK:
                points = pixels_of(motion.positions[row], motion.camera.at(picture.time))
                if np.isfinite(points[:, 0]).sum() < 2:
                    points = np.array([(0, 0), size], float)
                points = points * np.divide(picture.size, size)
                low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
                side = 1.25 * (high - low).max()
                x, y = (low + high - side) / 2
                window = np.array([[side / _SIDE, 0, x], [0, side / _SIDE, y], [0, 0, 1]])
                crops.append(picture.rgb(window, (_SIDE, _SIDE)))
                if len(crops) == len(rows):
                    return crops
    return crops


def _turn(motion: Motion, pose: Floats) -> float:
    """Degrees to the right of the camera that the person faces."""
    if motion.camera is None:
        return 35
    x, _, z = motion.camera.rotation @ np.nansum([pose[0] - pose[1], pose[6] - pose[7]], axis=0)
    return float(np.degrees(np.arctan2(z, x)))


def draw_best_poses(
    motion: Motion,
    found: BestPoses,
    video: Path | None = None,
    count: int = 8,
    *,
    fps: float | None = None,
) -> Figure:
    """`count` frames above their poses. Without the `video`, frames are drawn as figures too.

    `fps` is the rate at which the video was filmed, if one was given when it was analysed.
    """
    known = np.flatnonzero(~np.isnan(found.times))
    if not len(known):
        raise InputError("no frame has a pose in the library to draw")
    rows = np.unique(known[np.linspace(0, len(known) - 1, count).astype(int)]).tolist()
    crops = (
        _crops(video, motion, rows, fps)
        if video and motion.camera and motion.camera.is_placed
        else []
    )
    figure, body = new_figure(1.9 * len(rows), 4.6), motion.body()
    panels = figure.subplots(2, len(rows), squeeze=False).T
    for column, (row, (above, below)) in enumerate(zip(rows, panels, strict=True)):
        turn = _turn(motion, body[row])
        if column < len(crops):
            above.imshow(crops[column])
            above.set_axis_off()
        else:
            draw_pose(above, body[row], turn)
        above.set_title(f"{motion.times[row]:.2f} s", fontsize=10)
        draw_pose(below, found.positions[row], turn)
        name = literal(str(found.names[row])[-26:])
        below.set_title(
            f"{name}\n{found.times[row]:.1f} s, differs by {found.errors[row]:.0f}°", fontsize=8
        )
    return figure
