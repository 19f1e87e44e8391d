"""Form scores on UI-PRMD's correct and poor takes, leaving one person out, beside DTW distance.

A model learns from the other people's correct takes of an exercise and judges the two takes of
the person left out. The baseline is the least DTW distance to one of those takes, as `Library`
measures it, averaged over two-second windows.
"""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

import limbwise as lw

sys.path.append(str(Path(__file__).parents[1] / "training"))
from captures import RATE, read_captures


def read_takes(folder):
    """{exercise: {person: {correct?: motion}}}, without takes that were cropped to a fragment."""
    takes = defaultdict(lambda: defaultdict(dict))
    for capture in read_captures(folder, "train") + read_captures(folder, "spare"):
        if capture.subject.startswith("uiprmd") and len(capture.positions) >= 8 * RATE:
            exercise = re.split(r" [(\[]", capture.description)[0]
            motion = lw.Motion(
                capture.positions, lw.JOINTS, np.arange(len(capture.positions)) / RATE
            )
            takes[exercise][capture.subject]["non-optimal" not in capture.description] = motion
    return takes


def dtw_score(library, motion):
    windows = [motion.between(start, start + 2) for start in np.arange(0, motion.duration - 2)]
    return -np.mean([matches[0].distance for matches in library.search_many(windows, 1)])


def judged(people):
    """(person, poor or correct, DRFNN or DTW)."""
    for person, own in people.items():
        if len(own) == 2:
            good = [
                takes[True] for other, takes in people.items() if other != person and True in takes
            ]
            model, library = lw.FormModel.train(good), lw.Library()
            library.add_many({str(i): motion for i, motion in enumerate(good)})
            yield [(model.score(own[k]).score, dtw_score(library, own[k])) for k in (False, True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    print(f"{'':44}people  AUC: DRFNN, DTW   own correct take wins: DRFNN, DTW")
    rows = []
    for exercise, people in read_takes(parser.parse_args().mocap).items():
        poor, correct = np.array(list(judged(people))).transpose(1, 0, 2)
        figures = [*(correct[:, None] > poor).mean(axis=(0, 1)), *(correct > poor).mean(axis=0)]
        rows.append([len(poor), *figures, correct[:, 0].mean(), poor[:, 0].mean()])
        print(f"{exercise:<46}{len(poor):3}", *(f"{value:9.2f}" for value in figures), flush=True)
    counts, *figures = np.array(rows).T
    *means, correct, poor = np.average(figures, axis=1, weights=counts)
    print(f"{'all':<46}{counts.sum():3.0f}", *(f"{value:9.3f}" for value in means))
    print(f"Mean score: correct {correct:.2f}, poor {poor:.2f}")


if __name__ == "__main__":
    main()
