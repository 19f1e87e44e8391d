"""A call that can be made again and again, and what came of it."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from limbwise import InputError


@dataclass(frozen=True)
class Fresh:
    """An argument that a call changes or uses up, so that each needs its own."""

    make: Callable


@dataclass(frozen=True)
class Call:
    name: str
    function: Callable
    arguments: tuple
    keywords: dict

    def given(self):
        """Each argument, by its position or name."""
        items = [*enumerate(self.arguments), *self.keywords.items()]
        return {key: value.make() if isinstance(value, Fresh) else value for key, value in items}

    def __call__(self, given=None):
        given = self.given() if given is None else given
        result = self.function(
            *(value for key, value in given.items() if isinstance(key, int)),
            **{key: value for key, value in given.items() if isinstance(key, str)},
        )
        return list(result) if isinstance(result, Iterator) else result

    def outcome(self, given=None):
        """The result. The detector finds nobody in so small a clip, so its result is an error."""
        try:
            return self(given)
        except InputError as error:
            if "no person was found" not in str(error):
                raise
            return error


def plain(value):
    """The public content of a result, in a form that `==` compares exactly."""
    if isinstance(value, np.ndarray):
        return value.shape, repr(value.tolist()) if value.dtype == object else value.tobytes()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Exception):
        return type(value), str(value)
    if dataclasses.is_dataclass(value) or type(value).__module__.startswith("limbwise"):
        fields = getattr(value, "__dict__", {})
        return type(value), plain({k: v for k, v in fields.items() if not k.startswith("_")})
    return repr(value) if type(value).__module__ in ("builtins", "numpy") else type(value)
