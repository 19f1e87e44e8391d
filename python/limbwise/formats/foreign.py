"""Files that people bring and Limbwise does not read: what each is, and what to do."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from limbwise._core import InputError

_FILM = "give a video of the person, or join numbered pictures into an MP4"
_AS_BVH = "export the motion as BVH"
_AS_CSV = "save its joints as CSV"
_AS_MP4 = "convert it to MP4"
_HEAD_BYTES = 256
# How MP4, Matroska, AVI, GIF and MPEG's two kinds of stream begin, whatever they are named.
_VIDEO = re.compile(
    rb"....ftyp|\x1aE\xdf\xa3|RIFF....AVI|GIF8|\0\0\x01\xba|G[@-_].{186}G", re.DOTALL
)


class _Kind(NamedTuple):
    what: str
    advice: str
    suffixes: str
    #: A pattern for the file's first bytes.
    signature: bytes | None = None
    #: Whether other kinds of file are built on it, and so start alike.
    is_wrapper: bool = False


_KINDS = (
    _Kind("a JPEG picture", _FILM, ".jpg .jpeg", rb"\xff\xd8\xff", is_wrapper=True),
    _Kind("a PNG picture", _FILM, ".png", rb"\x89PNG"),
    _Kind("a HEIC picture", _FILM, ".heic .heif", rb"....ftyp(hei[cx]|mif1)"),
    _Kind("an AVIF picture", _FILM, ".avif", rb"....ftypavif"),
    _Kind("a WebP picture", _FILM, ".webp", rb"RIFF....WEBP"),
    _Kind("a TIFF or raw picture", _FILM, ".tif .tiff .dng", rb"II\*\0|MM\0\*"),
    _Kind("a picture", _FILM, ".bmp .pgm .ppm .svg"),
    _Kind(
        "a sound recording",
        "give a video of the person",
        ".mp3 .wav .m4a .aac .flac .opus .wma .aif .aiff",
        rb"ID3[\x02-\x04]|fLaC|RIFF....WAVE|FORM....AIF",
    ),
    _Kind("an FBX file", _AS_BVH, ".fbx", rb"Kaydara FBX|; FBX"),
    _Kind("a 3D scene", _AS_BVH, ".blend .dae .usd .usda .usdc .usdz .abc .ma .mb .max"),
    _Kind("a mesh", "for a scan of a face, use `limbwise face`", ".obj .ply .stl .off"),
    _Kind("a capture system's own file", "export it as C3D", ".mvn .mvnx .tak .qtm .x2d .cmz"),
    _Kind(
        "an OpenSim table of angles or forces, with no joint positions",
        "read the TRC file of the same trial",
        ".mot .sto",
    ),
    _Kind("an OpenSim model", "read the TRC file of a trial", ".osim"),
    _Kind("a MATLAB file", _AS_CSV, ".mat", rb"MATLAB \d"),
    _Kind("an HDF5 file", _AS_CSV, ".h5 .hdf5 .hdf .slp .nwb", rb"\x89HDF"),
    _Kind(
        "a NumPy array, with no joint names or times",
        "load it in Python and give it to lw.Motion or lw.Keypoints",
        ".npy",
        rb"\x93NUMPY",
    ),
    _Kind("a Python pickle, which is unsafe to load", _AS_CSV, ".pkl .pickle .pt .pth .joblib"),
    _Kind("an Excel workbook", "save the sheet as CSV", ".xlsx .xlsm .xlsb .xls"),
    _Kind("a spreadsheet", "save the sheet as CSV", ".ods .numbers"),
    _Kind("a Parquet or Feather table", "save it as CSV", ".parquet .feather", rb"PAR1|ARROW1"),
    _Kind("a PDF document", "give the recording itself", ".pdf", rb"%PDF-"),
    _Kind("a document", "give the recording itself", ".doc .docx .pptx .odt .rtf"),
    _Kind(
        "a web page",
        "give the recording itself; if this was a download, it failed",
        ".html .htm",
        rb"(?i)\s*<(!doctype html|html)",
    ),
    _Kind(
        "a Git LFS pointer",
        "fetch the file with `git lfs pull`",
        "",
        rb"version https://git-lfs",
    ),
    _Kind("a ZIP archive", "unpack it first", ".zip", rb"PK\x03\x04", is_wrapper=True),
    _Kind(
        "an archive",
        "unpack it first",
        ".gz .tgz .tar .bz2 .xz .7z .rar",
        rb"\x1f\x8b\x08|7z\xbc\xaf|Rar!",
    ),
    _Kind(
        "a playlist, not a video",
        "give the video that it lists",
        ".m3u8 .m3u .mpd .ffconcat",
        rb"#EXTM3U|ffconcat ",
    ),
    _Kind(
        "a bare video stream, with no times",
        "put it into an MP4 at the rate at which it was filmed",
        ".h264 .264 .h265 .265 .hevc .m2v .mjpeg .mjpg",
        rb"\0\0\0\x01[\x09\x27\x67\x40\x46]",
    ),
    _Kind("a RealMedia video, which is not read", _AS_MP4, ".rm .rmvb", rb"\.RMF"),
    _Kind("a Flash movie, which is not read", _AS_MP4, ".swf", rb"[FC]WS[\x01-\x30]"),
    _Kind("a video in a container that is not read", _AS_MP4, ".wtv .dav .gxf .bik .amv .nsv"),
    _Kind("a camera's raw video, which is not read", _AS_MP4, ".cine .seq .r3d .braw .mlv .svo"),
)
_TYPESCRIPT = _Kind("text, such as TypeScript, not a video", "give the recording itself", ".ts")


def _head(path: Path) -> bytes:
    """Nothing for a pipe, which would lose what is read."""
    try:
        if os.path.isfile(path):
            with path.open("rb") as file:
                return file.read(_HEAD_BYTES)
    except OSError:
        pass
    return b""


def foreign_kind(path: Path) -> _Kind | None:
    """None for what may be read, or is unknown. A file's content counts before its name."""
    head, suffix = _head(path), path.suffix.lower()
    signed = (k for k in _KINDS if k.signature and re.match(k.signature, head, re.DOTALL))
    kind = next(signed, None)
    if not head or (kind and not kind.is_wrapper) or (not kind and _VIDEO.match(head)):
        return kind
    if suffix == ".ts" and b"\0" not in head and b"\xff" not in head:
        return _TYPESCRIPT
    return next((k for k in _KINDS if suffix in k.suffixes.split()), kind)


def refuse_foreign(path: Path) -> None:
    if kind := foreign_kind(path):
        raise InputError(f"{path} is {kind.what}; {kind.advice}")
