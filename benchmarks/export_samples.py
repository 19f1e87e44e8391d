"""Export recordings in every format, and print the largest errors that other libraries read back.

The folder then serves export_in_blender.py and export_in_opensim.py.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

import limbwise as lw
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import load_motion

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from export_readers import READERS, bvh_bones, mot_by_pandas


def millimetres(points, motion):
    errors = [
        np.linalg.norm(points[name] - motion.joint(name), axis=1)
        for name, is_known in zip(motion.names, motion.status.any(axis=0), strict=True)
        if is_known
    ]
    return 1000 * np.array(errors)[motion.status.T[motion.status.any(axis=0)] > 0]


def check(motion, stem):
    for suffix in (".npz", ".bvh", ".c3d", ".csv", ".glb", ".gltf", ".mot", ".opensim", ".trc"):
        lw.write_motion(motion, f"{stem}{suffix}")
    cells = [millimetres(read(f"{stem}{end}")[1], motion).max() for end, read in READERS.values()]
    own = [lw.read_motion(f"{stem}{suffix}") for suffix in (".bvh", ".c3d", ".csv", ".trc")]
    assert all(np.array_equal(back.status > 0, motion.status > 0) for back in own)
    cells.append(max(1000 * np.nanmax(np.abs(back.positions - motion.positions)) for back in own))
    table, angles = mot_by_pandas(Path(f"{stem}.mot")), lw.clinical_angles(motion)
    angles = {f"clinical_{n}" if n.startswith("pelvis") else n: a for n, a in angles.items()}
    cells.append(max(np.abs(table[n] - values).max() for n, values in angles.items() if n in table))

    lw.write_motion(motion, f"{stem}.rigid.bvh", rigid=True)
    rigid = millimetres(READERS["bvh"][1](f"{stem}.rigid.bvh")[1], motion)
    # A flip would show as a large turn between two frames that have every joint.
    is_shown = motion.status[:, motion.status.any(axis=0)].all(axis=1)
    turns = [turn for _, turn, _ in bvh_bones(f"{stem}.bvh")[1].values()]
    steps = np.degrees([(turn[:-1].inv() * turn[1:]).magnitude() for turn in turns])
    return [
        *cells,
        rigid.mean(),
        rigid.max(),
        steps[:, is_shown[1:] & is_shown[:-1]].max(initial=0),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("inputs", type=Path, nargs="+", help="evenly timed videos or motion files")
    parser.add_argument("--fps", type=float, help="if the inputs state no timing")
    args = parser.parse_args()
    timing = {"files": {"fps": args.fps}} if args.fps else {}
    options = InputOptions(settings=lw.Settings().updated(timing))
    print("Largest errors in mm; MOT and the largest turn of a bone in one frame in degrees.")
    headings = [*READERS, "limbwise", "mot", "rigid mean", "rigid max", "turn"]
    print(f"{'':24}", *(f"{heading:>10}" for heading in headings))
    for path in args.inputs:
        cells = check(load_motion(path, options), args.folder / path.stem)
        print(f"{path.stem:24}", *(f"{cell:10.3f}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
