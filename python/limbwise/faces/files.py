"""Reading and writing scans."""

import codecs
import io
import os
import re
import warnings
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limbwise._core import InputError
from limbwise.faces.depth import check_pixels, depth_scan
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
_OPTIONS = {"process": False, "skip_materials": True, "maintain_order": True, "fix_texture": False}
#: trimesh reads these as some other mesh, without a word.
_FAULTS = {
    r",(?<=\d,)\d+\s": "it has decimal commas; save it with decimal points",
    r"\n[vf] ++\S*+ *+\S*+ *+\n": "a line is cut off: it needs three numbers",
    r"\nf(?: ++[-1-9]\S*+)*+ ++0\s": "a face names vertex 0, but OBJ counts from 1",
    r"(?s)\A(?>.*?\nf +-).*?\nv ": "it counts vertices backwards, between groups; save it as PLY",
}


def _trimesh() -> Any:
    with needs("mesh", "mesh files"):
        import trimesh
    return trimesh


def _plain_text(path: Path) -> bytes:
    """Without what trimesh trips over: tabs, indents, blank lines, remarks and OBJ's materials."""
    text = f"\n{path.read_text('ascii', 'ignore')}\n".replace("\t", " ")
    for noise in ("#.*", r"/\S*", r"\n *(comment|obj_info|usemtl|mtllib|[og] ).*"):
        text = re.sub(noise, "", text)
    text = re.sub(r"\n\s+", "\n", text)
    for pattern, fault in _FAULTS.items():
        if re.search(pattern, text):
            raise InputError(fault)
    if header := re.match(r"(?s)\n(ply\s.*?end_header|C?OFF\s*\d+ +\d+)", text):
        counts = re.findall(r"\s(\d{1,12})(?![\d.])", header[0])
        ends_in_face = re.search(r"(?s)(face|OFF\s*\d+) +[1-9](?!.*element)", header[0])
        is_short = ends_in_face and re.search(r"\n3( \d+){,2} *\n\Z", text[-99:])
        if is_short or text.count("\n", header.end()) <= sum(map(int, counts)):
            raise InputError("it is cut off: it holds less than its header declares")
    return text.lstrip().encode()


def _read_mesh(path: Path) -> Scan:
    trimesh, kind = _trimesh(), path.suffix.lower()[1:]
    check_file(path, MAX_MESH_BYTES)
    content = path.read_bytes()
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("it is UTF-16 text; save it as UTF-8")
    if header := re.match(rb"(?s)ply\s+format binary.*?end_header", content):
        content = header[0].decode("ascii", "ignore").encode() + content[header.end() :]
    elif kind != "stl" or b"\0" not in content[:4096]:
        content = _plain_text(path)
    try:
        # Given bytes with no name and no materials, the loader has no other file to open.
        with warnings.catch_warnings(action="ignore"):
            parts = [*trimesh.load_scene(io.BytesIO(content), kind, **_OPTIONS).geometry.values()]
            if not parts:
                raise ValueError("it holds no vertices")
            whole = trimesh.util.concatenate(parts) if len(parts) > 1 else parts[0]
            vertices, triangles = np.asarray(whole.vertices), getattr(whole, "faces", [])
    except Exception as error:  # Each of its parsers fails in a way of its own.
        raise InputError(f"it is damaged, cut off or not {kind.upper()}: {error}") from None
    return Scan(vertices, np.asarray(triangles, int))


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
    """Returns the `Scan` in a mesh, a table of points or a depth image, in the file's own unit.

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
