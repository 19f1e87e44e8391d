"""The 2D poses that a keypoint file holds, and which keypoints its labels name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from limbwise import _core
from limbwise._core import InputError
from limbwise.formats.labels import SIDES, LabelMap, Vocabulary, mapped_by_user, require_limbs
from limbwise.formats.options import ReadOptions
from limbwise.support.arrays import Floats, floats


def _word(name: str) -> str:
    """A keypoint's name as `Vocabulary.find` writes it."""
    parts = name.split("_")
    side = "".join(f"{part}_" for part in parts if part in SIDES)
    return side + "".join(part for part in parts if part not in SIDES)


_NAMES = {_word(name): name for name in _core.capture.KEYPOINTS}
_NAMES |= {f"{side}_footindex": f"{side}_toe" for side in SIDES} | {"midhip": "pelvis"}
_VOCABULARY = Vocabulary(
    [word.partition("_")[2] for word in _NAMES if "_" in word],
    [word for word in _NAMES if "_" not in word],
)
#: DeepLabCut's full_human model has MPII's order, in which the right side comes first.
_FULL_HUMAN = {
    name.partition("_")[2] + "12"[name[0] == "l"]: name for name in _core.body.JOINTS[:12]
}


@dataclass(frozen=True, kw_only=True)
class Detections:
    """Poses, each of one person in one frame, in any order."""

    #: None if the file does not name its points.
    labels: Sequence[str] | None
    xy: Floats  # (pose, point, 2)
    confidence: Floats | None  # (pose, point)
    #: Each pose's frame, and all frames in order: seconds if `is_timed`, or else numbers.
    stamps: Floats
    frames: Floats
    is_timed: bool = False
    image_size: tuple[int, int] | None = None
    #: The file only numbers its points, so any names in `labels` are a layout's.
    is_numbered: bool = False

    def takes(self, options: ReadOptions) -> set[str]:
        """The names of the options that have a say in reading it."""
        says = {
            "fps": not self.is_timed,
            "image_size": self.image_size is None,
            "layout": self.labels is None or (self.is_numbered and not options.joints),
        }
        return {"joints", "subject", "rotate", "mirror", *filter(says.get, says)}


def triples(poses: list[Any]) -> Floats:
    """From lists x, y, confidence, x, y, ... to (pose, point, 3)."""
    if not poses:
        raise InputError("it shows no person")
    if len(sizes := {len(pose) if isinstance(pose, list) else -1 for pose in poses}) > 1:
        raise InputError("its people differ in their number of keypoints")
    if min(sizes) > 0 and isinstance(poses[0][0], list):
        return floats(poses, "keypoints", (len(poses), "points", 3))
    if min(sizes) % 3:
        raise InputError("keypoints must be lists of x, y and confidence")
    return floats(poses, "keypoints", (len(poses), "values")).reshape(len(poses), -1, 3)


def map_keypoints(labels: Sequence[str], options: ReadOptions) -> LabelMap:
    if _FULL_HUMAN.keys() | {"chin", "forehead"} == set(labels) and not options.joints:
        labels = [_FULL_HUMAN.get(label, "") for label in labels]
    found = _VOCABULARY.find(labels, options.subject)
    label_map: LabelMap = {_NAMES[word]: (place,) for word, place in found.items()}
    if "left_big_toe" in label_map and "head" in label_map:
        label_map.setdefault("head_top", label_map.pop("head"))  # as in Halpe and BODY_25B
    label_map |= mapped_by_user(labels, options)
    require_limbs(label_map, labels, found.values())
    return {name: places for name, places in label_map.items() if places}
