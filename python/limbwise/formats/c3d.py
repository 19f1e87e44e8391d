"""C3D files, through ezc3d."""

import os
from pathlib import Path

import numpy as np

from limbwise._core import InputError
from limbwise.extras import needs
from limbwise.formats.c3d_check import LONGEST_SHORT, check_c3d
from limbwise.formats.capture import Capture, frame_times, recorded
from limbwise.formats.options import UNITS, ReadOptions
from limbwise.formats.text import check_file


def read_c3d(path: Path, options: ReadOptions) -> Capture:
    check_file(path)
    with path.open("rb") as file:
        stated, ends_in_a_frame = check_c3d(file)
    with needs("c3d", "C3D files"):
        import ezc3d
    try:
        content = ezc3d.c3d(os.fspath(path))
    except (OSError, ValueError, RuntimeError, IndexError, MemoryError) as error:
        raise InputError(f"a damaged C3D file: {error}") from None
    about = content["parameters"]["POINT"]
    points = content["data"]["points"][:3].transpose(2, 1, 0)
    if len(points) == LONGEST_SHORT and "ROTATION" in content["parameters"]:  # ezc3d stops there.
        raise InputError("a C3D file with a group ROTATION must have under 65,535 frames")
    if len(points) < stated and ends_in_a_frame:
        raise InputError(f"the C3D file is cut off in frame {len(points) + 1} of {stated:.0f}")
    # Past 255, labels go on in LABELS2, LABELS3 and so on.
    parts = sorted((key for key in about if key.startswith("LABELS")), key=lambda k: (len(k), k))
    labels = [str(label) for key in parts for label in about[key]["value"]][: points.shape[1]]
    if not labels:
        raise InputError("it holds no markers")
    rate = content["header"]["points"]["frame_rate"]
    times = frame_times(np.arange(len(points), dtype=np.float64), rate, options)
    unit = next(iter(about.get("UNITS", {}).get("value", ())), "")
    return Capture(
        labels, times, recorded(points), unit=UNITS.get(str(unit).lower()), likely_up="z"
    )
