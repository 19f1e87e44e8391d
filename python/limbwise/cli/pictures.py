"""The argument `--picture`."""

import argparse
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from limbwise.support.outputs import Paths, output_file


def picture_of(
    args: argparse.Namespace, job: str, inputs: Paths
) -> AbstractContextManager[Path | None]:
    """Where to draw it, if it was asked for. See `output_file`."""
    if not args.picture:
        return nullcontext()
    from limbwise.support.plotting import check_picture

    check_picture(args.picture)
    return output_file(args.picture, job, inputs)
