"""Keypoints of one picture in a file for 3D points, as Sports2D writes them.

Their depth is 0, or a standard one for each joint. They are lifted, and never taken for a capture.
"""

import numpy as np

from limbwise._core import InputError, formats
from limbwise.formats.detections import Detections, map_keypoints
from limbwise.formats.labels import LabelError, LabelMap
from limbwise.formats.mocap import Capture
from limbwise.formats.options import AXES, ReadOptions
from limbwise.formats.proportions import FLANKS, LIMB_BONES, leg_length
from limbwise.support.arrays import Floats

#: Fewer points than this may lie in a plane by chance.
_FEWEST_POINTS = 6
#: As shares of the body's size: the thickness of a plane, and the range of a fixed coordinate.
_THIN, _FIXED = 1e-3, 1e-6
#: The spread of a bone's length in a true capture is under this, if the body moves in a plane.
_RIGID = 1e-3
#: A leg of more units than this is not in metres.
_FEWEST_PIXELS = 10
_PICTURES = [(640, 480), (1280, 720), (1920, 1080), (2560, 1440), (3840, 2160), (7680, 4320)]
#: How much of a picture the whole movement takes up, if it is given in metres.
_FILLING = 0.8


def _spans(points: Floats, axis: int) -> Floats:
    spans: Floats = np.fmax.reduce(points, axis=axis) - np.fmin.reduce(points, axis=axis)
    return spans


def _is_oblique_plane(pose: Floats) -> bool:
    centred = pose - pose.mean(axis=0)
    least, _, most = np.linalg.eigvalsh(centred.T @ centred)
    return bool(least < _THIN**2 * most)


def _has_rigid_bones(sample: Floats, label_map: LabelMap) -> bool:
    """A picture shortens bones by turns, which a simulation in a plane does not."""
    points = formats.PointSample(sample)
    ends = ((label_map.get(bone.start, ()), label_map.get(bone.end, ())) for bone in LIMB_BONES)
    return not any(points.between(*pair)[1] > _RIGID for pair in ends)


def _upward(sample: Floats, label_map: LabelMap) -> Floats:
    """The way from feet to shoulders, as a unit vector; zeros if nothing shows it."""
    links = [(link.end, link.start) for link in LIMB_BONES if link.end.endswith(("knee", "ankle"))]
    links += [(link.start, link.end) for link in FLANKS]
    total = np.zeros(3)
    for low, high in links:
        if low in label_map and high in label_map:
            total += np.nansum(sample[:, label_map[high][0]] - sample[:, label_map[low][0]], axis=0)
    return total / (np.linalg.norm(total) or 1)


def _likely_picture(xy: Floats) -> tuple[int, int]:
    """The smallest usual one that holds these pixels."""
    right, bottom = np.nanquantile(xy.reshape(-1, 2), 0.995, axis=0)
    sizes = (size for wide in _PICTURES for size in (wide, wide[::-1]))
    return next((size for size in sizes if right <= size[0] and bottom <= size[1]), _PICTURES[-1])


def _as_filmed(plane: Floats) -> tuple[Floats, tuple[int, int]]:
    """In a picture that the whole movement fills, as the one that it came from will have."""
    low, high = np.nanquantile(plane.reshape(-1, 2), [0.005, 0.995], axis=0)
    size = _PICTURES[2]
    scale = _FILLING / ((high - low) / size).max()
    return (plane - (low + high) / 2) * scale + np.divide(size, 2), size


def _keypoints(
    capture: Capture, sample: Floats, label_map: LabelMap, depth: int, options: ReadOptions
) -> Detections:
    places = [place for group in label_map.values() for place in group]
    points = capture.locate([p if p in places else -1 for p in range(len(capture.labels))])
    upward = _upward(sample, label_map)
    leg = leg_length(formats.PointSample(sample), label_map, (*LIMB_BONES, *FLANKS))
    may_be_pixels = depth == 2 and not leg < _FEWEST_PIXELS and np.nanmedian(sample[..., 1]) > 0
    if options.up:
        up = np.array(AXES[options.up])
    elif may_be_pixels and upward[1] < 0.5:
        up = np.array(AXES["-y"])
    else:  # A person may lie along any axis, but seldom along the one that is up in such files.
        axis = 1 if depth == 2 else 2
        axis = 1 if depth == 0 and abs(upward[1]) > 0.9 and capture.likely_up != "z" else axis
        up = np.eye(3)[axis] * (-1 if upward[axis] < -0.5 else 1)
    if up[depth]:
        raise InputError(f"it has no depth along {'xyz'[depth]}, so that axis cannot be up")
    across = next(axis for axis in range(3) if axis != depth and not up[axis])
    xy, size, likely_size = np.stack([points[..., across], -points @ up], axis=-1), None, None
    if may_be_pixels and up[1] < 0:
        likely_size = _likely_picture(xy)
    else:
        xy, size = _as_filmed(xy)
    return Detections(
        labels=capture.labels,
        xy=xy,
        confidence=None,
        stamps=capture.times,
        frames=capture.times,
        is_timed=True,
        image_size=size,
        likely_size=likely_size,
        has_taken=("up",) if capture.is_timed else ("up", "fps"),
    )


def flat_keypoints(capture: Capture, given: ReadOptions) -> Detections | None:
    """None for points whose depth was measured."""
    options = capture.fitted(given)
    if not len(sample := capture.sample(options)):
        return None
    is_seen = ~np.isnan(sample[..., 0])
    fullest = is_seen.sum(axis=1).argmax()
    if len(pose := sample[fullest, is_seen[fullest]]) < _FEWEST_POINTS:
        return None
    size = _spans(pose, 0).max()
    planes = np.flatnonzero(np.fmax.reduce(_spans(sample, 1), axis=0) < _THIN * size)
    is_fixed = (travel := _spans(sample, 0)) < _FIXED * size
    # The points that slide in a plane of their own, by the axis at right angles to it.
    sliding = (is_fixed & ((travel > _THIN * size).sum(axis=1) == 2)[:, None]).sum(axis=0)
    if not len(planes) and sliding.max() < _FEWEST_POINTS:
        if _is_oblique_plane(pose):
            raise InputError("all its points lie in one plane, so it is no 3D capture")
        return None
    depth = int(planes[-1] if len(planes) else sliding.argmax())
    try:
        label_map = map_keypoints(capture.labels, options)
    except LabelError as error:
        if not len(planes):
            return None
        error.args = (f"its {'xyz'[depth]} is the same for all points, so it is 2D; {error}",)
        raise
    joints = [place for group in label_map.values() for place in group]
    has_depth = (travel[joints, depth] >= _FIXED * size).any()
    if not len(planes) and (has_depth or _has_rigid_bones(sample, label_map)):
        return None
    if np.isnan(sample[:, joints]).all():
        raise InputError("it shows no person")
    return _keypoints(capture, sample, label_map, depth, options)
