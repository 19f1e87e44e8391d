"""Small video files with the tags and sound that phones add."""

import av
import numpy as np

from clips import encode


def encode_tagged(path, images, times=None, *, tags, sound=False):
    plain = encode(path.with_name("plain.mp4"), images, times)
    muxing = {"movflags": "use_metadata_tags"} if path.suffix in (".mp4", ".mov") else {}
    with av.open(str(plain)) as source, av.open(str(path), "w", options=muxing) as target:
        target.metadata.update(tags)
        copy = target.add_stream_from_template(source.streams.video[0])
        if sound:
            track = target.add_stream("aac", rate=8000, layout="mono")
            samples = np.zeros((1, source.duration * 8000 // av.time_base), np.float32)
            silence = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            target.mux(track.encode(silence) + track.encode(None))
        for packet in source.demux():
            if packet.size:
                packet.stream = copy
                target.mux(packet)
    return path
