from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limbwise._core.support import OptionTable

OPTIONS: OptionTable

_Floats = NDArray[np.float64]

class Network:
    def __init__(
        self,
        centres: ArrayLike,
        widths: ArrayLike,
        weights: ArrayLike,
        input_means: ArrayLike,
        input_scales: ArrayLike,
        output_means: ArrayLike,
        output_scales: ArrayLike,
        extremes: ArrayLike,
        classes: bool,
    ) -> None: ...
    def arrays(self) -> dict[str, Any]: ...
    rule_count: int
    def predict(self, inputs: ArrayLike, /) -> _Floats: ...
    def shares(self, inputs: ArrayLike, /) -> _Floats: ...

class Learner:
    def __init__(
        self,
        inputs: int,
        outputs: int,
        max_rules: int,
        memory: int,
        classes: bool,
        sofnn: bool,
        readable: bool = True,
        tolerance: float = ...,
        without: str = "",
    ) -> None: ...
    def learn(self, inputs: ArrayLike, targets: ArrayLike, /) -> None: ...
    def fit(self, inputs: ArrayLike, targets: ArrayLike, refined: bool, /) -> None: ...
    def refine(self) -> None: ...
    def network(self) -> Network: ...
    def history(self) -> _Floats: ...
    def memory(self) -> tuple[_Floats, _Floats, tuple[float, float], int]: ...
    def resume(
        self,
        network: Network,
        history: ArrayLike,
        inputs: ArrayLike,
        targets: ArrayLike,
        ridge: tuple[float, float],
        seen: int,
        /,
    ) -> None: ...

class Factorisation:
    def __init__(self, network: Network, inputs: ArrayLike, targets: ArrayLike, /) -> None: ...
    def reductions_of(self, candidates: Network, /) -> _Floats: ...

def anchor_equations(
    network: Network, inputs: ArrayLike, targets: ArrayLike, /
) -> tuple[_Floats, _Floats, _Floats]: ...
def independence(inputs: ArrayLike, targets: ArrayLike, noise: float, /) -> _Floats: ...
def evidence_gradient(inputs: ArrayLike, targets: ArrayLike, logs: ArrayLike, /) -> _Floats: ...
def disturbances(network: Network, noise: float, /) -> _Floats: ...
def least_squares(
    network: Network, inputs: ArrayLike, targets: ArrayLike, /
) -> tuple[_Floats, float, _Floats, _Floats]: ...
def normal_equations(
    network: Network, inputs: ArrayLike, targets: ArrayLike, /
) -> tuple[_Floats, _Floats]: ...
def loss_gradient(network: Network, inputs: ArrayLike, targets: ArrayLike, /) -> _Floats: ...
