"""F-measure on sequences with ground truth: each mode, each part switched off, and spoilt input.

    python benchmarks/segmentation_accuracy.py SEQUENCE.zip...

An archive holds numbered pictures in input/, and in truth/ their masks with CDnet's labels.
"""

import re
import sys
import warnings
import zipfile
from pathlib import Path

import cv2
import numpy as np

import limbwise as lw


def pictures(archive, folder, flag):
    return {
        int(re.findall(r"\d+", name)[-1]): cv2.imdecode(
            np.frombuffer(archive.read(name), "u1"), flag
        )
        for name in archive.namelist()
        if name.startswith(folder)
    }


def read_sequence(path):
    with zipfile.ZipFile(path) as archive:
        frames = pictures(archive, "input/", cv2.IMREAD_COLOR_RGB)
        truths = pictures(archive, "truth/", cv2.IMREAD_GRAYSCALE)
    return [frames[n] for n in sorted(frames)], [truths.get(n) for n in sorted(frames)]


def noisy(frames):
    cv2.setRNGSeed(0)
    grain = np.empty(frames[0].shape, np.int16)
    return [cv2.add(f, cv2.randn(grain, (0,) * 3, (10,) * 3), dtype=cv2.CV_8U) for f in frames]


def relit(frames, gain):
    half = len(frames) // 2
    return frames[:half] + [
        np.minimum(f * np.float32(gain), 255).astype("u1") for f in frames[half:]
    ]


def mog2(frames):
    model = cv2.createBackgroundSubtractorMOG2()
    return (model.apply(frame) == 255 for frame in frames)


def runs(frames):
    def without(clip=frames, causal=False, **options):
        return lw.segment(clip, lw.SegmentOptions(skeletons=False, **options), causal=causal)

    width = frames[0].shape[1]
    yield "default", lw.segment(frames)
    yield "causal", lw.segment(frames, causal=True)
    yield "causal, no skeletons", without(causal=True)
    yield "OpenCV's MOG2", mog2(frames)
    yield "no merging", without(unit="pieces")
    yield "no regions", without(unit="pixels")
    yield "no denoising", without(denoise=False)
    yield "no shadow model", without(shadows=False)
    yield "no previous frame", without(previous_frame=False)
    yield "grey", without([cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames])
    grainy = noisy(frames)
    yield "noise of 10 levels", without(grainy)
    yield "noise, no denoising", without(grainy, denoise=False)
    yield "dimmed halfway", without(relit(frames, (0.7, 0.65, 0.55)))
    lamp = np.where(np.arange(width) < width // 3, 1.5, 1)[:, None]
    yield "lamp halfway", without(relit(frames, lamp))


def main():
    warnings.simplefilter("always", lw.CameraMovedWarning)
    table = {}
    for path in sys.argv[1:]:
        frames, truths = read_sequence(path)
        for name, masks in runs(frames):
            table.setdefault(name, []).append(lw.score_masks(masks, truths))
    names = [Path(path).stem for path in sys.argv[1:]]
    print("| run |", " | ".join(names), "| mean F | recall | precision | false positives |")
    for name, scores in table.items():
        rows = np.array(
            [[s.f_measure, s.recall, s.precision, s.false_positive_rate] for s in scores]
        )
        cells = [f"{value:.3f}" for value in (*rows[:, 0], *rows.mean(axis=0)[:3])]
        print(f"| {name} |", " | ".join(cells), f"| {rows[:, 3].mean():.2%} |")


if __name__ == "__main__":
    main()
