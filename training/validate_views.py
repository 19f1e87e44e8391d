"""Measures lifting from several simulated phones, on people whom the lifter never trained on.

Each phone has a place, a lens, a frame rate and a clock of its own, and starts and stops alone.
"""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

import limbwise as lw
from bodies import OTHER_SIDE, rotations
from captures import RATE, VALIDATION_SUBJECTS, Floats, read_captures
from curves import sample_at
from detector import Habits
from filming import Shot, place_camera
from validate import errors_of, keypoints_of

RATES = (24, 25, 30, 50, 60)
#: The share of the way that a detector misreads a person which is the same from all sides.
KEPT = 0.7
SLIP = 0.1  # seconds
Row = dict[str, float]


@dataclass(frozen=True)
class Phone:
    shot: Shot
    focal: float
    start: float
    keypoints: lw.Keypoints


def film(rng: Generator, positions: Floats, is_first: bool = False, knock: float = 0) -> Phone:
    """The first phone films all of the take. A knock turns one by so many degrees, late in it."""
    seconds = (len(positions) - 1) / RATE
    start, cut = (0, 0) if is_first else rng.uniform(0, 0.25, 2) * seconds
    times = np.arange(
        0, seconds - start - cut + 1e-9, 1 / (RATE if is_first else rng.choice(RATES))
    )
    shot, focal = place_camera(rng, positions), rng.uniform(1100, 1700)
    seen = shot.see(sample_at(positions, RATE * (start + times)))
    if knock:
        axis = rng.normal(0, [0.5, 1, 0.3])
        share = np.clip((times - rng.uniform(0.6, 0.8) * times[-1]) / 0.5, 0, 1)
        turns = rotations(np.outer(share, np.radians(knock) * axis / np.linalg.norm(axis)))
        seen = seen @ turns.swapaxes(1, 2)
    habits = Habits(
        zlib.crc32(positions[len(positions) // 2].tobytes()), int(rng.integers(2**32)), KEPT
    )
    points = keypoints_of(rng, seen, focal, from_detector=True, habits=habits)
    keypoints = lw.Keypoints(points.xy, points.names, times, points.image_size, points.confidence)
    return Phone(shot, focal, start, keypoints)


def lifted(phones: list[Phone]) -> lw.Motion | None:
    try:
        return lw.lift([phone.keypoints for phone in phones])
    except lw.InputError:
        return None


def scores(motion: lw.Motion, positions: Floats, first: Phone, rows: Floats) -> Row:
    figures = errors_of(motion, positions, first.shot.see(positions))
    inside = ("inside: joints", "inside: knee_flexion", "inside: all angles")
    known = {name: (v := figures[name][rows])[~np.isnan(v)] for name in ("mm", "degrees", *inside)}
    return {
        name: float(np.mean(100 * (v <= 1) if name in inside else v)) for name, v in known.items()
    }


def one_take(rng: Generator, positions: Floats, count: int, knock: float = 0) -> Row:
    first = film(rng, positions, is_first=True)
    phones = [first, *(film(rng, positions, knock=knock) for _ in range(count - 1))]
    if (motion := lifted(phones)) is None:
        return {"refused, %": 100}
    phone, view = phones[1], motion.views[1]
    assert view.camera is not None and motion.camera is not None
    rows = (motion.times >= phone.start) & (motion.times <= phone.start + phone.keypoints.times[-1])
    together, alone = (
        scores(m, positions, first, rows) for m in (motion, lw.lift(first.keypoints))
    )
    middle = phone.keypoints.times.mean()
    late = abs(view.own_time(phone.start + middle) - middle)
    turn = view.camera.rotation @ motion.camera.rotation.T @ first.shot.rotation
    return together | {
        "refused, %": 0,
        "first alone, mm": alone["mm"],
        "first alone, degrees": alone["degrees"],
        "over 5% worse than it, %": 100 * (together["mm"] > 1.05 * alone["mm"]),
        "clock slipped, %": 100 * (late > SLIP),
        "otherwise off by, ms": 1000 * late if late <= SLIP else np.nan,
        "camera's turn off by, degrees": np.degrees(
            np.arccos(min((np.sum(turn * phone.shot.rotation) - 1) / 2, 1))
        ),
        "focal length off by, %": 100 * abs(view.camera.focal / phone.focal - 1),
        "said to have moved, %": 100 * any(view.standing == "moved" for view in motion.views),
    }


def two_takes(rng: Generator, one: Floats, other: Floats) -> Row:
    return {"refused, %": 100 * (lifted([film(rng, one, is_first=True), film(rng, other)]) is None)}


def overlapping(rng: Generator, positions: Floats) -> Row:
    """One phone films the start and one the end. They share a fifth to a half of their time."""
    skipped = int(len(positions) * rng.uniform(0.3, 0.45))
    parts = positions[:-skipped], positions[skipped:]
    if (motion := lifted([film(rng, part, is_first=True) for part in parts])) is None:
        return {"refused, %": 100}
    late = abs(motion.views[1].offset - skipped / RATE)
    return {"refused, %": 0, "clock slipped, %": 100 * (late > SLIP)}


def cases(rng: Generator, mocap: Path, test: bool) -> Iterator[tuple[str, Row]]:
    trained = [c for c in read_captures(mocap, "train") if c.subject in VALIDATION_SUBJECTS]
    captures = read_captures(mocap, "test") if test else 3 * trained
    clips = [c.positions[:300] for c in captures if len(c.positions) >= 75]
    sets = read_captures(mocap, "spare" if test else "train")
    sets = [c for c in sets if c.subject.startswith("uiprmd") and len(c.positions) >= 400]
    for clip in clips:
        yield "2 views", one_take(rng, clip, 2)
        yield "4 views", one_take(rng, clip, 4)
        yield "another movement", two_takes(rng, clip, sets[rng.integers(len(sets))].positions)
    for capture in sets if test else sets[::2]:
        take, half = capture.positions, len(capture.positions) // 2
        yield "10 repetitions", one_take(rng, take, 2)
        yield "little overlap", overlapping(rng, take)
        yield "knocked by 5°", one_take(rng, take, 2, knock=5)
        yield "their next set", two_takes(rng, take[:half], take[half:])
        yield "mirror image", two_takes(rng, take, take[:, OTHER_SIDE] * [-1, 1, 1])
        exercise = capture.name.split("_")[-1][:3]
        alike = [c for c in sets if c.subject != capture.subject and exercise in c.name]
        if alike:
            yield "another's set", two_takes(rng, take, alike[rng.integers(len(alike))].positions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("--test", action="store_true", help="the test splits; never tune on them")
    args = parser.parse_args()
    table: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for column, row in cases(np.random.default_rng(0), args.mocap, args.test):
        for name, value in row.items():
            table[name][column].append(value)
    columns = list(table["refused, %"])
    print(f"{'':<30}", *(f"{column:>16}" for column in columns))
    print(f"{'takes':<30}", *(f"{len(table['refused, %'][column]):16}" for column in columns))
    for name, cells in table.items():
        means = (f"{np.nanmean(cells[c]):16.1f}" if cells[c] else " " * 16 for c in columns)
        print(f"{name:<30}", *means)


if __name__ == "__main__":
    main()
