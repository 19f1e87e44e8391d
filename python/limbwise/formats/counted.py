"""What a video's caption reads of an activity. The measures, which make them, lie further up."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from limbwise._core import InputError


@runtime_checkable
class Counted(Protocol):
    """See `limbwise.Activity`."""

    @property
    def name(self) -> str | None: ...
    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...
    @property
    def unit(self) -> str | None: ...
    @property
    def counted_at(self) -> tuple[float, ...]: ...
    @property
    def angle(self) -> str | None: ...
    @property
    def nested(self) -> bool: ...


def check_counted(activities: object, suffix: str) -> None:
    if suffix != ".mp4":
        raise InputError(f"only .mp4 can show activities, not {suffix}")
    if not isinstance(activities, Sequence) or not all(isinstance(a, Counted) for a in activities):
        raise InputError("activities must be a list, as `lw.activities(lw.measure(motion))` is")
