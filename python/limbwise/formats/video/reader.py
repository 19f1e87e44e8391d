"""Frames of a video file or stream, with their true times, decoded on a thread of their own."""

import math
import os
import queue
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self, TypeVar

import av
from av.container import InputContainer

from limbwise._core import InputError
from limbwise.body.orientation import AS_PLAYED, Orientation
from limbwise.formats.video import capture_rate
from limbwise.formats.video.container import is_live, open_file, open_stream, video_track
from limbwise.formats.video.decoding import Decoded, Decoder
from limbwise.formats.video.picture import Picture
from limbwise.support.arrays import Floats
from limbwise.support.cached_property import cached_property
from limbwise.support.checks import Progress, check_number
from limbwise.support.runtime import threads

Item = TypeVar("Item")

_READ_AHEAD = 8
_PIXELS_A_THREAD = 600_000
_LATEST = 1e7  # seconds
_ROUNDING = 1e-6  # seconds


class Video:
    """An open video. Iterate over it once, inside a `with` block."""

    def __init__(self, container: InputContainer, name: str, live: bool) -> None:
        self.name, self._container, self.live = name, container, live
        #: Called with each picture as it is decoded, on the thread that decodes.
        self.on_picture: Callable[[Picture], None] | None = None
        #: Applied to each picture, after any turn that the file states. Set it before reading.
        self.orientation: Orientation = AS_PLAYED
        #: The frames a second that times are scaled to, or None if they are the file's own.
        self.capture_rate: float | None = None
        self.rate_from_tag = False
        #: Why the file's own times, which are used, are probably not the true ones.
        self.rate_error: str | None = None
        #: The time of the latest frame decoded, which may be the first after the end.
        self.reached = 0.0
        #: The numbers of the pictures so far in which damage to the file may show.
        self.smeared_rows: list[int] = []
        self._start, self._end, self._scale = 0.0, math.inf, 1.0
        self._stream = video_track(container, name)
        codec = self._stream.codec_context
        # Decoding several frames at once delays each, which a live view cannot afford.
        codec.thread_type = "SLICE" if live else "AUTO"
        # The reading thread alone keeps up with small pictures, and more would only cost time.
        codec.thread_count = min(threads(), 1 + codec.width * codec.height // _PIXELS_A_THREAD, 8)
        # A stream is read as it comes, however busy the caller is: arrival may be its only clock.
        self._pictures = _ahead(self._decode()) if live or threads() > 1 else self._decode()

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        fps: float | None = None,
        start: float | None = None,
        end: float | None = None,
    ) -> Self:
        """`fps` is the rate at which the file was filmed, if it plays at another.

        `start` and `end` are true seconds from the file's first frame, and are both included.
        """
        path = Path(path)
        if fps is not None:
            check_number("fps", fps, capture_rate.MIN_RATE, capture_rate.MAX_RATE)
        for name, seconds in (("start", start), ("end", end)):
            if seconds is not None:
                check_number(f"{name}, in seconds,", seconds, 0, _LATEST)
        if start is not None and end is not None and end < start:
            raise InputError(f"the end, {end:g} s, is before the start, {start:g} s")
        with ExitStack() as on_failure:
            container = on_failure.enter_context(open_file(path))
            video = cls(container, str(path), live=False)
            index = video._stream.index_entries
            if len(index) and index[-1].pos + index[-1].size > path.stat().st_size:
                raise InputError(
                    f"{path} is cut off: its index lists frames past the end of the file"
                )
            video._start, video._end = start or 0.0, math.inf if end is None else end
            video._set_rate(fps)
            on_failure.pop_all()
        return video

    @classmethod
    def open_live(cls, source: str) -> Self:
        """A camera's number or device, a stream's URL, or a file."""
        if not is_live(source):
            return cls.open(source)
        container, name = open_stream(source)
        try:
            return cls(container, name, live=True)
        except InputError:
            container.close()
            raise

    def again(self) -> Self:
        """The same stretch of the same file, newly opened."""
        video = self.open(self.name, self.capture_rate, self._start, min(self._end, _LATEST))
        video.orientation, video.rate_from_tag = self.orientation, self.rate_from_tag
        return video

    def _set_rate(self, fps: float | None) -> None:
        if fps is None and (tag := capture_rate.tagged_rate(self._container)):
            has_sound = capture_rate.has_sound(self._container, self._stream)
            try:
                if capture_rate.tag_applies(tag, self._played_steps, has_sound):
                    fps, self.rate_from_tag = tag, True
            except capture_rate.AmbiguousRate as error:
                self.rate_error = f"{self.name} {error}"
        if fps is not None:
            self.capture_rate = float(fps)
            self._scale = 1 / (self.capture_rate * capture_rate.usual_step(self._played_steps))

    @cached_property
    def _played_steps(self) -> Floats:
        return capture_rate.frame_steps(Path(self.name))

    @property
    def steps(self) -> Floats:
        """True seconds from frame to frame, for all of a file or its first part."""
        return self._played_steps * self._scale

    @property
    def _stated_seconds(self) -> float:
        return max(self._container.duration or 0, 0) / av.time_base * self._scale

    @property
    def expected_seconds(self) -> float:
        """The length of the stretch by what the header says, or else 0."""
        return max(min(self._stated_seconds, self._end) - self._start, 0)

    @property
    def expected_frames(self) -> int | None:
        """What the header says; good for a progress bar and nothing else."""
        rate = float(self._stream.average_rate or 0) / self._scale
        count = self._stream.frames or round(self._stated_seconds * rate)
        if not rate:
            return count if count and (self._start, self._end) == (0, math.inf) else None
        if self._end * rate < count:
            count = math.floor((self._end + _ROUNDING) * rate) + 1
        return max(count - math.ceil(max(self._start - _ROUNDING, 0) * rate), 0) or None

    def _frames(self) -> Iterator[Decoded]:
        """The file's first frame, then all from a little before the start."""
        decoder = Decoder(self._container, self._stream, self.name, self.live)
        if not self._start:
            yield from decoder.frames()
            return
        with open_file(Path(self.name)) as container:
            track = video_track(container, self.name)
            first = next(Decoder(container, track, self.name, live=False).frames(), None)
        if first:
            yield first
            later = decoder.frames(first.seconds + self._start / self._scale, first.turn)
            yield from (decoded for decoded in later if decoded.seconds > first.seconds)

    def _decode(self) -> Generator[Picture, None, None]:
        aspect = float(self._stream.sample_aspect_ratio or 1)
        origin, size, count, further = None, None, 0, self.orientation.matrix
        try:
            for decoded in self._frames():
                origin = decoded.seconds if origin is None else origin
                self.reached = time = (decoded.seconds - origin) * self._scale
                if time > self._end + _ROUNDING:
                    break
                turn = further if decoded.turn is None else further @ decoded.turn
                picture = Picture(decoded.frame, time, aspect, turn, size, decoded.smeared)
                if count and picture.size != size:
                    raise InputError(
                        f"{self.name} changes the shape of its picture at {time:.2f} s;"
                        " take one part with --start or --end"
                    )
                size = picture.size
                if time >= self._start - _ROUNDING:
                    count += 1
                    if self.on_picture:
                        self.on_picture(picture)
                    yield picture
        except av.FFmpegError as error:
            where = "at its start" if origin is None else f"after {self.reached:.1f} s"
            fault = "stopped" if self.live else "is cut off or damaged"
            raise InputError(f"{self.name} {fault} {where}: {error.strerror}") from None
        if origin is None:
            raise InputError(f"{self.name} has no frames that can be decoded")
        if not count:
            until = "on" if self._end >= _LATEST else f"to {self._end:g} s"
            lasts = max(self.reached, self._stated_seconds if self.reached > self._end else 0)
            raise InputError(
                f"{self.name} does not show any frame from {self._start:g} s {until}:"
                f" it lasts {lasts:.2f} s"
            )

    def pictures(self, progress: Progress | None = None) -> Iterator[Picture]:
        """Every frame in order. Times count from the file's first."""
        expected = self.expected_frames
        for count, picture in enumerate(self._pictures, start=1):
            if picture.smeared and not self.live:
                self.smeared_rows.append(count - 1)
            yield picture
            if progress:  # The header of joined clips counts only the first.
                progress(count, expected if expected and count <= expected else None)

    def close(self) -> None:
        self._pictures.close()
        self._container.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _ahead(items: Generator[Item, None, None]) -> Generator[Item, None, None]:
    """The same items, a few of them made in advance on another thread."""
    ready: queue.Queue[Item | Exception | None] = queue.Queue(_READ_AHEAD)
    stop = threading.Event()

    def produce() -> None:
        try:
            with closing(items):
                for item in items:
                    ready.put(item)
                    if stop.is_set():
                        return
            ready.put(None)
        except Exception as error:
            ready.put(error)

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while (item := ready.get()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    finally:
        stop.set()
        while not ready.empty():
            ready.get()
        thread.join()
