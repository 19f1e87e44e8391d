"""Arguments that several commands share."""

import argparse
import re
from pathlib import Path

from limbwise._core import InputError, capture
from limbwise.camera import Calibration, read_calibration
from limbwise.files import read_toml
from limbwise.formats.options import ALL_LAYOUTS, UNITS
from limbwise.inputs.loading import InputOptions
from limbwise.options import Settings

_FILE_SETTINGS = ("fps", "layout", "image_size", "joints", "units", "up", "subject", "skeleton")


def add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    height = f"the person's height in metres (default: {capture.OPTIONS['height']})"
    add("--height", type=float, metavar="M", help=height)
    add("--focal", type=float, metavar="PX", help="focal length in pixels")
    add("--calibration", type=Path, metavar="FILE", help="the lens, as a TOML file")
    add("--camera", metavar="NAME", help="which camera of the calibration file")
    add("--models", metavar="DIR", help="folder with the BlazePose models (default: fetch once)")
    add("--config", type=Path, metavar="FILE", help="settings as TOML; arguments override it")


def settings_of(args: argparse.Namespace) -> Settings:
    settings = Settings.read(args.config) if args.config else Settings()
    stages = {"lift": ("height", "focal", "method"), "detect": ("models",), "files": _FILE_SETTINGS}
    given = {name: value for name, value in vars(args).items() if value is not None}
    if "joint_map" in given:
        given["joints"] = {**settings.files.joints, **read_toml(given["joint_map"])}
    return settings.updated(
        {stage: {n: given[n] for n in names if n in given} for stage, names in stages.items()}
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
    add("--fps", type=float, metavar="N", help="frames a second, if the file has no timing")
    add("--layout", metavar="NAME", help=f"order of unnamed points: {', '.join(ALL_LAYOUTS)}")
    add("--image-size", type=_image_size, metavar="WxH", help="in pixels, if the file omits it")
    mapping = 'an unknown rig\'s joints, as TOML: left_knee = "Bone.012"'
    add("--joints", dest="joint_map", type=Path, metavar="FILE", help=mapping)
    units = f"{', '.join(UNITS)} or metres in a unit (default: worked out)"
    add("--units", type=_units, metavar="UNIT", help=units)
    add("--up", metavar="AXIS", help="such as --up=z or --up=-y (default: worked out)")
    add("--subject", metavar="NAME", help="whose points to read from a motion file with several")
    add("--skeleton", metavar="FILE", help="an AMC file's ASF (default: the one beside it)")


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """For a command that takes videos as well as motion and keypoint files."""
    add = parser.add_argument
    if parser.get_default("person") is None:  # A command may have its own, with more choices.
        person = "which of several people (default: 1, the most prominent)"
        add("--person", type=_person, default=argparse.SUPPRESS, metavar="N", help=person)
    add("--markers", action="store_true", help="follow coloured markers")
    add("--method", choices=["learnt", "paper"], help="how to lift (default: learnt)")
    add_settings(parser)
    _add_file_options(parser)


def input_options_of(args: argparse.Namespace, person: int | None = 1) -> InputOptions:
    settings = settings_of(args)
    calibration, person = calibration_of(args, settings), getattr(args, "person", person)
    return InputOptions(
        settings=settings, markers=args.markers, person=person, calibration=calibration
    )
