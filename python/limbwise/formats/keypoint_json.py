"""Poses by frame, as OpenPose, MMPose and Ultralytics write them, in one file or one a frame."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from limbwise._core import InputError
from limbwise.formats.coco import coco_detections
from limbwise.formats.detections import Detections
from limbwise.formats.json_reader import OPENPOSE_KEYS, JsonReader
from limbwise.formats.labels import listed, named_by_layout
from limbwise.formats.openpose import frame_files
from limbwise.formats.options import ReadOptions
from limbwise.support.arrays import Floats, is_within
from limbwise.support.files import reading

_PEOPLE = ("people", "bodies", "instances", "detections", "predictions", "results")
_FRAME_NUMBER = ("frame_id", "frame", "frame_idx", "frame_index")
_COCO_POINTS = 17

#: Each frame's people, by its number.
_Frames = dict[int, list[Any]]


def _first_key(content: Any, keys: tuple[str, ...]) -> str | None:
    return next(filter(content.__contains__, keys), None) if isinstance(content, dict) else None


def _people_in(frame: Any) -> list[Any]:
    people = frame[key] if (key := _first_key(frame, _PEOPLE)) else frame
    if not isinstance(people, list):
        raise InputError('not a frame of keypoints: it has no list "people" or "instances"')
    return people


def _number_of(entry: Any, otherwise: int) -> int:
    number = entry[key] if (key := _first_key(entry, _FRAME_NUMBER)) else otherwise
    if not is_within(number, -1e15, 1e15) or number % 1:
        raise InputError(f"a frame's number must be whole, not {number!r:.40}")
    return int(number)


def _frames_in(content: list[Any], reader: JsonReader) -> _Frames:
    """A list of frames, or of people who may each name theirs."""
    frames: _Frames = {}
    for place, entry in enumerate(content):
        if isinstance(entry, str):  # Ultralytics gives a frame as text.
            entry = reader.parse(entry.encode(errors="replace"))
        if isinstance(entry, dict) and not _first_key(entry, _PEOPLE):
            frames.setdefault(_number_of(entry, 0), []).append(entry)
        elif (number := _number_of(entry, place)) in frames:
            raise InputError(f"it has frame {number} twice: several videos?")
        else:
            frames[number] = _people_in(entry)
    return frames


def _beside(*columns: Floats) -> Floats:
    if len({column.shape[:2] for column in columns}) > 1 or columns[-1].ndim > 3:
        raise InputError("its keypoints differ in number from their scores, or x from y")
    return np.dstack(columns)


def _points(people: list[dict[str, Any]], key: str, reader: JsonReader) -> Floats:
    """(pose, point, 3), or without confidences (pose, point, 2)."""
    poses, first = [person[key] for person in people], people[0]
    if isinstance(first[key], dict):  # Ultralytics
        if not all(isinstance(pose, dict) for pose in poses):
            raise InputError("keypoints are not an array of numbers")
        parts = ("x", "y", "visible")[: 2 + ("visible" in first[key])]
        points = _beside(*(reader.numbers([pose.get(part) for pose in poses]) for part in parts))
        if points.shape[2] != len(parts):
            raise InputError("keypoints must have a list for each of x and y")
        return points
    if "keypoint_scores" not in first:
        return reader.triples(poses)
    xy = reader.numbers(poses)
    if xy.shape[2:] != (2,):
        raise InputError("its keypoints are not pairs of x and y; save MMPose's 2D predictions")
    return _beside(xy, reader.numbers([person.get("keypoint_scores") for person in people]))


def _detections(frames: _Frames, reader: JsonReader, options: ReadOptions) -> Detections:
    everyone = [(number, person) for number, own in frames.items() for person in own if person]
    if not everyone:
        raise InputError("it shows no person")
    key = _first_key(everyone[0][1], (*OPENPOSE_KEYS, "keypoints"))
    if key is None or not all(isinstance(p, dict) and key in p for _, p in everyone):
        raise InputError(f"a person has no {key or 'keypoints'}")
    if not (posed := [(number, person) for number, person in everyone if person[key]]):
        raise InputError("it shows no person")
    points, first = _points([person for _, person in posed], key, reader), posed[0][1]
    # Ultralytics' models of people all have COCO's points.
    is_coco = str(first.get("name")).strip().lower() == "person" and points.shape[1] == _COCO_POINTS
    is_coco = is_coco and not (options.layout or options.joints)
    return Detections(
        labels=named_by_layout(range(_COCO_POINTS), "coco17") if is_coco else None,
        xy=points[..., :2],
        confidence=points[..., 2] if points.shape[2] > 2 else None,
        stamps=np.array([number for number, _ in posed], np.float64),
        frames=np.array(sorted(frames), np.float64),
        is_numbered=is_coco,
    )


def _with_mmpose_names(found: Detections, about: Any) -> Detections:
    names = about.get("keypoint_id2name") if isinstance(about, dict) else None
    if not isinstance(names, dict):
        return found
    count = found.xy.shape[1]
    labels = [str(names.get(str(place), "")) for place in range(count)]
    if len(names) != count or not all(labels):
        raise InputError(f"its meta_info does not name {count} keypoints")
    if about.get("dataset_name") == "h36m":  # whose feet are its ankles
        labels = named_by_layout(range(count), "h36m17")
    return replace(found, labels=labels)


def _is_coco(content: Any) -> bool:
    if not isinstance(content, list):
        return not _first_key(content, (*_PEOPLE, "instance_info"))
    first = content[0] if content else {}
    if not isinstance(first, dict):
        return not isinstance(first, list | str)
    is_posed_otherwise = "keypoint_scores" in first or isinstance(first.get("keypoints"), dict)
    return not (is_posed_otherwise or _first_key(first, _PEOPLE))


def read_keypoint_json(path: Path, options: ReadOptions) -> list[Detections]:
    content = (reader := JsonReader()).read(path)
    if _is_coco(content):
        return coco_detections(content, reader)
    about = None
    if isinstance(content, dict):
        about, content = content.get("meta_info"), content.get("instance_info", [content])
    found = _detections(_frames_in(_people_in(content), reader), reader, options)
    return [_with_mmpose_names(found, about)]


def read_frame_files(folder: Path, options: ReadOptions) -> Detections:
    files = frame_files(folder)
    if not files:
        raise InputError(f"{folder} is a folder, and holds no numbered JSON files from OpenPose")
    if len(videos := {video for video, _ in files.values()}) > 1:
        raise InputError(f"it mixes the frames of several videos: {listed(videos)}")
    frames: _Frames = {}
    reader, within = JsonReader(), os.path.join(folder, "")
    for name, (_, number) in sorted(files.items()):
        if number in frames:
            raise InputError(f"two files are frame {number}")
        try:
            frames[number] = _people_in(reader.read(within + name))
        except (InputError, OSError):
            with reading(folder / name):  # Entered for each file, it would take as long as parsing.
                raise
    return _detections(frames, reader, options)
