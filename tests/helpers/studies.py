"""Small studies on disk."""

import csv

import exercises
import limbwise as lw
from scenes import clock


def squats(knee=100, count=2):
    return exercises.squats(clock(2 + 2 * count, 20), count, knee)


def saved(folder, motions):
    """`motions` are by their paths below the folder."""
    for name, motion in motions.items():
        lw.write_motion(motion, folder / name)
    return folder


def touched(folder, *names):
    """Files that pass for recordings until they are read."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x")
    return folder


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def two_visits(folder):
    """A deeper squat at the second, and a walk that stays the same."""
    return saved(
        folder,
        {
            "P01/pre/squat.npz": squats(90),
            "P01/post/squat.npz": squats(110),
            "P01/pre/walk.npz": exercises.walk(4),
            "P01/post/walk.npz": exercises.walk(4.2),
        },
    )
