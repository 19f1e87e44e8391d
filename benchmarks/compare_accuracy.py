"""How often `lw.compare` calls a change that is not there, and how often it finds one that is.

Captured takes are filmed by random simulated cameras with a simulated detector, and lifted with
no focal length given. The second filming also has another pace, frame rate and body size.
`compare_visits.py` adds second visits of one person, simulated and real.
"""

import argparse
import sys
import zlib
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np

import limbwise as lw
from limbwise import _core

sys.path.insert(0, str(Path(__file__).parents[1] / "training"))
from bodies import rotations, unit
from captures import RATE, VALIDATION_SUBJECTS, read_captures
from compare_visits import measure_real, measure_visits
from curves import sample_at
from filming import place_camera
from validate import keypoints_of
from visits import KEPT, captured

SIZES = (5, 10, 20)
# How each measure grows when a take is slowed. A jump's height comes from its time of flight.
PACE_POWERS = {"cadence": -1, "speed": -1, "sit_to_stand_time": 1, "jump_height": 2}
# For the left side: the joint that turns, the one that it turns towards, and those that it carries.
LIMBS = {
    "knee_flexion": (8, (6, 8), [10, 12]),
    "hip_flexion": (6, (0, 6), [8, 10, 12]),
    "shoulder_flexion": (0, (0, 6), [2, 4]),
    "shoulder_abduction": (0, (0, 6), [2, 4]),
}


def takes_of(folder, test):
    if test:
        takes = read_captures(folder, "test") + read_captures(folder, "spare")
    else:
        takes = read_captures(folder, "train")
        people = VALIDATION_SUBJECTS | {"uiprmd_s01", "uiprmd_s07"}
        takes = [take for take in takes if take.subject in people]
    return [take for take in takes if len(take.positions) >= RATE]


def filmed(name, positions, cache, again=False):
    """The lifted motion, and how many times as long it takes."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    slower, rate, size = 1, RATE, 1
    if again:
        slower, rate, size = rng.uniform(0.8, 1.25), rng.choice([24, 30, 50]), rng.uniform(0.9, 1.1)
    if cache and (cache / f"{name}.npz").exists():
        return lw.read_motion(cache / f"{name}.npz"), slower
    times = np.arange(0, slower * (len(positions) - 1) / RATE, 1 / rate)
    positions = size * sample_at(positions, times * RATE / slower)
    keypoints = keypoints_of(
        rng, place_camera(rng, positions).see(positions), rng.uniform(1100, 1700), True
    )
    keypoints.times = times
    motion = lw.lift(keypoints, height=float(np.median(_core.body.stature(positions))) / size)
    if cache:
        lw.write_motion(motion, cache / f"{name}.npz")
    return motion, slower


def stiffened(positions, degrees, name=None):
    """The take with `degrees` less at an angle's peaks, and its name; by default the widest."""
    angles = lw.clinical_angles(captured(positions))
    spans = {name: np.ptp(v) for name, v in angles.items() if name.partition("_")[2] in LIMBS}
    name = name or max(spans, key=spans.get)
    kind, changed = name.partition("_")[2], positions.copy()
    for side, word in enumerate(("left", "right")):
        values = angles[f"{word}_{kind}"]
        if np.ptp(values) < 0.7 * spans[name]:
            continue
        joint, line, carried = (np.add(columns, side) for columns in LIMBS[kind])
        limb = positions[:, carried] - positions[:, joint, None]
        axes = unit(np.cross(limb[:, 0], positions[:, line[1]] - positions[:, line[0]]))
        low, high = max(values.min(), 0), np.percentile(values, 95)
        amounts = np.radians(degrees) * np.clip((values - low) / (0.9 * (high - low) + 1e-9), 0, 1)
        turns = rotations(axes * amounts[:, None])
        changed[:, carried] = positions[:, joint, None] + limb @ turns.transpose(0, 2, 1)
    changed[..., 1] += (positions[:, 10:14, 1].min(1) - changed[:, 10:14, 1].min(1))[:, None]
    return changed, name


def note_unchanged(tally, title, found, slower=None):
    tally[f"{title}: same movement"].append(found.same_movement)
    for movement in found.movements[:1]:
        for name, angle in movement.angles.items():
            tally[f"{title}: angles judged"].append(angle.peak is not None)
            if angle.peak:
                kind = name.removeprefix("left_").removeprefix("right_")
                for group in ("angles called changed", f"called changed, {kind}"):
                    tally[f"{title}: {group}"].append(angle.verdict == "changed")
        if slower and (taken := movement.duration):
            miss = abs(taken.after - slower * taken.before)
            tally[f"{title}: time beyond its margin"].append(miss > taken.margin)
    for name, change in found.measures.items() if slower else ():
        if change.margin:
            power = PACE_POWERS.get(name, 0)
            miss = abs(change.after - slower**power * change.before)
            tally[f"{title}: {name} beyond its margin"].append(miss > change.margin)


def measure_take(tally, take, cache):
    exercise = take.subject.startswith("uiprmd")
    positions, group = (
        take.positions[: 900 if exercise else 300],
        "exercise" if exercise else "other",
    )
    if "non-optimal" in take.description:
        group = "erratic exercise"
    before, _ = filmed(take.name, positions, cache)
    after, slower = filmed(f"{take.name}-again", positions, cache, again=True)
    found = lw.compare(before, after)
    for title in ("filmed twice", f"filmed twice, {group}"):
        note_unchanged(tally, title, found, slower)
    if exercise:
        first, second = (
            before.between(0, before.duration * 0.6),
            after.between(after.duration * 0.6, 99),
        )
        note_unchanged(tally, "early and late repetitions", lw.compare(first, second))
    for degrees in SIZES:
        changed, name = stiffened(positions, degrees)
        peaks = [
            np.percentile(lw.clinical_angles(captured(p))[name], 95) for p in (positions, changed)
        ]
        if abs(peaks[0] - peaks[1] - degrees) > degrees / 4:  # as for an arm that swings backwards
            continue
        pairs = {"captured": (captured(positions), captured(changed))}
        pairs["filmed"] = before, filmed(f"{take.name}-{degrees}", changed, cache, again=True)[0]
        for how, pair in pairs.items():
            angle = lw.compare(*pair).angles.get(name)
            hit = bool(angle and angle.verdict == "changed" and angle.peak.difference < 0)
            tally[f"found, {how} {group}: {degrees:2} degrees"].append(hit)
    return before


def measure_identity(tally, lifted):
    """UI-PRMD's names give the exercise as m01 to m10; the other takes have labels."""
    pairs = defaultdict(list)
    for (a, first), (b, second) in combinations(lifted, 2):
        kinds = [t.name.split("_")[2][:3] if "uiprmd" in t.name else t.label for t in (a, b)]
        if all(kinds):
            people = "one person" if a.subject == b.subject else "two people"
            title = f"one movement, {people}" if kinds[0] == kinds[1] else "two movements"
            pairs[f"called the same: {title}"].append((first, second))
    for title, listed in pairs.items():
        for index in np.random.default_rng(0).permutation(len(listed))[:80]:
            tally[title].append(lw.compare(*listed[index]).same_movement)


def real_views(folder):
    views = [lw.lift(lw.detect(path)) for path in sorted(folder.glob("views_*.mp4"))]
    tally = defaultdict(list)
    for pair in combinations(views, 2):
        note_unchanged(tally, "real views", lw.compare(*pair))
    return tally


def summary(outcomes):
    if np.ndim(outcomes) == 1:
        return f"{np.mean(outcomes):7.1%} of {len(outcomes)}"
    before, after, margins = np.transpose(outcomes)
    alone, change = np.mean(before**2 + after**2) / 2, np.mean((after - before) ** 2)
    return (
        f"RMS error {alone**0.5:.1f}, of a change {change**0.5:.1f};"
        f" {1 - change / alone / 2:.0%} cancels; margin {np.nanmedian(margins):.1f};"
        f" {len(outcomes)} pairs"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("--test", action="store_true", help="test and spare people; never tune")
    parser.add_argument("--views", type=Path, help="folder with views_*.mp4 of one movement")
    parser.add_argument("--cache", type=Path, help="folder that keeps the lifted takes")
    parser.add_argument("--real", type=Path, help="folder with phones/, video/, parkour/, studio/")
    parser.add_argument("--rounds", type=int, default=12, help="visits for each exercise")
    parser.add_argument(
        "--kept", type=float, nargs=2, default=KEPT, help="least and most of habits"
    )
    args = parser.parse_args()
    takes, tally = takes_of(args.mocap, args.test), defaultdict(list)
    measure_identity(tally, [(take, measure_take(tally, take, args.cache)) for take in takes])
    for cameras in (1, 2):
        measure_visits(tally, takes, stiffened, args.rounds, cameras, args.kept)
    if args.real:
        measure_real(tally, args.real)
    for title, outcomes in sorted((tally | (real_views(args.views) if args.views else {})).items()):
        print(f"{title:<88}{summary(outcomes)}")


if __name__ == "__main__":
    main()
