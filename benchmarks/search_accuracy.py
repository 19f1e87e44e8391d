"""How well search ranks other people's takes of a movement, beside whole-clip time warping."""

import argparse
import csv
import re
from pathlib import Path

import numpy as np
from dtaidistance import dtw_ndim

import limbwise as lw
from variations import CHILDREN, PARENTS, RATE, motion_of


def labelled(folder):
    """Each take's row, movement and first five seconds. Poor form counts as the same movement."""
    with open(folder / "index.tsv", newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            exercise = re.search(r"uiprmd_s\d+_(m\d+)", row["file"])
            if movement := exercise[1] if exercise else row["label"]:
                yield row, movement, np.load(folder / row["file"])[: 5 * RATE, :12].astype(float)


def limb_directions(positions):
    """The peer's input, turned so that the hips face one way."""
    left = (positions[:, 6] - positions[:, 7]) * [1, 0, 1]
    left /= np.linalg.norm(left, axis=1, keepdims=True)
    up = np.broadcast_to([0.0, 1, 0], left.shape)
    limbs = positions[:, CHILDREN] - positions[:, PARENTS]
    limbs /= np.linalg.norm(limbs, axis=2, keepdims=True)
    return (limbs @ np.stack([left, up, np.cross(left, up)], axis=2)).reshape(len(left), -1)


def average_precision(ranked, relevant):
    ranks = np.flatnonzero(np.isin(ranked, relevant)) + 1
    return (np.arange(1, len(ranks) + 1) / ranks).sum() / len(relevant)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("--splits", nargs="+", default=["test", "spare"], help="of the queries")
    args = parser.parse_args()
    rows, movements, takes = zip(*labelled(args.mocap), strict=True)
    series = [limb_directions(take) for take in takes]
    library, ours, peer = lw.Library(), [], []
    library.add_many({str(i): motion_of(take) for i, take in enumerate(takes)})
    for i in (i for i, row in enumerate(rows) if row["split"] in args.splits):
        others = [j for j, row in enumerate(rows) if row["subject"] != rows[i]["subject"]]
        relevant = [j for j in others if movements[j] == movements[i]]
        found = dict.fromkeys(int(m.name) for m in library.search(motion_of(takes[i]), 100_000))
        ours.append(average_precision([j for j in found if j in others], relevant))
        others.sort(key=lambda j, own=series[i]: dtw_ndim.distance_fast(own, series[j]))
        peer.append(average_precision(others, relevant))
    print(f"{len(ours)} queries among {len(takes)} takes; mean average precision:")
    print(f"search {np.mean(ours):.3f}, whole-clip time warping {np.mean(peer):.3f}")


if __name__ == "__main__":
    main()
