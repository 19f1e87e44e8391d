"""Drawing masks and boxes on their frames."""

import cv2
import numpy as np

from limbwise.segmentation.live import Image, SegmentedFrame

_TINT = np.column_stack([0.6 * np.eye(3), 0.4 * np.array([255, 40, 120])])
_BOX, _ALARM = (255, 230, 0), (255, 0, 0)


def overlay(frame: Image, result: SegmentedFrame) -> Image:
    """The frame in RGB, with its mask and boxes."""
    height, width = result.mask.shape
    picture = frame.copy() if frame.shape[2] == 3 else np.repeat(frame, 3, axis=2)
    mask = result.mask.view(np.uint8)
    left, top, across, down = cv2.boundingRect(mask)
    if across:
        area = np.s_[top : top + down, left : left + across]
        cv2.copyTo(cv2.transform(picture[area], _TINT), mask[area], picture[area])
    scale = max(min(height, width) / 720, 0.4)
    line = max(round(2 * scale), 1)

    def write(text: str, x: int, y: int, colour: tuple[int, int, int]) -> None:
        place = (x + 2 * line, max(y - 2 * line, round(26 * scale)))
        cv2.putText(picture, text, place, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, line)

    for number, (left, top, right, bottom) in result.people.items():
        cv2.rectangle(picture, (left, top), (right - 1, bottom - 1), _BOX, line)
        write(str(number), left, top, _BOX)
    if result.camera_moved:
        write("camera moved", 0, 0, _ALARM)
    return picture
