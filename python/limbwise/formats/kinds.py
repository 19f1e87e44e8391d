"""Telling from a path, and if need be a glance at its start, what it holds."""

import os
import re
from pathlib import Path

from limbwise._core import InputError
from limbwise.formats.csv.producers import has_points
from limbwise.formats.foreign import foreign_kind, refuse_foreign
from limbwise.formats.gltf.scene_file import is_animated
from limbwise.formats.openpose import frame_files, frame_of

MOTIONS = (".npz", ".bvh", ".amc", ".c3d", ".trc", ".glb", ".gltf")
TABLES = (".csv", ".tsv", ".txt")
#: These may hold a motion or keypoints.
POINTS = (*TABLES, ".c3d", ".trc")
VIDEOS = (
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".gif"),
    *(".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".ogv", ".mxf", ".dv", ".y4m"),
)
#: The motion in a result folder of `analyze`.
RESULT_MOTION = "motion.npz"
RESULT_FILES = (
    *(RESULT_MOTION, "summary.json", "report.html"),
    *("joints.csv", "angles.csv", "scores.csv", "repetitions.csv"),
)
#: What makes a folder a library.
CATALOGUE = "catalogue.sqlite"
_WINDOWS_MEDIA = bytes.fromhex("3026b275")
#: One frame from OpenPose or Ultralytics, and any keypoints.
_FRAME = re.compile(rb'"(people|bodies)"\s*:\s*\[|\A\s*\[\s*\{\s*"name"\s*:\s*"person"')
_SEVERAL = re.compile(rb'"frame(_?id|_?idx|_?index)?"\s*:|\n\[')
_KEYPOINTS = re.compile(rb'"(keypoints|annotations|images|instances|keypoint_id2name)"\s*:\s*[\[{]')


def _start(path: Path, size: int = 1 << 16) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def is_skeleton(path: Path) -> bool:
    """Acclaim's skeletons share their suffix with Windows Media."""
    return path.suffix.lower() == ".asf" and path.is_file() and _start(path, 4) != _WINDOWS_MEDIA


def is_result(folder: Path) -> bool:
    """Whether `analyze` wrote this folder."""
    return all(os.path.isfile(folder / name) for name in (RESULT_MOTION, "summary.json"))


def is_library(folder: Path) -> bool:
    return (folder / CATALOGUE).is_file()


def refuse_near_miss(path: Path) -> None:
    """For files that people take for recordings, and that cannot be read as one."""
    refuse_foreign(path)
    if is_skeleton(path):
        raise InputError(f"{path}: an ASF file is a skeleton alone; read its AMC file")


def _is_input(path: Path) -> bool:
    if is_result(path):
        return True
    if path.is_dir():
        starts = (_start(path / name) for name in sorted(frame_files(path)))
        return bool(_FRAME.search(next((s for s in starts if s.strip() != b"[]"), b"")))
    suffix = path.suffix.lower()
    if not path.is_file() or path.name.startswith("."):
        return False
    if suffix == ".json":
        start = _start(path)
        if _FRAME.search(start) and not _SEVERAL.search(start):
            return frame_of(path.name) is None
        return bool(_FRAME.search(start) or _KEYPOINTS.search(start))
    if suffix in (".glb", ".gltf"):
        return is_animated(path)
    if suffix in TABLES:
        is_copy = path.name == "joints.csv" and path.with_name(RESULT_MOTION).exists()
        return not is_copy and has_points(path)
    return suffix in MOTIONS or (suffix in VIDEOS and not (is_skeleton(path) or foreign_kind(path)))


def is_input(path: str | Path) -> bool:
    """Whether this looks like a video, a motion, a keypoint file, or a result or OpenPose folder.

    For walking folders, each recording counts once: not so the frames of an OpenPose folder, an
    ASF skeleton, or the joints.csv beside a motion.npz.
    """
    try:
        return _is_input(Path(path))
    except InputError:
        return False
    except OSError:  # It may be one, and reading it will say what is wrong.
        return os.path.isfile(path)


def source_of(path: str | os.PathLike[str]) -> Path:
    """What is really read: the motion in a result folder of `analyze`, or else the path itself."""
    path = Path(path)
    return path / RESULT_MOTION if is_result(path) else path


def name_of(path: Path) -> str:
    """What to call an input: a file by its stem, a folder or a result's motion by the folder."""
    whole = Path(os.path.abspath(path))
    if whole.name == RESULT_MOTION:
        return whole.parent.name
    return whole.name if whole.is_dir() else whole.stem


def is_video(path: Path) -> bool:
    """Whether this input is read as one, which all that is not known as anything else is."""
    return not path.is_dir() and path.suffix.lower() not in (".json", *MOTIONS, *TABLES)
