"""The 2D poses that a keypoint file holds, and which keypoints its labels name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from limbwise import _core
from limbwise.formats.labels import LabelMap, mapped_by_user, refuse_markers, require_limbs
from limbwise.formats.options import ReadOptions
from limbwise.formats.vocabulary import find
from limbwise.support.arrays import Floats

#: Keypoints by the vocabulary's names for them.
_NAMES = {re.sub("mouth_(.*)", r"\1_mouth", name): name for name in _core.capture.KEYPOINTS}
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
    #: The picture's size if the user gives none. It rests on the points alone.
    likely_size: tuple[int, int] | None = None
    #: The options that its reader has used.
    has_taken: tuple[str, ...] = ()

    def takes(self, options: ReadOptions) -> set[str]:
        """The names of the options that have a say in reading it."""
        says = {
            "fps": not self.is_timed,
            "image_size": self.image_size is None,
            "layout": self.labels is None or (self.is_numbered and not options.joints),
        }
        return {"joints", "subject", "rotate", "mirror", *self.has_taken, *filter(says.get, says)}


def map_keypoints(labels: Sequence[str], options: ReadOptions) -> LabelMap:
    if _FULL_HUMAN.keys() | {"chin", "forehead"} == set(labels) and not options.joints:
        labels = [_FULL_HUMAN.get(label, "") for label in labels]
    refuse_markers(options)
    named = find(labels, options.subject)
    found = sorted((place, part) for part, place in named.sure(labels, [*_NAMES]).items())
    label_map: LabelMap = {_NAMES[part]: (place,) for place, part in found}
    if "left_big_toe" in label_map and "head" in label_map:
        label_map.setdefault("head_top", label_map.pop("head"))  # as in Halpe and BODY_25B
    label_map |= mapped_by_user(labels, options)
    # A word of a rig or a marker set, such as "foot", may be a joint that is lacking.
    used = {place for place, _ in found}
    require_limbs(label_map, labels, (p for p in range(len(labels)) if p not in used))
    return {name: places for name, places in label_map.items() if places}
