"""How often the built-in movements name labelled takes rightly, in a recording and in a stream."""

import argparse
import csv
from pathlib import Path

import numpy as np

import limbwise as lw
from variations import motion_of

# The sources' labels, and the built-in movements that are right for each.
RIGHT = {
    "walk": {"walk"},
    "run": {"run"},
    "jump": {"jump"},
    "deep_squat": {"squat"},
    "sit_to_stand": {"stand up", "sit down"},
    "inline_lunge": {"lunge"},
    "side_lunge": {"side lunge"},
    "hurdle_step": {"knee lift"},
    "active_straight": {"straight leg raise"},
    "shoulder_abduction": {"shoulder abduction"},
    "shoulder_extension": {"shoulder extension"},
    "shoulder_internal": {"shoulder rotation"},
    "shoulder_scaption": {"shoulder scaption"},
}


def labelled(folder, splits):
    with open(folder / "index.tsv", newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] in splits]
    for row in rows:
        for label, names in RIGHT.items():
            if row["label"].startswith(label):
                yield motion_of(np.load(folder / row["file"])[:, :12]), names


def watched(motion):
    """The names reported, and how long after its movement's end each came."""
    watcher, names, delays = lw.MovementWatcher(names=motion.names), [], []
    for positions, now in zip(motion.positions, motion.times, strict=True):
        for match in watcher.push(positions, now):
            names.append(match.name)
            delays.append(now - match.end)
    return names + [match.name for match in watcher.finish()], delays


def score(way, takes, reports):
    right = [
        [name in names for name in own] for (_, names), own in zip(takes, reports, strict=True)
    ]
    every = np.concatenate(right)
    print(
        f"{way}: found in {np.mean([any(own) for own in right]):.0%} of {len(takes)} takes;",
        end=" ",
    )
    print(f"{every.mean():.0%} of {len(every)} reports are right")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("--splits", nargs="+", default=["test", "spare"])
    args = parser.parse_args()
    takes = list(labelled(args.mocap, args.splits))
    found = [lw.find_movements(motion) for motion, _ in takes]
    score("find_movements", takes, [[m.nearest.name for m in own if m.matched] for own in found])
    reports, delays = zip(*(watched(motion) for motion, _ in takes), strict=True)
    score("MovementWatcher", takes, reports)
    median, late = np.percentile(np.concatenate(delays), [50, 95])
    print(f"delay: median {median:.2f} s, 95th percentile {late:.2f} s")


if __name__ == "__main__":
    main()
