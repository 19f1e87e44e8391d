"""Gestures in a stream of frames."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError, gestures
from limbwise.body.keypoints import Keypoints
from limbwise.body.motion import JOINTS, Motion
from limbwise.body.shots import shot_rows
from limbwise.capture.live import LivePose
from limbwise.gestures.clips import Clip, ClipLayout
from limbwise.support.arrays import floats
from limbwise.support.streams import Stream

MIN_CONFIDENCE: float = gestures.SPOT_OPTIONS["min_confidence"]


@dataclass(frozen=True)
class GestureEvent:
    """One gesture. Times are seconds, or frames for arrays whose rate was not given."""

    #: The label that it had in training.
    name: Any
    start: float
    end: float
    #: From 0 to 1: that a whole gesture is there, and that it is this one.
    confidence: float
    #: When a live stream reports it.
    reported: float


class GestureSpotter(Stream[gestures.Spotter]):
    """Takes frames as they come, and returns each gesture soon after it ends.

    Get one from `GestureModel.spotter`. It finds the same events as `GestureModel.spot`.
    """

    def __init__(
        self,
        make: Callable[[], gestures.Spotter],
        classes: NDArray[Any],
        layout: ClipLayout,
        used: Sequence[int],
    ) -> None:
        super().__init__(make)
        self._names, self._layout, self._used = classes.tolist(), layout, used
        self._frames = 0

    def push(self, pose: LivePose | ArrayLike, time: float | None = None) -> list[GestureEvent]:
        """One frame: a `LivePose`, or (joint, axis) in the order that the model was trained on.

        A model with named joints needs the array's `time`; others count frames without it.
        Returns the `GestureEvent`s that have just been settled.
        """
        if isinstance(pose, LivePose):
            return self.extend(Motion(pose.positions[None], JOINTS, [pose.time]))
        positions = floats(pose, "pose", ("joint", "axis"))[None]
        if time is None:
            if self._layout.names is not None:
                raise InputError(
                    "the model was trained on timed clips, so each pose needs its time"
                )
            return self.extend(positions)
        found = self._core.push((floats([time], "time", (1,)), positions))
        self._started = True
        return self._events(found)

    def extend(self, clip: Clip) -> list[GestureEvent]:
        """Several frames at once. Returns the `GestureEvent`s that they settle."""
        times, positions = self._layout.frames(clip, self._used)
        with self._turn:
            if isinstance(clip, Motion | Keypoints):
                shots = shot_rows(times, clip.cuts)
            else:
                times = (self._frames + np.arange(len(times))) / (self._layout.fps or 1)
                shots = [slice(None)]
            found = []
            for rows in shots:
                found += self._core.finish() if rows.start else []
                found += self._core.push((times[rows], positions[rows]))
            self._frames, self._started = self._frames + len(times), True
        return self._events(found)

    def finish(self) -> list[GestureEvent]:
        """End the stream; another may follow. Returns the events that were still pending."""
        with self._turn:
            self._frames, self._started = 0, False
            return self._events(self._core.finish())

    def _events(
        self, found: Iterable[tuple[int, float, float, float, float]]
    ) -> list[GestureEvent]:
        return [GestureEvent(self._names[label], *rest) for label, *rest in found]
