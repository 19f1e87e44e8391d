"""Limbwise's own exports, read as they are. Each format's reader stands beside its writer."""

from pathlib import Path

from limbwise.exports.bvh import read_own_bvh
from limbwise.exports.c3d import read_own_c3d
from limbwise.exports.trc import read_own_trc
from limbwise.formats.text import check_file
from limbwise.motion import Motion

#: Each takes the path and this many of the file's first bytes.
_OWN_READERS = {
    ".bvh": (read_own_bvh, 64),
    ".c3d": (read_own_c3d, 1 << 17),
    ".trc": (read_own_trc, 64),
}


def read_own(path: Path) -> Motion | None:
    """An export needs no working out, which could move its floor or drop its extra points.

    None for any other file, and for an export that another program has saved again.
    """
    if path.suffix.lower() not in _OWN_READERS:
        return None
    reader, size = _OWN_READERS[path.suffix.lower()]
    check_file(path)
    with path.open("rb") as file:
        return reader(path, file.read(size))
