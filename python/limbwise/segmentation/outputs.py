"""What `limbwise segment` writes: masks, an overlay video, boxes and a summary."""

import csv
import math
import os
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

import limbwise.formats.video  # noqa: F401  (It names the extra to install.)

# isort: split
import cv2
import numpy as np

from limbwise._core import InputError
from limbwise.formats.video.writer import write_video
from limbwise.segmentation.clips import SkeletonFinder, frames_and_results
from limbwise.segmentation.folder import MASKS, OVERLAY, PEOPLE, PEOPLE_COLUMNS, SUMMARY, results_in
from limbwise.segmentation.live import Image, SegmentedFrame
from limbwise.segmentation.options import SegmentOptions
from limbwise.segmentation.scores import MaskScores
from limbwise.segmentation.sources import numbered_pictures, read_picture
from limbwise.support.checks import Progress
from limbwise.support.json_data import write_json

SCORES = ("recall", "precision", "false_positive_rate", "f_measure")
_PLAYBACK_RATE = 25  # of the overlay, for pictures that have no times
_TINT = np.column_stack([0.6 * np.eye(3), 0.4 * np.array([255, 40, 120])])
_BOX, _ALARM = (255, 230, 0), (255, 0, 0)


@dataclass(frozen=True, kw_only=True)
class SegmentJob:
    source: Path
    folder: Path
    options: SegmentOptions
    finder: SkeletonFinder | None
    causal: bool = False
    overlay: bool = True
    #: A folder of numbered pictures.
    truth: Path | None = None
    #: The number of a video's first frame.
    first: int | None = None


def _frame_numbers(job: SegmentJob, truths: dict[int, Path]) -> Iterator[int]:
    if job.source.is_dir():
        if job.first is not None:
            raise InputError("--first is for videos; pictures have their numbers in their names")
        return iter(numbered_pictures(job.source))
    if job.first is None and truths and 0 not in truths:
        raise InputError(
            f"the ground truth starts at {min(truths)}: say with --first whether the video's "
            "first frame has number 0, 1 or another"
        )
    if (job.first or 0) < 0:
        raise InputError("--first must be 0 or more")
    return count(job.first or 0)


def _overlay(frame: Image, result: SegmentedFrame) -> Image:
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


class _Recorder:
    """Writes and scores each frame's result."""

    def __init__(self, masks: Path, boxes: Any, truths: dict[int, Path]) -> None:
        self._masks, self._boxes, self._unused_truths = masks, boxes, dict(truths)
        self._scores = MaskScores() if truths else None
        self._last_person = 0
        self._moves: list[list[int]] = []
        self._previous = -1
        self.frames = 0
        masks.mkdir()
        boxes.writerow(PEOPLE_COLUMNS)

    def record(self, number: int, result: SegmentedFrame) -> None:
        _, png = cv2.imencode(".png", result.mask.view(np.uint8), [cv2.IMWRITE_PNG_BILEVEL, 1])
        (self._masks / f"{number:06}.png").write_bytes(png.tobytes())
        time = "" if result.time is None else round(result.time, 6)
        self._boxes.writerows([number, time, who, *box] for who, box in result.people.items())
        self._last_person = max([self._last_person, *result.people])
        if result.camera_moved and self._moves and self._moves[-1][1] == self._previous:
            self._moves[-1][1] = number
        elif result.camera_moved:
            self._moves.append([number, number])
        if self._scores and (path := self._unused_truths.pop(number, None)):
            self._scores.add(result.mask, read_picture(path, grey=True)[..., 0])
        self._previous = number
        self.frames += 1

    def summary(self) -> dict[str, Any]:
        if self._unused_truths:
            path = next(iter(self._unused_truths.values()))
            raise InputError(f"{path} is the truth of a frame that the input does not have")
        summary = {"frames": self.frames, "tracks": self._last_person, "camera_moves": self._moves}
        if self._scores:
            values = {name: getattr(self._scores, name) for name in SCORES}
            summary["scores"] = {n: None if math.isnan(v) else v for n, v in values.items()}
        return summary


def write_segmentation(job: SegmentJob, progress: Progress | None = None) -> dict[str, Any]:
    """Fills the job's folder, or on failure leaves it as it was. Returns the summary."""
    results = frames_and_results(job.source, job.options, job.causal, progress, job.finder)
    if any((job.folder / MASKS).resolve() == p.resolve() for p in (job.source, job.truth) if p):
        raise InputError(f"the results in {job.folder} would overwrite the input; choose another")
    truths = numbered_pictures(job.truth) if job.truth else {}
    numbers = _frame_numbers(job, truths)
    with closing(results), results_in(job.folder, job.source, job.overlay).writing() as scratch:
        with (scratch / PEOPLE).open("w", newline="") as table:
            recorder = _Recorder(scratch / MASKS, csv.writer(table), truths)

            def pictures() -> Iterator[tuple[float, Image]]:
                for index, (frame, result) in enumerate(results):
                    recorder.record(next(numbers), result)
                    time = index / _PLAYBACK_RATE if result.time is None else result.time
                    yield time, _overlay(frame, result) if job.overlay else frame

            if job.overlay:
                # Any slower preset would take longer than finding the masks.
                write_video(scratch / OVERLAY, pictures(), crf=23, preset="ultrafast")
            else:
                deque(pictures(), maxlen=0)
        # Only the name: folders often name the person.
        summary = {"input": Path(os.path.abspath(job.source)).name, **recorder.summary()}
        summary |= {"causal": job.causal, "settings": asdict(job.options)}
        write_json(summary, scratch / SUMMARY)
    return summary
