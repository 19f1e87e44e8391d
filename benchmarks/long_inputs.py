"""Peak memory on long inputs: an hour of keypoints, or a clip repeated into a 30-minute video."""

import argparse
import resource
import tempfile
from pathlib import Path

import av
import numpy as np

import limbwise as lw
from limbwise.body import mannequin


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def lift_an_hour():
    clip = mannequin.film(
        mannequin.routine(), mannequin.camera_at((1, 1.1, 7), (1, 1, 0), 1400, (1920, 1080))
    )
    rows = np.arange(108_000)
    xy = np.concatenate([clip.xy, clip.xy[::-1]])[rows % (2 * len(clip))]
    lw.lift(lw.Keypoints(xy, clip.names, rows / 30, clip.image_size))
    print(f"An hour at 30 frames/s: {peak_megabytes():.0f} MB")


def repeat(clip, path, seconds):
    with av.open(str(path), "w") as output:
        stream, offset, base = None, 0, 1
        while offset * base < seconds:
            with av.open(str(clip)) as source:
                video = source.streams.video[0]
                stream, base = stream or output.add_stream_from_template(video), video.time_base
                for packet in source.demux(video):
                    if packet.dts is not None:
                        packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                        packet.stream = stream
                        output.mux(packet)
                offset += video.duration


def detect_half_an_hour(clip):
    def progress(done, expected):
        if done % (expected // 6) == 0:
            print(f"{done} frames: {peak_megabytes():.0f} MB", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        repeat(clip, Path(folder, "long.mp4"), 1800)
        lw.lift(lw.detect(Path(folder, "long.mp4"), progress=progress))
    print(f"Lifted: {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, nargs="?", help="without it, the hour of keypoints")
    arguments = parser.parse_args()
    detect_half_an_hour(arguments.clip) if arguments.clip else lift_an_hour()
