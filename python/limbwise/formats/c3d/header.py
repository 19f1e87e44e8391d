"""A C3D file's header and parameters, in the numbers of the processor that wrote them."""

import math
import struct
from collections import Counter
from itertools import chain, count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limbwise._core import InputError

BLOCK, MAGIC, LONGEST_SHORT = 512, 0x50, 0xFFFF
INTEL, _DEC, _MIPS = 84, 85, 86
#: A value's type is its size in bytes.
_TEXT, _BYTE, SHORT, FLOAT = -1, 1, 2, 4
#: Some programs write more blocks of parameters than the 255 that they can declare.
MAX_HEADER_BYTES = 4096 * BLOCK


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise InputError(f"a damaged C3D file: {otherwise}")


class ParameterSection:
    """Made from a file's first bytes. A parameter's name is like `POINT:RATE`."""

    def __init__(self, start: bytes) -> None:
        if len(start) < BLOCK or start[0] < 2 or start[1] != MAGIC:
            raise InputError("not a C3D file")
        self._bytes, section = start, (start[0] - 1) * BLOCK
        try:
            self._processor = start[section + 3]
            self._order = ">" if self._processor == _MIPS else "<"
            self._parameters = self._records(section + 4)
        except (struct.error, IndexError):
            cause = "are over 2 MB" if len(start) == MAX_HEADER_BYTES else "are cut off"
            raise InputError(f"the C3D file's parameters {cause}") from None
        words = struct.unpack_from(f"{self._order}12H", start)
        self.analog_values, self.first_frame, self.last_frame = words[2:5]
        self.data_block, self.subframes = words[8:10]
        self.scale, self.rate = (self.decoded(start[at : at + 4], FLOAT).item() for at in (12, 20))

    def _records(self, at: int) -> dict[str, tuple[int, tuple[int, ...], int]]:
        """Each parameter's type, shape and place. A record says where the next one starts."""
        content, groups, found = self._bytes, {}, []
        while name_size := abs(struct.unpack_from("b", content, at)[0]):
            group, word, step = struct.unpack_from(f"{self._order}b{name_size}sH", content, at + 1)
            name, link = word.partition(b"\0")[0].upper().decode("latin-1"), at + 2 + name_size
            if group > 0:
                kind, rank = struct.unpack_from("bB", content, link + 2)
                require(kind in (_TEXT, _BYTE, SHORT, FLOAT) and rank <= 7, f"{name!a} has no type")
                shape, place = struct.unpack_from(f"{rank}B", content, link + 4), link + 4 + rank
                end = place + math.prod(shape) * abs(kind)
                require(step == 0 or end <= link + step, f"{name!a} does not fit its record")
                if end > len(content):
                    raise IndexError
                found.append((group, name, (kind, shape, place)))
            else:
                groups[-group] = name
            if step == 0:
                break
            at = link + step
        return {f"{groups.get(group)}:{name}": record for group, name, record in found}

    def decoded(self, content: bytes, kind: int) -> NDArray[Any]:
        if kind == FLOAT and self._processor == _DEC:
            # Its halves are the other way round, and its exponent is two higher.
            words = np.frombuffer(content, "<u4")
            with np.errstate(invalid="ignore"):
                return (words << 16 | words >> 16).view(np.float32) / 4
        return np.frombuffer(content, f"{self._order}{'f' if kind == FLOAT else 'i'}{kind}")

    def numbers(self, name: str) -> list[float]:
        """Whole numbers are counts, so they have no sign."""
        kind, shape, at = self._parameters.get(name, (_TEXT, (), 0))
        if kind == _TEXT:
            return []
        values = self.decoded(self._bytes[at : at + math.prod(shape) * kind], kind).tolist()
        require(all(map(math.isfinite, values)), f"{name} is not a number")
        return values if kind == FLOAT else [value % 256**kind for value in values]

    def number(self, name: str) -> float:
        """The first, or 0 if there is none."""
        return next(iter(self.numbers(name)), 0)

    def words(self, name: str) -> list[str]:
        kind, shape, at = self._parameters.get(name, (_BYTE, (), 0))
        if kind != _TEXT:
            return []
        width, rows = (*shape, 1, 1)[:2] if math.prod(shape) else (0, 0)
        cells = (self._bytes[at + row * width : at + (row + 1) * width] for row in range(rows))
        return [cell.rstrip(b" \0").decode(errors="replace") for cell in cells]

    def _continued(self, name: str) -> list[str]:
        """Past 255, they go on in LABELS2, LABELS3 and so on."""
        words = self.words(name)
        for number in count(2):
            if not (more := self.words(f"{name}{number}")):
                break
            words += more
        return words

    def labels(self) -> list[str]:
        """Labels that were cut to four letters may collide, and their descriptions are whole."""
        labels = self._continued("POINT:LABELS")
        if len(counts := Counter(labels)) == len(labels):
            return labels
        described = zip(
            labels, chain(self._continued("POINT:DESCRIPTIONS"), repeat("")), strict=False
        )
        return [whole if whole and counts[label] > 1 else label for label, whole in described]
