"""Each stage's settings, checked when they are made. docs/settings.md describes them."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from pathlib import Path
from typing import Any, Self

from limbwise._core import InputError, capture, faces, search, segmentation
from limbwise.arrays import is_within
from limbwise.files import read_toml
from limbwise.formats.options import ReadOptions
from limbwise.motion import JOINTS

#: Called after each frame with the number done and, if the file says, the number expected.
Progress = Callable[[int, int | None], None]


def check_number(name: str, value: object, low: float, high: float, whole: bool = False) -> None:
    if not is_within(value, low, high) or (whole and not isinstance(value, Integral)):
        noun = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {noun} from {low:g} to {high:g}, not {value!r}")


def _check_type(name: str, value: object, kind: Any, described: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {described}, not {value!r}")


@dataclass(frozen=True, kw_only=True)
class DetectOptions:
    """Markerless detection."""

    #: Folder with the BlazePose files. By default they are fetched once and cached.
    models: str | os.PathLike[str] | None = None
    #: Least probability that a person is there, to start or keep following them.
    min_presence: float = 0.5
    #: Longest time between two runs of the joint model, in seconds; 0 runs it on every frame.
    longest_skip: float = 0.07

    def __post_init__(self) -> None:
        _check_type("models", self.models, str | os.PathLike | None, "a folder")
        check_number("min_presence", self.min_presence, 0.01, 0.99)
        check_number("longest_skip", self.longest_skip, 0, 0.2)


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
            _check_type(name, getattr(self, name), list | tuple, "a list")
            object.__setattr__(self, name, tuple(map(str, getattr(self, name))))
        if unknown := sorted(set(self.joints) - set(JOINTS)):
            raise InputError(f"no joint {unknown[0]!r}; the joints are {', '.join(JOINTS)}")
        if len(set(self.joints)) < max(len(self.joints), 6):
            raise InputError("joints must name at least six different joints, each once")
        for colour in self.colours:
            if len(colour) != 7 or colour.lower().rstrip("0123456789abcdef") != "#":
                raise InputError(f'a colour is written like "#ff8000", not {colour!r}')


@dataclass(frozen=True, kw_only=True)
class LiftOptions:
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
    #: Gauss-Newton steps of the bone-length solver.
    iterations: int = capture.OPTIONS["iterations"]
    #: Passes of the network that are averaged, from 1 (fastest) to 4 (smoothest).
    passes: int = capture.OPTIONS["passes"]

    def __post_init__(self) -> None:
        capture.OPTIONS.check(self.for_core())
        if self.focal is not None:
            check_number("focal, in pixels,", self.focal, 1, 1e6)

    def for_core(self) -> dict[str, Any]:
        return {name: v for name, v in vars(self).items() if name != "height" or v is not None}

    def given(self, **values: Any) -> Self:
        """A copy with those of the values that are not None."""
        return replace(self, **{name: value for name, value in values.items() if value is not None})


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


@dataclass(frozen=True, kw_only=True)
class SegmentOptions:
    """Cutting moving people out of fixed-camera video."""

    #: A change counts as foreground from this many standard deviations of the noise.
    threshold: float = segmentation.OPTIONS["threshold"]
    #: Larger frames are shrunk by a whole factor; their outlines are then redrawn at full size.
    working_pixels: int = segmentation.OPTIONS["working_pixels"]
    #: Leave shadows out of the masks.
    shadows: bool = segmentation.OPTIONS["shadows"]
    #: Filter noise along x and y.
    denoise: bool = segmentation.OPTIONS["denoise"]
    #: Let the previous frame's mask count as evidence.
    previous_frame: bool = segmentation.OPTIONS["previous_frame"]
    #: What is labelled: merged "regions", unmerged "pieces", or single "pixels".
    unit: str = segmentation.OPTIONS["unit"]

    def __post_init__(self) -> None:
        segmentation.OPTIONS.check(vars(self))


@dataclass(frozen=True, kw_only=True)
class FaceOptions:
    """Cleaning a 3D scan."""

    #: A spike stands further from its neighbours' plane than this many times their spread.
    spike_height: float = faces.OPTIONS["spike_height"]
    #: An axis is filtered if its noise is over this share of the distance between vertices.
    noise_threshold: float = faces.OPTIONS["noise_threshold"]
    #: The widest hole that is filled, as a share of the scan's diagonal.
    widest_hole: float = faces.OPTIONS["widest_hole"]
    #: How many measured vertices set the height of a new one.
    hole_neighbours: int = faces.OPTIONS["hole_neighbours"]

    def __post_init__(self) -> None:
        faces.OPTIONS.check(vars(self))


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All stages' options: the tables of a `--config` file."""

    files: ReadOptions = field(default_factory=ReadOptions)
    detect: DetectOptions = field(default_factory=DetectOptions)
    markers: MarkerOptions = field(default_factory=MarkerOptions)
    lift: LiftOptions = field(default_factory=LiftOptions)
    match: MatchOptions = field(default_factory=MatchOptions)
    face: FaceOptions = field(default_factory=FaceOptions)
    segment: SegmentOptions = field(default_factory=SegmentOptions)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Read a TOML file. An unknown key is an error."""
        tables = read_toml(Path(path))
        try:
            return cls().updated(tables)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def updated(self, tables: Mapping[str, Any]) -> Self:
        """A copy with the values in `tables`, such as {"lift": {"height": 1.8}}."""
        _check_keys(tables, self, "table")
        stages = {}
        for name, table in tables.items():
            _check_type(name, table, Mapping, f"a table, [{name}]")
            _check_keys(table, getattr(self, name), f"[{name}] setting")
            stages[name] = replace(getattr(self, name), **table)
        return replace(self, **stages)


def changes_in(settings: Settings) -> dict[str, Any]:
    """The values that are not the defaults, by names such as "lift.height"."""
    return {
        f"{table}.{name}": value
        for table, usual in vars(Settings()).items()
        for name, value in vars(getattr(settings, table)).items()
        if value != getattr(usual, name)
    }


def settings_with(changes: Mapping[str, Any]) -> Settings:
    """The inverse of `changes_in`."""
    tables: dict[str, dict[str, Any]] = {}
    for key, value in changes.items():
        table, _, name = key.partition(".")
        tables.setdefault(table, {})[name] = value
    return Settings().updated(tables)


def _check_keys(table: Mapping[str, Any], options: Any, noun: str) -> None:
    known = [entry.name for entry in fields(options)]
    for key in table:
        if key not in known:
            raise InputError(f"unknown {noun} {key!r}; there are {', '.join(known)}")
