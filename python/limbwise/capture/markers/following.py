"""Coloured markers: named in a standing frame, then tracked."""

from array import array
from itertools import chain, pairwise

import numpy as np

from limbwise._core import InputError
from limbwise.body.keypoints import Keypoints
from limbwise.capture.filming import CameraWatcher
from limbwise.capture.markers.assignment import linear_assignment
from limbwise.capture.markers.blobs import BlobFinder, Blobs, hue_gap, hue_of
from limbwise.capture.markers.naming import name_markers
from limbwise.capture.options import MarkerOptions
from limbwise.formats.video.picture import Picture
from limbwise.formats.video.reader import Video
from limbwise.support.arrays import Floats
from limbwise.support.checks import Progress

_STANDING_TIMEOUT = 3.0  # seconds in which the person must be seen standing
_PARENTS = {"elbow": "shoulder", "wrist": "elbow", "knee": "hip", "ankle": "knee", "toe": "ankle"}
_FORBIDDEN_COST = 1e6


class MarkerTracker:
    """Matches blobs to markers by colour, size, predicted place and the reach of their limbs."""

    def __init__(self, joints: tuple[str, ...], blobs: Blobs, metre: float, time: float) -> None:
        self._xy, self._hue, self._area = blobs.xy.copy(), blobs.hue, blobs.area.copy()
        self._velocity = np.zeros_like(self._xy)
        self._metre, self._time = metre, time
        self._first_area, self._unseen_for = blobs.area, np.zeros(len(joints))
        self._find = BlobFinder(self._hue.tolist())

        # A marker hangs from the one above it on its limb, or else from its nearest on the trunk.
        gaps = np.linalg.norm(self._xy[:, None] - self._xy, axis=-1)
        trunk = [j for j, name in enumerate(joints) if name.partition("_")[2] not in _PARENTS]
        parents = []
        for j, name in enumerate(joints):
            side, _, part = name.partition("_")
            parent = f"{side}_{_PARENTS.get(part)}"
            others = [k for k in trunk if k != j] or [k for k in range(len(joints)) if k != j]
            parents.append(
                joints.index(parent) if parent in joints else min(others, key=gaps[j].item)
            )
        self._parents = np.array(parents)
        self._lengths = gaps[np.arange(len(joints)), self._parents] / metre

    def track(self, picture: Picture) -> Floats:
        """Each marker's pixel; NaN while it is hidden."""
        step, self._time = picture.time - self._time, picture.time
        found = self._unseen_for == 0
        metre = self._metre * float(np.sqrt(np.median(self._area / self._first_area)))
        expected = self._xy + self._velocity * step
        self._unseen_for += step
        reach = metre * np.minimum(0.04 + 2.5 * self._unseen_for, 1.2)
        box = np.array(
            [(expected - reach[:, None]).min(axis=0), (expected + reach[:, None]).max(axis=0)]
        )
        blobs = self._find(
            picture, box + np.array([[-0.06], [0.06]]) * metre if found.any() else None
        )

        gaps = np.linalg.norm(expected[:, None] - blobs.xy, axis=-1)
        limbs = np.linalg.norm(expected[self._parents, None] - blobs.xy, axis=-1) / metre
        growth = np.log(blobs.area / self._area[:, None])
        possible = (gaps < reach[:, None]) | (found.sum() < 3)
        possible &= (hue_gap(self._hue[:, None], blobs.hue) < 25) & (growth > -1) & (growth < 1.3)
        possible &= (limbs < 1.3 * self._lengths[:, None] + 0.1) | ~found[self._parents, None]
        # A marker that has been hidden must not take the blob of one that has not.
        cost = (gaps / reach[:, None]) ** 2 + ~found[:, None] + 0.1 * growth**2
        idle = np.where(
            np.eye(len(cost)), 2.5 + _FORBIDDEN_COST / 2 * (found.sum() < 3), _FORBIDDEN_COST
        )
        chosen = linear_assignment(np.hstack([np.where(possible, cost, _FORBIDDEN_COST), idle]))
        markers = np.flatnonzero(chosen < len(blobs.area))
        chosen = chosen[markers]

        moves = (blobs.xy[chosen] - self._xy[markers]) / step * found[markers, None]
        self._velocity[markers] = 0.3 * self._velocity[markers] + 0.7 * moves
        self._xy, self._unseen_for[markers] = expected, 0
        self._xy[markers] = blobs.xy[chosen]
        self._area[markers] *= np.exp(growth[markers, chosen] * min(step / 0.3, 1))
        hidden = self._unseen_for > 0
        # A hidden marker coasts, and is then carried along by its parent.
        carried = self._velocity[self._parents] * ~hidden[self._parents, None]
        self._velocity[hidden] += (carried - self._velocity)[hidden] * min(step / 0.15, 1)
        return np.where(hidden[:, None], np.nan, self._xy)


def follow_markers(video: Video, options: MarkerOptions, progress: Progress | None) -> Keypoints:
    find = BlobFinder([hue_of(colour) for colour in options.colours])
    tracker, camera, most_blobs = None, CameraWatcher(), 0
    times, rows = array("d"), array("d")
    for picture, following in pairwise(chain(video.pictures(progress), [None])):
        assert picture is not None
        camera.starts_shot(picture, following)
        xy = np.full((len(options.joints), 2), np.nan)
        if tracker:
            xy = tracker.track(picture)
        elif times and picture.time - times[0] > _STANDING_TIMEOUT:
            break
        else:
            blobs = find(picture)
            most_blobs = max(most_blobs, len(blobs.area))
            if named := name_markers(blobs, options.joints):
                chosen, metre = named
                worn = Blobs(blobs.xy[chosen], blobs.area[chosen], blobs.hue[chosen])
                tracker, xy = MarkerTracker(options.joints, worn, metre, picture.time), worn.xy
        camera.watch(picture, [xy])
        times.append(picture.time)
        size = picture.size
        rows.frombytes(xy.tobytes())
    if tracker is None:
        raise InputError(
            f"no person wearing {len(options.joints)} markers stands facing the camera at the start"
            f" of {video.name} (coloured spots found: {most_blobs})"
        )
    xy = np.reshape(rows, (len(times), -1, 2))
    filming = camera.filming(np.asarray(times), size)
    return Keypoints(xy, options.joints, times, size, **filming)
