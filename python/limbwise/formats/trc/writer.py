"""Marker trajectories for OpenSim, in metres, each row with its true time."""

from pathlib import Path

import numpy as np

from limbwise.body.motion import Motion
from limbwise.formats.export_metadata import TRC_MARK, lifted_mark
from limbwise.formats.export_points import marker_positions, plain_names, require_within
from limbwise.formats.resampling import usual_rate
from limbwise.formats.text_writer import write_rows

#: The last cell is meant for the file's path, which is nobody else's business.
_FIRST_LINE = f"PathFileType\t4\t(X/Y/Z)\t{TRC_MARK}"
_FACTS = (
    "DataRate CameraRate NumFrames NumMarkers Units OrigDataRate OrigDataStartFrame OrigNumFrames"
)


def _head(names: list[str], frames: int, rate: str, mark: str) -> bytes:
    facts = [rate, rate, frames, len(names), "m", rate, 1, frames]
    axes = (f"{axis}{number}" for number in range(1, len(names) + 1) for axis in "XYZ")
    lines = [
        _FIRST_LINE + mark,
        _FACTS.replace(" ", "\t"),
        "\t".join(map(str, facts)),
        "Frame#\tTime" + "".join(f"\t{name}\t\t" for name in names),
        "\t".join(["", "", *axes]),
    ]
    return "\n".join([*lines, "", ""]).encode()


def write_trc(motion: Motion, path: Path) -> None:
    require_within(motion, 1e6)
    names = plain_names(motion.names, ("Time",))
    numbers = np.arange(1, len(motion) + 1, dtype=np.float64)
    with path.open("wb") as file:
        file.write(
            _head(names, len(motion), f"{usual_rate(motion.times):.6f}", lifted_mark(motion, "-"))
        )
        blocks = [(numbers, 0), (motion.times, 7), (marker_positions(motion), 5)]
        write_rows(file, blocks, "\t", missing="NaN")
