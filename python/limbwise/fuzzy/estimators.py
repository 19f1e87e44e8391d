"""The fuzzy networks as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core import InputError
from limbwise._core.fuzzy import OPTIONS
from limbwise.fuzzy.base import FuzzyEstimator
from limbwise.support.arrays import Floats

# isort: split
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data


class _Regressor(MultiOutputMixin, RegressorMixin, FuzzyEstimator):  # type: ignore[misc]
    def _samples(self, X: Any, y: Any, first: bool) -> tuple[Floats, Floats]:
        plain = type(y) is np.ndarray and y.dtype == np.float64 and y.ndim in (1, 2)
        if first or not (plain and y.size and self._is_plain(X)):
            X, y = validate_data(
                self, X, y, reset=first, dtype=np.float64, multi_output=True, y_numeric=True
            )
            y = np.asarray(y.toarray() if hasattr(y, "toarray") else y, np.float64)
        if first:
            self._flat = y.ndim == 1
        return X, y.reshape(len(y), -1)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn afresh from (sample, input) and (sample,) or (sample, output). Returns itself."""
        with self._turn:
            return self._start(*self._samples(X, y, first=True), whole=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn these samples, in order, and forget what they contradict. Returns itself."""
        with self._turn:
            if self.__sklearn_is_fitted__():
                return self._go_on(*self._samples(X, y, first=False))
            return self._start(*self._samples(X, y, first=True), whole=False)

    def predict(self, X: ArrayLike) -> Floats:
        """Returns (sample,) or (sample, output), in the shape and units of its targets."""
        inputs = self._inputs(X)
        values = self._network.predict(inputs)
        return values[:, 0] if self._flat else values

    def _stored_outputs(self) -> dict[str, Any]:
        return {"flat": self._flat}

    def _restore_outputs(self, arrays: Any) -> None:
        self._flat = bool(arrays["flat"])


class DRFNNRegressor(_Regressor):
    """The dynamic regulated fuzzy neural network: it grows and prunes its own IF-THEN rules.

    Parameters
    ----------
    max_rules
        The most rules that it may keep. It keeps fewer where the data need or allow no more.
    refine
        Whether `fit` ends by refining centres and widths, which takes most of its time and gives
        most of its accuracy.
    memory
        How many samples are kept for judging changes of structure.
    readable
        Whether each rule must conclude what the network answers where that rule fires most.
        Without that, rules offset each other, and are more accurate.
    """


class SOFNNRegressor(_Regressor):
    """The self-organising fuzzy neural network, the DRFNN's baseline. It has the same parameters.

    As published, it does not refine its centres and widths.
    """

    _sofnn = True

    def __init__(
        self,
        max_rules: int = OPTIONS["max_rules"],
        *,
        refine: bool = False,
        memory: int = OPTIONS["memory"],
        readable: bool = True,
    ) -> None:
        super().__init__(max_rules, refine=refine, memory=memory, readable=readable)


class DRFNNClassifier(ClassifierMixin, FuzzyEstimator):  # type: ignore[misc]
    """A DRFNN whose rules conclude each class's logit. Its parameters are `DRFNNRegressor`'s."""

    _classes = True

    def _samples(self, X: Any, y: Any, first: bool, classes: Any = None) -> tuple[Floats, Floats]:
        if first or not (type(y) is np.ndarray and y.ndim == 1 and self._is_plain(X)):
            X, y = validate_data(self, X, y, reset=first, dtype=np.float64)
            check_classification_targets(y)
        if first:
            self.classes_ = np.unique(y if classes is None else classes)
            if len(self.classes_) > 1000:
                raise InputError(f"there are {len(self.classes_)} classes; the most is 1000")
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise InputError(f"classes differ from those of the first call, {self.classes_}")
        targets = y[:, None] == self.classes_
        if not (known := targets.any(axis=1)).all():
            raise InputError(f"the label {y[known.argmin()]} is not among {self.classes_}")
        return X, targets.astype(np.float64)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn afresh from (sample, input) and a label for each sample. Returns itself."""
        with self._turn:
            return self._start(*self._samples(X, y, first=True), whole=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn on from these samples, in order. The first call lists `classes`. Returns itself."""
        with self._turn:
            if self.__sklearn_is_fitted__():
                return self._go_on(*self._samples(X, y, False, classes))
            if classes is None:
                raise InputError("classes must be passed on the first call to partial_fit")
            return self._start(*self._samples(X, y, True, classes), whole=False)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Returns probabilities, (sample, class), in the order of `classes_`."""
        inputs = self._inputs(X)
        return self._network.predict(inputs)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Returns the likeliest class of each sample, (sample,)."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _stored_outputs(self) -> dict[str, Any]:
        return {"labels": self.classes_}

    def _restore_outputs(self, arrays: Any) -> None:
        self.classes_ = arrays["labels"].reshape(len(arrays["output_means"]))
