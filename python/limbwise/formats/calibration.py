"""Calibration files, and which of their cameras filmed which view."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError
from limbwise.body.camera import Calibration
from limbwise.formats import opencv_storage
from limbwise.formats.kinds import name_of
from limbwise.support.arrays import Floats, vector
from limbwise.support.checks import error_prefix
from limbwise.support.files import read_toml, reading


def _rotation_matrix(rotation: Any) -> Any:
    """By Rodrigues' formula, unless it is a matrix already."""
    if isinstance(rotation, list) and len(rotation) == 3 and _is_row(rotation[0]):
        return rotation
    axis = vector(rotation, "rotation", 3)
    if not (np.abs(axis) <= 2 * np.pi).all():
        raise InputError("rotation must be a Rodrigues vector, in radians")
    angle, cross = np.linalg.norm(axis), np.cross(np.eye(3), axis)
    first, second = np.sinc(angle / np.pi), np.sinc(angle / (2 * np.pi)) ** 2 / 2
    matrix: Floats = np.eye(3) + first * cross + second * cross @ cross
    return matrix


def _is_row(value: object) -> bool:
    return isinstance(value, list) and len(value) == 3


class _Cameras:
    """A file's cameras, as Anipose's tables. A fault in one matters only if that one is used."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = path = Path(path)
        if path.suffix.lower() in opencv_storage.SUFFIXES:
            with reading(path):
                content = opencv_storage.camera_tables(path)
        else:
            content = read_toml(path)
        self._tables: dict[str, dict[str, Any]] = {
            key: table
            for key, table in ({"camera": content} | content).items()
            if isinstance(table, dict) and "matrix" in table
        }
        if not self._tables:
            raise InputError(f"{path} holds no camera matrix")
        names = [str(table.get("name", "")) or key for key, table in self._tables.items()]
        #: Each camera's key, by its name. Where names repeat, only the keys tell cameras apart.
        self.keys = dict(zip(names, self._tables, strict=True))
        if len(self.keys) < len(names):
            self.keys = {key: key for key in self._tables}
        self.listed = ", ".join(self.keys)

    def key_of(self, name: str | None) -> str:
        if name is None and len(self._tables) == 1:
            return next(iter(self._tables))
        key = self.keys.get(str(name), str(name))
        if name is None or key not in self._tables:
            raise InputError(f"name one of the cameras in {self.path}: {self.listed}")
        return key

    def calibration(self, name: str | None) -> Calibration:
        table = self._tables[self.key_of(name)]
        where = f"{self.path}" + (f", camera {name}" if len(self._tables) > 1 else "")
        if table.get("fisheye"):
            raise InputError(f"{where} describes a fisheye lens, which is not supported")
        if "size" not in table:
            raise InputError(f"{where} lacks the picture's size = [width, height]")
        with error_prefix(where):
            lens = table["matrix"], table["size"], table.get("distortions", ())
            return Calibration(*lens, self._pose(table))

    def _pose(self, table: dict[str, Any]) -> tuple[Any, Any] | None:
        if ("rotation" in table) != ("translation" in table):
            raise InputError("a pose needs both a rotation and a translation")
        # Pose2Sim writes zeros for every camera until their poses are calibrated.
        if "rotation" not in table or all(
            one.get("translation") == [0, 0, 0] for one in self._tables.values()
        ):
            return None
        return _rotation_matrix(table["rotation"]), table["translation"]


def read_calibration(path: str | os.PathLike[str], camera: str | None = None) -> Calibration:
    """Returns one camera of a file that `read_calibrations` takes.

    `camera` is its name, or that of its table; a file with one camera needs none.
    """
    return _Cameras(path).calibration(camera)


def read_calibrations(path: str | os.PathLike[str]) -> dict[str, Calibration]:
    """Returns a calibration file's cameras by name, in its order, with their poses if it has any.

    It is TOML, as Pose2Sim, Anipose and FreeMoCap write it, or OpenCV's YAML or XML.
    """
    cameras = _Cameras(path)
    return {name: cameras.calibration(name) for name in cameras.keys}


def _is_named_after(view: Path, camera: str) -> bool:
    """As `cam01_json` is after cam01, and Anipose's `trial-camA.mp4` after A."""
    word = rf"(?<![^\W_])(cam(era)?)?{re.escape(camera)}(?![^\W_])"
    return re.search(word, name_of(view), re.IGNORECASE) is not None


def _matched(cameras: _Cameras, views: Sequence[Path]) -> list[str]:
    names = list(cameras.keys)
    if len(names) < len(views):
        raise InputError(
            f"{cameras.path} has {len(names)} cameras ({cameras.listed}) for {len(views)} views"
        )
    fitting = [[name for name in names if _is_named_after(view, name)] for view in views]
    if len({own[0] for own in fitting if len(own) == 1}) == len(views):
        return [own[0] for own in fitting]
    # Those programs take files alphabetically, and a user may expect the order as typed.
    paths = [os.path.abspath(view) for view in views]
    if len(names) == len(views) and not any(fitting) and paths == sorted(paths):
        return names
    raise InputError(
        f"cannot tell which camera in {cameras.path} filmed which view; give --camera once for"
        f" each view, in their order, from: {cameras.listed}"
    )


def cameras_of_views(
    path: Path, views: Sequence[Path], names: Sequence[str] = ()
) -> list[tuple[str, Calibration]]:
    """The name and calibration of each view's camera. A file's only camera serves them all."""
    cameras = _Cameras(path)
    if not names:
        is_lone = len(cameras.keys) == 1
        names = [*cameras.keys] * len(views) if is_lone else _matched(cameras, views)
    found = [(name, cameras.calibration(name)) for name in names]
    if len(set(map(cameras.key_of, names))) < len(names):  # Two cannot have stood in one place.
        return [(name, calibration.without_pose()) for name, calibration in found]
    return found
