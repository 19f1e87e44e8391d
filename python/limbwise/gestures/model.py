"""A trained gesture recogniser, and its file."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError, gestures
from limbwise.gestures.clips import Clip, ClipLayout, listed, numbered
from limbwise.gestures.options import GestureOptions
from limbwise.gestures.spotting import MIN_CONFIDENCE, GestureEvent, GestureSpotter
from limbwise.support.archive import read_archive, write_archive
from limbwise.support.arrays import Floats, distinct_names
from limbwise.support.checks import Progress

KIND, VERSION = "gestures", gestures.VERSION


class Recognition(NamedTuple):
    """What a model makes of some clips, a row a clip."""

    #: The likeliest class.
    labels: NDArray[Any]
    #: (clip, class), in the order of `GestureModel.classes`.
    probabilities: Floats
    #: From 0 to 1: the label's probability times the clip's similarity to that class.
    familiarity: Floats
    #: False where the clip is unlike every class.
    known: NDArray[np.bool_]


class GestureModel:
    """Names gestures and finds them in recordings. Get one from `train` or `load`."""

    def __init__(self, content: bytes, classes: NDArray[Any], layout: ClipLayout) -> None:
        self._core, self._layout = gestures.Model(content), layout
        self._used = self._core.sources
        #: The labels, sorted.
        self.classes = classes
        if classes.shape != (self._core.classes,) or classes.dtype.kind not in "Uiubf":
            raise InputError("the model is damaged: its labels do not fit its classes")
        if layout.names is not None and len(layout.names) != self._core.joints:
            raise InputError("the model is damaged: its names do not fit its joints")

    @classmethod
    def train(
        cls,
        clips: Iterable[Clip],
        labels: ArrayLike,
        options: GestureOptions | None = None,
        *,
        groups: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Returns a model learnt from clips that hold one gesture each.

        `groups` says who did each clip, so that confidence is calibrated on whole people.
        """
        clips, options = listed(clips), options or GestureOptions()
        classes, numbers = numbered(labels, "labels", len(clips))
        layout = ClipLayout.of(clips, options)
        people = [] if groups is None else numbered(groups, "groups", len(clips))[1].tolist()
        frames, twins = layout.all_frames(clips), layout.twins()
        core = gestures.train(frames, numbers.tolist(), options.for_core(), twins, people, progress)
        return cls(core.content(), classes, layout)

    @property
    def joints(self) -> tuple[str, ...] | None:
        """The names of the training clips' joints; None if those were bare arrays."""
        return self._layout.names

    @property
    def min_familiarity(self) -> float:
        """Below it a clip is unknown: further from its class than people usually stray."""
        return self._core.least_familiarity

    @property
    def can_spot(self) -> bool:
        """False if it was trained without spotting, or on single poses."""
        return self._core.spots

    def classify(self, clips: Iterable[Clip]) -> Recognition:
        """Returns a `Recognition` that names the one gesture in each clip."""
        frames = self._layout.all_frames(listed(clips), self._used)
        numbers, probabilities, familiarity, known = self._core.classify(frames)
        return Recognition(self.classes[numbers], probabilities, familiarity, known)

    def spotter(
        self, *, min_confidence: float = MIN_CONFIDENCE, min_familiarity: float | None = None
    ) -> GestureSpotter:
        """Returns a live spotter. `min_familiarity` replaces the model's; 0 names any movement."""
        given = {} if min_familiarity is None else {"min_familiarity": min_familiarity}
        gestures.SPOT_OPTIONS.check({"min_confidence": min_confidence, **given})
        make = partial(gestures.Spotter, self._core, min_confidence, min_familiarity)
        return GestureSpotter(make, self.classes, self._layout, self._used)

    def spot(
        self,
        recording: Clip,
        *,
        min_confidence: float = MIN_CONFIDENCE,
        min_familiarity: float | None = None,
    ) -> list[GestureEvent]:
        """Returns a `GestureEvent` for each gesture in an untrimmed recording, in order of time."""
        spotter = self.spotter(min_confidence=min_confidence, min_familiarity=min_familiarity)
        return spotter.extend(recording) + spotter.finish()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, whole or not at all."""
        arrays = {
            "core": np.frombuffer(self._core.content(), np.uint8),
            "classes": self.classes,
            "joints": self.joints,
            "fps": self._layout.fps,
        }
        write_archive(Path(path), KIND, self._core.version, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Returns the model in a file that `save` wrote."""
        with read_archive(Path(path), KIND, VERSION) as arrays:
            names = distinct_names(arrays["joints"]) if "joints" in arrays else None
            fps = GestureOptions(fps=arrays["fps"].item()).fps if "fps" in arrays else None
            return cls(arrays["core"].tobytes(), arrays["classes"], ClipLayout(names, fps))

    def __reduce__(self) -> tuple[Any, ...]:
        """For copies, and for scikit-learn's worker processes."""
        return type(self), (self._core.content(), self.classes, self._layout)

    def __repr__(self) -> str:
        core = self._core
        return f"<GestureModel: {core.classes} gestures, {core.joints} joints in {core.axes}D>"
