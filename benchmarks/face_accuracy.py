"""Pose, landmarks and expression on simulated scans and on real ones; refusal of other things."""

import argparse
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

import limbwise as lw
from face_shapes import not_faces

sys.path.append(str(Path(__file__).parents[1] / "training"))
from face_scanner import KINDS, scan_face
from face_source import LABELS, read_source


def found_in(scan, neutral=None):
    try:
        return lw.analyze_face(scan, neutral=neutral)
    except lw.InputError:
        return None


def simulated(rng, source, kind, foreign, count, paired=False):
    """Prints a row of the table. Returns each face's true expression and what was found."""
    rows, results = [], []
    for label in np.resize(LABELS, count):
        expression, person = lw.faces.EXPRESSIONS[label], source.random_person(rng, foreign)
        neutral = scan_face(rng, source, person, kind).scan if paired else None
        face = source.pull(person, source.random_actions(rng, expression))
        sitting = scan_face(rng, source, face, kind)
        if found := found_in(sitting.scan, neutral):
            turn = Rotation.from_matrix(found.rotation @ sitting.rotation.T).magnitude()
            gaps = np.linalg.norm(found.landmarks - sitting.landmarks, axis=1) / sitting.unit
            answers = found.expression == expression, found.expression in ("unsure", None)
            rows.append([np.degrees(turn), gaps[17:].mean(), *answers, not any(answers)])
            results.append((expression, found.expression, found.probabilities))
    turn, gap, right, unsure, wrong = np.mean(rows, axis=0)
    print(
        f"{kind}, {'varied' if foreign else 'model'} faces{', with a neutral scan' * paired}: "
        f"{len(rows)} of {count} found, {turn:.1f} degrees, {gap:.1f} mm, "
        f"expression {right:.0%} right, {unsure:.0%} unsure, {wrong:.0%} wrong"
    )
    return results


def calibration(results):
    resting = [answer for truth, answer, _ in results if truth == "neutral"]
    named = sum(answer in lw.faces.EXPRESSIONS[1:] for answer in resting)
    print(f"at rest: {named} of {len(resting)} are given an expression")
    best = [(max(p.values()), max(p, key=p.get) == truth) for truth, _, p in results if p]
    claimed, right = np.transpose(best)
    bands = np.digitize(claimed, [0.6, 0.8, 0.95])
    for band in (bands == number for number in np.unique(bands)):
        print(f"{band.sum()} claim {claimed[band].mean():.0%}; {right[band].mean():.0%} are right")


def real(rng, path, count=10):
    """Turning alone changes nothing, so each run also has 0.1 mm of noise."""
    with np.load(path) as file:
        scan = dict(file)
    for name, triangles in (("mesh", scan["triangles"]), ("cloud", None)):
        errors, expressions, neutral = [], Counter(), []
        for turn in Rotation.random(count, random_state=rng):
            found = lw.analyze_face(turn.apply(rng.normal(scan["vertices"], 0.1)), triangles)
            gaps = found.landmarks[scan["landmark_ids"]] - turn.apply(scan["landmarks"])
            errors.append(np.linalg.norm(gaps, axis=1).mean())
            expressions[found.expression] += 1
            neutral.append(found.probabilities["neutral"])
        print(
            f"{path.name} as a {name}: {np.mean(errors):.2f} mm, {dict(expressions)}, "
            f"neutral {min(neutral):.0%} to {max(neutral):.0%}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with ict_face.npz and scan_*.npz")
    parser.add_argument("--faces", type=int, default=135, help="of each kind")
    args = parser.parse_args()
    lw.set_threads(1)
    rng, source = np.random.default_rng(1), read_source(args.folder / "ict_face.npz")
    simulated(rng, source, "mesh", False, args.faces)
    calibration([row for kind in KINDS for row in simulated(rng, source, kind, True, args.faces)])
    simulated(rng, source, "range", True, args.faces, paired=True)
    for path in sorted(args.folder.glob("scan_*.npz")):
        real(rng, path)
    others = [found_in(scan) for _ in range(10) for _, scan in not_faces(rng)]
    print(f"not faces: {others.count(None)} of {len(others)} refused")


if __name__ == "__main__":
    main()
