"""The captured motion that the shipped files are fitted to. See docs/methods/training.md."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
RATE = 30
STATURE = 1.7
FEET = [10, 11, 12, 13]

# Training-split people whom the network never sees. Every setting is chosen on these.
VALIDATION_SUBJECTS = frozenset(f"cmu_{n:02}" for n in (3, 9, 10, 12, 17, 26, 27, 32, 38, 55))


@dataclass(frozen=True)
class Capture:
    name: str
    subject: str
    label: str
    description: str
    positions: Floats


@dataclass(frozen=True)
class Performance:
    positions: Floats  # (time, joint, axis); Y up
    contact: Floats  # (time, ankles and toes): 1 while planted
    floor: float


def read_captures(folder: Path, split: str) -> list[Capture]:
    with open(folder / "index.tsv", newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == split]
    return [
        Capture(
            Path(row["file"]).stem,
            row["subject"],
            row["label"],
            row["description"],
            np.load(folder / row["file"]).astype(np.float64),
        )
        for row in rows
    ]
