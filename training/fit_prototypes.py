"""Averages the training split's repetitions of each movement into the built-in library."""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.signal import find_peaks

import limbwise as lw
from bodies import FROM_LINKS, NAPE, OTHER_SIDE, TO_LINKS, USUAL, rotations, unit
from captures import RATE, Capture, Floats, read_captures
from curves import sample_at

Cuts = list[tuple[int, ...]]  # each repetition's frames that are to be aligned with each other
SEATED = 16  # frames
ARMS = [2, 3, 4, 5]


def height(*joints: int) -> Callable[[Floats], Floats]:
    return lambda positions: positions[:, joints, 1].max(axis=1)


def pelvis_drop(positions: Floats) -> Floats:
    return -positions[:, 6:8, 1].mean(axis=1)


def excursions(signal: Callable[[Floats], Floats], least: float) -> Callable[[Floats], Cuts]:
    """Start, peak and end of each rise of the signal by at least `least`."""

    def cut(positions: Floats) -> Cuts:
        values = signal(positions)
        peaks, shape = find_peaks(values, prominence=least, width=0, rel_height=0.95, wlen=6 * RATE)
        return list(
            zip(
                shape["left_ips"].astype(int),
                peaks,
                shape["right_ips"].astype(int) + 1,
                strict=True,
            )
        )

    return cut


def risings(positions: Floats) -> Cuts:
    """With a moment of sitting first, which is what tells this from half a squat."""
    return [
        (a - SEATED, a, b) for a, b, _ in excursions(height(6, 7), 0.2)(positions) if a >= SEATED
    ]


def sittings(positions: Floats) -> Cuts:
    last = len(positions) - 1
    return [(last - c, last - b, last - a) for a, b, c in risings(positions[::-1])]


def strides(positions: Floats) -> Cuts:
    forward = np.cross(unit(positions[:, 6] - positions[:, 7]), [0, 1, 0])
    lead = ((positions[:, 8] - positions[:, 9]) * forward).sum(axis=1)
    cuts = [c for c in pairwise(find_peaks(lead, height=0.1, distance=14)[0]) if c[1] - c[0] < 50]
    return [(a, b) for a, b in cuts if forward[a] @ forward[b] > 0.9]


def jumps(positions: Floats) -> Cuts:
    clearance = positions[:, 10:12, 1].min(axis=1)
    peaks = find_peaks(clearance, prominence=0.15, distance=RATE)[0]
    return [(peak - 22, peak, peak + 20) for peak in peaks if 22 <= peak < len(positions) - 20]


def jacks(positions: Floats) -> Cuts:
    apart = np.linalg.norm(positions[:, 10] - positions[:, 11], axis=1)
    cuts = excursions(height(4, 5), 0.7)(positions)
    return [(a, b, c) for a, b, c in cuts if c - a < 45 and apart[b] > apart[a] + 0.25]


@dataclass(frozen=True)
class PrototypeSpec:
    takes: str  # a pattern for the label, or else for the description
    cut: Callable[[Floats], Cuts]
    arms: bool = False
    side: Callable[[Floats], float] | None = None  # positive where the right side leads


def higher(left: int) -> Callable[[Floats], float]:
    return lambda positions: float((positions[:, left + 1, 1] - positions[:, left, 1]).mean())


ARM_LIFTS = excursions(height(4, 5), 0.12)
# What follows a hyphen only tells apart the styles of one movement.
PROTOTYPES = {
    "walk": PrototypeSpec("walk$", strides),
    "run": PrototypeSpec("run$", strides),
    "jump": PrototypeSpec("(high )?jump( \\[|$)", jumps),
    "jump-forward": PrototypeSpec("forward jump", jumps),
    "jumping_jack": PrototypeSpec("jumping jacks", jacks, arms=True),
    "stand_up": PrototypeSpec("sit_to_stand", risings),
    "sit_down": PrototypeSpec("sit_to_stand", sittings),
    "squat": PrototypeSpec("deep_squat", excursions(pelvis_drop, 0.15)),
    "squat-leaning": PrototypeSpec("deep squat \\(delib", excursions(pelvis_drop, 0.15)),
    "lunge": PrototypeSpec("inline_lunge", excursions(pelvis_drop, 0.1), side=higher(8)),
    "side_lunge": PrototypeSpec("side_lunge", excursions(pelvis_drop, 0.08), side=higher(8)),
    "knee_lift": PrototypeSpec("hurdle_step", excursions(height(8, 9), 0.15), side=higher(8)),
    "straight_leg_raise": PrototypeSpec(
        "active_straight", excursions(height(10, 11), 0.15), side=higher(10)
    ),
    "shoulder_abduction": PrototypeSpec("shoulder_abduction", ARM_LIFTS, True, higher(4)),
    "shoulder_extension": PrototypeSpec("shoulder_extension", ARM_LIFTS, True, higher(4)),
    "shoulder_rotation": PrototypeSpec("shoulder_internal", ARM_LIFTS, True, higher(4)),
    "shoulder_scaption": PrototypeSpec("shoulder_scaption", ARM_LIFTS, True, higher(4)),
}


def normalised(positions: Floats) -> Floats:
    """Link directions, then the pelvis's path in leg lengths, for a person who faces +Z."""
    left = (positions[:, 6] - positions[:, 7]).mean(axis=0)
    positions = positions @ rotations(np.array([0, np.arctan2(left[2], left[0]), 0])).T
    links, pelvis = TO_LINKS @ positions, positions[:, 6:8].mean(axis=1)
    leg = np.linalg.norm(links[0, [7, 9]], axis=-1).sum()
    return np.concatenate([unit(links), (pelvis - pelvis[0])[:, None] / leg], axis=1)


def fit(spec: PrototypeSpec, captures: list[Capture]) -> tuple[lw.Motion, int]:
    """The prototype, and how many repetitions it averages. Each person counts the same."""
    takes = [c for c in captures if re.match(spec.takes, c.label or c.description)]
    repetitions = [(take, cut) for take in takes for cut in spec.cut(take.positions)]
    phases = np.median([np.subtract(cut, cut[0]) for _, cut in repetitions], axis=0)
    frames = np.arange(round(phases[-1]) + 1)
    people: dict[str, list[Floats]] = {}
    for take, cut in repetitions:
        positions = sample_at(take.positions, np.interp(frames, phases, cut))
        if spec.side and spec.side(positions) < 0:
            positions = positions[:, OTHER_SIDE] * [-1, 1, 1]
        people.setdefault(take.subject, []).append(normalised(positions))
    mean = np.mean([np.mean(own, axis=0) for own in people.values()], axis=0)
    lengths = np.where(np.arange(len(USUAL)) == NAPE, 0, USUAL)
    body = FROM_LINKS @ (unit(mean[:, :-1]) * lengths[:, None]) + mean[:, -1:] * USUAL[[7, 9]].sum()
    body[..., 1] += 0.07 - body[:, 10:12, 1].min()
    if not spec.arms:
        body[:, ARMS] = np.nan
    return lw.Motion(body.round(4), lw.JOINTS, frames / RATE), len(repetitions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    parser.add_argument("folder", type=Path, help="where to write the prototypes")
    args = parser.parse_args()
    captures = read_captures(args.mocap, "train")
    for name, spec in PROTOTYPES.items():
        prototype, count = fit(spec, captures)
        lw.write_motion(prototype, args.folder / f"{name}.npz")
        print(f"{name}: {count} repetitions, {prototype.duration:.1f} s")


if __name__ == "__main__":
    main()
