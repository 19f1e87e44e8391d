"""What the fuzzy estimators share: learning, reading the rules, and storing."""

import os
from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from limbwise._core import InputError
from limbwise._core.fuzzy import OPTIONS, Learner, Network
from limbwise._core.support import ForkSafeLock
from limbwise.fuzzy.rules import Names, Rule, Units, rules_of, sentences
from limbwise.fuzzy.storage import KIND, VERSION, network_from
from limbwise.support.archive import read_archive, write_archive
from limbwise.support.arrays import Floats
from limbwise.support.checks import check_type
from limbwise.support.extras import needs

with needs("learn", "estimators"):
    from sklearn.base import BaseEstimator
    from sklearn.utils.validation import check_is_fitted, validate_data

if TYPE_CHECKING:
    from limbwise.support.plotting import Figure

HISTORY = ("samples", "rules", "grown", "pruned", "error", "coverage")


class FuzzyEstimator(BaseEstimator):  # type: ignore[misc]
    _classes: ClassVar[bool] = False
    _sofnn: ClassVar[bool] = False

    def __init__(
        self,
        max_rules: int = OPTIONS["max_rules"],
        *,
        refine: bool = True,
        memory: int = OPTIONS["memory"],
        readable: bool = True,
    ) -> None:
        self.max_rules = max_rules
        self.refine = refine
        self.memory = memory
        self.readable = readable

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_network")

    @property
    def _turn(self) -> ForkSafeLock:
        """Held while learning. scikit-learn lets `__init__` set nothing but parameters."""
        return self.__dict__.setdefault("_own_turn", ForkSafeLock())

    def _new_learner(self, inputs: int, outputs: int) -> Learner:
        OPTIONS.check({"max_rules": self.max_rules, "memory": self.memory})
        for name in ("refine", "readable"):
            check_type(name, getattr(self, name), bool | np.bool_, "True or False")
        kind = self._classes, self._sofnn, self.readable
        return Learner(inputs, outputs, self.max_rules, self.memory, *kind)

    def _start(self, inputs: Floats, targets: Floats, whole: bool) -> Self:
        self.__dict__.pop("_network", None)  # The input names have changed already.
        learner = self._new_learner(inputs.shape[1], targets.shape[1])
        if whole:
            learner.fit(inputs, targets, self.refine)
        else:
            learner.learn(inputs, targets)
        self._learner: Learner | None = learner
        self._network: Network = learner.network()
        return self

    def _resumable(self) -> Learner:
        check_is_fitted(self)
        if self._learner is None:
            raise InputError("the model cannot learn on, since it was saved without its memory")
        return self._learner

    def _go_on(self, inputs: Floats, targets: Floats) -> Self:
        learner = self._resumable()
        try:
            learner.learn(inputs, targets)
        finally:  # After Ctrl-C, the samples so far stay learnt.
            self._network = learner.network()
        return self

    def consolidate(self) -> Self:
        """After `partial_fit`, refine centres and widths on the memory. Returns itself."""
        with self._turn:
            learner = self._resumable()
            learner.refine()
            self._network = learner.network()
        return self

    def _is_plain(self, X: Any) -> bool:
        """Whether the core's checks suffice, since scikit-learn's take longer than a prediction."""
        return (
            type(X) is np.ndarray
            and X.dtype == np.float64
            and X.ndim == 2
            and X.size > 0
            and hasattr(self, "_network")
            and X.shape[1] == self.n_features_in_
            and not hasattr(self, "feature_names_in_")
        )

    def _inputs(self, X: Any) -> Floats:
        if self._is_plain(X):
            return X
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite=False)

    def rule_shares(self, X: ArrayLike) -> Floats:
        """Returns how much each rule counts in each answer, (sample, rule). Rows sum to 1."""
        inputs = self._inputs(X)
        return self._network.shares(inputs)

    @property
    def n_rules_(self) -> int:
        """How many rules it has kept."""
        return self._network.rule_count

    @property
    def rules_(self) -> list[Rule]:
        """Each rule's condition and conclusion, in the data's own units."""
        return rules_of(self._network)

    @property
    def history_(self) -> dict[str, Floats]:
        """The state after each review of the structure, before refinement."""
        return dict(zip(HISTORY, self._history().T, strict=True))

    def _history(self) -> Floats:
        return self._learner.history() if self._learner else self._past

    def _input_names(self, given: Names) -> Names:
        return getattr(self, "feature_names_in_", None) if given is None else given

    def describe(self, inputs: Names = None, outputs: Names = None, units: Units = "") -> str:
        """Returns the rules as IF-THEN sentences, one a line.

        Names default to a table's columns and to the classes. `units` is one unit for all
        inputs, or a mapping from input and output names.
        """
        check_is_fitted(self)
        outputs = getattr(self, "classes_", None) if outputs is None else outputs
        lines = sentences(self._network, self._input_names(inputs), outputs, units)
        return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, start=1))

    def plot_rules(self, inputs: Names = None, units: Units = "") -> "Figure":
        """Returns a figure of each rule's membership function in each input."""
        from limbwise.fuzzy.plots import plot_rules

        check_is_fitted(self)
        return plot_rules(self._network, self._input_names(inputs), units)

    def plot_history(self) -> "Figure":
        """Returns a figure of rules grown, pruned and kept, and of the running error."""
        from limbwise.fuzzy.plots import plot_history

        check_is_fitted(self)
        return plot_history(self.history_)

    def _arrays(self, with_memory: bool) -> dict[str, Any]:
        with self._turn:
            arrays = self._network.arrays() | {"history": self._history()}
            if with_memory and self._learner:
                names = ("memory_inputs", "memory_targets", "ridge", "seen")
                arrays |= zip(names, self._learner.memory(), strict=True)
        return arrays

    def _restore(self, arrays: Any) -> None:
        self._network, self._learner = network_from(arrays), None
        self._past: Floats = np.asarray(arrays["history"], float).reshape(-1, len(HISTORY))
        if "seen" in arrays:
            inputs, targets = arrays["memory_inputs"], arrays["memory_targets"]
            constant, slope = arrays["ridge"]
            self._learner = self._new_learner(*np.shape(inputs)[-1:], *np.shape(targets)[-1:])
            self._learner.resume(
                self._network,
                self._past,
                inputs,
                targets,
                (constant, slope),
                int(np.asarray(arrays["seen"]).item()),
            )

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        state.pop("_own_turn", None)
        if state.pop("_network", None):
            state["_learner"] = self._arrays(with_memory=True)
        else:
            state.pop("_learner", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_learner" in state:
            self._restore(state["_learner"])

    def save(self, path: str | os.PathLike[str], *, with_memory: bool = False) -> None:
        """Write a versioned model file.

        `with_memory` adds the training samples that the model remembers, so that it can learn on
        after `load`. Whoever has the file can then read them.
        """
        check_is_fitted(self)
        if with_memory:
            self._resumable()
        fitted = self._stored_outputs() | {"input_names": self._input_names(None)}
        # Text held as objects would need pickle.
        plain = {k: np.array(np.asarray(v).tolist()) for k, v in fitted.items() if v is not None}
        if any(array.dtype == object for array in plain.values()):
            raise InputError("only classes that are text, numbers or booleans can be saved")
        arrays = self._arrays(with_memory) | plain | self.get_params()
        write_archive(Path(path), KIND, VERSION, arrays | {"estimator": self._stored_name()})

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Returns the estimator in a file that `save` wrote."""
        with read_archive(Path(path), KIND, VERSION) as arrays:
            if str(arrays["estimator"]) != cls._stored_name():
                raise InputError(f"it holds a {arrays['estimator']}, not a {cls._stored_name()}")
            model = cls(**{name: arrays[name].item() for name in ("max_rules", "refine", "memory")})
            model.readable = bool(arrays.get("readable", False))
            model._restore(arrays)
            model.n_features_in_ = len(arrays["input_means"])
            if "input_names" in arrays:
                names = arrays["input_names"].reshape(model.n_features_in_)
                model.feature_names_in_ = names.astype(object)
            model._restore_outputs(arrays)
            return model

    @abstractmethod
    def _stored_outputs(self) -> dict[str, Any]:
        """What a model file keeps about the outputs, besides the network."""

    @abstractmethod
    def _restore_outputs(self, arrays: Any) -> None: ...

    @classmethod
    def _stored_name(cls) -> str:
        network = "SOFNN" if cls._sofnn else "DRFNN"
        return network + ("Classifier" if cls._classes else "Regressor")
