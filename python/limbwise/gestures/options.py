"""How a gesture model is trained."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from limbwise._core import InputError, gestures
from limbwise.support.arrays import distinct_names
from limbwise.support.checks import check_number

#: The steps that `GestureOptions.without` can leave out.
STEPS = tuple(gestures.STEPS)


@dataclass(frozen=True, kw_only=True)
class GestureOptions:
    """Training a gesture model."""

    #: The same seed and clips give the same model.
    seed: int = gestures.OPTIONS["seed"]
    #: Multiplies the length of training. Networks are added once it times the clips reaches 64.
    effort: float = gestures.OPTIONS["effort"]
    #: Let the model find gestures in untrimmed recordings.
    spotting: bool = gestures.OPTIONS["spotting"]
    #: Also learn each gesture's mirror image, unless that looks like another gesture.
    mirror: bool = gestures.OPTIONS["mirror"]
    #: In 3D, ignore which way the body faces.
    any_heading: bool = gestures.OPTIONS["any_heading"]
    #: The named joints to use. By default, those that all clips have.
    joints: Iterable[str] | None = None
    #: The frame rate of bare arrays. Without it, their time is counted in frames.
    fps: float | None = None
    #: Steps of the method to leave out. Without "kernels", the paper's networks decide alone.
    without: Iterable[str] = ()

    def __post_init__(self) -> None:
        gestures.OPTIONS.check(vars(self))
        if self.joints is not None:
            object.__setattr__(self, "joints", distinct_names(self.joints))
        if self.fps is not None:
            check_number("fps", self.fps, 0.01, 1e5)
        without = (self.without,) if isinstance(self.without, str) else tuple(self.without or ())
        object.__setattr__(self, "without", without)
        for step in without:
            if step not in STEPS:
                raise InputError(f"no step {step!r}; the steps are {', '.join(STEPS)}")

    def for_core(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(self.without, False)
