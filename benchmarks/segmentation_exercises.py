"""Masks and tracks of people who stay on one spot, with and without skeletons.

    python benchmarks/segmentation_exercises.py VIDEO... [--pictures DIR]

Such clips have no true masks. In their place, six frames of each are compared with the mask that
BlazePose's joint model draws, an output that segmentation does not use.
"""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

import limbwise as lw
from limbwise.capture.markerless.blazepose import Region
from limbwise.capture.markerless.model_files import model_files
from limbwise.formats.video.reader import Video

SIDE = 256


def drawn_mask(model, picture, xy):
    """`xy` are one person's BlazePose joints."""
    centre, shoulders = np.nanmean(xy[23:25], axis=0), np.nanmean(xy[11:13], axis=0)
    up = (shoulders - centre) / np.hypot(*(shoulders - centre))
    region = Region(centre, centre + 1.1 * up * np.nanmax(np.hypot(*(xy - centre).T)))
    outputs = {tuple(one["shape"][1:]): one["index"] for one in model.get_output_details()}
    for _ in range(2):  # The model's own region is the better one.
        window = region.window(SIDE)
        crop = picture.rgb(window, (SIDE, SIDE))[None] / np.float32(255)
        model.set_tensor(model.get_input_details()[0]["index"], crop)
        model.invoke()
        points = model.get_tensor(outputs[195,]).reshape(39, 5)[33:35, :2]
        region = Region(*(points @ window[:2, :2].T + window[:2, 2]))
    logits = model.get_tensor(outputs[SIDE, SIDE, 1])[0]
    return cv2.warpAffine(logits, window[:2], picture.size, borderValue=[-9]) > 0


def references(model, path):
    """Frames and masks, by their numbers."""
    people, found = lw.detect_people(path, rotate=0), {}
    has_trunk = [np.isfinite(one.xy[:, [11, 12, 23, 24]]).all(axis=(1, 2)) for one in people]
    usable = np.flatnonzero(has_trunk[0])
    chosen = usable[np.linspace(0, len(usable), 13)[1::2].astype(int)] if len(usable) else []
    with Video.open(path) as video:
        for index, picture in enumerate(video.pictures()):
            if index in chosen:
                poses = [
                    p.xy[index] for p, has in zip(people, has_trunk, strict=True) if has[index]
                ]
                masks = [drawn_mask(model, picture, xy) for xy in poses]
                found[index] = picture.whole(), np.any(masks, axis=0)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--pictures", type=Path, help="a folder for the frames that are compared")
    args, rows = parser.parse_args(), []
    lw.set_threads(1)
    model = Interpreter(str(model_files(None)[1]), num_threads=1)
    model.allocate_tensors()
    print("F, tracks and milliseconds a frame; without skeletons, then with them")
    for path in args.videos:
        truths, row = references(model, path), []
        for skeletons in (False, True):
            scores, numbers, start = lw.MaskScores(), set(), time.process_time()
            results = lw.segment_people(path, lw.SegmentOptions(skeletons=skeletons))
            for index, result in enumerate(results):
                numbers |= result.people.keys()
                if index in truths:
                    frame, truth = truths[index]
                    scores.add(result.mask, truth)
                    if args.pictures and skeletons:
                        tinted = np.where(result.mask[..., None], frame, frame // 2 + (0, 110, 0))
                        name = args.pictures / f"{path.stem}_{index:04}.png"
                        cv2.imwrite(str(name), tinted[..., ::-1].astype(np.uint8))
            row += [
                scores.f_measure,
                len(numbers),
                1e3 * (time.process_time() - start) / (index + 1),
            ]
        rows.append(row)
        print(f"{path.stem:20}", *(f"{value:7.3g}" for value in row), flush=True)
    print(f"{'mean':20}", *(f"{value:7.3g}" for value in np.nanmean(rows, axis=0)))


if __name__ == "__main__":
    main()
