"""Draws what the generator makes of each exercise: a row of frames for each take."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from captures import Floats
from generator.exercises import EXERCISES
from generator.performer import exercise_script, mat_script, perform
from limbwise import _core

CELL, FRAMES, ACROSS = 120, 8, 2
COLOURS = {"left": (200, 90, 0), "right": (0, 90, 230)}


def strip(name: str, positions: Floats) -> Floats:
    """The first half of a take from the front left, with the floor as a line."""
    picture = np.full((CELL, CELL * FRAMES, 3), 255, np.uint8)
    cv2.line(picture, (0, CELL - 6), (CELL * FRAMES, CELL - 6), (180, 180, 180))
    for cell, pose in enumerate(positions[np.arange(FRAMES) * len(positions) // (2 * FRAMES)]):
        across = (pose - pose.mean(axis=0)) @ [0.5, 0, 0.87]
        pixels = np.c_[across, -pose[:, 1]] * CELL / 2.4 + [(cell + 0.5) * CELL, CELL - 6]
        for link in _core.body.LINKS:
            start, end = pixels[list(link)].reshape(2, 2, 2).mean(axis=1).round().astype(int)
            colour = COLOURS.get(_core.body.JOINTS[link[2]].split("_")[0], (0, 0, 0))
            cv2.line(picture, start, end, colour if link[2] == link[3] else 0, 1, cv2.LINE_AA)
    cv2.putText(picture, name, (2, 12), cv2.FONT_HERSHEY_PLAIN, 1, (0, 0, 0))
    return picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="PNG file to write")
    parser.add_argument("names", nargs="*", help='exercises, or "mat"; by default, all')
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng, names = np.random.default_rng(args.seed), args.names or list(EXERCISES)
    names += ["mat"] * (len(names) % ACROSS)
    scripts = [mat_script(rng) if name == "mat" else exercise_script(rng, name) for name in names]
    takes = perform(rng, scripts)
    strips = [strip(name, take.positions) for name, take in zip(names, takes, strict=True)]
    rows = [np.hstack(strips[i : i + ACROSS]) for i in range(0, len(strips), ACROSS)]
    cv2.imwrite(str(args.picture), np.vstack(rows))


if __name__ == "__main__":
    main()
