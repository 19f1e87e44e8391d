"""How well `lw.measure` agrees with captured motion: directly, and filmed and lifted.

Each take is filmed from random places through the simulated detector of training/filming.py, and
lifted with the person's height but no focal length.
"""

import argparse
import csv
import re
import sys
import zlib
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.signal import find_peaks

import footfalls
import limbwise as lw
from limbwise import _core
from limbwise.measures import measure

sys.path.append(str(Path(__file__).parents[1] / "training"))
from filming import place_camera
from validate import keypoints_of

RATE = 30
# Kinds of take, by the first pattern that its description matches.
KINDS = {
    "mixed exercises": "jacks|range of motion",
    "sit to stand": "sit to stand",
    "squat, lunge": "squat|lunge",
    "other UI-PRMD": "estimated from markers",
    "sitting": "sit on",
    "climbing": "climb|uneven",
    "dance": "dance|ballet|pirouette|arabesque",
    "jump": "jump|hop|leap|skip",
    "run": "run|jog",
    "walk": "walk|navigate",
    "everyday": "drink|laugh|wash|mop|traffic|stand|sway|look|signals",
    "other": "",
}


def direct(positions, seed):
    return lw.Motion(positions, lw.JOINTS, np.arange(len(positions)) / RATE)


def lifted(positions, seed):
    rng = np.random.default_rng(seed)
    shot, focal = place_camera(rng, positions), rng.uniform(1100, 1700)
    keypoints = keypoints_of(rng, shot.see(positions), focal, from_detector=True)
    return lw.lift(keypoints, height=float(np.median(_core.body.stature(positions))))


def true_turns(positions, description):
    """A UI-PRMD take's turns, from the one height that its exercise is about, and that height."""
    heights = positions[..., 1]
    if re.search("squat|lunge|sit to", description):
        curve = -heights[:, 6:8].mean(axis=1)
    elif re.search("hurdle|leg raise", description):
        curve = heights[:, 8:10].max(axis=1)
    else:
        arms = heights[:, 4:6] - heights[:, 2:4] if "rotation" in description else heights[:, 4:6]
        curve = arms[:, arms.std(axis=0).argmax()]
    return find_peaks(curve, prominence=0.3 * np.ptp(curve))[0], curve


def cuts(rng, positions, row):
    """(kind, positions, count): the take, and parts of it whose count is beyond doubt."""
    count = int(row["repetitions"])
    yield "whole takes", positions, count
    turns, curve = true_turns(positions, row["description"])
    if (
        not count - 2 <= len(turns) <= count
        or len(turns) < 8
        or np.diff(turns).max() > 2 * np.diff(turns).min()
    ):
        return
    rests = [a + curve[a:b].argmin() for a, b in pairwise(turns)]
    for size in (1, 2, 3, 5):
        first = rng.integers(len(rests) - size)
        yield f"cuts of {size}", positions[rests[first] : rests[first + size] + 1], size
    # Either end of a rotation may be its rest, so only its whole cycles have a sure count.
    if "rotation" not in row["description"]:
        first = rng.integers(len(rests) - 5)
        # Up to halfway into the neighbours' swings, by height.
        start, end = (
            rest
            + way
            * np.argmax(
                curve[rest::way] > np.interp(rng.uniform(0.1, 0.5), [0, 1], curve[[rest, turn]])
            )
            for rest, turn, way in (
                (rests[first], turns[first], -1),
                (rests[first + 4], turns[first + 5], 1),
            )
        )
        yield "cuts of 4, in mid-swing", positions[start : end + 1], 4


def score_repetitions(figures, row, positions, film, seed):
    for kind, part, count in cuts(np.random.default_rng(seed), positions, row):
        found = measure(film(part, seed))
        counts = [found_set.count for found_set in found.sets]
        figures[f"exact counts: {kind}"].append(sum(counts) == count)
        if kind == "whole takes":
            figures["counts within one: whole takes"].append(abs(sum(counts) - count) <= 1)
        if sum(counts) != count:
            figures["misses"].append(f"{Path(row['file']).stem}, {kind}: {counts}, not {count}")
        if kind != "whole takes":
            figures["exact counts: all cuts"].append(sum(counts) == count)
        elif film is lifted:
            compare_with_direct(figures, found, measure(direct(part, seed)))


def compare_with_direct(figures, found, truth):
    """What lifting costs, in the figures for which captures hold no other truth."""
    true = [(s.angle, r) for s in truth.sets for r in s.repetitions if not r.cut_off]
    for found_set in found.sets:
        for one in found_set.repetitions:
            for angle, other in true:
                if angle == found_set.angle and other.start < one.turn < other.end:
                    figures["repetition range, degrees"].append(one.range - other.range)
                    figures["repetition duration, ms"].append(
                        1000 * (one.duration - other.duration)
                    )
                    if one.margin:
                        figures["within margin: range"].append(
                            abs(one.range - other.range) < one.margin
                        )
                    if one.depth and other.depth:
                        figures["repetition depth, mm"].append(1000 * (one.depth - other.depth))
    for one in found.sit_to_stands:
        for other in truth.sit_to_stands:
            if abs(one.end - other.end) < 0.7:
                figures["sit-to-stand time, ms"].append(1000 * (one.duration - other.duration))
    differences = {entry.angle: entry.difference for entry in truth.symmetry}
    for entry in found.symmetry:
        if entry.margin and entry.angle in differences:
            miss = abs(entry.difference - differences[entry.angle])
            figures["within margin: symmetry"].append(miss < entry.margin)


def score_gait(figures, label, truth, found):
    walks = [walk for walk in found.walks if walk.running == (label == "run")]
    figures[f"found: {label}"].append(bool(walks))
    if not walks:
        return
    walk = max(walks, key=lambda walk: len(walk.steps))
    for name in ("cadence", "step_length", "speed"):
        if (value := getattr(walk, name)) is not None:
            figures[f"{label} {name}, %"].append(100 * (value / truth[name] - 1))
    for name in ("contact_time", "flight_time"):
        if (value := getattr(walk, name)) is not None and np.isfinite(truth[name]):
            figures[f"{label} {name}, ms"].append(1000 * (value - truth[name]))
    for step in walk.steps:
        for name in ("heel_strike", "toe_off"):
            misses = (getattr(step, name) or np.nan) - truth[name][step.side == "right"]
            figures[f"{label} {name}, ms"].extend(1000 * misses[abs(misses) < 0.25])


def score_jumps(figures, positions, found):
    for take_off, landing, rise in footfalls.flights(positions):
        jumps = [jump for jump in found.jumps if take_off < jump.take_off + 0.15 < landing]
        figures["found: jump"].append(bool(jumps))
        for jump in jumps:
            figures["jump flight time, ms"].append(1000 * (jump.flight_time - landing + take_off))
            figures["jump height, mm"].append(1000 * (jump.height - rise))


def score(rows, folder, film, cameras):
    figures, shown = defaultdict(list), defaultdict(list)
    for row in rows:
        positions = np.load(folder / row["file"]).astype(float)
        about = row["description"].lower()
        gait = row["label"] in ("walk", "run") and footfalls.gait(positions, row["label"] == "run")
        jumps = re.match(r"(forward |high )?jump( \[|$)", about)
        for camera in range(cameras if gait or jumps or row["repetitions"] else 1):
            seed = [zlib.crc32(row["file"].encode()), camera]
            found = measure(film(positions, seed))
            if row["repetitions"]:
                score_repetitions(figures, row, positions, film, seed)
            if gait:
                score_gait(figures, row["label"], gait, found)
            if jumps:
                score_jumps(figures, positions, found)
        kind = next(kind for kind, pattern in KINDS.items() if re.search(pattern, about))
        shown[kind].append(
            [*map(bool, (found.sets, found.walks, found.sit_to_stands, found.jumps))]
        )
    return figures, shown


def report(figures, shown, list_misses):
    misses = figures.pop("misses", [])
    for name, values in sorted(figures.items()):
        sizes = np.abs(values)
        if ":" in name:
            print(f"  {name:<40}{np.mean(values):7.1%}  {sum(values)} of {len(values)}")
            continue
        print(f"  {name:<40}{sizes.mean():7.1f}  bias {np.mean(values):+.1f},", end=" ")
        limit = 2 if "cadence" in name else 5
        within = f", {np.mean(sizes <= limit):.0%} within {limit}%" if "%" in name else ""
        print(f"95% under {np.percentile(sizes, 95):.1f}{within}, n = {len(values)}")
    print(f"  {'takes that show':<20}{'takes':>6}{'sets':>6}{'gait':>6}{'rises':>6}{'jumps':>6}")
    for kind in filter(shown.__contains__, KINDS):
        counts = [len(shown[kind]), *np.sum(shown[kind], axis=0)]
        print(f"  {kind:<20}" + "".join(f"{count:6}" for count in counts))
    if list_misses:
        print("\n".join(f"  {miss}" for miss in misses))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("--splits", nargs="+", default=["test", "spare"])
    parser.add_argument("--cameras", type=int, default=3, help="for each take; 0 lifts nothing")
    parser.add_argument("--misses", action="store_true", help="list the wrong counts")
    args = parser.parse_args()
    with open(args.mocap / "index.tsv", newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] in args.splits]
    for film, cameras in ((direct, 1), (lifted, args.cameras)):
        if cameras:
            print(f"{film.__name__}: shares, and mean absolute errors")
            report(*score(rows, args.mocap, film, cameras), args.misses)


if __name__ == "__main__":
    main()
