"""A motion as a video: over the footage that it came from, or alone."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.body.camera import Calibration, Camera, pixels_over_time
from limbwise.body.interpolation import status_at, values_at
from limbwise.body.motion import Motion, checked
from limbwise.body.skeleton import body_status
from limbwise.body.views import View
from limbwise.formats.counted import Counted
from limbwise.formats.video.caption import Caption
from limbwise.formats.video.container import open_file
from limbwise.formats.video.drawing import Stage, draw_figure
from limbwise.formats.video.footage import SLACK, filmed_by, open_footage
from limbwise.formats.video.picture import Picture, Pixels
from limbwise.formats.video.reader import Video
from limbwise.formats.video.writer import write_video
from limbwise.support.arrays import Floats
from limbwise.support.checks import Progress, check_number, error_prefix
from limbwise.support.outputs import require_no_input

Frames = Iterator[tuple[float, Pixels]]

_MARK = "Drawn by Limbwise"
_STAGE_SIDE = 720
_HIGHEST_RATE = 60  # of the figure alone; screens show no more
_POSES_TO_AVOID = 100
_OVERRUN = 0.25  # seconds by which a motion may outlast its footage


def write_overlay(
    motion: Motion,
    path: str | os.PathLike[str],
    footage: str | os.PathLike[str] | None = None,
    *,
    fps: float | None = None,
    footage_view: int | None = None,
    activities: Sequence[Counted] = (),
    longest_side: int = 1920,
    progress: Progress | None = None,
) -> None:
    """Write an MP4 of the skeleton, from the motion's first frame to its last.

    Left is blue and right orange. Inferred limbs are dashed, and missing ones are left out. A
    caption gives angles and the count. The file has no sound and none of the footage's metadata,
    and is written whole or not at all. What it shares with `write_motion` is described there.
    """
    path = Path(path)
    check_number("longest_side", longest_side, 64, 8192, whole=True)
    if np.isnan(checked(motion).body()).any(axis=-1).all():
        raise InputError("the motion has no joint to draw")
    caption = Caption(motion, activities)
    if footage is None:
        if fps is not None:
            raise InputError("fps is the rate at which footage was filmed, and there is none")
        write_video(path, _alone(motion, caption, longest_side, progress), crf=23, comment=_MARK)
        return
    view = filmed_by(motion, footage_view)
    with open_footage(footage, motion, fps, footage_view) as video:
        require_no_input(path, [footage])
        frames = _over(motion, view, video, caption, longest_side, progress)
        write_video(path, frames, crf=23, preset="superfast", comment=_MARK)


def may_be_footage(path: Path) -> bool:
    """Whether something is there that `write_overlay` did not write."""
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        with open_file(path) as container:
            # An editor may copy the mark. It seldom leaves a lone track.
            return container.metadata.get("comment") != _MARK or len(container.streams) != 1
    except InputError:
        return True


def _alone(
    motion: Motion, caption: Caption, longest_side: int, progress: Progress | None
) -> Frames:
    body, status, times = motion.body(), body_status(motion), motion.times - motion.times[0]
    side = min(_STAGE_SIDE, longest_side)
    stage = Stage(times, body, (side, side))
    rows = np.unique(np.floor(times * _HIGHEST_RATE + 0.25), return_index=True)[1]
    for done, row in enumerate(rows, start=1):
        image = stage.picture(times[row], body[row], status[row])
        caption.draw(image, motion.times[row])
        yield times[row], image
        if progress:
            progress(done, len(rows))


def _over(
    motion: Motion,
    view: View,
    video: Video,
    caption: Caption,
    longest_side: int,
    progress: Progress | None,
) -> Frames:
    body, status = motion.body(), body_status(motion)
    # All but the caption is on the video's clock, as the camera's poses are.
    camera, times = view.camera, np.vectorize(view.own_time)(motion.times)
    start, end = view.own_time(view.start), view.own_time(view.end)
    assert camera is not None
    stage, origin = None, None
    for picture in video.pictures(progress):
        time, image = picture.time, _shrunk(picture, longest_side)
        if origin is None:
            origin, camera = time, _fitted(camera, picture, image, video.name)
            if not camera.is_placed:
                stage = Stage(times, body, (len(image) * 3 // 4, len(image)))
            else:
                rows = slice(None, None, len(body) // _POSES_TO_AVOID + 1)
                caption.avoid(pixels_over_time(body[rows], times[rows], camera), image)
        pose = _pose_at(times, body, status, time)
        captioned = view.offset + (1 + view.drift) * time
        if stage:
            caption.draw(beside := stage.picture(time, *pose), captioned)
            image = np.hstack([image, beside])
        else:
            draw_figure(image, *pose, camera.at(time))
            caption.draw(image, captioned)
        yield time - origin, image
    if video.reached < end - _OVERRUN or start < -_OVERRUN:
        raise InputError(
            f"the motion runs from {start:.2f} to {end:.2f} s, which {video.name} does not show;"
            " if it was analysed with --fps, give the same here"
        )


def _shrunk(picture: Picture, longest_side: int) -> Pixels:
    image, (_, size) = picture.whole(), picture.overview(longest_side)
    if size != picture.size:
        return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)
    return np.ascontiguousarray(image)


def _fitted(camera: Camera, picture: Picture, image: Pixels, name: str) -> Camera:
    """The camera in the pixels of `image`, which shows the whole picture."""
    with error_prefix(f"the motion was not lifted from {name}"):
        lens = camera.calibration.lens(picture.size)
    size = (image.shape[1], image.shape[0])
    matrix = np.diag([*np.divide(size, picture.size), 1])
    matrix = matrix @ Calibration.of_lens(lens, picture.size).matrix
    return replace(camera, calibration=Calibration(matrix, size, lens.distortion))


def _pose_at(
    times: Floats, body: Floats, status: NDArray[np.uint8], time: float
) -> tuple[Floats, NDArray[np.uint8]]:
    """A frame within `SLACK` is taken as it is."""
    first, end = np.searchsorted(times, [time - SLACK, time + SLACK])
    if first < end:
        row = first + np.argmin(np.abs(times[first:end] - time))
        return body[row], status[row]
    at = np.array([time])
    return values_at(times, body, at)[0], status_at(times, status, at)[0]
