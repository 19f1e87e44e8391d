"""A small copy of a video for its report, made from the frames that detection decodes anyway."""

import io
import math
from dataclasses import dataclass
from itertools import islice

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from limbwise.formats.video.encoder import Encoder
from limbwise.formats.video.picture import Picture

_QUICK = {"preset": "ultrafast", "x264-params": "cabac=1:deblock=0,0"}
_COMPACT = {"preset": "superfast"}
# For a video of up to so many seconds: the longest side in pixels, frames a second, and effort.
_GRADES = ((120, 720, 30.0, _QUICK), (900, 640, 15.0, _COMPACT), (math.inf, 480, 7.5, _COMPACT))
_UNSTATED_LENGTH = 600  # seconds, for a file whose header gives none
_USUAL_BYTES = 20e6
_MIN_BITS, _MAX_BITS = 64e3, 1.5e6  # a second
#: The copy ends here, since a browser must hold all of it as text.
MAX_BYTES = 100e6
_RGB_SPACE, _BT601_SPACE = 0, 6  # FFmpeg's numbers


@dataclass(frozen=True)
class Preview:
    #: Upright and silent, with none of the original's metadata. Its times count from the first row.
    mp4: bytes
    #: The numbers of the original's frames that it holds.
    rows: list[int]
    #: Whether it reaches the original's end.
    whole: bool

    def excerpt(self, first: int, last: int) -> "Preview":
        """From the key frame at or before `rows[first]` to `rows[last]`, with no encoding."""
        file = io.BytesIO()
        with av.open(io.BytesIO(self.mp4), "r") as source, av.open(file, "w", "mp4") as copy:
            track = source.streams.video[0]
            packets = [packet for packet in islice(source.demux(track), last + 1) if packet.size]
            first = max(row for row in range(first + 1) if packets[row].is_keyframe)
            stream, origin = copy.add_stream_from_template(track), packets[first].pts or 0
            for packet in packets[first:]:
                packet.pts = packet.dts = (packet.pts or 0) - origin
                packet.stream = stream
                copy.mux(packet)
        is_whole = self.whole or last + 1 < len(self.rows)
        return Preview(file.getvalue(), self.rows[first : last + 1], is_whole)


class PreviewMaker:
    """Give it every picture in turn. `seconds` is the expected length, which sets the quality."""

    def __init__(self, seconds: float | None, max_rate: float = math.inf) -> None:
        seconds = seconds or _UNSTATED_LENGTH
        _, longest, rate, preset = next(grade for grade in _GRADES if seconds <= grade[0])
        self._longest, self._rate = longest, min(rate, max_rate)
        bits = round(min(max(8 * _USUAL_BYTES / seconds, _MIN_BITS), _MAX_BITS))
        quality = {**preset, "crf": 27, "maxrate": bits, "bufsize": 4 * bits}
        self._file, self._converter = io.BytesIO(), VideoReformatter()
        self._container = av.open(self._file, "w", "mp4")
        self._encoder = Encoder(self._container, {k: str(v) for k, v in quality.items()})
        codec = self._encoder.codec
        # Close key frames and no reordering make seeking quick.
        codec.gop_size, codec.max_b_frames, codec.thread_count = 30, 0, 1
        self._rows: list[int] = []
        self._row, self._slot, self._whole = -1, -1, True
        self._origin = 0.0

    def add(self, picture: Picture) -> None:
        self._row += 1
        if not self._row:
            self._origin = picture.time
        time = picture.time - self._origin
        slot = math.floor(time * self._rate + 0.25)
        self._whole = self._whole and self._file.tell() < MAX_BYTES
        if slot > self._slot and self._whole:
            self._encoder.add(time, self._shrunk(picture))
            self._rows.append(self._row)
            self._slot = slot

    def _shrunk(self, picture: Picture) -> av.VideoFrame:
        frame, to_stored = picture.stored()
        width, height = (max(side // 2 * 2, 2) for side in picture.overview(self._longest)[1])
        on_its_side = abs(to_stored[0, 0]) < abs(to_stored[0, 1])
        is_rgb = frame.format.is_rgb or frame.format.has_palette or frame.colorspace == _RGB_SPACE
        small = self._converter.reformat(
            frame,
            *((height, width) if on_its_side else (width, height)),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU601 if is_rgb else None,
            dst_color_range=ColorRange.MPEG,
            interpolation="AREA",
            threads=1,
        )
        if not self._rows:
            codec = self._encoder.codec
            codec.colorspace = _BT601_SPACE if is_rgb else frame.colorspace
            codec.color_primaries, codec.color_trc = frame.color_primaries, frame.color_trc
            codec.color_range = ColorRange.MPEG
        # Only pixels are copied: a decoded frame may also carry captions and a camera's notes.
        across, down = np.sign(to_stored.sum(axis=0)).astype(int)
        planes = []
        for plane in small.planes:
            pixels = np.asarray(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]
            planes.append((pixels.T if on_its_side else pixels)[::down, ::across].ravel())
        return av.VideoFrame.from_ndarray(np.concatenate(planes).reshape(-1, width), "yuv420p")

    def finish(self) -> Preview:
        self._encoder.finish()
        self._container.close()
        return Preview(self._file.getvalue(), self._rows, self._whole)
