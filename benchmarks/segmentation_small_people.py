"""Finding far people through their masks: a clip is shrunk into a 1280x720 picture, and its
keypoints are compared with those found at full size.

    python benchmarks/segmentation_small_people.py CLIP FIRST_FRAME LAST_FRAME
"""

import sys
import tempfile
from itertools import islice
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

import limbwise as lw
from limbwise.capture.markerless import scene as markerless
from limbwise.formats.video.reader import Video
from limbwise.formats.video.writer import write_video

CORNER = np.array([500, 300])
LIMBS = [11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]


def shrunk(image, factor):
    small = cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    picture = np.full((720, 1280, 3), 120, np.uint8)
    picture[CORNER[1] :, CORNER[0] :][: small.shape[0], : small.shape[1]] = small
    return picture


def joints(path):
    try:
        return lw.detect(path).xy
    except lw.InputError:
        return None


def main():
    clip, first, last = sys.argv[1:]
    with Video.open(clip) as video:
        frames = [(p.time, p.whole()) for p in islice(video.pictures(), int(first), int(last))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clip.mp4"
        write_video(path, frames)
        truth = joints(path)
        seen, height = np.isfinite(truth[:, 0, 0]), np.nanmedian(np.ptp(truth[..., 1], axis=1))
        for factor in (3, 4, 6):
            write_video(path, ((time, shrunk(image, factor)) for time, image in frames))
            with mock.patch.object(markerless, "_MIN_HEIGHT", np.inf):
                results = {"finder alone": joints(path)}
            results["with masks"] = joints(path)
            for name, xy in results.items():
                line = "no person"
                if xy is not None:
                    misses = np.linalg.norm((xy - CORNER) * factor - truth, axis=2)[seen][:, LIMBS]
                    found, error = np.isfinite(misses[:, 0]).mean(), np.nanmean(misses) / height
                    line = f"{found:.0%} of frames, joints off by {error:.1%} of the height"
                print(f"{height / factor:.0f} pixels tall, {name}: {line}")


if __name__ == "__main__":
    main()
