"""The options that an input is read with, as plain values that can be compared and kept."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from limbwise._core import InputError
from limbwise.camera import Calibration
from limbwise.inputs.loading import InputOptions
from limbwise.options import Settings

_PATHS = ("files.skeleton", "detect.models")
#: Either rules out the other.
_LENSES = {"calibration", "lift.focal"}


def _values_of(options: InputOptions) -> dict[str, Any]:
    values = {
        f"{stage}.{name}": value
        for stage, table in asdict(options.settings).items()
        for name, value in table.items()
        if stage != "match"  # It plays no part in reading.
    }
    values |= {name: os.path.abspath(values[name]) for name in _PATHS if values[name]}
    calibration = options.calibration and vars(options.calibration)
    return values | {
        "markers": options.markers,
        "person": options.person,
        "calibration": calibration,
    }


def _text(values: dict[str, Any]) -> str:
    return json.dumps(values, sort_keys=True, default=lambda value: np.asarray(value).tolist())


def recipe_of(options: InputOptions) -> str:
    """The options that differ from the defaults, so that new ones in a release change nothing."""
    usual = _values_of(InputOptions())
    return _text({name: v for name, v in _values_of(options).items() if v != usual[name]})


def _parsed(recipe: str) -> dict[str, Any]:
    try:
        return dict(json.loads(recipe))
    except (TypeError, ValueError, RecursionError):
        raise InputError(f"the options that were kept are damaged: {recipe!r:.80}") from None


def amended(kept: str, given: str, reset: Iterable[str] = ()) -> str:
    """The `kept` recipe with what is `given`, and without the options named in `reset`."""
    old, new = _parsed(kept), _parsed(given)
    dropped = {*reset, *(_LENSES if _LENSES & new.keys() else ())}
    values = {name: value for name, value in old.items() if name not in dropped} | new
    return kept if values == old else _text(values)


def options_of(recipe: str) -> InputOptions:
    values = _parsed(recipe)
    tables: dict[str, dict[str, Any]] = {}
    for key, value in values.items():
        stage, _, name = key.partition(".")
        if name:
            tables.setdefault(stage, {})[name] = value
    try:
        calibration = Calibration(**values["calibration"]) if "calibration" in values else None
    except TypeError:
        raise InputError(f"the lens that was kept is damaged: {recipe!r:.80}") from None
    return InputOptions(
        settings=Settings().updated(tables),
        markers=values.get("markers", False),
        person=values.get("person", 1),
        calibration=calibration,
    )
