"""Options of detection and lifting. docs/reference/settings.md describes them."""

import os
from dataclasses import dataclass
from typing import Any, Literal, get_args

from limbwise._core import InputError, capture
from limbwise.body.motion import JOINTS
from limbwise.support.checks import Overridable, check_number, check_type

Quality = Literal["fast", "best"]
QUALITIES = get_args(Quality)


@dataclass(frozen=True, kw_only=True)
class DetectOptions:
    """Markerless detection."""

    #: Folder with the BlazePose files. By default they are fetched once and cached.
    models: str | os.PathLike[str] | None = None
    #: Least probability that a person is there, to start or keep following them.
    min_presence: float = 0.5
    #: Longest time between two runs of the joint model, in seconds; 0 runs it on every frame.
    longest_skip: float = 0.09
    #: "fast", or "best", which takes longer and uses the heavy model if `models` has it.
    quality: Quality = "fast"

    def __post_init__(self) -> None:
        check_type("models", self.models, str | os.PathLike | None, "a folder")
        check_number("min_presence", self.min_presence, 0.01, 0.99)
        check_number("longest_skip", self.longest_skip, 0, 0.2)
        if self.quality not in QUALITIES:
            raise InputError(f'quality must be "fast" or "best", not {self.quality!r}')


#: The markers that are looked for unless others are named.
MARKER_JOINTS = (*JOINTS[:12], "waist", "head")


@dataclass(frozen=True, kw_only=True)
class MarkerOptions:
    """Detection of coloured markers."""

    #: The joints that carry a marker.
    joints: tuple[str, ...] = MARKER_JOINTS
    #: Marker colours as "#rrggbb". By default they are learnt from the first frame.
    colours: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("joints", "colours"):
            check_type(name, getattr(self, name), list | tuple, "a list")
            object.__setattr__(self, name, tuple(map(str, getattr(self, name))))
        if unknown := sorted(set(self.joints) - set(JOINTS)):
            raise InputError(f"no joint {unknown[0]!r}; the joints are {', '.join(JOINTS)}")
        if len(set(self.joints)) < max(len(self.joints), 6):
            raise InputError("joints must name at least six different joints, each once")
        for colour in self.colours:
            if len(colour) != 7 or colour.lower().rstrip("0123456789abcdef") != "#":
                raise InputError(f'a colour is written like "#ff8000", not {colour!r}')


@dataclass(frozen=True, kw_only=True)
class LiftOptions(Overridable):
    """Lifting from 2D to 3D."""

    #: The person's standing height in metres. Without it, 1.7 is assumed.
    height: float | None = None
    #: Focal length in pixels. Without it, it is estimated.
    focal: float | None = None
    #: "learnt", or "paper" for the paper's chain alone.
    method: str = capture.OPTIONS["method"]
    #: Undo stretches in which left and right are exchanged.
    repair_sides: bool = capture.OPTIONS["repair_sides"]
    #: Seconds for which a hidden joint is still inferred.
    longest_gap: float = capture.OPTIONS["longest_gap"]
    #: Gauss-Newton steps of the bone-length solver with the feet planted; half as many come first.
    iterations: int = capture.OPTIONS["iterations"]
    #: Passes of the network that are averaged, from 1 (fastest) to 4 (smoothest).
    passes: int = capture.OPTIONS["passes"]

    def __post_init__(self) -> None:
        capture.OPTIONS.check(self.for_core())
        if self.focal is not None:
            check_number("focal, in pixels,", self.focal, 1, 1e6)

    def for_core(self) -> dict[str, Any]:
        return {name: v for name, v in vars(self).items() if name != "height" or v is not None}
