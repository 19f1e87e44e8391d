"""H.264 in MP4 as browsers play it, a frame at a time. It holds pictures and nothing else."""

from collections.abc import Mapping
from fractions import Fraction

import av

_CLOCK = Fraction(1, 90000)


class Encoder:
    """Adds a video track to `container`. `options` are those of FFmpeg's libx264."""

    def __init__(self, container: av.container.OutputContainer, options: Mapping[str, str]) -> None:
        self._container = container
        self._stream = container.add_stream("libx264", rate=30, options=dict(options))
        #: For settings that must be made before the first frame.
        self.codec = self._stream.codec_context
        self.codec.time_base, self.codec.pix_fmt = _CLOCK, "yuv420p"
        self._tick: int | None = None

    def add(self, time: float, frame: av.VideoFrame) -> None:
        """`frame` is in yuv420p, and is shown from `time` seconds."""
        tick = round(time / _CLOCK)
        if self._tick is None:
            self._stream.width, self._stream.height = frame.width, frame.height
        self._tick = tick if self._tick is None else max(tick, self._tick + 1)
        frame.pts, frame.time_base = self._tick, _CLOCK
        self._container.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))
