"""What search reads of a motion, as rows of bytes; see the core's search/steps.hpp."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from limbwise._core import search
from limbwise.body.motion import Motion, checked

Records = NDArray[np.uint8]

BLOCK = 8
#: Bytes in a record of each field of `Features`.
WIDTHS = (36, 64, 32)
_PLACEMENT = np.dtype([("first", "<i8"), ("clip", "<i8"), ("start", "<f8"), ("end", "<f8")])


class Features(NamedTuple):
    steps: Records
    boxes: Records
    placements: Records

    @classmethod
    def of(cls, motion: Motion) -> "Features":
        return cls(*search.encode(checked(motion).times, motion.body(), motion.cuts))

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def cut(self, first_step: int, steps: int, first_placement: int, placements: int) -> "Features":
        return Features(
            self.steps[first_step : first_step + steps],
            self.boxes[first_step // BLOCK : (first_step + steps) // BLOCK],
            self.placements[first_placement : first_placement + placements],
        )

    def placed(self, first_step: int, clip: int) -> "Features":
        """One motion's features, as they are stored for that clip from that step on."""
        placements = self.placements.copy()
        fields = placements.view(_PLACEMENT)
        fields["first"] += first_step - fields["first"][:1]
        fields["clip"] = clip
        return self._replace(placements=placements)

    def checksum(self) -> int:
        return zlib.crc32(b"".join(records.tobytes() for records in self))
