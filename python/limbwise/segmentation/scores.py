"""Masks against ground truth."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike

from limbwise._core import InputError

# The labels of CDnet (Wang et al., 2014). 85 and 170 mark pixels that are not scored.
_FOREGROUND, _SHADOW = 255, 50


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


@dataclass
class MaskScores:
    """Counts of pixels over all frames. A score with nothing to count is NaN."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0

    def add(self, mask: ArrayLike, truth: ArrayLike) -> None:
        """Counts one frame. See `score_masks` for the truth's values."""
        found, labels = np.asarray(mask) != 0, np.asarray(truth)
        if found.shape != labels.shape:
            raise InputError(f"a mask has shape {found.shape}, but its truth {labels.shape}")
        if labels.dtype.kind not in "biu":
            raise InputError(f"ground truth must be boolean or whole numbers, not {labels.dtype}")
        if labels.max(initial=0) <= 1:
            present, absent = labels == 1, labels == 0
        else:
            present, absent = labels == _FOREGROUND, (labels == 0) | (labels == _SHADOW)
            if not present.any() and ((labels > 0) & (labels < _SHADOW)).any():
                raise InputError("ground truth must mark the foreground with 255, or with 1 alone")
        hits, alarms = int(np.count_nonzero(found & present)), int(np.count_nonzero(found & absent))
        self.true_positives += hits
        self.false_positives += alarms
        self.false_negatives += int(np.count_nonzero(present)) - hits
        self.true_negatives += int(np.count_nonzero(absent)) - alarms

    @property
    def recall(self) -> float:
        """The share of the foreground that was marked."""
        return _ratio(self.true_positives, self.true_positives + self.false_negatives)

    @property
    def precision(self) -> float:
        """The share of what was marked that is foreground."""
        return _ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def false_positive_rate(self) -> float:
        """The share of the background that was marked."""
        return _ratio(self.false_positives, self.false_positives + self.true_negatives)

    @property
    def f_measure(self) -> float:
        """The harmonic mean of recall and precision."""
        hits = 2 * self.true_positives
        return _ratio(hits, hits + self.false_positives + self.false_negatives)


def score_masks(masks: Iterable[ArrayLike], truths: Iterable[ArrayLike | None]) -> MaskScores:
    """Returns `MaskScores`: recall, precision, false-positive rate and F-measure, from 0 to 1.

    A truth is boolean, or 0 and 1, or has CDnet's labels: 255 is foreground, 0 and 50 (shadow) are
    background, and other values are not scored. None stands for a frame without truth.
    """
    scores, ended = MaskScores(), np.empty(0)
    for mask, truth in zip_longest(masks, truths, fillvalue=ended):
        if mask is ended or truth is ended:
            raise InputError("there must be one truth, or None, for each mask")
        if truth is not None:
            scores.add(mask, truth)
    return scores
