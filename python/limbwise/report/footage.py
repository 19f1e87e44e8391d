"""Where the skeleton lies on each frame of a report's video. See `scripts/footage.js`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from limbwise.body.camera import Camera, pixels_over_time
from limbwise.body.interpolation import status_at, values_at
from limbwise.body.motion import Motion, Status
from limbwise.body.skeleton import body_status
from limbwise.capture.detection import Person
from limbwise.capture.view_inputs import Contribution
from limbwise.report.packing import rounded
from limbwise.support.arrays import Floats


class Pane(NamedTuple):
    """One view's footage."""

    #: The view's number, from 1, and its name. A single view has no name.
    number: int
    name: str
    data: dict[str, Any]
    mp4: bytes


def panes_of(motion: Motion, person: Person | None, views: Sequence[Contribution]) -> list[Pane]:
    panes = []
    if person and person.preview and (data := skeleton_on_footage(motion, person)):
        panes.append(Pane(1, views[0].name if views else "", data, person.preview.mp4))
    further = (_further_pane(motion, n, one) for n, one in enumerate(views[1:], start=2))
    return panes + [pane for pane in further if pane]


def skeleton_on_footage(motion: Motion, person: Person) -> dict[str, Any] | None:
    """For the view whose frames are the motion's rows."""
    if person.preview is None or motion.camera is None:
        return None
    rows, whole, times = person.preview.rows, person.preview.whole, motion.times
    poses = motion.body()[rows], body_status(motion)[rows]
    return _skeleton(*poses, times[rows], motion.camera, person.keypoints.image_size) | {
        "times": times[rows],
        "start": float(times[0]),
        "end": float(times[-1 if whole else rows[-1]]),
        "whole": whole,
    }


def _further_pane(motion: Motion, number: int, one: Contribution) -> Pane | None:
    view, person = one.view, one.person
    if not (view and view.camera and person and person.preview):
        return None
    # What it filmed before and after the take must not travel hidden in the page.
    clock = person.keypoints.times
    ends = clock[person.preview.rows].searchsorted([*map(view.own_time, motion.times[[0, -1]])])
    first, last = np.clip(ends - [1, 0], 0, len(person.preview.rows) - 1).tolist()
    preview = person.preview.excerpt(first, last)
    own = clock[preview.rows]
    times = view.offset + (1 + view.drift) * own
    step = np.median(np.diff(own)) if len(own) > 1 else 0
    # A frame just beyond the motion's ends is the one that is shown there.
    inside = times.clip(*motion.times[[0, -1]])
    at = np.where(np.abs(inside - times) <= step, inside, times)
    status = status_at(motion.times, body_status(motion), at)
    if view.standing == "moved" or len(motion.cuts):  # Its place at other times is not known.
        status[(at < view.start) | (at > view.end)] = Status.MISSING
    body = values_at(motion.times, motion.body(), at)
    data = _skeleton(body, status, own, view.camera, person.keypoints.image_size) | {
        "times": times,
        "start": float(times[0] - step),
        "end": float(times[-1] + step),
        "whole": preview.whole,
        "drift": view.drift,
    }
    return Pane(number, one.name, data, preview.mp4)


def _skeleton(
    body: Floats, status: NDArray[np.uint8], times: Floats, camera: Camera, size: tuple[int, int]
) -> dict[str, Any]:
    """`times` are on the camera's clock."""
    pixels = pixels_over_time(body, times, camera)
    pixels[status == Status.MISSING] = np.nan
    return {
        "size": size,
        "bounds": _bounds(pixels, size),
        "joints": rounded(pixels.clip(-2 * max(size), 3 * max(size)), 0.1),
        "status": status,
    }


def _bounds(pixels: Floats, size: tuple[int, int]) -> list[list[float]]:
    """Two corners of the part of the picture in which the person moves."""
    points = pixels[~np.isnan(pixels).any(axis=-1)]
    if not len(points):
        return [[0, 0], list(size)]
    low, high = points.min(axis=0), points.max(axis=0)
    room = 0.1 * (high - low)[1]
    return np.clip([low - room, high + room], 0, size).tolist()
