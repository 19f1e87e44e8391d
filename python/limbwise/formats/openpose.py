"""OpenPose's output: a folder with a JSON file for each frame."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError
from limbwise.formats.detections import Detections, triples
from limbwise.formats.labels import listed
from limbwise.formats.text_reader import read_json
from limbwise.support.files import reading

_FRAME_NAME = re.compile(r"(|[^.].*?)(\d{1,15})(?:_keypoints)?\.json", re.IGNORECASE | re.DOTALL)
#: OpenPose's key, its earlier ones, and that of AlphaPose imitating it.
_KEYS = ("pose_keypoints_2d", "pose_keypoints", "body_parts", "joints")


def frame_of(name: str) -> tuple[str, int] | None:
    """The video and the frame's number in a name such as clip_000000000012_keypoints.json."""
    if not (match := _FRAME_NAME.fullmatch(name)):
        return None
    video = match[1].rstrip("0123456789")
    return video, int(match[1][len(video) :] + match[2])


def frame_files(folder: Path) -> dict[str, tuple[str, int]]:
    return {name: frame for name in os.listdir(folder) if (frame := frame_of(name))}


def is_frame(content: Any) -> bool:
    return isinstance(content, dict) and ("people" in content or "bodies" in content)


def _poses(content: Any) -> list[Any]:
    people = content.get("people", content.get("bodies")) if is_frame(content) else None
    if not isinstance(people, list):
        raise InputError('not an OpenPose frame: it has no list "people"')
    poses = []
    for person in people:
        key = next(filter(person.__contains__, _KEYS), None) if isinstance(person, dict) else None
        if key is None and person:
            raise InputError(f"a person has no {_KEYS[0]}")
        if key and person[key]:
            poses.append(person[key])
    return poses


def _detections(frames: dict[int, list[Any]]) -> Detections:
    points = triples([pose for poses in frames.values() for pose in poses])
    numbers = np.array(list(frames), np.float64)
    return Detections(
        labels=None,
        xy=points[..., :2],
        confidence=points[..., 2],
        stamps=numbers.repeat([len(poses) for poses in frames.values()]),
        frames=np.sort(numbers),
    )


def frame_detections(content: Any) -> Detections:
    return _detections({0: _poses(content)})


def read_openpose(folder: Path) -> Detections:
    files = frame_files(folder)
    if not files:
        raise InputError(f"{folder} is a folder, and holds no numbered JSON files from OpenPose")
    if len(videos := {video for video, _ in files.values()}) > 1:
        raise InputError(f"it mixes the frames of several videos: {listed(videos)}")
    frames = {}
    for name, (_, number) in sorted(files.items()):
        if number in frames:
            raise InputError(f"two files are frame {number}")
        with reading(path := folder / name):
            frames[number] = _poses(read_json(path))
    return _detections(frames)
