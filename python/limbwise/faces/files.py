"""Reading and writing scans."""

import io
import os
import warnings
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limbwise._core import InputError
from limbwise.faces.depth import check_pixels, depth_scan
from limbwise.faces.mesh_text import geometry_only
from limbwise.faces.point_table import read_points
from limbwise.faces.scan import Scan
from limbwise.support.extras import needs
from limbwise.support.files import check_file, reading
from limbwise.support.staging import whole_file

MESHES = (".obj", ".ply", ".stl", ".off")
TABLES = (".vert", ".xyz", ".csv", ".txt", ".asc", ".pts")
DEPTH_IMAGES = (".png", ".tif", ".tiff", ".npy")
WRITTEN = (*MESHES, ".xyz")
MAX_MESH_BYTES = 1 << 30


def _trimesh() -> Any:
    with needs("mesh", "mesh files"):
        import trimesh
    return trimesh


def _read_mesh(path: Path) -> Scan:
    trimesh, kind = _trimesh(), path.suffix.lower()[1:]
    check_file(path, MAX_MESH_BYTES)
    # Given bytes with no name and no materials, the loader has no other file to open.
    stream = io.BytesIO(geometry_only(path.read_bytes(), kind))
    try:
        with warnings.catch_warnings(action="ignore"):
            scene = trimesh.load_scene(
                stream,
                kind,
                process=False,
                skip_materials=True,
                maintain_order=True,
                fix_texture=False,
            )
            parts = list(scene.geometry.values())
            if not parts:
                raise ValueError("it holds no vertices")
            whole = trimesh.util.concatenate(parts) if len(parts) > 1 else parts[0]
            vertices, triangles = (
                np.asarray(whole.vertices),
                np.asarray(getattr(whole, "faces", []), int),
            )
        stream.close()
    except Exception as error:  # Each of its parsers fails in a way of its own.
        raise InputError(f"it is damaged or not {kind.upper()}: {error}") from None
    return Scan(vertices, triangles)


def _welded(scan: Scan) -> Scan:
    """STL repeats each vertex for every triangle that has it."""
    with np.errstate(over="ignore"):  # `Scan` refuses what becomes infinite.
        vertices = scan.vertices.astype(np.float32)  # as STL defines them
    order = np.lexsort(vertices.T)
    vertices = vertices[order]
    is_new = np.r_[True, (vertices[1:] != vertices[:-1]).any(axis=1)]
    numbers = np.empty(len(order), np.intc)
    numbers[order] = np.cumsum(is_new) - 1
    return Scan(vertices[is_new], numbers[scan.triangles])


def _read_depth(path: Path) -> ArrayLike:
    check_file(path, MAX_MESH_BYTES)
    if path.suffix.lower() == ".npy":
        try:
            return np.lib.format.open_memmap(path, "r")  # type: ignore[no-untyped-call, unused-ignore]
        except (ValueError, EOFError, OverflowError, SyntaxError, TokenError, TypeError) as error:
            raise InputError(f"it is damaged or not an array of numbers: {error}") from None
    with needs("mesh", "depth images"):
        from PIL import Image
    try:
        with (
            warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
            Image.open(path, formats=("PNG", "TIFF")) as image,
        ):
            check_pixels(image.width * image.height)
            mode, depth = image.mode, np.asarray(image)
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError, Warning, Image.DecompressionBombError) as error:
        raise InputError(f"it is damaged, too large or not an image: {error}") from None
    if mode[0] not in "IF":
        raise InputError("it is a picture; a depth image has one channel of 16 bits or more")
    return depth


def read_scan(path: str | os.PathLike[str], intrinsics: ArrayLike | None = None) -> Scan:
    """Read a mesh, a table of points or a depth image, by its suffix.

    Only a depth image takes `intrinsics`, and it needs them: see `depth_scan`.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    with reading(path):
        if suffix in DEPTH_IMAGES:
            if intrinsics is None:
                raise InputError("a depth image needs its camera: give --intrinsics FX,FY,CX,CY")
            return depth_scan(_read_depth(path), intrinsics)
        if suffix not in MESHES + TABLES:
            raise InputError(f"a scan must end in {', '.join(MESHES + TABLES + DEPTH_IMAGES)}")
        if intrinsics is not None:
            raise InputError("only a depth image takes intrinsics")
        scan = _read_mesh(path) if suffix in MESHES else read_points(path)
        return _welded(scan) if suffix == ".stl" else scan


def check_output(path: Path, scan: Scan | None = None) -> None:
    if path.suffix.lower() not in WRITTEN:
        raise InputError(f"{path}: a scan is written as {', '.join(WRITTEN)}")
    if path.suffix.lower() in (".stl", ".off") and scan is not None and not len(scan.triangles):
        raise InputError(f"{path}: a point cloud is written as .ply, .obj or .xyz")


def write_scan(scan: Scan, path: str | os.PathLike[str]) -> None:
    """Write a scan, whole or not at all, by its suffix. Missing vertices are left out."""
    path = Path(path)
    check_output(path, scan)
    kind = path.suffix.lower()[1:]
    whole = scan.present()
    vertices, triangles = whole.vertices, whole.triangles
    with whole_file(path) as scratch:
        if kind == "xyz":
            np.savetxt(scratch, vertices, "%.10g")
        elif len(triangles):
            _trimesh().Trimesh(vertices, triangles, process=False).export(scratch, kind)
        else:
            _trimesh().PointCloud(vertices).export(scratch, kind)
