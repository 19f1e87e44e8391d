"""A folder of motion files that stands in for a library, and the names that files get."""

import os
from pathlib import Path

from limbwise._core import InputError
from limbwise.body.motion import Motion
from limbwise.formats.folders import inputs_in
from limbwise.formats.kinds import MOTIONS, RESULT_MOTION, TABLES
from limbwise.formats.labels import listed
from limbwise.formats.motion_file import read_motion

_HINT = "make a library of the folder with `limbwise index`"


def path_below(root: Path, file: Path) -> Path:
    """The part of a file's path that names it. `root` is a folder above it, or the file itself."""
    relative = Path(root.name) if file == root else file.relative_to(root)
    return file.parent.resolve().name / relative if relative == Path(RESULT_MOTION) else relative


def name_for(path: Path) -> str:
    """A relative path as a motion's name, in which bytes that are no text are spelt out."""
    name = path.with_suffix("").as_posix().removesuffix("/motion")
    return os.fsencode(name).decode(errors="backslashreplace")


def motions_in(root: Path) -> dict[str, Motion]:
    """Every input in the folder and below. Each must be a motion file that needs no options."""
    paths = list(inputs_in(root))
    if not paths:
        raise InputError(f"the library {root} holds no motion files; see `limbwise index`")
    if others := [p for p in paths if p.is_dir() or p.suffix.lower() not in MOTIONS + TABLES]:
        names = listed([str(path_below(root, path)) for path in others])
        raise InputError(f"{root} holds videos or keypoints ({names}); {_HINT}")
    motions: dict[str, Motion] = {}
    for path in paths:
        name = name_for(path_below(root, path))
        while name in motions:
            name += path.suffix
        try:
            motions[name] = read_motion(path)
        except InputError as error:
            raise InputError(f"{error}; to give options or leave it out, {_HINT}") from None
    return motions
