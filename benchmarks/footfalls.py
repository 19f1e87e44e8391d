"""Gait and jumps read straight from a capture's floor contacts, as a pressure mat would give them.

This shares nothing with `lw.measure`, which reads the feet relative to the body.
"""

import numpy as np
from scipy.interpolate import CubicSpline

RATE, FINE = 30, 10  # Curves are read at ten times the capture's rate.
# A foot near the floor rests on it while slower than this share of the walk's speed. Bruening and
# Ridge (2014) found 0.66 for the toe and 0.78 for the heel against force plates.
STILL = 0.7
# A runner's foot slows down well before it lands. It is down while it is slower than this share of
# the run's speed, and its ankle or ball is within these metres of its lowest.
STILL_IN_A_RUN, TOUCHING = 0.5, 0.035


def finely(values):
    rows = np.arange((len(values) - 1) * FINE + 1) / FINE
    return np.interp(rows, np.arange(len(values)), values)


def stretches(flags, shortest):
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return [(first, end) for first, end in edges if end - first >= shortest * RATE * FINE]


def contacts(positions, side, still):
    """(landing, leaving, footprint) in seconds and metres; NaN beyond the capture's ends."""
    ankle, toe = positions[:, 10 + side], positions[:, 12 + side]
    speeds = [finely(np.linalg.norm(np.gradient(p, axis=0), axis=1) * RATE) for p in (ankle, toe)]
    low = finely(toe[:, 1] - np.percentile(toe[:, 1], 10)) < 0.15
    down = (np.minimum(*speeds) < still) & low
    for first, end in stretches(~down, 0):
        down[first:end] |= first > 0 and end < len(down) and end - first < 0.15 * RATE * FINE
    found = []
    for first, end in stretches(down, 0.06):
        flat = first + np.argmin((speeds[0] + speeds[1])[first:end])
        whole = 0 < flat < len(down) - 1 and speeds[0][flat] < still / 3
        found.append(
            (
                first / RATE / FINE if first > FINE else np.nan,
                end / RATE / FINE if end < len(down) - FINE else np.nan,
                ankle[round(flat / FINE), ::2] if whole else np.full(2, np.nan),
            )
        )
    return found


def running_contact(positions, side, landing, leaving):
    """Narrows one of `contacts` to when the foot touches the floor."""
    path = CubicSpline(np.arange(len(positions)) / RATE, positions[:, [6, 10 + side, 12 + side]])
    bounds = np.nan_to_num(landing), np.nan_to_num(leaving, nan=path.x[-1])
    times = np.arange(*bounds, 1 / RATE / FINE)
    heights, speeds = path(times)[:, 1:, 1], np.linalg.norm(path(times, 1), axis=2)
    down = (heights - heights.min(axis=0)).min(axis=1) < TOUCHING
    down &= speeds[:, 1:].min(axis=1) < STILL_IN_A_RUN * np.median(speeds[:, 0])
    # The lowest point of a contact that is cut off is not known.
    return times[down][[0, -1]] if down.any() and landing < leaving else (np.nan, np.nan)


def gait(positions, running=False):
    """Of one straight walk or run; None if it bends, or the feet do not land in turn thrice."""
    stages = np.diff(positions[:, 6:8, ::2].mean(axis=1), axis=0)
    path, covered = stages.sum(axis=0), np.linalg.norm(stages, axis=1)
    if np.linalg.norm(path) < 0.95 * covered.sum():
        return None
    still = STILL * np.median(covered) * RATE
    falls = [(*fall, side) for side in (0, 1) for fall in contacts(positions, side, still)]
    falls.sort(key=lambda fall: np.nan_to_num(fall[0], nan=fall[1] - 100))
    lands, leaves, prints, sides = map(np.array, zip(*falls, strict=True))
    if np.isfinite(lands).sum() < 3 or (np.diff(sides) == 0).any():
        return None
    lengths = np.diff(prints @ path / np.linalg.norm(path))
    lengths[np.isnan(lands[1:])] = np.nan  # Feet that stand side by side at first made no step.
    if np.isnan(lengths[1:] + lengths[:-1]).all():
        return None
    strides = np.r_[lands[2:] - lands[:-2], leaves[2:] - leaves[:-2]]
    cadence = 120 / np.nanmean(strides)
    step = np.nanmean(lengths[1:] + lengths[:-1]) / 2
    if running:
        narrowed = [running_contact(positions, fall[3], *fall[:2]) for fall in falls]
        lands, leaves = np.transpose(narrowed)
    whole = (leaves - lands)[np.isfinite(leaves - lands)]
    contact = whole.mean() if len(whole) else np.nan
    return {
        "cadence": cadence,
        "step_length": step,
        "speed": step * cadence / 60,
        "contact_time": contact,
        "flight_time": 60 / cadence - contact,
        "heel_strike": [lands[sides == side] for side in (0, 1)],
        "toe_off": [leaves[sides == side] for side in (0, 1)],
    }


def flights(positions):
    """(take-off, landing, rise of the centre of mass after take-off).

    The captures' toe joint is the ball of the foot, which is some 3 cm up when the tip leaves.
    """
    shares = np.array([0.25, 0.06, 0.04, 0.41, 0.16, 0.08])  # Shoulders, elbows, down to ankles.
    centre = finely(positions[:, :12, 1] @ np.repeat(shares / 2, 2))
    toes = finely(positions[:, 12:14, 1].min(axis=1))
    return [
        (first / RATE / FINE, end / RATE / FINE, centre[first:end].max() - centre[first])
        for first, end in stretches(toes > np.median(toes) + 0.03, 0.2)
        if first > 0 and end < len(toes)
    ]
