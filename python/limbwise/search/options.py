"""Options of naming movements."""

from dataclasses import dataclass

from limbwise._core import search
from limbwise.support.checks import check_number


@dataclass(frozen=True, kw_only=True)
class MatchOptions:
    """Naming the stretches of a motion from a library."""

    #: Seconds of the motion that are compared at a time.
    window: float = 2.0
    #: Degrees. A stretch that is further than this from everything is unmatched.
    max_distance: float = search.OPTIONS["max_distance"]
    #: Also match movements done with the other side of the body.
    mirror: bool = search.OPTIONS["mirror"]

    def __post_init__(self) -> None:
        check_number("window", self.window, 0.2, 60)
        search.OPTIONS.check(vars(self))
