from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from limbwise._core.support import OptionTable

OPTIONS: OptionTable

@final
class Survey:
    def __init__(self, values: dict[str, Any], describe: bool, /) -> None: ...
    def wants(self, index: int, /) -> bool: ...
    def add(self, frame: NDArray[np.uint8], /) -> None: ...

@final
class Segmenter:
    def __init__(self, survey: Survey, /) -> None: ...
    # The flat mask and regions, rows of id and box, and whether the camera moved.
    def push(
        self, frame: NDArray[np.uint8], /
    ) -> tuple[NDArray[np.bool_], NDArray[np.int32], NDArray[np.int32], bool]: ...
    def background(self) -> NDArray[np.uint8]: ...
