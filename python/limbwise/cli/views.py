"""Arguments for a take that several cameras filmed."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from limbwise._core import InputError
from limbwise.body.camera import Calibration
from limbwise.capture.view_inputs import ViewInput
from limbwise.cli.console import plain
from limbwise.cli.settings import or_auto
from limbwise.formats.calibration import cameras_of_views, read_calibration
from limbwise.support.formatting import counted, listing

_HELP = """These may be given once, for all views, or once for each in their order, with auto for a
view that needs none: --fps, --rotate, --focal, --calibration, --camera, --layout, --image-size."""


def add_views(parser: argparse.ArgumentParser) -> None:
    """Call it before the input's options are added."""
    parser.set_defaults(repeated={})
    add = parser.add_argument_group("several cameras", _HELP).add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    further = "another camera's video or keypoints of the same take; up to seven"
    add("--view", **many, type=Path, metavar="FILE", help=further)
    later = "how much later each --view began than INPUT, or auto (default: worked out)"
    add("--offset", **many, type=or_auto(float), metavar="SECONDS", help=later)
    add("--mirrored", **many, type=Path, metavar="FILE", help="--selfie, for this view alone")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _one_each(name: str, values: list[Any], count: int) -> list[Any]:
    if len(values) != count:
        raise InputError(
            f"{_flag(name)} is given {counted(len(values), 'time')} for {count} views;"
            " give it once for each, the first included, with auto for one that needs none"
        )
    return values


def _calibrations(paths: list[Path], files: list[Any], names: list[Any]) -> list[Any]:
    """`files` and `names` are the values of --calibration and --camera."""
    if names:
        _one_each("camera", names, len(paths))
    if len(files) == 1 and files[0]:
        if None in names:
            raise InputError("with one --calibration, --camera must name every view's camera")
        found = cameras_of_views(files[0], paths, names)
        if not names and len({name for name, _ in found}) > 1:
            pairs = [f"{name} for {path}" for (name, _), path in zip(found, paths, strict=True)]
            print(plain(f"limbwise: {files[0]} gives {listing(pairs)}"), file=sys.stderr)
        return [calibration for _, calibration in found]
    files = _one_each("calibration", files, len(paths)) if any(files) else [None] * len(paths)
    return [_lens(*pair) for pair in zip(files, names or [None] * len(paths), strict=True)]


def _lens(file: Path | None, name: str | None) -> Calibration | None:
    if file is None and name is not None:
        raise InputError("--camera needs --calibration")
    # Poses in files of their own need not share a world.
    return read_calibration(file, name).without_pose() if file else None


def _mirrors(paths: list[Path], args: argparse.Namespace) -> list[bool | None]:
    if args.mirror and args.mirrored:
        raise InputError("give either --selfie, for all views, or --mirrored, for some")
    places = [os.path.abspath(path) for path in paths]
    for path in args.mirrored:
        if os.path.abspath(path) not in places:
            raise InputError(f"--mirrored {path} is none of the views")
    mirrored = {os.path.abspath(path) for path in args.mirrored}
    return [place in mirrored or None for place in places]


def views_of(args: argparse.Namespace) -> tuple[list[ViewInput], argparse.Namespace]:
    """All views, or none if there is only one, and the arguments that are left for all of them."""
    if not args.view:
        for name in ("offset", "mirrored"):
            if getattr(args, name):
                raise InputError(f"--{name} needs --view")
        for name, values in args.repeated.items():
            if len(values) > 1:
                raise InputError(f"{_flag(name)} is given more than once, which needs --view")
        return [], args
    if len(args.inputs) > 1:
        raise InputError(
            f"--view goes with one input, not {len(args.inputs)}; put --view before each further"
            " camera's file, and give each take a command of its own"
        )
    if args.offset and len(args.offset) != len(args.view):
        raise InputError(
            f"give --offset once for each --view ({len(args.view)}, not {len(args.offset)}),"
            " with auto for one that is not known"
        )
    paths, repeated = [*args.inputs, *args.view], dict(args.repeated)
    lenses = _calibrations(paths, repeated.pop("calibration", []), repeated.pop("camera", []))
    own = {name: _one_each(name, v, len(paths)) for name, v in repeated.items() if len(v) > 1}
    left = vars(args) | dict.fromkeys([*own, "calibration", "camera"])
    own |= {"calibration": lenses, "mirror": _mirrors(paths, args)}
    own["offset"] = [None, *(args.offset or [None] * len(args.view))]
    views = [
        ViewInput(path, **{name: values[place] for name, values in own.items()})
        for place, path in enumerate(paths)
    ]
    return views, argparse.Namespace(**left)
