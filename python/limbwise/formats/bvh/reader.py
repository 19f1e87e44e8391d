"""Biovision hierarchy files. The core parses them."""

from pathlib import Path

import numpy as np

from limbwise._core import formats
from limbwise.formats.bvh.status_bone import bvh_marks
from limbwise.formats.mocap import Capture, frame_times, is_rate
from limbwise.formats.options import ReadOptions
from limbwise.formats.text_reader import read_text


def read_bvh(path: Path, options: ReadOptions) -> Capture:
    bvh = formats.Bvh(text := read_text(path))
    rate = 1 / bvh.frame_time if bvh.frame_time else None
    times = frame_times(np.arange(bvh.frames, dtype=np.float64), rate, options)
    labels = bvh.names
    marks, unit, up = bvh_marks(text, bvh, labels, options) or (None, None, None)
    return Capture(
        labels,
        times,
        bvh.locate,
        is_rig=True,
        unit=unit,
        likely_up="z" if bvh.rests_along_z else "y",
        up=up,
        is_timed=is_rate(rate),
        marks=marks,
        articulate=bvh.articulate,
    )
