"""COCO's annotation files, and its result lists as AlphaPose and others write them."""

import re
from typing import Any, cast

import numpy as np

from limbwise._core import InputError
from limbwise.formats.detections import Detections
from limbwise.formats.json_reader import JsonReader
from limbwise.support.arrays import picture_size

#: Pictures whose numbers are usually further apart than this are no frames of one video.
_WIDEST_STEP = 30
_NUMBER = re.compile(r"\d{1,15}")


def _records(content: Any, what: str) -> list[dict[str, Any]]:
    if not isinstance(content, list) or set(map(type, content)) - {dict}:
        raise InputError(f"{what} must be a list of objects")
    return content


def _number_in(name: object) -> int | None:
    """The last number in a picture's name, as in frame_0012.jpg."""
    if type(name) is int and 0 <= name < 1e15:
        return name
    stem = str(name)[-100:]
    if isinstance(name, str):
        base = stem.rpartition("/")[2].rpartition("\\")[2]
        stem = base.rpartition(".")[0] or base
    numbers = _NUMBER.findall(stem)
    return int(numbers[-1]) if numbers else None


def _frame_numbers(pictures: dict[str, dict[str, Any]]) -> dict[str, int] | None:
    """None for unrelated pictures."""
    sizes = [(p.get("width"), p.get("height")) for p in pictures.values()]
    if sizes.count(sizes[0]) < len(sizes):
        return None
    for key in ("frame_id", "file_name", "id"):
        if not all(key in picture for picture in pictures.values()):
            continue
        numbers = [_number_in(picture[key]) for picture in pictures.values()]
        if None not in numbers:
            steps = np.diff(np.sort(np.array(numbers, np.int64)))
            if len(steps) and steps.min() == 0:
                raise InputError(f"two pictures have one number in their {key}: several videos?")
            is_video = not len(steps) or np.median(steps) <= _WIDEST_STEP
            return dict(zip(pictures, cast(list[int], numbers), strict=True)) if is_video else None
    return None


def _size_of(picture: dict[str, Any]) -> tuple[int, int] | None:
    size = picture.get("width"), picture.get("height")
    return picture_size(np.array(size, object)) if all(size) else None


def _person_category(content: dict[str, Any]) -> dict[str, Any]:
    categories = _records(content.get("categories", []), "categories")
    posed = [category for category in categories if category.get("keypoints")]
    return next((c for c in posed if c.get("name") == "person"), posed[0] if posed else {})


def coco_detections(content: Any, reader: JsonReader) -> list[Detections]:
    """One for the frames of a video; for unrelated pictures, one for each person in each."""
    if isinstance(content, list):
        content = {"annotations": content}
    if not isinstance(content, dict) or "annotations" not in content:
        raise InputError("not keypoints from OpenPose, COCO, AlphaPose, MMPose or Ultralytics")
    category = _person_category(content)
    labels = category.get("keypoints")
    poses = [
        pose
        for pose in _records(content["annotations"], "annotations")
        if pose.get("keypoints")
        and not pose.get("iscrowd")
        and ("id" not in category or pose.get("category_id", category["id"]) == category["id"])
    ]
    points = reader.triples([pose["keypoints"] for pose in poses])
    if labels is not None and (not isinstance(labels, list) or len(labels) != points.shape[1]):
        raise InputError(f"its category does not name {points.shape[1]} keypoints")
    try:
        shown_in = [str(pose["image_id"]) for pose in poses]
    except KeyError:
        raise InputError("a pose has no image_id") from None
    pictures = {name: {"id": pose["image_id"]} for name, pose in zip(shown_in, poses, strict=True)}
    pictures |= {str(p.get("id")): p for p in _records(content.get("images", []), "images")}

    def part(rows: slice, stamps: list[int], frames: list[int]) -> Detections:
        return Detections(
            labels=labels and [str(label) for label in labels],
            xy=points[rows, :, :2],
            confidence=points[rows, :, 2],
            stamps=np.array(stamps, np.float64),
            frames=np.array(frames, np.float64),
            image_size=_size_of(pictures[shown_in[rows.start]]),
        )

    if (numbers := _frame_numbers(pictures)) is not None:
        stamps = [numbers[name] for name in shown_in]
        return [part(slice(0, None), stamps, sorted(numbers.values()))]
    labelled = np.flatnonzero((points[..., 2] > 0).any(axis=1))
    if not len(labelled):
        raise InputError("it shows no person")
    return [part(slice(row, row + 1), [0], [0]) for row in labelled]
