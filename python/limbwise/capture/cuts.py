"""Noticing scene cuts: a sudden, lasting change that neither light nor movement explains."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from limbwise.formats.video.picture import Picture, Pixels
from limbwise.support.arrays import Floats

_THUMBNAIL = 64
_MEMORY = 0.4  # Seconds of earlier changes that a cut must stand out from.
_BLANK = 3  # The deviation of grey levels under which a picture shows nothing.
#: By how many times a cut exceeds the changes around it: in grey levels, and in new content.
_SPIKE, _NOVELTY_SPIKE = 1.3, 3
#: The share that must be new: of the picture, or of a person's box for a jump cut.
_NEW_PICTURE, _NEW_PERSON = 0.06, 0.03
_FEWEST_PIXELS, _STEPS = 10, 4
#: Pixels of the thumbnail within which a change counts as movement.
_NEIGHBOURS = np.ones((5, 5), np.uint8)


class _Thumbnail(NamedTuple):
    time: float
    grey: Pixels
    #: The mean difference in grey levels from the one before.
    change: float


class CutDetector:
    def __init__(self) -> None:
        self._recent: deque[_Thumbnail] = deque()
        self._ahead: tuple[Picture, Pixels] | None = None

    def is_cut(self, picture: Picture, following: Picture | None, people: list[Floats]) -> bool:
        """Whether a new shot starts here. `people` are everyone's points in the picture before."""
        grey = self._ahead[1] if self._ahead and self._ahead[0] is picture else _shrunk(picture)
        self._ahead = None if following is None else (following, _shrunk(following))
        recent = self._recent
        if picture.smeared or cv2.meanStdDev(grey)[1].item() < _BLANK:
            return False
        if recent and recent[-1].grey.shape != grey.shape:
            recent.clear()
        now = _Thumbnail(picture.time, grey, _change(recent[-1].grey, grey) if recent else 0)
        scale = max(picture.size) / max(grey.shape)
        found = len(recent) > _STEPS and self._stands_out(
            now, (points / scale for points in people)
        )
        if found:
            recent.clear()
        recent.append(now if recent else now._replace(change=0))
        while len(recent) > _STEPS + 1 and recent[0].time < picture.time - _MEMORY:
            recent.popleft()
        return found

    def _stands_out(self, now: _Thumbnail, people: Iterable[Floats]) -> bool:
        if self._ahead is None or self._ahead[1].shape != now.grey.shape:
            return False
        recent, after = self._recent, self._ahead[1]
        before = recent[-1]
        if now.change <= _SPIKE * max(old.change for old in recent):
            return False
        if now.change <= _SPIKE * _change(now.grey, after):
            return False
        # A change that is undone at once was a flash, or something that flew by.
        new = _novelty(before.grey, now.grey) & _novelty(before.grey, after)
        if new.sum() < _FEWEST_PIXELS:
            return False
        others = [_novelty(now.grey, after)]
        # Frames are dropped and repeated unannounced, so several steps together are the measure.
        others += [_novelty(old.grey, before.grey) for old in list(recent)[-_STEPS - 1 : -1]]
        # Where the clock shows that more were dropped, more may change.
        steps = (now.time - before.time) * (len(recent) - 1) / (before.time - recent[0].time)

        def is_new(part: tuple[slice, slice], least: float) -> bool:
            usual = max(other[part].mean() for other in others) * max(steps, 1)
            return bool(new[part].mean() > max(least, _NOVELTY_SPIKE * usual))

        if is_new(np.s_[:, :], _NEW_PICTURE):
            return True
        boxes = (_box_if_touched(points, new) for points in people)
        return any(is_new(box, _NEW_PERSON * max(steps, 1)) for box in boxes if box)


def _shrunk(picture: Picture) -> Pixels:
    return picture.grey(*picture.overview(_THUMBNAIL))


def _change(first: Pixels, second: Pixels) -> float:
    return cv2.norm(first, second, cv2.NORM_L1) / first.size


def _relit(grey: Pixels, like: Pixels) -> Pixels:
    """Histogram matching, which undoes any change of exposure."""
    ranks = np.cumsum(counts := np.bincount(grey.ravel(), minlength=256)) - (counts + 1) // 2
    return np.sort(like, axis=None)[ranks.clip(0, grey.size - 1)][grey]


def _unexplained(first: Pixels, second: Pixels) -> NDArray[np.bool_]:
    """Where either picture has a grey level that the other has nowhere near."""
    excess = [
        cv2.max(
            cv2.subtract(a, cv2.dilate(b, _NEIGHBOURS)), cv2.subtract(cv2.erode(b, _NEIGHBOURS), a)
        )
        for a, b in ((first, second), (second, first))
    ]
    return np.asarray(np.maximum(*excess) > 6 + 0.25 * max(first.std(), second.std()))


def _novelty(first: Pixels, second: Pixels) -> NDArray[np.bool_]:
    """What is left of the change by the best explanation: none, other light, a jolted camera."""
    pairs = [(first, second), (_relit(first, second), second), (first, _relit(second, first))]
    if min(first.shape) > 8:
        shift, _ = cv2.phaseCorrelate(first.astype(np.float32), second.astype(np.float32))
        if 1 < np.hypot(shift[0], shift[1]) < _THUMBNAIL / 6:
            # What the jolt brings into view is taken from the second picture.
            move, moved = np.column_stack([np.eye(2), shift]), second.copy()
            cv2.warpAffine(first, move, first.shape[::-1], moved, borderMode=cv2.BORDER_TRANSPARENT)
            pairs.append((moved, second))
    return min((_unexplained(*pair) for pair in pairs), key=np.count_nonzero)


def _box_if_touched(points: Floats, new: NDArray[np.bool_]) -> tuple[slice, slice] | None:
    """A person's box, if the change reaches their joints, as a caption beside them does not."""
    inside = points[((points >= 0) & (points < new.shape[::-1])).all(axis=1)].astype(int)
    near = cv2.dilate(new.astype(np.uint8), np.ones((3, 3), np.uint8))
    if near[inside[:, 1], inside[:, 0]].sum() < max(2, len(inside) / 10):
        return None
    (left, top), (right, bottom) = np.maximum(inside.min(axis=0) - 2, 0), inside.max(axis=0) + 3
    return np.s_[top:bottom, left:right]
