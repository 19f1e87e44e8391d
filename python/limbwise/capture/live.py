"""Lifting as the frames arrive."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise import _core
from limbwise.body.angles import angle_margins
from limbwise.body.camera import Calibration, Camera
from limbwise.body.motion import JOINTS, Motion
from limbwise.capture.lifting import core_options, network
from limbwise.capture.options import LiftOptions
from limbwise.support.arrays import Floats, distinct_names, floats, picture_size
from limbwise.support.streams import Stream


@dataclass(frozen=True, eq=False)
class LivePose:
    """One moment of a stream. Each array is one row of a `Motion`'s, in the order of `JOINTS`."""

    time: float
    positions: Floats
    status: NDArray[np.uint8]
    #: Clinical angles by name, in degrees.
    angles: dict[str, float]
    margins: Floats
    link_spreads: Floats
    #: It settles as more of the floor is seen.
    camera: Camera

    def angle_margins(self) -> dict[str, float]:
        """Returns half the width of each angle's 90% interval, in degrees, by name."""
        spreads = self.link_spreads[None]
        motion = Motion(
            self.positions[None], JOINTS, [self.time], camera=self.camera, link_spreads=spreads
        )
        margins = angle_margins(motion)
        return {name: float(margins[name][0]) for name in self.angles}


def _new_core(
    names: tuple[str, ...],
    size: tuple[int, int],
    from_detector: bool | None,
    calibration: Calibration | None,
    options: LiftOptions,
) -> _core.capture.LiveLifter:
    keypoints = _core.capture.KeypointMap(names)
    from_detector = keypoints.has_landmarks if from_detector is None else from_detector
    settings = core_options(options, size, calibration, from_detector)
    return _core.capture.LiveLifter(network(), keypoints, settings)


class LiveLifter(Stream[_core.capture.LiveLifter]):
    """Push one frame's keypoints; get the pose of `LiveLifter.LAG` seconds earlier.

    The parameters are those of `Keypoints` and `lift`. The camera must be fixed. Without a focal
    length or a calibration, a phone's usual field of view is assumed.
    """

    LAG: float = _core.capture.LIVE_LAG

    def __init__(
        self,
        names: Iterable[str],
        image_size: ArrayLike,
        focal: float | None = None,
        height: float | None = None,
        *,
        from_detector: bool | None = None,
        calibration: Calibration | None = None,
        options: LiftOptions | None = None,
    ) -> None:
        self.names, size = distinct_names(names), picture_size(image_size)
        options = (options or LiftOptions()).given(focal=focal, height=height)
        super().__init__(partial(_new_core, self.names, size, from_detector, calibration, options))
        self._calibration = Calibration.of_lens(self._core.lens, size)
        self._focal_spread = 0 if calibration or options.focal else _core.capture.USUAL_FOCAL_SPREAD

    def push(
        self, xy: ArrayLike, time: float, confidence: ArrayLike | None = None
    ) -> LivePose | None:
        """`xy` is (joint, 2) in pixels, NaN if unseen. Returns a pose; None if nobody is seen."""
        count = len(self.names)
        sure = None if confidence is None else floats(confidence, "confidence", (count,))
        found = self._core.push(time, floats(xy, "xy", (count, 2)), sure)
        self._started = True
        if found is None:
            return None
        moment, positions, status, angles, margins, spreads, rotation, translation = found
        camera = Camera(rotation, translation, self._calibration, self._focal_spread)
        named = dict(zip(_core.body.ANGLES, angles, strict=True))
        return LivePose(moment, positions, status, named, margins, spreads, camera)
