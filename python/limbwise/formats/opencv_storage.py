"""The YAML and XML files in which OpenCV's samples store a calibration."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from limbwise._core import InputError
from limbwise.formats.text_reader import read_text
from limbwise.support.extras import needs
from limbwise.support.files import MAX_TOML_BYTES

if TYPE_CHECKING:
    import cv2

SUFFIXES = (".yml", ".yaml", ".xml")
#: OpenCV's parser recurses at each of these with no limit, and would overflow the stack.
_OPENING = re.compile(r"[\[{<:]|-(?![\d.])")
_MAX_OPENINGS = 2000
_KEYS = (
    *("image_width", "image_height", "fisheye_model", "distortion_model"),
    *("camera_matrix", "distortion_coefficients", "M1", "D1", "M2", "D2", "R", "T"),
)
#: ROS's names for OpenCV's usual lens.
_PINHOLE = ("plumb_bob", "rational_polynomial")


def _value(node: "cv2.FileNode", key: str) -> Any:
    """A number, a word, or nested lists."""
    if node.isSeq():
        return [_value(node.at(index), key) for index in range(node.size())]
    if node.isInt() or node.isReal():
        return node.real()
    if not node.isMap():
        return node.string()
    # `node.mat()` would allocate whatever size the file states.
    rows, columns, data = (_value(node.getNode(part), key) for part in ("rows", "cols", "data"))
    if not (isinstance(data, list) and isinstance(columns, float) and isinstance(rows, float)):
        raise InputError(f"{key} is not a matrix with rows, cols and data")
    if columns < 1 or rows * columns != len(data):
        raise InputError(f"{key} has {len(data)} values for {rows:g} rows of {columns:g}")
    return [data[first : first + int(columns)] for first in range(0, len(data), int(columns))]


def _entries(path: Path) -> dict[str, Any]:
    with needs("video", "OpenCV's calibration files"):
        import cv2

    text = read_text(path, MAX_TOML_BYTES).decode(errors="replace")
    if len(_OPENING.findall(text)) > _MAX_OPENINGS:
        raise InputError(f"it has over {_MAX_OPENINGS:,} entries, too many for a calibration")
    storage = cv2.FileStorage()
    try:
        storage.open(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        nodes = {key: storage.getNode(key) for key in _KEYS}
        return {key: _value(node, key) for key, node in nodes.items() if not node.isNone()}
    except (cv2.error, RecursionError) as error:
        fault = re.search(r"\((\d+)\): (.*)'$", str(error).strip())
        where = f" (line {fault[1]}: {fault[2]})" if fault else ""
        raise InputError(f"it is not YAML or XML as OpenCV writes it{where}") from None


def camera_tables(path: Path) -> dict[str, Any]:
    """Each camera by name, with the entries of Anipose's TOML. A stereo pair's are 1 and 2."""
    entries = _entries(path)
    stereo = {number: (f"M{number}", f"D{number}") for number in "12"}
    keys = stereo if "M1" in entries else {"camera": ("camera_matrix", "distortion_coefficients")}
    if absent := [key for pair in keys.values() for key in pair if key not in entries]:
        raise InputError(f"it lacks {absent[0]}")
    if not {"image_width", "image_height"} <= entries.keys():
        raise InputError("it lacks the picture's size; add image_width and image_height")
    is_pinhole = entries.get("distortion_model", _PINHOLE[0]) in _PINHOLE
    tables = {
        name: {
            "matrix": entries[matrix],
            "distortions": entries[distortion],
            "size": [entries["image_width"], entries["image_height"]],
            "fisheye": entries.get("fisheye_model") or not is_pinhole,
        }
        for name, (matrix, distortion) in keys.items()
    }
    if keys is stereo and {"R", "T"} & entries.keys():  # The first camera's axes are the world's.
        tables["1"] |= {"rotation": [0, 0, 0], "translation": [0, 0, 0]}
        pose = {"rotation": "R", "translation": "T"}
        tables["2"] |= {part: entries[key] for part, key in pose.items() if key in entries}
    return tables
