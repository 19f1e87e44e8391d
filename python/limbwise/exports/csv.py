"""The table that `analyze` writes as joints.csv."""

from pathlib import Path

from limbwise.exports.preparing import plain_names
from limbwise.motion import Motion
from limbwise.tables import write_joints


def write_csv(motion: Motion, path: Path) -> None:
    write_joints(motion._with(names=plain_names(motion.names)), path)
