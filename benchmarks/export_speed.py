"""Seconds to write an hour of lifted motion at 30 frames a second, beside other libraries.

The peers are handed finished tables, angles or points, and only write them.
"""

import argparse
import tempfile
import time
from pathlib import Path

import ezc3d
import numpy as np
import pandas as pd
import pybvh

import limbwise as lw
from limbwise import mannequin


def lifted(frames):
    camera = mannequin.camera_at((1, 1.1, 7), (1, 1, 0), 1400, (1920, 1080))
    clip = lw.lift(mannequin.film(mannequin.routine(), camera))
    there_and_back = np.r_[: len(clip), len(clip) - 1 : -1 : -1]
    rows = there_and_back[np.arange(frames) % len(there_and_back)]
    extras = {"status": clip.status[rows], "margins": clip.margins[rows]}
    return lw.Motion(clip.positions[rows], clip.names, np.arange(frames) / 30, **extras)


def seconds(write, runs):
    """The least wall time and processor time."""
    found = []
    for _ in range(runs):
        start = time.perf_counter(), time.process_time()
        write()
        found.append(np.subtract((time.perf_counter(), time.process_time()), start))
    return "{:7.3f} ({:.3f} of processor time)".format(*np.min(found, axis=0))


def as_table(motion, path):
    if path.suffix == ".csv":
        table = pd.read_csv(path)
        return "pandas", lambda: table.to_csv(path, index=False, float_format="%.4f")
    skipped = 5 if path.suffix == ".trc" else 14
    table = pd.read_csv(path, sep="\t", skiprows=skipped, header=None).to_numpy()
    return "numpy.savetxt", lambda: np.savetxt(path, table, "%.5f", "\t")


def by_pybvh(motion, path):
    lw.write_motion(motion, path, rigid=True)
    bvh = pybvh.read_bvh_file(path, world_up="+y")
    return "pybvh", lambda: pybvh.write_bvh_file(bvh, path)


def by_ezc3d(motion, path):
    content = ezc3d.c3d()
    content["parameters"]["POINT"]["RATE"]["value"] = [30]
    content["parameters"]["POINT"]["LABELS"]["value"] = motion.names
    points = np.pad(1000 * motion.positions, ((0, 0), (0, 0), (0, 1)), constant_values=1)
    content["data"]["points"] = points.T
    return "ezc3d", lambda: content.write(str(path))


PEERS = {".csv": as_table, ".trc": as_table, ".mot": as_table, ".bvh": by_pybvh, ".c3d": by_ezc3d}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    lw.set_threads(args.threads)
    motion = lifted(round(args.minutes * 1800))
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".csv", ".trc", ".mot", ".bvh", ".c3d", ".glb", ".gltf", ".npz"):
            path = Path(folder, f"motion{suffix}")
            own = seconds(lambda path=path: lw.write_motion(motion, path), runs=3)
            line = f"{suffix:6}{path.stat().st_size / 1e6:5.0f} MB {own}"
            if suffix in PEERS and not args.no_peers:
                name, write = PEERS[suffix](motion, path)
                line += f"   {name:14}{seconds(write, runs=1)}"
            print(line, flush=True)
            path.unlink()


if __name__ == "__main__":
    main()
