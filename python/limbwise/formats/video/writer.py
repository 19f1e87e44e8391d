"""Writing frames to a video file that browsers play."""

from collections.abc import Iterable
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from limbwise.formats.video.encoder import Encoder
from limbwise.formats.video.picture import Pixels
from limbwise.support.runtime import threads
from limbwise.support.staging import whole_file

_KEY_INTERVAL = 60  # frames, so that a player can seek quickly


def _even(image: Pixels) -> Pixels:
    """4:2:0 colour needs even sides. The added row or column moves no pixel."""
    down, across = image.shape[0] % 2, image.shape[1] % 2
    if not (down or across):
        return image
    return np.asarray(cv2.copyMakeBorder(image, 0, down, 0, across, cv2.BORDER_REPLICATE), np.uint8)


def write_video(
    path: Path,
    frames: Iterable[tuple[float, Pixels]],
    crf: int = 17,
    preset: str = "veryfast",
    comment: str = "",
) -> None:
    """Encodes (seconds, RGB image) pairs as H.264 in MP4 at their times, whole or not at all.

    `crf` and `preset` are x264's: a higher `crf` gives a smaller and coarser file.
    """
    with (
        whole_file(path) as scratch,
        av.open(f"file:{scratch}", "w", "mp4", {"movflags": "faststart"}) as container,
    ):
        if comment:
            container.metadata["comment"] = comment
        encoder = Encoder(container, {"crf": str(crf), "preset": preset})
        codec, converter = encoder.codec, VideoReformatter()
        codec.gop_size, codec.thread_type, codec.thread_count = _KEY_INTERVAL, "FRAME", threads()
        codec.max_b_frames = 0  # Reordered frames at uneven times give the file a wrong length.
        # Without these tags a player guesses the colours from the picture's size.
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        for time, image in frames:
            frame = converter.reformat(
                av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(_even(image)), "rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            encoder.add(time, frame)
        encoder.finish()
