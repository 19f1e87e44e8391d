"""From a file's poses in a picture to one `Keypoints` a person."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.body.keypoints import Keypoints
from limbwise.capture.tracking import people_among
from limbwise.formats.detections import Detections, map_keypoints
from limbwise.formats.labels import layout_choices, named_by_layout
from limbwise.formats.mocap import check_frame_count
from limbwise.formats.options import ReadOptions, rows_in_stretch
from limbwise.support.arrays import Floats, timestamps

MAX_PEOPLE = 200
_MAX_COORDINATE = 1e9  # pixels
LEAST_BODY_CONFIDENCE = 0.35


def _require_facts(found: Detections, options: ReadOptions) -> None:
    needs = []
    if found.labels is None and not (options.layout or options.joints):
        count = found.xy.shape[1]
        needs.append(f"the order of its {count} points (--layout {layout_choices(count)})")
    if not (found.is_timed or options.fps or len(found.frames) == 1):
        needs.append("its frame rate (--fps)")
    if not (found.image_size or options.image_size):
        needs.append("the size of its pictures (--image-size WxH)")
    if needs:
        raise InputError(f"it does not state {', nor '.join(needs)}")


def _every_frame(numbers: Floats) -> Floats:
    """Adds the frames that a file leaves out for having nobody in them, unless most are."""
    if len(numbers) < 2 or (numbers % 1).any() or np.abs(numbers).max() > 1e15:
        return numbers
    step = np.gcd.reduce(np.diff(numbers).astype(np.int64))
    count = int(numbers[-1] - numbers[0]) // step + 1
    return numbers[0] + step * np.arange(count) if count <= 100 * len(numbers) else numbers


def _in_pixels(xy: Floats, seen: Floats, size: tuple[int, int]) -> Floats:
    """`seen` holds some of the points that the detector was sure of."""
    if np.median(np.abs(seen)) <= 2:
        if np.median(seen, axis=0).min() < 0:
            raise InputError("its coordinates are neither pixels nor fractions of the picture")
        return xy * size

    def outside(sides: Sequence[int]) -> float:
        return float((seen > np.multiply(sides, 1.05)).any(axis=1).mean())

    if outside(size) > 0.75 or (outside(size) > 0.1 and outside(size[::-1]) == 0):
        x, y = seen.max(axis=0)
        raise InputError(
            f"its keypoints reach to x {x:.0f}, y {y:.0f}, outside a picture of"
            f" {size[0]}x{size[1]}; the image size is width, then height"
        )
    return xy


def _points(found: Detections, groups: Sequence[tuple[int, ...]], size: tuple[int, int]) -> Floats:
    """(pose, group, 3): pixels and a confidence up to 1. A missing point is NaN, NaN, 0."""
    confidence = np.ones(found.xy.shape[:2]) if found.confidence is None else found.confidence
    # Programs write a missing point as 0, 0 or as the largest number that they have.
    reach = np.maximum(*np.abs(found.xy).transpose(2, 0, 1))
    is_there = (reach > 0) & (reach < _MAX_COORDINATE)
    confidence = np.where(is_there, np.nan_to_num(confidence, nan=1), 0).clip(0)
    firsts = [group[0] for group in groups]
    xy, sure = found.xy[:, firsts], confidence[:, firsts]
    for column, group in enumerate(groups):
        if len(group) > 1:
            xy[:, column] = (found.xy[:, group] / len(group)).sum(axis=1)
            sure[:, column] = confidence[:, group].min(axis=1)
    if not sure.any():
        raise InputError("it shows no person")
    # COCO's flags go up to 2, and older AlphaPose's scores up to 6.
    sure = sure / sure.max() if sure.max() > 1.5 else sure.clip(max=1)
    xy[sure == 0] = np.nan
    best = np.flatnonzero(sure >= sure.max() / 2)
    sample = xy[np.unravel_index(best[:: 1 + len(best) // 2000], sure.shape)]
    return np.dstack([_in_pixels(xy, sample, size), sure])


def body_confidence(confidence: Floats) -> Floats:
    """That of each pose's third surest point."""
    return np.sort(confidence, axis=1)[:, -3:][:, 0]


def _are_bodies(confidence: Floats) -> NDArray[np.bool_]:
    """Some detectors place every point in every frame, unsurely if nobody is there."""
    third_surest = body_confidence(confidence)
    bodies = third_surest >= max(LEAST_BODY_CONFIDENCE, np.quantile(third_surest, 0.9) / 2)
    if not bodies.any():
        raise InputError(
            f"it shows no person: no pose has three points with a confidence of"
            f" {LEAST_BODY_CONFIDENCE} or more"
        )
    return bodies


def people_in(found: Detections, options: ReadOptions) -> list[Keypoints]:
    _require_facts(found, options)
    size = found.image_size or options.image_size
    assert size is not None
    numbers = range(found.xy.shape[1])
    labels = found.labels or (
        named_by_layout(numbers, options.layout) if options.layout else list(map(str, numbers))
    )
    label_map = map_keypoints(labels, options)
    points = _points(found, list(label_map.values()), size)
    frames = found.frames if found.is_timed else _every_frame(found.frames)
    check_frame_count(len(frames))
    times = frames if found.is_timed else (frames - frames[0]) / (options.fps or 1)
    frames, times = frames[stretch := rows_in_stretch(times, options)], times[stretch]
    shown = _are_bodies(points[..., 2]) & (found.stamps >= frames[0]) & (found.stamps <= frames[-1])
    if not shown.any():
        raise InputError("it shows no person in the stretch")
    points, rows = points[shown], np.searchsorted(frames, found.stamps[shown])
    counts = np.bincount(rows, minlength=len(frames))
    if counts.max() > MAX_PEOPLE:
        raise InputError(f"a frame has over {MAX_PEOPLE} people")
    if counts.max() > 1:
        in_order = points[np.argsort(rows, kind="stable")]
        people = people_among(in_order, counts, list(label_map), timestamps(times), size)
        if not people:
            raise InputError("nobody stays in view long enough to be followed")
        return people
    track = np.full((len(frames), len(label_map), 3), [np.nan, np.nan, 0])
    track[rows] = points
    confidence = None if found.confidence is None else track[..., 2]
    return [Keypoints(track[..., :2], label_map, times, size, confidence)]
