"""Arguments that several commands share."""

import argparse
import re
from collections.abc import Callable, Collection
from functools import partial, wraps
from pathlib import Path
from typing import Any

from limbwise._core import InputError, capture
from limbwise.analysis.settings import Settings
from limbwise.body.camera import Calibration
from limbwise.body.orientation import QUARTER_TURNS
from limbwise.capture.input_options import STAGES, InputOptions
from limbwise.capture.options import QUALITIES
from limbwise.capture.settings import as_tables, changes_in
from limbwise.formats.calibration import read_calibration
from limbwise.formats.labels import listed
from limbwise.formats.options import ALL_LAYOUTS, UNITS
from limbwise.support.files import read_toml

#: The arguments that stand for settings, by their tables.
_ARGUMENTS = {
    "lift": "height focal method",
    "detect": "models quality",
    "files": "fps start end rotate mirror layout image_size joints units up subject skeleton"
    " static animation",
}


class _Repeated(argparse.Action):
    """Keeps each value in `repeated`, by the argument's name, besides the last in its own place."""

    def __call__(self, _: object, args: argparse.Namespace, value: Any, __: object = None) -> None:
        setattr(args, self.dest, value)
        args.repeated = args.repeated | {self.dest: [*args.repeated.get(self.dest, ()), value]}


def or_auto(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """An argument's type that gives None for the word auto."""

    @wraps(parse, updated=())
    def parsed(text: str) -> Any:
        return None if text == "auto" else parse(text)

    return parsed


def _for_each_view(parser: argparse.ArgumentParser, parse: Callable[[str], Any]) -> dict[str, Any]:
    """How to add an argument that may differ between views, if the command has any."""
    if parser.get_default("repeated") is None:
        return {"type": parse}
    return {"type": or_auto(parse), "action": _Repeated}


def _quarter_turn(text: str) -> int:
    if text not in map(str, QUARTER_TURNS):
        raise argparse.ArgumentTypeError("must be 0, 90, 180 or 270")
    return int(text)


def add_settings(parser: argparse.ArgumentParser) -> None:
    add, each = parser.add_argument, partial(_for_each_view, parser)
    height = f"the person's height in metres (default: {capture.OPTIONS['height']})"
    add("--height", type=float, metavar="M", help=height)
    turn = "turn the picture clockwise by 0, 90, 180 or 270 (default: worked out for a recording)"
    add("--rotate", **each(_quarter_turn), metavar="DEG", help=turn)
    # A command may have a --mirror of its own.
    names = (
        ["--selfie"] if parser.get_default("mirror_after") is not None else ["--mirror", "--selfie"]
    )
    selfie = "the picture is a mirror image, as from a selfie camera"
    add(*names, dest="mirror", action="store_true", default=None, help=selfie)
    add("--focal", **each(float), metavar="PX", help="focal length in pixels")
    add("--calibration", **each(Path), metavar="FILE", help="the lens: TOML, or OpenCV's YAML")
    add("--camera", **each(str), metavar="NAME", help="which camera of the calibration file")
    add("--quality", choices=QUALITIES, help="of detection; best takes longer (default: fast)")
    add("--models", metavar="DIR", help="folder with the BlazePose models (default: fetch once)")
    add("--config", type=Path, metavar="FILE", help="settings as TOML; arguments override it")


def config_of(args: argparse.Namespace, reads: Collection[str]) -> Settings:
    """One file may serve several commands. Each `reads` some tables, or settings by their names."""
    if not args.config:
        return Settings()
    given = changes_in(Settings.read(args.config), Settings())
    own = {name: v for name, v in given.items() if name in reads or name.partition(".")[0] in reads}
    if given and not own:
        raise InputError(f"{args.config} sets only what this command does not use: {listed(given)}")
    return Settings().updated(as_tables(own))


def settings_of(args: argparse.Namespace, also_reads: Collection[str] = ()) -> Settings:
    settings = config_of(args, [*STAGES, *also_reads])
    given = {name: value for name, value in vars(args).items() if value is not None}
    if "joint_map" in given:
        given["joints"] = {**settings.files.joints, **read_toml(given["joint_map"])}
    return settings.updated(
        {
            stage: {n: given[n] for n in names.split() if n in given}
            for stage, names in _ARGUMENTS.items()
        }
    )


def calibration_of(args: argparse.Namespace, settings: Settings) -> Calibration | None:
    if args.calibration is None:
        if args.camera is not None:
            raise InputError("--camera needs --calibration")
        return None
    if settings.lift.focal is not None:
        raise InputError("give either a focal length or --calibration, not both")
    return read_calibration(args.calibration, args.camera)


def _image_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,6})\s*[x,]\s*(\d{1,6})", text.strip().lower())):
        raise argparse.ArgumentTypeError("must be a width and height in pixels, such as 1920x1080")
    return int(match[1]), int(match[2])


def _person(text: str) -> int:
    if not (text.isdecimal() and int(text) >= 1):
        raise argparse.ArgumentTypeError("must be a number from 1")
    return int(text)


def _units(text: str) -> str | float:
    try:
        return float(text)
    except ValueError:
        return text


def _add_file_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("motion and keypoint files").add_argument
    each = partial(_for_each_view, parser)
    order = f"order of unnamed points: {', '.join(ALL_LAYOUTS)}"
    add("--layout", **each(str), metavar="NAME", help=order)
    add("--image-size", **each(_image_size), metavar="WxH", help="in pixels, if the file omits it")
    mapping = 'an unknown rig\'s joints, as TOML: left_knee = "Bone.012"'
    add("--joints", dest="joint_map", type=Path, metavar="FILE", help=mapping)
    units = f"{', '.join(UNITS)} or metres in a unit (default: worked out)"
    add("--units", type=_units, metavar="UNIT", help=units)
    add("--up", metavar="AXIS", help="such as --up=z or --up=-y (default: worked out)")
    add("--subject", metavar="NAME", help="whose points to read from a motion file with several")
    add("--skeleton", metavar="FILE", help="an AMC file's ASF (default: the one beside it)")
    add("--static", metavar="FILE", help="a static trial, for markers that were then taken off")
    add("--animation", metavar="NAME", help="which of a glTF file's animations, or its number")


def add_input_options(parser: argparse.ArgumentParser, with_stretch: bool = True) -> None:
    """For a command that takes videos as well as motion and keypoint files."""
    add = parser.add_argument
    if parser.get_default("person") is None:  # A command may have its own, with more choices.
        person = "which of several people (default: 1, the most prominent)"
        add("--person", type=_person, default=argparse.SUPPRESS, metavar="N", help=person)
    rate = "the rate at which a slow-motion video was filmed, or that of a file with no timing"
    add("--fps", **_for_each_view(parser, float), metavar="N", help=rate)
    if with_stretch:
        add("--start", type=float, metavar="S", help="read from this second, as the results count")
        add("--end", type=float, metavar="S", help="read up to this second")
    add("--markers", action="store_true", help="follow coloured markers")
    add("--method", choices=["learnt", "paper"], help="how to lift (default: learnt)")
    add_settings(parser)
    _add_file_options(parser)


def input_options_of(args: argparse.Namespace, settings: Settings | None = None) -> InputOptions:
    settings = settings or settings_of(args)
    calibration, person = calibration_of(args, settings), getattr(args, "person", 1)
    return InputOptions(
        settings=settings,
        markers=getattr(args, "markers", False),
        detector=getattr(args, "detector", None),
        person=person,
        calibration=calibration,
    )
