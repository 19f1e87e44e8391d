"""What a user can say about a file that the file does not."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from limbwise import _core
from limbwise._core import InputError
from limbwise.body.keypoints import LAYOUTS
from limbwise.body.orientation import Orientation
from limbwise.support.arrays import Floats, is_within, picture_size
from limbwise.support.checks import Overridable, check_type

#: Metres in each unit.
UNITS = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
AXES = {
    sign + name: tuple(float(f"{sign}1") * (i == axis) for i in range(3))
    for sign in ("", "-")
    for axis, name in enumerate("xyz")
}
#: Whole-body layouts: their size, and the names of the points before those of face and hands.
WHOLE_BODY = {
    "wholebody133": (133, LAYOUTS["coco17"] + LAYOUTS["body25"][-6:]),
    "halpe136": (136, LAYOUTS["halpe26"]),
}
ALL_LAYOUTS = {name: (len(names), names) for name, names in LAYOUTS.items()} | WHOLE_BODY
_SIDED_MARKERS = """asis psis trochanter lateral_knee medial_knee lateral_ankle medial_ankle
acromion lateral_elbow medial_elbow"""
#: The skin markers that a mapping may name besides joints.
MARKERS = ("sacrum", *(f"{s}_{m}" for m in _SIDED_MARKERS.split() for s in ("left", "right")))

_SLACK = 1e-4  # seconds, since files round their times
#: What each option is for, where that is not every input.
PURPOSES = {
    "fps": "video, and files that state no timing",
    "rotate": "video and 2D keypoints",
    "mirror": "video and 2D keypoints",
    "layout": "files that do not name their points",
    "image_size": "keypoints whose file does not state the picture's size",
    "joints": "motion and keypoint files other than .npz",
    "units": "3D motion files other than .npz",
    "up": "3D motion files other than .npz",
    "subject": "files whose points or rows name their person",
    "skeleton": "AMC files",
    "static": "marker trials that lack some of the static trial's markers",
    "animation": "glTF files",
}

JointMap = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Overridable):
    """Reading motion and keypoint files. A video takes those from `fps` to `mirror`."""

    #: Frames a second: of a file without timing, or the rate at which a video was filmed.
    fps: float | None = None
    #: The first second to read, as the results count.
    start: float | None = None
    #: The last second to read.
    end: float | None = None
    #: Degrees clockwise that set the picture upright. By default the person's movement tells.
    rotate: int | None = None
    #: The picture is a mirror image, as from a selfie camera, and is flipped back.
    mirror: bool = False
    #: The order of points that a file does not name, such as "coco17".
    layout: str | None = None
    #: Width and height in pixels, for a keypoint file without them.
    image_size: tuple[int, int] | None = None
    #: For each of Limbwise's names, the file's name, several to average, or [] for none.
    joints: JointMap = field(default_factory=dict)
    #: A key of `UNITS`, or metres in a unit. It overrules the file.
    units: str | float | None = None
    #: "x", "y", "z", "-x", "-y" or "-z". It overrules the file.
    up: str | None = None
    #: Whose points to read, where labels are like "Anna:LASI" or "Anna_LASI".
    subject: str | None = None
    #: The ASF file of an AMC file. By default it is looked for beside it.
    skeleton: str | os.PathLike[str] | None = None
    #: A standing trial of the same session, with the markers that were then taken off.
    static: str | os.PathLike[str] | None = None
    #: Which animation of a glTF file to read, by its name or its number from 1.
    animation: str | None = None

    def __post_init__(self) -> None:
        if self.fps is not None and not is_within(self.fps, 0.01, 1e5):
            raise InputError(f"fps must be a number from 0.01 to 100000, not {self.fps!r}")
        for name in ("start", "end"):
            if (time := getattr(self, name)) is not None and not is_within(time, -1e9, 1e9):
                raise InputError(f"{name} must be a number of seconds, not {time!r}")
        if self.start is not None and self.end is not None and self.end < self.start:
            raise InputError(f"the end, {self.end:g} s, is before the start, {self.start:g} s")
        orientation = Orientation(0 if self.rotate is None else self.rotate, self.mirror)
        object.__setattr__(self, "rotate", None if self.rotate is None else orientation.rotate)
        object.__setattr__(self, "mirror", orientation.mirror)
        if self.image_size is not None:
            object.__setattr__(self, "image_size", picture_size(self.image_size))
        self._choose("layout", ALL_LAYOUTS, "_- ")
        self._choose("up", AXES, "+")
        if not is_within(self.units, 1e-9, 1e6):
            self._choose("units", UNITS)
        check_type("subject", self.subject, str | None, "a name")
        check_type("skeleton", self.skeleton, str | os.PathLike | None, "a file")
        check_type("static", self.static, str | os.PathLike | None, "a file")
        check_type("animation", self.animation, str | None, "a name")
        self._check_joints()

    def _choose(self, name: str, choices: Mapping[str, object], ignored: str = "") -> None:
        if (value := getattr(self, name)) is not None:
            choice = str(value).lower().translate(dict.fromkeys(map(ord, ignored)))
            if choice not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
            object.__setattr__(self, name, choice)

    def _check_joints(self) -> None:
        if not isinstance(self.joints, Mapping):
            raise InputError('joints must be a table, such as {"left_knee": "Bone.012"}')
        joints = {}
        for name, labels in self.joints.items():
            if name not in _core.capture.KEYPOINTS and name not in MARKERS:
                raise InputError(
                    f"no joint {name!r}; the joints are {', '.join(_core.body.JOINTS)}; and the"
                    f" markers {', '.join(MARKERS)}"
                )
            listed = labels if isinstance(labels, list | tuple) else [labels]
            joints[name] = tuple(map(str, listed))
        object.__setattr__(self, "joints", joints)

    @property
    def metres(self) -> float | None:
        return UNITS[self.units] if isinstance(self.units, str) else self.units


DEFAULTS = ReadOptions()


def rows_in_stretch(times: Floats, options: ReadOptions) -> slice:
    start = -math.inf if options.start is None else options.start
    end = math.inf if options.end is None else options.end
    first, stop = times.searchsorted([start - _SLACK, end + _SLACK])
    if first == stop and len(times):
        raise InputError(
            f"it runs from {times[0]:.2f} to {times[-1]:.2f} s, and has no frame in the stretch"
        )
    return slice(first, stop)


def require_taken(options: ReadOptions, taken: Collection[str]) -> None:
    """Refuses an option that a file did not take, unless it only stands in for a fact."""
    for name in sorted(PURPOSES.keys() - {*taken, "fps", "layout", "image_size"}):
        if getattr(options, name) != getattr(DEFAULTS, name):
            raise InputError(f"{name} does not apply to it: that is for {PURPOSES[name]}")
