"""The markers of a C3D file. ezc3d is not used, since a damaged file can crash it."""

import math
import re
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError
from limbwise.body.skeleton import CONTACT_COLUMNS
from limbwise.formats.c3d.header import (
    BLOCK,
    FLOAT,
    LONGEST_SHORT,
    MAX_HEADER_BYTES,
    SHORT,
    ParameterSection,
    require,
)
from limbwise.formats.c3d.segments import Segments, has_segments
from limbwise.formats.export_metadata import (
    Marks,
    first_c3d_frame,
    height_in,
    point_names,
)
from limbwise.formats.mocap import Capture, check_frame_count, frame_times, is_rate
from limbwise.formats.options import UNITS, ReadOptions
from limbwise.formats.recorded import Recorded
from limbwise.support.arrays import Floats
from limbwise.support.files import check_file

_NUMBER = r"(-?\d{1,20}(?:\.\d+)?(?:e[-+]\d\d)?)"
_OWN_TIMING = re.compile(rf"start={_NUMBER} rate={_NUMBER} frames=(\d{{1,9}})")


def _analog_values(head: ParameterSection, rate: float) -> int:
    """How many follow the markers in each frame: what the header says, if the rates allow it."""
    channels = int(head.number("ANALOG:USED"))
    ratio = head.number("ANALOG:RATE") / rate if rate > 0 else 0
    require(min(channels, ratio) >= 0, "its number of analog samples is negative")
    subframes = (math.floor(ratio), math.ceil(ratio) if ratio else head.subframes)
    if head.analog_values in (channels * each for each in subframes):
        return head.analog_values
    return channels * math.floor(ratio + 0.01)


def _trial_frame(head: ParameterSection, name: str) -> float:
    """A frame's number in two halves of 16 bits, or 0."""
    return sum(half * 2 ** (16 * i) for i, half in enumerate(head.numbers(f"TRIAL:{name}")[:2]))


def _times(
    head: ParameterSection, own: str, frames: int, rate: float, options: ReadOptions
) -> Floats:
    """On the clock of the file's events. An export has its start and rate more exactly."""
    actual = _trial_frame(head, "ACTUAL_START_FIELD")
    first = actual if actual > LONGEST_SHORT else head.first_frame
    numbers = np.arange(frames, dtype=np.float64)
    if (exact := _OWN_TIMING.match(own)) and is_rate(rate):
        start, true_rate = float(exact[1]), float(exact[2])
        if math.isclose(true_rate, rate, rel_tol=1e-4):
            trimmed = max(first, 1) - first_c3d_frame(start, true_rate, int(exact[3]))
            return start + (numbers + trimmed) / true_rate
    return frame_times(first + numbers, rate, options)


def _stated_frames(head: ParameterSection) -> float:
    """Past 16 bits, programs state it in one of two other places, or not at all."""
    short = head.number("POINT:FRAMES") or (head.last_frame - head.first_frame + 1) % 2**16
    first, last = (_trial_frame(head, f"ACTUAL_{end}_FIELD") for end in ("START", "END"))
    long = max(head.number("POINT:LONG_FRAMES"), last - first + 1)
    if long >= LONGEST_SHORT and short in (LONGEST_SHORT, long % 2**16):
        return long
    return np.inf if short == LONGEST_SHORT else short


def _frame_count(
    file: BinaryIO, head: ParameterSection, start: int, size: int, frame_size: int
) -> int:
    """If it holds fewer than it states, those count, unless the last is not whole."""
    if (stated := _stated_frames(head)) * frame_size <= size - start:
        return max(int(stated), 0)
    rotations = (int(head.number("ROTATION:DATA_START")) - 1) * BLOCK
    if head.number("ROTATION:USED") and start < rotations < size:
        size = rotations
    file.seek(end := size if size % BLOCK else size - BLOCK)
    end += len(file.read(size - end).rstrip(b"\0"))  # Zeros fill the last block, or all of it.
    frames = max(-((start - end) // frame_size), 0)
    if start + frames * frame_size > size:
        raise InputError(f"the C3D file is cut off in frame {max(frames, 1)}")
    return frames


def _contacts(head: ParameterSection, analog: Floats) -> NDArray[np.bool_] | None:
    """An export's foot switches, from each frame's analog values."""
    labels = head.words("ANALOG:LABELS")[: analog.shape[1]]
    if not set(CONTACT_COLUMNS) <= set(labels):
        return None
    return analog[:, [*map(labels.index, CONTACT_COLUMNS)]] > 0.5


def _unit(head: ParameterSection) -> float | None:
    return UNITS.get(next(iter(head.words("POINT:UNITS")), "").lower())


def _segments(file: BinaryIO, head: ParameterSection, options: ReadOptions) -> Capture:
    rate, unit = head.number("POINT:RATE") or head.rate, _unit(head)
    segments = Segments(file, head, _stated_frames(head), rate, unit)
    return Capture(
        segments.labels,
        _times(head, "", segments.frames, rate, options),
        segments.locate,
        unit=unit,
        likely_up="z",
        is_timed=is_rate(rate),
        articulate=segments.articulate,
    )


def read_c3d(path: Path, options: ReadOptions) -> Capture:
    check_file(path)
    with path.open("rb") as file:
        head = ParameterSection(file.read(MAX_HEADER_BYTES))
        used = int(head.number("POINT:USED"))
        labels = head.labels()[: max(used, 0)]
        if has_segments(head, labels):
            return _segments(file, head, options)
        if not labels:
            raise InputError("it holds no markers")
        require(head.data_block > 1, "its frames start before its header ends")
        rate = head.number("POINT:RATE") or head.rate
        scale = head.number("POINT:SCALE") or head.scale
        # A negative scale stands for floating-point numbers, which need none.
        kind, width = SHORT if scale > 0 else FLOAT, 4 * used + _analog_values(head, rate)
        start, size = (head.data_block - 1) * BLOCK, path.stat().st_size
        require(width * kind <= 1 << 31, "its frames are larger than a file can be")
        check_frame_count(frames := _frame_count(file, head, start, size, width * kind))
        file.seek(start)
        values = head.decoded(file.read(frames * width * kind), kind).reshape(frames, width)
    markers = values[:, : 4 * len(labels)].reshape(frames, len(labels), 4)
    own, marks = "".join(head.words("LIMBWISE:TIMING")), None
    times = _times(head, own, frames, rate, options)
    with np.errstate(invalid="ignore", over="ignore"):  # Damage may have made a signalling NaN.
        points = markers[..., :3] * np.float32(scale) if scale > 0 else markers[..., :3]
        residuals = markers[..., 3]
        if own:  # A residual of 0 marks a point that was computed and not measured.
            status = (residuals >= 0).view(np.uint8) + (residuals > 0)
            marks = Marks(
                names=point_names(labels),
                places=range(len(labels)),
                lifted="lifted" in own,
                height=height_in(own),
                status=status,
                contacts=_contacts(head, values[:, 4 * used :]),
            )
    locate = Recorded(points, residuals)
    return Capture(
        labels, times, locate, unit=_unit(head), likely_up="z", is_timed=is_rate(rate), marks=marks
    )
