"""A decoded frame, read where it lies. Only the parts asked for are turned upright and to RGB."""

import math
from functools import cache, lru_cache

import av
import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideData
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from limbwise.formats.video.bars import within_bars
from limbwise.support.arrays import Floats
from limbwise.support.cached_property import cached_property

Pixels = NDArray[np.uint8]

#: The most confidence that a joint in a smeared picture gets: lifting calls it inferred, not seen.
SMEARED_CONFIDENCE = 0.45

# Red's and blue's shares of luma, by FFmpeg's colour space number. The rest are BT.601.
_LUMA_SHARES = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_FULL_RANGE = 2
_SAME_SHAPE = 0.02  # Sides are rounded, as in 854x480 for 16:9.


def turn_of(frame: av.VideoFrame) -> Floats | None:
    """The 2x2 matrix that sets the frame upright, if it states a quarter turn or a mirror."""
    if (display := frame.side_data.get(SideData.DISPLAYMATRIX)) is None:
        return None
    stated = np.frombuffer(bytes(display), np.int32).reshape(3, 3)[:2, :2].T
    turn = np.round(stated / np.maximum(np.linalg.norm(stated, axis=0), 1))
    return turn if abs(np.linalg.det(turn)) == np.abs(turn).sum() - 1 == 1 else None


@lru_cache(16)
def _geometry(
    width: int, height: int, aspect: float, turned: tuple[float, ...], size: tuple[int, int] | None
) -> tuple[tuple[int, int], Floats, Floats]:
    """The upright size, and the matrices (3, 3) to upright and to stored coordinates."""
    turn = np.reshape(turned, (2, 2)) @ np.diag([aspect, 1])
    corner = turn @ [width, height]
    own = round(abs(corner[0])), round(abs(corner[1]))
    if size and size != own:
        scales = size / np.abs(corner)
        if abs(scales[0] / scales[1] - 1) <= _SAME_SHAPE:
            turn, corner, own = scales[:, None] * turn, scales * corner, size
    to_upright = np.vstack([np.column_stack([turn, np.maximum(-corner, 0)]), [0, 0, 1]])
    return own, to_upright, np.linalg.inv(to_upright)


@cache
def _to_rgb(colour_space: int, is_full_range: bool) -> Floats:
    red, blue = _LUMA_SHARES.get(colour_space, (0.299, 0.114))
    luma = np.array([red, 1 - red - blue, blue])
    forward = np.array(
        [luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)]
    )
    matrix = np.linalg.inv(forward) * (1 if is_full_range else 255 / np.array([219, 224, 224]))
    return np.column_stack([matrix, -matrix @ [0 if is_full_range else 16, 128, 128]])


class Picture:
    """Coordinates are pixels of the upright picture, from its top left corner.

    A frame that has the shape of `size` is scaled to it.
    """

    def __init__(
        self,
        frame: av.VideoFrame,
        time: float,
        aspect: float = 1,
        turn: Floats | None = None,
        size: tuple[int, int] | None = None,
        smeared: bool = False,
    ) -> None:
        self.time, self._frame = time, frame
        #: Whether damage to the file may show in it.
        self.smeared = smeared
        turned = (1, 0, 0, 1) if turn is None else tuple(turn.flat)
        self.size, self._to_upright, self._to_stored = _geometry(
            frame.width, frame.height, aspect, turned, size
        )

    def __array__(self, dtype: object = None, copy: object = None) -> Pixels:
        return self.whole()

    def stored(self) -> tuple[av.VideoFrame, Floats]:
        """The frame as it was decoded, and the 2x2 matrix from upright directions to its own."""
        return self._frame, np.asarray(self._to_stored[:2, :2], float)

    @cached_property
    def _planar(self) -> av.VideoFrame:
        if self._frame.format.name in ("yuv420p", "yuvj420p"):
            return self._frame
        # Its own converter, since the frame's would be shared with other threads that read it.
        return VideoReformatter().reformat(self._frame, format="yuv420p")

    @cached_property
    def _planes(self) -> list[Pixels]:
        return [
            np.asarray(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in self._planar.planes
        ]

    @property
    def _is_full_range(self) -> bool:
        return self._planar.color_range == _FULL_RANGE or self._planar.format.name == "yuvj420p"

    @cached_property
    def content(self) -> Floats:
        """The top left and bottom right corners (2, 2) of the picture without its black bars."""
        stored = np.reshape(within_bars(self._planes[0], 0 if self._is_full_range else 16), (2, 2))
        return np.sort(stored @ self._to_upright[:2, :2].T + self._to_upright[:2, 2], axis=0)

    def _sample(self, plane: int, window: Floats, size: tuple[int, int]) -> Pixels:
        (a, b, x), (c, d, y), _ = (self._to_stored @ window / (2 if plane else 1)).tolist()
        # Shrinking by plain interpolation would alias, and the keypoints would jitter.
        finer = 2 if plane == 0 and math.hypot(a, c) > 1.5 else 1
        a, b, c, d = a / finer, b / finer, c / finer, d / finer
        # OpenCV counts from the pixels' centres.
        to_plane = np.array([[a, b, x + (a + b - 1) / 2], [c, d, y + (c + d - 1) / 2]])
        sampled = cv2.warpAffine(
            self._planes[plane],
            to_plane,
            (size[0] * finer, size[1] * finer),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderValue=[128 if plane else 0],
        )
        if finer > 1:
            sampled = cv2.resize(sampled, size, interpolation=cv2.INTER_AREA)
        return np.asarray(sampled, np.uint8)

    def rgb(self, window: Floats, size: tuple[int, int]) -> Pixels:
        """An RGB image of `size`. `window` (3x3) maps its coordinates to the picture's."""
        planes = [self._sample(plane, window, size) for plane in range(3)]
        to_rgb = _to_rgb(self._planar.colorspace, self._is_full_range)
        return np.asarray(cv2.transform(cv2.merge(planes), to_rgb), np.uint8)

    def whole(self) -> Pixels:
        """All of the picture in RGB."""
        if np.array_equal(self._to_stored, np.eye(3)):
            return np.asarray(self._frame.to_ndarray(format="rgb24", threads=1), np.uint8)
        return self.rgb(np.eye(3), self.size)

    def grey(self, window: Floats, size: tuple[int, int]) -> Pixels:
        return self._sample(0, window, size)

    def overview(self, longest: int) -> tuple[Floats, tuple[int, int]]:
        """The window and size that show the whole picture at most `longest` pixels long."""
        scale = max(max(self.size) / longest, 1)
        width, height = (max(int(side / scale), 1) for side in self.size)
        return np.diag([scale, scale, 1.0]), (width, height)
