"""JSON whose lists of coordinates go straight into arrays, and never become Python's numbers."""

import codecs
import json
from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError, formats
from limbwise.formats.text_reader import read_bytes
from limbwise.support.arrays import Floats, floats

#: Parsed JSON takes up to ten times its size.
MAX_JSON_BYTES = 1 << 30
#: OpenPose's key, its earlier ones, and that of AlphaPose imitating it.
OPENPOSE_KEYS = ("pose_keypoints_2d", "pose_keypoints", "body_parts", "joints")
_LISTS = [
    *("keypoints", "keypoint_scores", "x", "y", "visible", *OPENPOSE_KEYS),
    *("face_keypoints_2d", "hand_left_keypoints_2d", "hand_right_keypoints_2d", "bbox", "box"),
]


def _parsed(text: bytes) -> Any:
    # The hook lets Ctrl-C and other threads in, but would slow a folder of small files.
    hook = (lambda one: one) if len(text) > 1 << 20 else None
    try:
        return json.loads(text.removeprefix(codecs.BOM_UTF8).decode(), object_hook=hook)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        try:  # JSON Lines
            return [json.loads(line) for line in text.splitlines() if line.strip()]
        except ValueError:
            raise error from None


class JsonReader:
    """In what it reads, a list of coordinates is a whole number, for `numbers` to look up."""

    def __init__(self) -> None:
        self._lists = formats.NumberLists(_LISTS)

    def parse(self, text: bytes) -> Any:
        try:
            if b"\0" in text[:4]:
                text = text.decode(json.detect_encoding(text)).encode()
            try:
                return _parsed(self._lists.extract(text))
            except json.JSONDecodeError:
                _parsed(text)  # for the place of the fault in the file itself
                raise
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid JSON: {error}") from None

    def read(self, path: str | Path) -> Any:
        return self.parse(read_bytes(path, MAX_JSON_BYTES))

    def numbers(self, lists: list[Any]) -> Floats:
        """(list, value), or (list, row, value)."""
        if set(map(type, lists)) <= {int}:
            return self._stacked(lists)
        # Some hold other things than numbers, or numbers in quotes.
        rows = [self._stacked([one])[0] if type(one) is int else one for one in lists]
        if not all(isinstance(row, list | np.ndarray) and len(row) for row in rows):
            raise InputError("keypoints are not an array of numbers")
        shape = ("poses", "points", "values")[: 2 + isinstance(rows[0][0], list | np.ndarray)]
        return floats(rows, "keypoints", shape)

    def _stacked(self, lists: list[int]) -> Floats:
        if lists and not 0 < min(lists) <= max(lists) < 1 << 32:
            raise InputError("keypoints are not an array of numbers")
        return self._lists.stacked(lists)

    def triples(self, poses: list[Any]) -> Floats:
        """From lists x, y, confidence, x, y, ... or rows of those, to (pose, point, 3)."""
        points = self.numbers(poses)
        if points.shape[-1] % 3 or (points.ndim == 3 and points.shape[-1] != 3):
            raise InputError("keypoints must be lists of x, y and confidence")
        return np.reshape(points, (len(poses), -1, 3))
