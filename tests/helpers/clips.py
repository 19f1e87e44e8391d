"""Small video files with the oddities that real ones have."""

from fractions import Fraction

import av
import numpy as np


def encode(
    path, images, times=None, codec="libx264", rotation=0, flip=False, muxing=None, **settings
):
    """`times` are seconds; by default, 30 frames a second."""
    with av.open(str(path), "w", options=muxing or {}) as container:
        stream = container.add_stream(codec, rate=30, options={"crf": "15", "preset": "veryfast"})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        if times is not None:
            stream.codec_context.time_base = Fraction(1, 90000)
        if rotation or flip:
            stream.set_display_rotation(rotation, hflip=flip)
        for name, value in settings.items():
            setattr(stream.codec_context, name, value)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="rgb24")
            if times is not None:
                frame.pts, frame.time_base = round(times[index] * 90000), Fraction(1, 90000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def decode(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def noise(frames, size=(48, 64)):
    return list(np.random.default_rng(0).integers(0, 255, (frames, *size, 3), np.uint8))
