"""The gesture model as a scikit-learn estimator. Importing this needs the extra `learn`."""

import os
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError, gestures
from limbwise.gestures.clips import Clip
from limbwise.gestures.model import GestureModel
from limbwise.gestures.options import GestureOptions
from limbwise.gestures.spotting import GestureEvent
from limbwise.support.arrays import Floats
from limbwise.support.checks import Progress
from limbwise.support.extras import needs

with needs("learn", "estimators"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import NotFittedError
    from sklearn.utils import check_random_state


class GestureClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns gestures from a few clips each.

    A clip is a `Motion`, `Keypoints`, or an array of shape (time, joint, 2 or 3). Any skeleton will
    do, lengths may differ, and NaN marks gaps.

    Parameters
    ----------
    random_state
        A whole number makes training repeatable.
    unknown
        What `predict` answers for a clip that is unlike every class. By default it always answers
        with the likeliest class.
    effort, spotting, mirror, any_heading, joints, fps, without
        As in `GestureOptions`.

    Attributes
    ----------
    classes_
        The labels, sorted.
    model_ : GestureModel
    """

    def __init__(
        self,
        random_state: int | np.random.RandomState | None = None,
        *,
        unknown: str | int | None = None,
        effort: float = gestures.OPTIONS["effort"],
        spotting: bool = gestures.OPTIONS["spotting"],
        mirror: bool = gestures.OPTIONS["mirror"],
        any_heading: bool = gestures.OPTIONS["any_heading"],
        joints: Iterable[str] | None = None,
        fps: float | None = None,
        without: Iterable[str] = (),
    ) -> None:
        self.random_state = random_state
        self.unknown = unknown
        self.effort = effort
        self.spotting = spotting
        self.mirror = mirror
        self.any_heading = any_heading
        self.joints = joints
        self.fps = fps
        self.without = without

    def fit(
        self,
        X: Iterable[Clip],
        y: ArrayLike,
        groups: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from clips, as `GestureModel.train` does. Returns itself."""
        settings = self.get_params()
        seed, _ = settings.pop("random_state"), settings.pop("unknown")
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        options = GestureOptions(seed=seed, **settings)
        return self._adopt(GestureModel.train(X, y, options, groups=groups, progress=progress))

    def predict(self, X: Iterable[Clip]) -> NDArray[Any]:
        """Returns a label for each clip, (clip,)."""
        found = self._model().classify(X)
        if self.unknown is None:
            return found.labels
        if self.unknown in self.classes_.tolist():
            raise InputError(f"unknown={self.unknown!r} is also the name of a class")
        if isinstance(self.unknown, str) == (self.classes_.dtype.kind == "U"):
            return np.where(found.known, found.labels, np.array(self.unknown))
        # NumPy would turn numbers into text.
        return np.where(found.known, found.labels.astype(object), np.array(self.unknown, object))

    def predict_proba(self, X: Iterable[Clip]) -> Floats:
        """Returns probabilities, (clip, class), calibrated on examples held out in training."""
        probabilities = self._model().classify(X).probabilities
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def spot(self, recording: Clip, **options: Any) -> list[GestureEvent]:
        """Returns the `GestureEvent`s in a recording. See `GestureModel.spot`."""
        return self._model().spot(recording, **options)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, whole or not at all."""
        self._model().save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, unknown: str | int | None = None) -> Self:
        """Returns a fitted classifier. The file does not hold the options of its training."""
        return cls(unknown=unknown)._adopt(GestureModel.load(path))

    def _adopt(self, model: GestureModel) -> Self:
        self.model_, self.classes_ = model, model.classes
        return self

    def _model(self) -> GestureModel:
        # scikit-learn's own check takes a good part of a prediction's time.
        if not hasattr(self, "model_"):
            raise NotFittedError("this GestureClassifier is not fitted yet; call fit or load")
        return self.model_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.allow_nan = True
        return tags
