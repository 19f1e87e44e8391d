"""The black bars that editors and players put beside, above or below a picture."""

import numpy as np
from numpy.typing import NDArray

_SAMPLES = 64  # along each line
_BLACK = 6  # levels over black that compression leaves in a bar
_BLURRED = 3  # lines on either side of a bar's edge that scaling may mix
#: A bar's lines may be lit this much, by a logo or a subtitle.
_MAX_LIT_SHARE = 0.35


def _bar_width(lines: NDArray[np.uint8], black: int) -> int:
    """Unlike a dark backdrop, a bar ends along a straight edge that nothing crosses."""
    if np.count_nonzero(lines[0] > black) > _MAX_LIT_SHARE * lines.shape[1]:
        return 0
    lit = (lines > black).mean(axis=1)
    width = int(np.argmax(lit > _MAX_LIT_SHARE))
    if not _BLURRED <= width < len(lit) - _BLURRED:
        return 0
    is_edge = lit[width - _BLURRED] == 0 and lit[width + _BLURRED] >= 0.5
    return width if is_edge else 0


def _between_bars(lines: NDArray[np.uint8], black: int) -> tuple[int, int]:
    lines = lines[:, :: 1 + lines.shape[1] // _SAMPLES]
    return _bar_width(lines, black), len(lines) - _bar_width(lines[::-1], black)


def within_bars(luma: NDArray[np.uint8], black_level: int) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the part of a frame that is no bar."""
    left, right = _between_bars(luma.T, black_level + _BLACK)
    top, bottom = _between_bars(luma[:, left:right], black_level + _BLACK)
    return left, top, right, bottom
