"""From a file's labelled 3D points to a motion: our joints, in metres, with Y up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError, formats
from limbwise.arrays import Floats
from limbwise.formats.marker_sets import find_marker_set
from limbwise.formats.options import AXES, ReadOptions
from limbwise.formats.rigs import rig_recipe
from limbwise.motion import JOINTS, Motion, Status

#: Gives a new array (time, place, 3) of the labels at these places. A place of -1 is NaN.
Locate = Callable[[list[int]], Floats]

MOST_FRAMES = 10_000_000
_FRAMES_AT_ONCE = 4096  # They stay in the cache, and Ctrl-C is heard between them.
_WAIST, _NECK, _HEAD, _HEAD_TOP = range(JOINTS.index("waist"), len(JOINTS))


@dataclass(frozen=True)
class Capture:
    labels: Sequence[str]
    times: Floats
    locate: Locate
    #: The points are an animation skeleton's, so no markers, and may start in a rest pose.
    is_rig: bool = False
    #: Metres in a unit, as the file says.
    unit: float | None = None
    #: The up axis where the body leaves it open.
    likely_up: str | None = None


def recorded(points: Floats) -> Locate:
    """For measured points, (time, label, 3). Many programs write a missing one as 0, 0, 0."""

    def locate(places: list[int]) -> Floats:
        chosen = np.empty((len(points), len(places), 3))
        for first in range(0, len(points), _FRAMES_AT_ONCE):
            part = chosen[first : first + _FRAMES_AT_ONCE]
            part[:] = points[first : first + _FRAMES_AT_ONCE, places]
            x, y, z = np.abs(part).transpose(2, 0, 1)
            size = x + y + z
            part[~((size > 0) & (size < 1e30)) | (np.array(places) < 0)] = np.nan
        return chosen

    return locate


def check_frame_count(count: int) -> None:
    """A frame takes hundreds of bytes in memory, however few it takes in its file."""
    if count > MOST_FRAMES:
        raise InputError("it has over 10 million frames")


def frame_times(numbers: Floats, rate: float | None, options: ReadOptions) -> Floats:
    """Seconds since the first of some numbered frames. The file's `rate` comes first."""
    rate = rate if rate and 1e-100 < rate < np.inf else options.fps
    if rate is None:
        raise InputError("it does not state its frame rate; give it with --fps")
    return (numbers - numbers[:1]) / rate


def means(locate: Locate, groups: Sequence[tuple[int, ...]]) -> Floats:
    points = locate([group[0] if group else -1 for group in groups])
    for column, group in enumerate(groups):
        if len(group) > 1:
            points[:, column] = locate(list(group)).mean(axis=1)
    return points


def motion_of(capture: Capture, options: ReadOptions, height: float | None = None) -> Motion:
    if not len(capture.times):
        raise InputError("there are no frames")
    check_frame_count(len(capture.times))
    markers = None if capture.is_rig else find_marker_set(capture.labels, options)
    recipe = markers.recipe if markers else rig_recipe(capture.labels, options)
    groups = [recipe.get(joint, ()) for joint in JOINTS]
    body, times = means(capture.locate, groups), capture.times
    up, likely_up = AXES.get(options.up or ""), AXES.get(capture.likely_up or "")
    placement = formats.WorldTransform(body, options.metres, up, capture.unit, likely_up, height)
    placement.apply(body)
    if markers and markers.beside:
        pelvis = means(capture.locate, markers.pelvis)
        placement.apply(pelvis)
        formats.move_to_centres(body, pelvis, [joint in markers.beside for joint in JOINTS])
    if capture.is_rig and len(times) > 1:
        first = formats.rest_frames(body, times[1] - times[0])
        body, times = body[first:], times[first:]
    if capture.is_rig and "head_top" not in options.joints and not formats.has_crown(body):
        body[:, _HEAD_TOP] = np.nan
    absent = [joint for joint in (_WAIST, _NECK, _HEAD) if not groups[joint]]
    status = _fill_spine(body, absent) if absent else None
    return Motion(body, JOINTS, times, status=status, assumed_height=placement.assumed_height)


def _fill_spine(body: Floats, absent: list[int]) -> NDArray[np.uint8]:
    """Puts the spine's absent joints between their neighbours, and returns every status."""
    chest, pelvis = (body[:, 0] + body[:, 1]) / 2, (body[:, 6] + body[:, 7]) / 2
    between = {
        _WAIST: (pelvis, chest, 1 / 3),
        _NECK: (pelvis, chest, 1.02),
        _HEAD: (body[:, _NECK], body[:, _HEAD_TOP], 0.57),
    }
    known = np.full(len(JOINTS), Status.SEEN, np.uint8)
    for joint in absent:
        low, high, share = between[joint]
        body[:, joint], known[joint] = low + share * (high - low), Status.INFERRED
    return known * ~np.isnan(body[..., 0])
