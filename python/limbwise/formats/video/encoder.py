"""Video in MP4 as browsers play it, a frame at a time. It holds pictures and nothing else."""

import math
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

import av
from av.codec.codec import UnknownCodecError

from limbwise._core import InputError

_CLOCK = Fraction(1, 90000)
# For an FFmpeg that was built without x264, which is under the GPL.
_FALLBACK_ENCODERS = {
    "libopenh264": {},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "lag-in-frames": "0"},
}
#: The first of these that FFmpeg has is used.
ENCODERS = ("libx264", *_FALLBACK_ENCODERS)
_BITS_A_PIXEL = 4.0  # a second, to look about as good as x264 at its usual `crf` of 23


class NoEncoder(InputError):
    """FFmpeg can write nothing that browsers play."""


def _add_track(
    container: av.container.OutputContainer, options: Mapping[str, str]
) -> av.VideoStream:
    for name in ENCODERS:
        with suppress(UnknownCodecError):
            track = container.add_stream(
                name, rate=30, options=dict(_FALLBACK_ENCODERS.get(name, options))
            )
            assert isinstance(track, av.VideoStream)
            return track
    raise NoEncoder(
        "this FFmpeg has no encoder for video that browsers play (x264, OpenH264 or VP9);"
        " the PyAV that pip installs has one"
    )


class Encoder:
    """Adds a video track to `container`.

    `options` are those of FFmpeg's libx264. Another encoder follows their `crf` and `maxrate`.
    """

    def __init__(self, container: av.container.OutputContainer, options: Mapping[str, str]) -> None:
        self._container, self._options = container, options
        self._stream = _add_track(container, options)
        #: For settings that must be made before the first frame.
        self.codec = self._stream.codec_context
        self.codec.time_base, self.codec.pix_fmt = _CLOCK, "yuv420p"
        self._tick: int | None = None

    def _begin(self, width: int, height: int) -> None:
        self.codec.width, self.codec.height = width, height
        if self.codec.name in _FALLBACK_ENCODERS:
            bits = _BITS_A_PIXEL * width * height * 2 ** ((23 - float(self._options["crf"])) / 6)
            self.codec.bit_rate = round(min(bits, float(self._options.get("maxrate", math.inf))))

    def add(self, time: float, frame: av.VideoFrame) -> None:
        """`frame` is in yuv420p, and is shown from `time` seconds."""
        tick = round(time / _CLOCK)
        if self._tick is None:
            self._begin(frame.width, frame.height)
        self._tick = tick if self._tick is None else max(tick, self._tick + 1)
        frame.pts, frame.time_base = self._tick, _CLOCK
        self._container.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))
