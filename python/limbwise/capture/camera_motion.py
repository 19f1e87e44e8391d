"""Following the camera's turn and zoom, from corners of the background.

A view is a similarity about the picture's centre, in complex numbers: x' = factor * x + shift.
"""

from array import array
from typing import NamedTuple

import cv2
import numpy as np

from limbwise.formats.video.picture import Picture, Pixels
from limbwise.support.arrays import Floats

_THUMBNAIL = 320
_CORNERS = 60
#: How many corners must agree, and what share: to show that the camera moves, and to follow it
#: from then on. A few may lie on a person's shadow.
_PROOF, _HINT = (12, 0.6), (7, 0.4)
#: Seconds: between looks at a camera that rests and at one that moves.
_RESTING_STEP, _MOVING_STEP = 0.25, 0.012
#: Seconds without a sign of movement until it counts as resting: at first, and once it has moved.
_SETTLING, _SETTLING_AGAIN = 0.15, 1.5
_REFERENCE_LIFE = 5.0
#: The rest are shares of the picture's longer side. This is about a degree, or 7 cm at 4 m.
_TOLERANCE = 0.012
_NOISE, _OUTLIER, _REFERENCE_REACH = 0.001, 0.004, 0.06
_SPREAD = 0.17  # Corners that lie closer together may all be on one moving thing.
_EDGE = 5  # Pixels. The edge of a bar stands still, whatever the camera does.
_FLOW = {"winSize": (13, 13), "maxLevel": 3, "criteria": (3, 12, 0.02)}


class _View(NamedTuple):
    factor: complex = 1
    shift: complex = 0

    def since(self, earlier: "_View") -> "_View":
        factor = self.factor / earlier.factor
        return _View(factor, self.shift - factor * earlier.shift)

    @property
    def size(self) -> float:
        """About how far it moves the picture."""
        return abs(self.shift) + abs(self.factor - 1) / 4


class _Reference(NamedTuple):
    time: float
    grey: Pixels
    corners: Floats


class CameraFollower:
    """For one shot. A camera that rests is looked at only now and then."""

    def __init__(self) -> None:
        self.moves = False
        self._reference: _Reference | None = None
        self._view = self._resting_view = _View()  # Both from the reference.
        self._next_look = self._stirred = -np.inf
        self._strayed: float | None = None
        self._sums = np.zeros(4)  # Shift right and down, roll, and the zoom's logarithm.
        self._looks = array("d")

    def watch(self, picture: Picture, people: list[Floats]) -> None:
        """`people` are the points of everyone in view."""
        time = picture.time
        if time < self._next_look:
            return
        window, size = picture.overview(_THUMBNAIL)
        grey = picture.grey(window, size)
        scale = window[0, 0]
        background = background_mask(grey.shape, [points / scale for points in people])
        background &= _within(grey.shape, picture.content / scale)
        reference, view, share = self._reference, None, 0.0
        if reference is None:
            self._stirred = time
        elif reference.grey.shape == grey.shape:
            quorum = _HINT if self.moves else _PROOF
            view, share = _view_of(reference, grey, self._view, background, quorum)
        if view:
            self._take(view, time)
        self._looks.extend([time, *self._sums])
        is_stirring = time - self._stirred < (_SETTLING_AGAIN if self.moves else _SETTLING)
        self._next_look = time + (_MOVING_STEP if is_stirring else _RESTING_STEP)
        if (
            reference is None
            or share < 0.6
            or self._view.size > _REFERENCE_REACH
            or time - reference.time > _REFERENCE_LIFE
        ):
            self._renew(time, grey, background, is_stirring)

    def _take(self, view: _View, time: float) -> None:
        self._add(view.since(self._view))
        self._view = view
        if view.since(self._resting_view).size > _NOISE:
            self._resting_view, self._stirred = view, time
        shift, turn = self._sums.view(complex)
        if abs(shift) + abs(turn) / 4 < _TOLERANCE:
            self._strayed = None
        elif self._strayed is None:
            self._strayed = time
        else:  # One odd picture may be someone passing close by.
            self.moves |= time - self._strayed > 0.05

    def _add(self, step: _View) -> None:
        logarithm = np.log(complex(step.factor))
        self._sums += step.shift.real, step.shift.imag, logarithm.imag, logarithm.real

    def _renew(self, time: float, grey: Pixels, background: Pixels, is_stirring: bool) -> None:
        if not is_stirring:  # Or noise would add up over a long recording.
            self._add(self._resting_view.since(self._view))
        self._reference = _Reference(time, grey, _corners(grey, background))
        self._view = self._resting_view = _View()

    def path(self, times: Floats, image_size: tuple[int, int]) -> Floats:
        """Rows of `Keypoints.camera_path`. While the background shows too little, it rests."""
        if not self.moves:
            return np.tile([0.0, 0, 0, 1], (len(times), 1))
        looked, *sums = np.reshape(self._looks, (-1, 5)).T
        right, down, roll, zoom = (np.interp(times, looked, column) for column in sums)
        side = max(image_size)
        return np.column_stack([right * side, down * side, np.degrees(roll), np.exp(zoom)])


def _within(shape: tuple[int, ...], content: Floats) -> Pixels:
    """A mask that is 0 outside `content`: on black bars."""
    mask = np.zeros(shape, np.uint8)
    (left, top), (right, bottom) = np.add(content, [[_EDGE], [-_EDGE]]).clip(0).astype(int)
    mask[top:bottom, left:right] = 255
    return mask


def background_mask(shape: tuple[int, ...], people: list[Floats]) -> Pixels:
    """0 on and around each person, and 255 elsewhere."""
    mask = np.full(shape, 255, np.uint8)
    for points in people:
        known = points[np.isfinite(points).all(axis=1)].clip(-_THUMBNAIL, 2 * _THUMBNAIL)
        if len(known):
            # Of someone who is partly found, more lies beyond their points.
            margin = (0.12 + 0.4 * (1 - len(known) / len(points))) * np.ptp(known, axis=0).max()
            hull = cv2.convexHull(known.astype(np.int32))
            cv2.fillConvexPoly(mask, hull, [0])
            cv2.polylines(mask, [hull], True, [0], 1 + int(2 * margin))
    return mask


def _corners(grey: Pixels, background: Pixels) -> Floats:
    # Far apart, so that a caption's or a logo's many corners get few votes.
    corners = cv2.goodFeaturesToTrack(grey, _CORNERS, 0.005, 16, mask=background)
    return np.empty((0, 2)) if corners is None else corners.reshape(-1, 2).astype(float)


def _view_of(
    reference: _Reference, grey: Pixels, guess: _View, background: Pixels, quorum: tuple[int, float]
) -> tuple[_View | None, float]:
    """The view that most corners agree on, if any, and the share of them that do."""
    fewest, majority = quorum
    if len(reference.corners) < fewest:
        return None, 0
    side, centre = max(grey.shape), (np.array(grey.shape[::-1]) - 1) / 2
    before = ((reference.corners - centre) / side).view(complex).ravel()
    expected = (guess.factor * before + guess.shift).view(float).reshape(-1, 2) * side + centre
    there, found, _ = cv2.calcOpticalFlowPyrLK(  # type: ignore[call-overload]
        reference.grey,
        _exposed_like(grey, reference.grey),
        reference.corners.astype(np.float32),
        expected.astype(np.float32),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        **_FLOW,
    )
    columns, rows = there.clip(0, 2 * centre).astype(int).T
    sound = (found.ravel() == 1) & (background[rows, columns] > 0)
    if sound.sum() < fewest:
        return None, 0
    start, end = (reference.corners[sound] - centre) / side, (there[sound] - centre) / side
    _, votes = cv2.estimateAffinePartial2D(
        start, end, ransacReprojThreshold=_OUTLIER, maxIters=100, refineIters=0
    )
    agree = votes.ravel() == 1
    if (
        agree.sum() < max(fewest, majority * len(agree))
        or start[agree].var(axis=0).sum() < _SPREAD**2
    ):
        return None, 0
    return _fitted(start[agree], end[agree]), agree.sum() / len(before)


def _exposed_like(grey: Pixels, reference: Pixels) -> Pixels:
    """Optical flow takes a change of brightness for movement."""
    gain = cv2.mean(reference)[0] / max(cv2.mean(grey)[0], 1)
    return grey if abs(gain - 1) < 0.02 else np.asarray(cv2.convertScaleAbs(grey, alpha=gain))


def _fitted(start: Floats, end: Floats) -> _View:
    """Least squares. A turn moves the edges further than the centre, by an amount that the unknown
    lens sets. Two more terms take that up, and a ridge keeps them and the zoom small."""
    x, moves = start.view(complex).ravel(), (end - start).view(complex).ravel()
    terms = np.column_stack([x**0, 1j * x**0, x, 1j * x, x * x.real, x * x.imag])
    normal = (terms.conj().T @ terms).real + np.diag([0, 0, 1e-3, 1e-3, 1e-2, 1e-2])
    right, down, zoom, roll, _, _ = np.linalg.solve(normal, (terms.conj().T @ moves).real)
    return _View(complex(1 + zoom, roll), complex(right, down))
