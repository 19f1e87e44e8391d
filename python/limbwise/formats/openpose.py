"""OpenPose's output: a folder with a JSON file for each frame."""

import os
import re
from pathlib import Path

_FRAME_NAME = re.compile(r"(|[^.].*?)(\d{1,15})(?:_keypoints)?\.json", re.IGNORECASE | re.DOTALL)


def frame_of(name: str) -> tuple[str, int] | None:
    """The video and the frame's number in a name such as clip_000000000012_keypoints.json."""
    if not (match := _FRAME_NAME.fullmatch(name)):
        return None
    video = match[1].rstrip("0123456789")
    return video, int(match[1][len(video) :] + match[2])


def frame_files(folder: Path) -> dict[str, tuple[str, int]]:
    return {name: frame for name in os.listdir(folder) if (frame := frame_of(name))}
