"""Limbwise's own motion file, a versioned NumPy archive. See docs/reference/results.md."""

from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError
from limbwise.body.camera import Calibration, Camera, Viewpoints
from limbwise.body.motion import Motion
from limbwise.body.orientation import AS_PLAYED, Orientation
from limbwise.body.views import View
from limbwise.support.archive import read_archive, write_archive
from limbwise.support.arrays import distinct_names, floats, timestamps

VERSION = 1
_VIEWPOINT_SHAPES = {"times": (), "rotations": (3, 3), "translations": (3,), "zooms": ()}
_VIEW_FIELDS = dict.fromkeys(("offset", "drift", "start", "end", "angle"), float) | {
    "standing": str,
    "person": int,
}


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
    arrays |= _camera_arrays(motion.camera, "camera")
    if motion.views:
        for name in _VIEW_FIELDS:
            arrays[f"view_{name}s"] = np.array([getattr(view, name) for view in motion.views])
        for number, view in enumerate(motion.views, start=1):
            arrays |= _camera_arrays(view.camera, f"view{number}")
    write_archive(path, "motion", VERSION, arrays)


def _camera_arrays(camera: Camera | None, prefix: str) -> dict[str, Any]:
    if camera is None:
        return {}
    arrays = {
        "rotation": camera.rotation,
        "translation": camera.translation,
        "matrix": camera.calibration.matrix,
        "distortion": camera.calibration.distortion,
        "image_size": camera.calibration.image_size,
        "focal_spread": camera.focal_spread,
        "moves": camera.moves,
    }
    if camera.orientation != AS_PLAYED:
        arrays |= {"rotate": camera.orientation.rotate, "mirror": camera.orientation.mirror}
    if camera.viewpoints:
        arrays |= {name: getattr(camera.viewpoints, name) for name in _VIEWPOINT_SHAPES}
    return {f"{prefix}_{name}": array for name, array in arrays.items()}


def read_npz(path: Path) -> Motion:
    with read_archive(path, "motion", VERSION) as arrays:
        return _motion_in(arrays)


def _named(arrays: Any, kind: str) -> dict[str, Any]:
    if f"{kind}s" not in arrays:
        return {}
    names = distinct_names(arrays[f"{kind}_names"])
    return dict(zip(names, arrays[f"{kind}s"].swapaxes(0, 1), strict=True))


def _orientation(arrays: Any, prefix: str) -> Orientation:
    if f"{prefix}_rotate" not in arrays:
        return AS_PLAYED
    return Orientation(arrays[f"{prefix}_rotate"].item(), arrays[f"{prefix}_mirror"].item())


def _viewpoints(arrays: Any, prefix: str) -> Viewpoints | None:
    if f"{prefix}_times" not in arrays:
        return None
    count = len(timestamps(arrays[f"{prefix}_times"]))
    fields = {
        name: floats(arrays[f"{prefix}_{name}"], f"{prefix}_{name}", (count, *shape))
        for name, shape in _VIEWPOINT_SHAPES.items()
    }
    views = Viewpoints(**fields)
    is_sound = np.abs(views.rotations).max() < 1.01 and np.abs(views.translations).max() < 1e30
    if not (is_sound and ((views.zooms > 1e-3) & (views.zooms < 1e3)).all()):
        raise InputError("its camera's rotations, translations or zooms are out of range")
    return views


def _camera(arrays: Any, prefix: str) -> Camera | None:
    if f"{prefix}_rotation" not in arrays:
        return None
    camera = Camera(
        floats(arrays[f"{prefix}_rotation"], f"{prefix}_rotation", (3, 3)),
        floats(arrays[f"{prefix}_translation"], f"{prefix}_translation", (3,)),
        Calibration(*(arrays[f"{prefix}_{n}"] for n in ("matrix", "image_size", "distortion"))),
        float(arrays[f"{prefix}_focal_spread"].item()),
        bool(arrays[f"{prefix}_moves"]),
        _orientation(arrays, prefix),
        _viewpoints(arrays, prefix),
    )
    if not (np.abs(camera.rotation).max() < 1.01 and np.abs(camera.translation).max() < 1e30):
        raise InputError("its camera's rotation or translation is out of range")
    return camera


def _views(arrays: Any) -> list[View]:
    if "view_offsets" not in arrays:
        return []
    count = len(floats(arrays["view_offsets"], "view_offsets", ("views",)))
    views = []
    for i in range(count):
        fields: dict[str, Any] = {
            name: kind(arrays[f"view_{name}s"][i]) for name, kind in _VIEW_FIELDS.items()
        }
        views.append(View(_camera(arrays, f"view{i + 1}"), **fields))
    return views


def _motion_in(arrays: Any) -> Motion:
    return Motion(
        arrays["positions"],
        arrays["names"],
        arrays["times"],
        status=arrays["status"],
        camera=_camera(arrays, "camera"),
        margins=arrays.get("margins"),
        link_spreads=arrays.get("link_spreads"),
        assumed_height=arrays.get("assumed_height"),
        lifted_height=arrays.get("lifted_height"),
        contacts=arrays.get("contacts"),
        landmarks=_named(arrays, "landmark"),
        rotations=_named(arrays, "rotation"),
        foot_slopes=arrays.get("foot_slopes"),
        cuts=arrays.get("cuts", ()),
        views=_views(arrays),
    )
