"""The box in a corner of an overlay: what is being done, its count so far, and the angles."""

import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from limbwise.body.angles import BASIC_ANGLES, angle_status, clinical_angles, known_margins
from limbwise.body.motion import Motion, Status
from limbwise.body.skeleton import side_and_kind
from limbwise.formats.counted import Counted
from limbwise.formats.video.drawing import COLOURS
from limbwise.formats.video.picture import Pixels
from limbwise.support.arrays import Floats
from limbwise.support.formatting import capitalised, counted, degrees, plus_minus, typed, words

#: Pieces of text, each with the side whose colour it has.
Line = list[tuple[str, str]]

_ANGLES = 2
_OF_GAIT = ("knee_flexion", "hip_flexion")
_STALE = 0.1  # seconds beyond which a frame's angles are not those of the moment
_TEXT_HEIGHT, _SMALLEST_TEXT = 1 / 27, 9  # of the picture's shorter side; pixels
_WIDTH, _LINE, _TITLE, _PADDING = 13, 1.25, 1.3, 0.5  # in heights of the text
_SHADE = 0.17  # the share of the picture that shows through
_LONGEST_NAME = 40


class Caption:
    def __init__(self, motion: Motion, activities: Sequence[Counted]) -> None:
        self._times, self._angles = motion.times, clinical_angles(motion)
        self._margins, self._status = known_margins(motion), angle_status(motion, self._angles)
        self._activities = sorted((a for a in activities if not a.nested), key=lambda a: a.start)
        self._starts = [one.start for one in self._activities]
        self._kinds: dict[str, list[str]] = {}
        ranges: dict[str, float] = {}
        for name, values in self._angles.items():
            kind, seen = side_and_kind(name)[1], values[self._status[name] == Status.SEEN]
            self._kinds.setdefault(kind, []).append(name)
            if name in BASIC_ANGLES and len(seen):
                # An angle that is seldom seen would mostly show a dash.
                extent = np.ptp(np.percentile(seen, [5, 95])) * len(seen)
                ranges[kind] = max(ranges.get(kind, 0), extent)
        self._moving = sorted(ranges, key=lambda kind: -ranges[kind])
        self._at_right = self._at_bottom = False

    def avoid(self, pixels: Floats, image: Pixels) -> None:
        """Move to the corner that fewest of these points lie in."""
        size = _text_height(image)
        x, y = pixels.reshape(-1, 2).T
        wide, high = _WIDTH * size, (2 * _ANGLES + 2 * _TITLE + 1) * _LINE * size

        def covered(corner: tuple[bool, bool]) -> int:
            across = image.shape[1] - x if corner[1] else x
            down = image.shape[0] - y if corner[0] else y
            return int(np.sum((across < wide) & (down < high)))

        corners = [(bottom, right) for bottom in (False, True) for right in (False, True)]
        self._at_bottom, self._at_right = min(corners, key=covered)

    def titles(self, time: float) -> list[str]:
        """The name, and the count or the seconds so far. They stay until the next activity."""
        if not (one := self._activity(time)):
            return []
        done = f"{np.clip(time, one.start, one.end) - one.start:.1f} s"
        if one.unit:
            done = counted(bisect_right(one.counted_at, time + 1e-6), one.unit)
        return [capitalised(one.name), done] if one.name else [done]

    def angles(self, time: float) -> list[Line]:
        """The leading angle and the one that moves most beside it: a name, then its values."""
        after = min(int(np.searchsorted(self._times, time)), len(self._times) - 1)
        row = min(max(after - 1, 0), after, key=lambda row: abs(self._times[row] - time))
        one = self._activity(time)
        leading = (_OF_GAIT if one.unit == "step" else (one.angle,)) if one else ()
        kinds = [kind for kind in dict.fromkeys([*leading, *self._moving]) if kind in self._kinds]
        lines = []
        for kind in filter(None, kinds[:_ANGLES]):
            known = row if abs(self._times[row] - time) <= _STALE else None
            values = [self._value(name, known) for name in self._kinds[kind]]
            lines += [[(capitalised(words(kind)), "trunk")], values]
        return lines

    def draw(self, image: Pixels, time: float) -> None:
        size = _text_height(image)
        rows = [([(text, "trunk")], round(_TITLE * size)) for text in self.titles(time)]
        rows += [(line, size) for line in self.angles(time)]
        if not rows:
            return
        pad, width = round(_PADDING * size), _WIDTH * size
        for line, height in rows:
            width = max(width, _ink(line[0][0], height).width + 2 * pad)
        tall = 2 * pad + sum(round(_LINE * height) for _, height in rows)
        box = image[slice(-tall, None) if self._at_bottom else slice(tall)]
        box = box[:, slice(-round(width), None) if self._at_right else slice(round(width))]
        picture, top = Image.fromarray((box * _SHADE).astype(np.uint8)), pad
        for line, height in rows:
            for column, (text, side) in enumerate(line):
                left = pad + round(column * (_WIDTH / 2 - _PADDING / 2) * size)
                picture.paste(COLOURS[side], (left, top), _ink(text, height))
            top += round(_LINE * height)
        box[...] = np.asarray(picture)

    def _activity(self, time: float) -> Counted | None:
        if not self._activities:
            return None
        return self._activities[max(bisect_right(self._starts, time) - 1, 0)]

    def _value(self, name: str, row: int | None) -> tuple[str, str]:
        """An inferred angle is in brackets."""
        side = side_and_kind(name)[0]
        label = "" if side == "trunk" else f"{side[0].upper()} "
        if row is None or np.isnan(value := self._angles[name][row]):
            return f"{label}-", "trunk"
        margin = self._margins[name][row] if self._margins else np.nan
        text = typed(f"{degrees(value)} {plus_minus(None if np.isnan(margin) else margin)}").strip()
        return label + (text if self._status[name][row] == Status.SEEN else f"({text})"), side


def _text_height(image: Pixels) -> int:
    return max(round(_TEXT_HEIGHT * min(image.shape[:2])), _SMALLEST_TEXT)


@lru_cache(maxsize=4)
def _font(height: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(height)


@lru_cache(maxsize=1024)
def _ink(text: str, height: int) -> Image.Image:
    """A mask of the text. The font has no accents, so letters go without theirs."""
    letters = unicodedata.normalize("NFKD", text[:_LONGEST_NAME])
    text = "".join(c for c in letters if c.isprintable() and not unicodedata.combining(c))
    mask = Image.new("L", (int(_font(height).getlength(text)) + 2, round(_LINE * height)))
    ImageDraw.Draw(mask).text((0, 0), text, 255, _font(height))
    return mask
