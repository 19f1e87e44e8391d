"""How well gestures are told apart, from the examples alone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError
from limbwise.gestures.clips import Clip, ClipLayout, listed, numbered
from limbwise.gestures.model import GestureModel
from limbwise.gestures.options import GestureOptions
from limbwise.support.checks import Progress, check_number


@dataclass(frozen=True, eq=False)
class Confusion:
    """What each clip was taken for by a model that had not seen it."""

    classes: NDArray[Any]
    #: Each clip's place in `classes`.
    truth: NDArray[np.intp]
    #: Likewise; -1 for a clip without which its class would have had no example.
    predicted: NDArray[np.intp]

    @property
    def counts(self) -> NDArray[np.intp]:
        """(true class, predicted class)"""
        counts = np.zeros((len(self.classes),) * 2, np.intp)
        tested = self.predicted >= 0
        np.add.at(counts, (self.truth[tested], self.predicted[tested]), 1)
        return counts

    @property
    def accuracy(self) -> float:
        """The share of the tested clips that were named right."""
        return float(np.mean((self.predicted == self.truth)[self.predicted >= 0]))


def _fold_of_each(
    truth: NDArray[np.intp], groups: ArrayLike | None, folds: int
) -> NDArray[np.intp]:
    if groups is not None:
        fold = numbered(groups, "groups", len(truth))[1] % folds
    else:
        # Neighbours are often takes by one person, so a fold is a run of each class.
        fold = np.zeros_like(truth)
        for label in np.unique(truth):
            own = truth == label
            fold[own] = np.arange(own.sum()) * min(folds, own.sum()) // own.sum()
    for label in np.unique(truth):
        if np.ptp(fold[truth == label]) == 0:
            fold[truth == label] = -1
    return fold


def cross_validate(
    clips: Iterable[Clip],
    labels: ArrayLike,
    options: GestureOptions | None = None,
    *,
    groups: ArrayLike | None = None,
    folds: int = 4,
    progress: Progress | None = None,
) -> Confusion | None:
    """Train `folds` times, each time testing on the clips left out: whole `groups`, if given.

    Returns the `Confusion`, or None if no class has two clips or groups to train and test on.
    """
    check_number("folds", folds, 2, 1000, whole=True)
    clips, options = listed(clips), options or GestureOptions()
    classes, truth = numbered(labels, "labels", len(clips))
    if len(classes) < 2:
        raise InputError("at least two gestures are needed")
    options = replace(options, spotting=False, joints=ClipLayout.of(clips, options).names)
    fold = _fold_of_each(truth, groups, folds)
    rounds = np.unique(fold[fold >= 0])
    predicted = np.full_like(truth, -1)
    for done, number in enumerate(rounds):

        def report(step: int, steps: int | None, done: int = done) -> None:
            if progress and steps:
                progress(100 * done + 100 * step // steps, 100 * len(rounds))

        known, tested = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        model = GestureModel.train(
            [clips[i] for i in known],
            truth[known],
            options,
            groups=None if groups is None else np.asarray(groups)[known],
            progress=report,
        )
        predicted[tested] = model.classify([clips[i] for i in tested]).labels
    return Confusion(classes, truth, predicted) if len(rounds) else None
