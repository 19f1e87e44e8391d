"""How well a participant's page puts recordings together, and how often it calls a false change.

For the first, each two of a person's UI-PRMD takes are two visits. For the second, takes are
filmed twice as in `compare_accuracy.py`.
"""

import argparse
import re
from collections import defaultdict
from itertools import combinations, groupby
from pathlib import Path

import numpy as np

import limbwise as lw
from compare_accuracy import captured, filmed, read_captures
from limbwise.measures.comparing.bout_changes import Trial
from limbwise.measures.comparing.bouts import bouts_of
from limbwise.measures.comparing.progress import course_of
from limbwise.measures.comparing.recording import Recording
from limbwise.measures.comparing.series import series_of
from limbwise.measures.symmetry import CAPTURE_MARGIN

# How each measure grows when a take is slowed; other times grow with it.
PACE_POWERS = {"steps/min": -1, "m/s": -1, "s": 1}


def main_trial(motion):
    """Makes the trial of its most repeated movement, for a visit's number. None if it has none."""
    recording = Recording(motion, CAPTURE_MARGIN)
    if bouts := [bout for bout in bouts_of(recording.measures) if bout.cycles]:
        bout = max(bouts, key=lambda own: own.count)
        return lambda visit: Trial(str(visit), visit, str(visit), bout, lambda: recording)
    return None


def measure_series(tally, takes):
    for _, own in groupby(takes, lambda take: take.subject):
        trials = [(re.search(r"_m\d+", t.name)[0], main_trial(captured(t.positions))) for t in own]
        for (one, first), (other, second) in combinations([t for t in trials if t[1]], 2):
            pair = first(1), second(2)
            kind = "one exercise, in good and poor form" if one == other else "two exercises"
            by_name = pair[0].bout.is_named and pair[0].bout.movement == pair[1].bout.movement
            tally[f"{kind}: together by name alone"].append(by_name)
            tally[f"{kind}: together"].append(len(series_of(pair)) == 1)


def measure_changes(tally, take, cache):
    positions = take.positions[: 900 if take.subject.startswith("uiprmd") else 300]
    before, _ = filmed(take.name, positions, cache)
    after, slower = filmed(f"{take.name}-again", positions, cache, again=True)
    trials = [make(visit) for visit, make in enumerate(map(main_trial, (before, after))) if make]
    if len(trials) < 2:
        return
    tally["filmed twice: together"].append(len(series := series_of(trials)) == 1)
    compared, angles = lw.compare(before, after).angles, defaultdict(bool)
    for measure, point in course_of("", series[0]).visits[-1].points.items():
        if not (point.since_first and (change := point.since_first.change).margin):
            continue
        if measure.angle:
            angles[measure.angle] |= change.exceeds
            theirs = getattr(compared.get(measure.angle), measure.name, None)
            if theirs and theirs.margin:
                tally["filmed twice: verdict as compare's"].append(theirs.exceeds == change.exceeds)
        else:
            power = 2 if measure.name == "jump_height" else PACE_POWERS.get(measure.unit, 0)
            miss = abs(change.after - slower**power * change.before) > change.margin
            tally["filmed twice: other measures beyond their margin"].append(miss)
            tally[f"filmed twice: {re.sub('left_|right_', '', measure.name)}"].append(miss)
    tally["filmed twice: angles called changed"] += angles.values()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path)
    parser.add_argument("--test", action="store_true", help="the test and spare people")
    parser.add_argument("--cache", type=Path, help="a folder for the lifted motions")
    args = parser.parse_args()
    splits = ("test", "spare") if args.test else ("train",)
    takes = [take for split in splits for take in read_captures(args.mocap, split)]
    tally = defaultdict(list)
    measure_series(tally, [take for take in takes if take.subject.startswith("uiprmd")])
    for take in takes if args.test else ():
        if len(take.positions) >= 30:
            measure_changes(tally, take, args.cache)
    for title, found in tally.items():
        print(f"{title}: {sum(found)} of {len(found)} ({np.mean(found):.1%})")


if __name__ == "__main__":
    main()
