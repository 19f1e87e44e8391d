"""Fits the correlation of two visits' errors, and prints the constants of `shared_error.cpp`.

The pairs are one person with the camera put back, the same carried a little way round, and two
people before one camera. View and posture are fitted by maximum likelihood, with Student's t for
the error of a change. Build is a guard on top of that: the correlation is halved at the distance
that one person's two visits exceed one time in ten.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import limbwise as lw
from captures import Floats, read_captures
from limbwise.body.angles import BASIC_ANGLES
from limbwise.measures.comparing.results import Aligned
from visits import Filmed, Visit, figure_errors, halves, is_steady

VIEW_SCALE = 35  # degrees; chosen, as the core explains
ROUNDS = 2
FREEDOM = 6


def pairs_of(mocap: Path) -> Iterator[tuple[Filmed, Filmed, bool]]:
    """Before, after, and whether they show one person."""
    rng = np.random.default_rng(0)
    takes = [(t, halves(t.positions)) for t in read_captures(mocap, "train") if is_steady(t)]
    for take, parts in ROUNDS * takes:
        early, late = parts[:: rng.choice([1, -1])]
        others = [own[1] for t, own in takes if t.label == take.label and t.subject != take.subject]
        visit = Visit.first(rng, early)
        before = visit.film(rng, early)
        yield before, visit.again(rng).film(rng, late), True
        yield before, visit.again(rng, rng.uniform(-15, 15)).film(rng, late), True
        yield before, visit.of_another(rng).film(rng, others[rng.integers(len(others))]), False


def margins_of(aligned: Aligned, name: str) -> list[float]:
    """Of the four figures, up to a factor for each."""
    curve, margins = aligned.angles[name], aligned.margins[name]
    peak, lowest = (np.nanmax(c + margins) - np.nanmax(c) for c in (curve, -curve))
    return [peak, lowest, np.hypot(peak, lowest), float(np.nanmean(margins))]


def samples(mocap: Path) -> tuple[Floats, Floats, Floats]:
    """Each angle's pair (sample, 4), errors, and their usual sizes (sample, recording, figure)."""
    kinds = defaultdict(list)
    for *both, one_person in pairs_of(mocap):
        for movement in lw.compare(both[0].lifted, both[1].lifted).movements[:1]:
            for name in BASIC_ANGLES:
                if (shared := movement.shared_error) and movement.angles[name].peak:
                    margins = [margins_of(own, name) for own in (movement.before, movement.after)]
                    pair = shared.view, shared.posture, shared.build, one_person
                    row = pair, figure_errors(movement, name, both), margins
                    kinds[name.removeprefix("left_").removeprefix("right_")].append(row)
    parts = []
    for rows in kinds.values():
        apart, errors, sizes = map(np.array, zip(*rows, strict=True))
        usual = np.abs(errors).max(axis=(1, 2)) < 60  # not a limb that counts in another plane
        factors = np.sqrt(np.mean((errors / sizes)[usual] ** 2, axis=(0, 1)))
        parts.append((apart[usual], errors[usual], factors * sizes[usual]))
    apart, errors, sizes = map(np.concatenate, zip(*parts, strict=True))
    return apart, errors, sizes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mocap", type=Path, help="folder with index.tsv and clips/")
    pairs, errors, sizes = samples(parser.parse_args().mocap)
    view, posture, build, one_person = pairs.T[..., None]
    misses, (before, after) = errors[:, 1] - errors[:, 0], sizes.transpose(1, 0, 2)

    def cost(constants: Floats) -> float:
        correlation = constants[0] * np.exp(
            -((view / VIEW_SCALE) ** 2) - (posture / constants[1]) ** 2
        )
        variance = before**2 + after**2 - 2 * correlation * before * after
        tails = (FREEDOM + 1) * np.log1p(misses**2 / variance / (FREEDOM - 2))
        return float(np.mean(np.log(variance) + tails))

    # Jitter is never shared, however alike two recordings look.
    most, scale = minimize(cost, [0.9, 15], method="Nelder-Mead", bounds=[(0, 0.97), (1, 100)]).x
    other = np.percentile(build[one_person > 0], 90)
    print(f"kMostShared = {most:.2f}, kPostureScale = {scale:.0f}, kOtherBuild = {other:.3f}")


if __name__ == "__main__":
    main()
