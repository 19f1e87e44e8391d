"""Motion files. Limbwise's own is a versioned NumPy archive; docs/formats.md lists its arrays."""

import dataclasses
import os
from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError
from limbwise.archive import read_archive, write_archive
from limbwise.arrays import floats
from limbwise.camera import Calibration, Camera
from limbwise.exports.reading_back import read_own
from limbwise.exports.writing import WRITTEN, check_choices, prepared, write_export
from limbwise.extras import needs
from limbwise.formats.amc import read_amc
from limbwise.formats.bvh import read_bvh
from limbwise.formats.c3d import read_c3d
from limbwise.formats.capture import motion_of
from limbwise.formats.csv_file import read_csv
from limbwise.formats.kinds import MOTIONS, TABLES, refuse_near_miss
from limbwise.formats.options import DEFAULTS, JointMap, ReadOptions
from limbwise.formats.text import reading
from limbwise.formats.trc import read_trc
from limbwise.motion import Motion, checked
from limbwise.options import LiftOptions, Progress

VERSION = 1
SUFFIXES = tuple(sorted([*WRITTEN, ".mp4", ".npz"]))
_CAPTURES = {".bvh": read_bvh, ".amc": read_amc, ".c3d": read_c3d, ".trc": read_trc}


def suffix_to_write(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise InputError(f"{path}: a motion can be written as {', '.join(SUFFIXES)}")
    return suffix


def write_motion(
    motion: Motion,
    path: str | os.PathLike[str],
    *,
    rate: float | None = None,
    seen_only: bool = False,
    rigid: bool = False,
    footage: str | os.PathLike[str] | None = None,
    replace: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write a motion in the format that the suffix names, whole or not at all.

    `.npz` keeps everything. docs/exporting.md describes `.bvh`, `.c3d`, `.csv`, `.glb`, `.gltf`,
    `.mot`, `.mp4` and `.trc`.

    Parameters
    ----------
    rate
        Resample to this many frames a second. By default the frames keep their times if they can.
    seen_only
        Write inferred positions as missing.
    rigid
        For BVH and glTF, give the bones rotations alone, even if joints then miss their places.
    footage
        For `.mp4`, the video that the motion was lifted from. Without it the figure stands alone.
    replace
        For `.mp4`, overwrite a video that Limbwise did not draw. `footage` is never overwritten.
    progress
        For `.mp4`, called with the frames done and expected.
    """
    motion, path = checked(motion), Path(path)
    suffix = suffix_to_write(path)
    check_choices(suffix, rate, rigid, footage)
    if suffix != ".npz" or seen_only or rate is not None:
        motion = prepared(motion, rate, seen_only)
    if suffix == ".npz":
        _write_archive(motion, path)
    elif suffix == ".mp4":
        with needs("video", "MP4 files"):
            from limbwise.video.overlay import may_be_footage, write_overlay
        if not replace and may_be_footage(path):
            raise InputError(
                f"{path} exists, and may be footage; name another file or give replace=True"
            )
        write_overlay(motion, path, footage, progress=progress)
    else:
        write_export(motion, path, rigid)


def _write_archive(motion: Motion, path: Path) -> None:
    arrays: dict[str, Any] = {
        "positions": motion.positions,
        "names": np.array(motion.names, dtype=str),
        "times": motion.times,
        "status": motion.status,
        "margins": motion.margins,
        "link_spreads": motion.link_spreads,
        "assumed_height": motion.assumed_height,
    }
    if camera := motion.camera:
        arrays |= {
            "camera_rotation": camera.rotation,
            "camera_translation": camera.translation,
            "camera_matrix": camera.calibration.matrix,
            "camera_distortion": camera.calibration.distortion,
            "camera_image_size": camera.calibration.image_size,
            "camera_focal_spread": camera.focal_spread,
            "camera_moves": camera.moves,
        }
    write_archive(path, "motion", VERSION, arrays)


def read_motion(
    path: str | os.PathLike[str],
    fps: float | None = None,
    *,
    joints: JointMap | None = None,
    units: str | float | None = None,
    up: str | None = None,
    height: float | None = None,
    options: ReadOptions = DEFAULTS,
) -> Motion:
    """Read a BVH, AMC, C3D, TRC, CSV or Limbwise `.npz` file, in metres and with Y up.

    Parameters
    ----------
    fps
        Frames a second, used only if the file has no timing.
    joints
        The file's name for each joint that is not recognised: {"left_knee": "Bone.012"}.
    units, up
        Such as "cm" and "z". By default they are worked out from the body.
    height
        The person's height in metres, to which a file that states no unit is scaled, as is a
        `.npz` motion that rests on an assumed height.
    options
        Further settings. The arguments above replace those in it.
    """
    path, options = Path(path), options.given(fps=fps, joints=joints, units=units, up=up)
    suffix = path.suffix.lower()
    if height is not None:
        LiftOptions(height=height)  # Checks it.
    with reading(path):
        if suffix in _CAPTURES:
            is_overruled = options.joints or options.units or options.up
            if not is_overruled and (own := read_own(path)) is not None:
                return own
            return motion_of(_CAPTURES[suffix](path, options), options, height)
        if suffix in TABLES:
            if isinstance(content := read_csv(path, options, height), Motion):
                return content
            raise InputError("it holds keypoints in a picture, not a 3D motion; use read_keypoints")
        if suffix != ".npz":
            refuse_near_miss(path)
            raise InputError(f"a motion file must end in {', '.join(MOTIONS)} or .csv")
        with read_archive(path, "motion", VERSION) as arrays:
            motion = _motion_from(arrays)
        return _of_height(motion, height)


def _of_height(motion: Motion, height: float | None) -> Motion:
    """Lengths that rest on an assumed height follow the true one. Measured ones stay."""
    if height is None or motion.assumed_height is None:
        return motion
    scale, camera = height / motion.assumed_height, motion.camera
    return motion._with(
        positions=motion.positions * scale,
        margins=None if motion.margins is None else motion.margins * scale,
        link_spreads=None if motion.link_spreads is None else motion.link_spreads * scale,
        camera=camera and dataclasses.replace(camera, translation=camera.translation * scale),
        assumed_height=None if camera else height,
    )


def _motion_from(arrays: Any) -> Motion:
    camera = None
    if "camera_rotation" in arrays:
        camera = Camera(
            floats(arrays["camera_rotation"], "camera_rotation", (3, 3)),
            floats(arrays["camera_translation"], "camera_translation", (3,)),
            Calibration(*(arrays[f"camera_{n}"] for n in ("matrix", "image_size", "distortion"))),
            float(arrays["camera_focal_spread"].item()),
            bool(arrays["camera_moves"]),
        )
        if not (np.abs(camera.rotation).max() < 1.01 and np.abs(camera.translation).max() < 1e30):
            raise InputError("its camera's rotation or translation is out of range")
    return Motion(
        arrays["positions"],
        arrays["names"],
        arrays["times"],
        status=arrays["status"],
        camera=camera,
        margins=arrays.get("margins"),
        link_spreads=arrays.get("link_spreads"),
        assumed_height=arrays.get("assumed_height"),
    )
