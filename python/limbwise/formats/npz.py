"""Limbwise's own motion file, a versioned NumPy archive. docs/formats.md lists its arrays."""

from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError
from limbwise.body.camera import Calibration, Camera, Viewpoints
from limbwise.body.motion import Motion
from limbwise.body.orientation import AS_PLAYED, Orientation
from limbwise.support.archive import read_archive, write_archive
from limbwise.support.arrays import distinct_names, floats, timestamps

VERSION = 1
_VIEWPOINT_SHAPES = {"times": (), "rotations": (3, 3), "translations": (3,), "zooms": ()}


def write_npz(motion: Motion, path: Path) -> None:
    arrays: dict[str, Any] = {
        "positions": motion.positions,
        "names": np.array(motion.names, dtype=str),
        "times": motion.times,
        "status": motion.status,
        "margins": motion.margins,
        "link_spreads": motion.link_spreads,
        "assumed_height": motion.assumed_height,
        "lifted_height": motion.lifted_height,
        "contacts": motion.contacts,
        "foot_slopes": motion.foot_slopes,
        "cuts": motion.cuts if len(motion.cuts) else None,
    }
    for kind, named in (("landmark", motion.landmarks), ("rotation", motion.rotations)):
        if named:
            arrays[f"{kind}_names"] = np.array(list(named), dtype=str)
            arrays[f"{kind}s"] = np.stack(list(named.values()), axis=1)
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
        if camera.orientation != AS_PLAYED:
            arrays["camera_rotate"] = camera.orientation.rotate
            arrays["camera_mirror"] = camera.orientation.mirror
        if views := camera.viewpoints:
            arrays |= {f"camera_{name}": getattr(views, name) for name in _VIEWPOINT_SHAPES}
    write_archive(path, "motion", VERSION, arrays)


def read_npz(path: Path) -> Motion:
    with read_archive(path, "motion", VERSION) as arrays:
        return _motion_in(arrays)


def _named(arrays: Any, kind: str) -> dict[str, Any]:
    if f"{kind}s" not in arrays:
        return {}
    names = distinct_names(arrays[f"{kind}_names"])
    return dict(zip(names, arrays[f"{kind}s"].swapaxes(0, 1), strict=True))


def _orientation(arrays: Any) -> Orientation:
    if "camera_rotate" not in arrays:
        return AS_PLAYED
    return Orientation(arrays["camera_rotate"].item(), arrays["camera_mirror"].item())


def _viewpoints(arrays: Any) -> Viewpoints | None:
    if "camera_times" not in arrays:
        return None
    count = len(timestamps(arrays["camera_times"]))
    fields = {
        name: floats(arrays[f"camera_{name}"], f"camera_{name}", (count, *shape))
        for name, shape in _VIEWPOINT_SHAPES.items()
    }
    views = Viewpoints(**fields)
    is_sound = np.abs(views.rotations).max() < 1.01 and np.abs(views.translations).max() < 1e30
    if not (is_sound and ((views.zooms > 1e-3) & (views.zooms < 1e3)).all()):
        raise InputError("its camera's rotations, translations or zooms are out of range")
    return views


def _motion_in(arrays: Any) -> Motion:
    camera = None
    if "camera_rotation" in arrays:
        camera = Camera(
            floats(arrays["camera_rotation"], "camera_rotation", (3, 3)),
            floats(arrays["camera_translation"], "camera_translation", (3,)),
            Calibration(*(arrays[f"camera_{n}"] for n in ("matrix", "image_size", "distortion"))),
            float(arrays["camera_focal_spread"].item()),
            bool(arrays["camera_moves"]),
            _orientation(arrays),
            _viewpoints(arrays),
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
        lifted_height=arrays.get("lifted_height"),
        contacts=arrays.get("contacts"),
        landmarks=_named(arrays, "landmark"),
        rotations=_named(arrays, "rotation"),
        foot_slopes=arrays.get("foot_slopes"),
        cuts=arrays.get("cuts", ()),
    )
