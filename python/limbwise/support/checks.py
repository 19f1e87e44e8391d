"""Checks of single options, and what a long call reports its progress to."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

from limbwise._core import InputError
from limbwise.support.arrays import is_within

#: Called after each frame with the number done and, if the file says, the number expected.
Progress = Callable[[int, int | None], None]


@contextmanager
def error_prefix(prefix: object) -> Iterator[None]:
    """An `InputError` in the block comes out with this in front."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}: {error}") from None


def check_number(name: str, value: object, low: float, high: float, whole: bool = False) -> None:
    if not is_within(value, low, high) or (whole and not isinstance(value, Integral)):
        noun = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {noun} from {low:g} to {high:g}, not {value!r}")


def check_type(name: str, value: object, kind: Any, described: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {described}, not {value!r}")


class Overridable:
    """For a dataclass of options, some of which functions also take as arguments."""

    def given(self, **values: Any) -> Self:
        """A copy with those of the values that are not None."""
        changes = {name: value for name, value in values.items() if value is not None}
        return replace(self, **changes) if changes else self  # type: ignore[type-var]
