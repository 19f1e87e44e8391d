"""Errors under a depth camera's faults beside MiniRocket's, and what becomes of untaught exercises.

The sets are those of gesture_trials.py. MiniRocket needs `pip install aeon`.
"""

import argparse
from pathlib import Path

import numpy as np

import gesture_sets
import gesture_trials
import limbwise as lw
from gesture_accuracy import limbwise, minirocket

TAUGHT = ("deep_squat", "shoulder_abduction", "hurdle_step")
#: In the order of `lw.JOINTS`, with hands for wrists.
KINECT_JOINTS = [4, 8, 5, 9, 7, 11, 12, 16, 13, 17, 14, 18, 15, 19, 0, 1, 2, 3]


def kinect_sets(folder):
    for name in ("utd_mhad", "utkinect"):
        pair = gesture_sets.splits(folder, name, validate=False)[0]
        for part in pair:
            part.clips = [clip[:, KINECT_JOINTS] for clip in part.clips]
        yield name, *pair


def damage(args):
    seed, rng = args.seed, np.random.default_rng(args.seed)
    sets = kinect_sets(args.public) if args.public else gesture_trials.trials(args.captures, seed)
    for name, known, test in sets:
        for zeros in (False, True):
            own, others = (gesture_trials.all_damaged(part, rng, zeros) for part in (known, test))
            ours, peer = (
                np.mean(m(own, others, seed) != test.labels) for m in (limbwise, minirocket)
            )
            lost = "as zeros" if zeros else "left out or repeated"
            yield f"{name}, lost frames {lost}: {ours:.1%} wrong, MiniRocket {peer:.1%}"


def teach(clips, people, rng, seed):
    """Five repetitions of each taught exercise, by these people."""
    own = np.isin(clips.people, people)
    rows = [rng.permutation(np.flatnonzero(own & (clips.labels == name)))[:5] for name in TAUGHT]
    known = clips[np.concatenate(rows)]
    return lw.GestureModel.train(known.clips, known.labels, lw.GestureOptions(seed=seed, fps=30))


def outcomes(model, takes):
    """For each repetition: whether it was taught, and was rightly named or ignored when it was
    classified, and when its take was searched."""
    for take in takes:
        spans = gesture_trials.repetitions_in(take.positions)
        if not spans:
            continue
        found = model.classify([take.positions[first : last + 1] for first, last in spans])
        events, taught = model.spot(take.positions), take.label in TAUGHT
        for (first, last), label, known in zip(spans, found.labels, found.known, strict=True):
            names = [e.name for e in events if first <= 15 * (e.start + e.end) < last]
            if taught:
                yield True, known and label == take.label, names == [take.label]
            else:
                yield False, not known, not names


def untaught(args):
    """The teachers are from the training split, and are never among those tested."""
    folder, seed, split = args.captures, args.seed, args.split
    rng, clips = np.random.default_rng(seed), gesture_trials.rehabilitation(folder)
    subjects = np.unique([take.subject for take in gesture_trials.rehabilitation_takes(folder)])
    takes = gesture_trials.rehabilitation_takes(folder, split)
    for count in (1, 3):
        rows = []
        for first in range(len(subjects)):
            people = (first + np.arange(count)) % len(subjects)
            others = [take for take in takes if take.subject not in subjects[people]]
            rows += outcomes(teach(clips, people, rng, seed), others)
        taught, *ways = np.array(rows).T
        for way, right in zip(("classified", "spotted"), ways, strict=True):
            yield (
                f"{count} teaching, {way}: {right[taught].mean():.0%} of the taught named, "
                f"{right[~taught].mean():.0%} of the others unknown"
            )


def main():
    tables = {table.__name__: table for table in (damage, untaught)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captures", type=Path, help="folder with index.tsv")
    parser.add_argument("table", choices=tables)
    parser.add_argument("--split", default="train", help="of the people who are tested by untaught")
    parser.add_argument("--public", type=Path, help="damage the Kinect sets in this folder instead")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for row in tables[args.table](args):
        print(row, flush=True)


if __name__ == "__main__":
    main()
