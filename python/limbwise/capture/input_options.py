"""How an input becomes a motion, and which options go with which kind of input."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from limbwise._core import InputError
from limbwise.body.camera import Calibration
from limbwise.capture.detector import Detector
from limbwise.capture.settings import InputSettings, as_tables, changes_in
from limbwise.formats.options import PURPOSES

_OWN = ("markers", "detector", "person", "calibration")
_TURNING = {"files.rotate", "files.mirror"}
_LIFTING = "video and 2D keypoints"
#: What each option is for, by its name or else its table's.
_PURPOSES = {f"files.{name}": purpose for name, purpose in PURPOSES.items()} | {
    "detect": "video without markers",
    "detector": "video without markers",
    "markers": "video with coloured markers, and --markers",
    "calibration": _LIFTING,
    "lift": _LIFTING,
    "lift.height": "lengths that were not measured, as from video or a file with no unit",
    "lift.iterations": f"the learnt method on {_LIFTING}",
    "lift.passes": f"the learnt method on {_LIFTING}",
}
#: Settings that have no argument of their own.
_CONFIG_ONLY = [
    "min_presence",
    "longest_skip",
    "repair_sides",
    "longest_gap",
    "iterations",
    "passes",
]


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    """How an input becomes a motion. An option that does not fit the input is an error."""

    settings: InputSettings = field(default_factory=InputSettings)
    markers: bool = False
    #: The user's own, in place of BlazePose.
    detector: Detector | None = None
    #: The person's number, or None for everyone.
    person: int | None = 1
    calibration: Calibration | None = None
    #: They are meant for several inputs, so each takes only those that fit it.
    shared: bool = False

    def __post_init__(self) -> None:
        if self.detector is not None:  # No input could take both, so none need be read to tell.
            built_in = self.given().keys() & {"markers", *names_in("detect")}
            refuse(built_in, "a detector of your own", "those that are built in")

    def given(self) -> dict[str, Any]:
        """Those that are not at their defaults, by names such as "lift.height" and "person"."""
        own = {name: getattr(self, name) for name in _OWN}
        changed = {name: value for name, value in own.items() if value != getattr(_USUAL, name)}
        return changes_in(self.settings, _USUAL.settings) | changed

    def only(self, names: Collection[str]) -> Self:
        """A copy in which every other option is at its default."""
        own = {name: getattr(_USUAL, name) for name in _OWN if name not in names}
        changes = changes_in(self.settings, _USUAL.settings).items()
        kept = as_tables({name: value for name, value in changes if name in names})
        return replace(self, settings=_USUAL.settings.updated(kept), shared=False, **own)


_USUAL = InputOptions()
#: The tables of settings that play a part in reading.
STAGES = tuple(vars(_USUAL.settings))


def names_in(stage: str) -> set[str]:
    return {f"{stage}.{entry.name}" for entry in fields(getattr(_USUAL.settings, stage))}


def for_lifting(options: InputOptions) -> set[str]:
    """The names of those that lifting a clip takes."""
    learnt = {"lift.iterations", "lift.passes"} if options.settings.lift.method == "paper" else ()
    return names_in("lift").difference(learnt) | {"calibration", "person"}


def _without_markers() -> set[str]:
    return {"detector", *names_in("detect")}


def for_video(options: InputOptions) -> set[str]:
    finding = {"markers", *names_in("markers")} if options.markers else _without_markers()
    return {"files.fps", "files.start", "files.end"} | _TURNING | finding | for_lifting(options)


def for_stream() -> set[str]:
    return _without_markers() | names_in("lift") - {"lift.passes"} | {"calibration"} | _TURNING


def refuse(names: Iterable[str], subject: object, purpose: str | None = None) -> None:
    """An error for the first of these options, if there is one, which do not fit `subject`."""
    for name in sorted(names):
        stage, _, key = name.partition(".")
        in_config = key in _CONFIG_ONLY or (key and stage == "markers")
        spelt = f"[{stage}] {key}" if in_config else f"--{(key or stage).replace('_', '-')}"
        spelt += " (--selfie)" * (name == "files.mirror")
        purpose = purpose or _PURPOSES.get(name) or _PURPOSES[stage]
        raise InputError(f"{spelt} does not apply to {subject}: it is for {purpose}")
