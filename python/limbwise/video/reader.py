"""Frames of a video file or stream, with their real times, decoded on a thread of their own."""

import os
import queue
import re
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from types import TracebackType
from typing import Self, TypeVar

import av

from limbwise._core import InputError
from limbwise.files import require_file
from limbwise.options import Progress
from limbwise.runtime import threads
from limbwise.video.picture import Picture

Item = TypeVar("Item")

LARGEST_PICTURE = 8192 * 8192
_READ_AHEAD = 8

# A file is only ever itself: playlists and the like could make FFmpeg open others.
_CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,mxf,dv,yuv4mpegpipe,ivf,nut"
_FILE_OPTIONS = {"protocol_whitelist": "file", "format_whitelist": _CONTAINERS}
_STREAM_OPTIONS = {
    "protocol_whitelist": "crypto,http,https,rtmp,rtmps,rtp,rtsp,srt,tcp,tls,udp",
    "analyzeduration": "500000",
}
_CAMERAS = {"linux": ("v4l2", "/dev/video"), "darwin": ("avfoundation", "")}
_PATIENCE = 10.0  # seconds of silence before a stream counts as lost


class Video:
    """An open video. Iterate over it once, inside a `with` block."""

    def __init__(self, container: av.container.InputContainer, name: str, live: bool) -> None:
        self.name, self._container, self.live = name, container, live
        #: Is shown each picture as it is decoded, on the thread that decodes.
        self.onlooker: Callable[[Picture], None] | None = None
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in container.streams.video if not s.disposition & cover]
        try:
            if not streams:
                raise InputError(f"{name} has no video track")
            self._stream = streams[0]
            if self._stream.codec_context is None:
                raise InputError(f"{name} is in a video codec that FFmpeg cannot decode")
            if self._stream.width * self._stream.height > LARGEST_PICTURE:
                raise InputError(f"{name} has frames of over 8192x8192 pixels")
        except InputError:
            container.close()
            raise
        # Decoding several frames at once delays each, which a live view cannot afford.
        self._stream.thread_type = "SLICE" if live else "AUTO"
        self._stream.thread_count = min(threads(), 8)
        self._pictures = _ahead(self._decode()) if threads() > 1 else self._decode()

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        path = Path(path)
        require_file(path)
        try:
            container = av.open(f"file:{path}", options=_FILE_OPTIONS, metadata_errors="replace")
        except PermissionError:
            raise InputError(f"cannot read {path}: permission denied") from None
        except av.FFmpegError:
            raise InputError(f"{path} is not a video, or is cut off before its index") from None
        video = cls(container, str(path), live=False)
        index = video._stream.index_entries
        if len(index) and index[-1].pos + index[-1].size > path.stat().st_size:
            video.close()
            raise InputError(f"{path} is cut off: its index lists frames past the end of the file")
        return video

    @classmethod
    def open_live(cls, source: str) -> Self:
        """A camera's number or device, a stream's URL, or a file."""
        if source.isdecimal() or source.startswith("/dev/video"):
            driver, prefix = _CAMERAS.get(sys.platform, (None, ""))
            if driver is None:
                raise InputError("cameras by number need Linux or macOS; give a stream's URL")
            address, options = (prefix if source.isdecimal() else "") + source, {"framerate": "30"}
        elif "://" in source:
            driver, address, options = None, source, _STREAM_OPTIONS
        else:
            return cls.open(source)
        name = re.sub(r"(?<=://)[^/]*@|\?.*", "", source)  # passwords and tokens stay out of logs
        try:
            container = av.open(address, format=driver, options=options, timeout=_PATIENCE)
        except av.FFmpegError as error:
            raise InputError(f"cannot open the camera or stream {name}: {error.strerror}") from None
        return cls(container, name, live=True)

    @property
    def expected_seconds(self) -> float:
        """What the header says, or else 0."""
        return max(self._container.duration or 0, 0) / av.time_base

    @property
    def expected_frames(self) -> int | None:
        """What the header says; good for a progress bar and nothing else."""
        seconds = self.expected_seconds
        return self._stream.frames or round(seconds * (self._stream.average_rate or 0)) or None

    def _frames(self) -> Iterator[av.VideoFrame]:
        reached = 0.0
        for packet in self._container.demux():
            if packet.pts is not None and packet.time_base:
                reached = max(
                    reached, float((packet.pts + (packet.duration or 0)) * packet.time_base)
                )
            if packet.stream is not self._stream:
                continue
            if packet.is_corrupt and not self.live:
                raise InputError(f"{self.name} is cut off or damaged near {reached:.1f} s")
            try:
                yield from self._stream.decode(packet)
            except av.InvalidDataError:
                if not self.live:  # a stream recovers at its next key frame
                    raise
        # Matroska has no index of every frame, but states its length once it is finished.
        stated = self.expected_seconds
        if "matroska" in self._container.format.name and reached < stated - 0.25 and not self.live:
            raise InputError(f"{self.name} is cut off after {reached:.1f} of {stated:.1f} s")

    def _decode(self) -> Generator[Picture, None, None]:
        aspect = float(self._stream.sample_aspect_ratio or 1)
        step = 1 / float(self._stream.guessed_rate or 30)
        # AVI stores the order of decoding only, so its stamps belong to frames by rank.
        by_rank = self._container.format.name == "avi"
        origin, last = None, None
        try:
            for frame in self._frames():
                stamp = frame.dts if by_rank else frame.pts
                time = (last.time + step) if last else 0.0
                if stamp is not None and frame.time_base:
                    seconds = float(stamp * frame.time_base)
                    if origin is None or (last and seconds - origin < last.time - 1):
                        origin = seconds - time  # the start, or joined recordings
                    time = seconds - origin
                if last and time < last.time + 1e-5:  # a repeated stamp
                    time = last.time + step / 10
                picture = Picture(frame, time, aspect)
                if last and picture.size != last.size:
                    raise InputError(f"{self.name} changes its picture size at {time:.1f} s")
                last = picture
                if self.onlooker:
                    self.onlooker(picture)
                yield picture
        except av.FFmpegError as error:
            where = f"after {last.time:.1f} s" if last else "at its start"
            raise InputError(
                f"{self.name} is cut off or damaged {where}: {error.strerror}"
            ) from None
        if last is None:
            raise InputError(f"{self.name} has no frames that can be decoded")

    def pictures(self, progress: Progress | None = None) -> Iterator[Picture]:
        """Every frame in order. Times count from the first."""
        expected = self.expected_frames
        for count, picture in enumerate(self._pictures, start=1):
            yield picture
            if progress:
                progress(count, expected)

    def close(self) -> None:
        self._pictures.close()
        self._container.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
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
