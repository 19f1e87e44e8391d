"""The options that an input is read with, as a "config": JSON that can be compared and stored."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError
from limbwise.analysis.indexing.fingerprints import digest_of
from limbwise.body.camera import Calibration
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import applying_to
from limbwise.capture.settings import InputSettings, as_tables
from limbwise.formats.kinds import is_video
from limbwise.formats.motion_file import read_motion

_PATHS = ("files.skeleton", "files.static", "detect.models")
#: The digest of "files.static", since other content under the same name is another option.
_STATIC = "static_trial"
#: Either rules out the other.
_LENSES = {"calibration", "lift.focal"}
_WHO = ("person", "files.subject")
#: These choose one of a recording's motions. The other options say how to read it.
SELECTORS = (*_WHO, "files.start", "files.end")
#: These hold for one person alone.
PERSONAL = ("lift.height",)
#: A stored config without it may hold options that were ignored then, and would not be now.
_VERSION = {"version": 2}


def _text(values: dict[str, Any]) -> str:
    return json.dumps(values, sort_keys=True, default=lambda value: np.asarray(value).tolist())


def serialize(options: InputOptions) -> str:
    """The options that differ from the defaults, so that new ones in a release change nothing."""
    if options.detector is not None:
        raise InputError(
            "a library cannot keep a detector of your own, to read its videos again;"
            " analyse them first, and index the results"
        )
    values = options.given()
    values |= {name: os.path.abspath(values[name]) for name in _PATHS if name in values}
    if os.path.isfile(static := values.get("files.static", "")):
        with suppress(OSError):  # Reading it says better what is wrong.
            values[_STATIC] = digest_of(Path(static))
    if lens := options.calibration:  # One view has no use for its pose.
        values["calibration"] = {name: v for name, v in vars(lens).items() if name != "pose"}
    return _text(values)


def fitted_to(config: str, path: Path) -> str:
    """Without the options that this input does not take."""
    values = values_in(serialize(applying_to(path, deserialize(config))))
    if _STATIC in values:
        values[_STATIC] = values_in(config).get(_STATIC)
    return _text(values)


def values_in(config: str) -> dict[str, Any]:
    try:
        return dict(json.loads(config))
    except (TypeError, ValueError, RecursionError):
        raise InputError(f"the options that were kept are damaged: {config!r:.80}") from None


def amended(kept: str, given: str, reset: Iterable[str] = ()) -> str:
    """The `kept` config with what is `given`, and without the options named in `reset`."""
    old, new = values_in(kept), values_in(given)
    dropped = {*reset, *(_LENSES if _LENSES & new.keys() else ())}
    values = {name: value for name, value in old.items() if name not in dropped} | new
    return kept if values == old else _text(values)


def differences(one: str, other: str) -> tuple[str, ...]:
    """The names of the options in which two configs differ."""
    a, b = values_in(one), values_in(other)
    return tuple(name for name in sorted(a | b) if a.get(name) != b.get(name))


def same_selection(one: str, other: str) -> bool:
    """Whether two configs take the same person and stretch from a recording."""
    return set(SELECTORS).isdisjoint(differences(one, other))


def same_person(one: str, other: str) -> bool:
    return set(_WHO).isdisjoint(differences(one, other))


def kinship(one: str, other: str) -> tuple[bool, float, float]:
    """Greatest for the same person's widest stretch, whose options a new motion inherits."""
    values = values_in(one)
    return same_person(one, other), -values.get("files.start", 0), values.get("files.end", np.inf)


def inherited(kept: str, given: str, reset: Iterable[str] = ()) -> str:
    """`amended`, for another motion of the same recording. A height belongs to its person."""
    personal = () if same_person(kept, given) else PERSONAL
    return amended(kept, given, [*reset, *SELECTORS, *personal])


def versioned(config: str) -> str:
    """As it is stored."""
    return _text(values_in(config) | _VERSION)


def is_versioned(stored: str) -> bool:
    return _VERSION.keys() <= values_in(stored).keys()


def in_effect(stored: str, path: Path) -> str:
    """The options of a stored config that went into reading this input."""
    values = values_in(stored)
    if not is_versioned(stored):
        if is_video(path):
            values.pop("files.fps", None)
        elif path.suffix.lower() == ".npz":
            values.pop("files.fps", None)
            if "lift.height" in values and read_motion(path).assumed_height is None:
                del values["lift.height"]
    return _text({name: value for name, value in values.items() if name not in _VERSION})


def deserialize(config: str) -> InputOptions:
    values = values_in(config)
    try:
        calibration = Calibration(**values["calibration"]) if "calibration" in values else None
    except TypeError:
        raise InputError(f"the lens that was kept is damaged: {config!r:.80}") from None
    return InputOptions(
        settings=InputSettings().updated(as_tables({n: v for n, v in values.items() if "." in n})),
        markers=values.get("markers", False),
        person=values.get("person", 1),
        calibration=calibration,
        shared=True,
    )
