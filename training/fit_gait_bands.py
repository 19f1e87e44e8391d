"""Fits the bands that a walk's or a run's angles are shown beside, to the training people."""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

import limbwise as lw
from bodies import FROM_LINKS, TO_LINKS, excess_bends, straighten
from captures import RATE, Capture, Floats, read_captures
from limbwise.measures.gait import find_walks
from limbwise.measures.signals import Signals

# The rigs' other angles show more of the rig than of the person.
ANGLES = "hip_flexion", "hip_abduction", "knee_flexion", "ankle_flexion"
SLOWEST = 0.8  # Metres a second. Slower bouts are the start or the turn of a take.
PLAIN = {"walk": r"walk( \[|$)", "run": r"(run|run/jog|c\d+_run)( \[|$)"}


def straightened(capture: Capture, excess: Floats) -> lw.Motion:
    """Without the bend that its rig gives a straight knee, as the lifter learns it."""
    links = TO_LINKS @ capture.positions
    straighten(links, excess.reshape(2, 2).mean(axis=1).repeat(2))
    positions = FROM_LINKS @ links + capture.positions[:, 6:8].mean(axis=1, keepdims=True)
    return lw.Motion(positions, lw.JOINTS, np.arange(len(positions)) / RATE)


def fit(captures: list[Capture], excess: dict[str, Floats], gait: str) -> dict[str, Any]:
    """Each person counts alike. The spread is that of one take of one side, of anyone."""
    curves: dict[str, dict[str, list[Floats]]] = {angle: defaultdict(list) for angle in ANGLES}
    speeds = []
    for capture in captures:
        if not re.match(PLAIN[gait], capture.description.lower()):
            continue
        for walk in find_walks(Signals(straightened(capture, excess[capture.subject])))[0]:
            if walk.running != (gait == "run") or (walk.speed or 0) < SLOWEST:
                continue
            for name, cycle in walk.cycles.items():
                if (angle := name.partition("_")[2]) in ANGLES:
                    curves[angle][capture.subject].append(np.array(cycle.mean))
                    speeds.append(walk.speed or 0)
    bands = {}
    for angle, people in curves.items():
        means = np.array([np.mean(own, axis=0) for own in people.values()])
        within = np.mean([np.var(own, axis=0) for own in people.values()], axis=0)
        spread = np.sqrt(means.var(axis=0, ddof=1) + within)
        bands[angle] = {"mean": means.mean(axis=0).round(1), "spread": spread.round(1)}
    subjects = curves[ANGLES[0]]
    origins = " and ".join(sorted({subject.partition("_")[0].upper() for subject in subjects}))
    source = (
        f"Mean and standard deviation of {len(subjects)} subjects who {gait} at {min(speeds):.1f}"
        f" to {max(speeds):.1f} m/s, fitted by Limbwise to {origins} motion captures."
        " It is a guide, not a clinical norm."
    )
    return {"source": source, "bands": bands}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("out", type=Path, help="the JSON file to write")
    args = parser.parse_args()
    captures = read_captures(args.mocap, "train")
    excess = excess_bends(captures)
    gaits = {gait: fit(captures, excess, gait) for gait in PLAIN}
    args.out.write_text(json.dumps(gaits, default=np.ndarray.tolist) + "\n", encoding="utf-8")
    print(*(gait["source"] for gait in gaits.values()), sep="\n")


if __name__ == "__main__":
    main()
