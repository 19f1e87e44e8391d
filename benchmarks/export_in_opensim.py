"""Scale a stock model and run inverse kinematics on export_samples.py's files, as the manual says.

It prints the marker errors, and how far OpenSim's coordinates are from those of our MOT file. It
needs only `opensim`, NumPy and a model of the Rajagopal family.
"""

import argparse
import contextlib
from pathlib import Path

import numpy as np
import opensim

JOINT_CENTRES = [
    f"{side}_{joint}"
    for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe")
    for side in ("left", "right")
]
COMPARED = (
    *("pelvis_tilt", "pelvis_list", "pelvis_rotation", "hip_flexion", "hip_adduction"),
    *("hip_rotation", "knee_angle", "ankle_angle", "lumbar_extension", "arm_flex", "elbow_flex"),
)


def points_in(path):
    table = opensim.TimeSeriesTableVec3(str(path))
    flat = table.flatten()  # It must outlive its matrix.
    points = flat.getMatrix().to_numpy().reshape(table.getNumRows(), -1, 3)
    return dict(zip(table.getColumnLabels(), points.transpose(1, 0, 2), strict=True))


def columns_in(path):
    table = opensim.TimeSeriesTable(str(path))
    assert opensim.Storage(str(path)).getSize() == table.getNumRows()  # the GUI's reader
    columns = dict(zip(table.getColumnLabels(), table.getMatrix().to_numpy().T, strict=True))
    return columns | {"time": np.array(table.getIndependentColumn())}


def trc_error(stem):
    """In millimetres, the largest in the plain TRC file as OpenSim reads it."""
    found = np.stack([*points_in(f"{stem}.trc").values()], axis=1)
    with np.load(f"{stem}.npz") as motion:
        assert np.array_equal(np.isnan(found), np.isnan(motion["positions"]))
        return 1000 * np.nanmax(np.linalg.norm(found - motion["positions"], axis=2))


def run_tools(folder, model_file, is_clamped):
    model = opensim.Model(str(model_file))
    for coordinate in () if is_clamped else model.getCoordinateSet():
        coordinate.set_clamped(False)
    with contextlib.chdir(folder):
        model.printToXML("model.osim")
        assert opensim.ScaleTool("scale.xml").run()
        tool = opensim.InverseKinematicsTool("ik.xml")
        tool.set_report_marker_locations(True)
        assert tool.run()


def marker_errors(folder):
    """In millimetres, (joint, time)."""
    ours = points_in(folder / "markers.trc")
    model = columns_in(next(folder.glob("*_ik_model_marker_locations.sto")))
    return 1000 * np.array(
        [
            np.linalg.norm(ours[name] - np.c_[*(model[f"{name}_t{a}"] for a in "xyz")], axis=1)
            for name in JOINT_CENTRES
            if f"{name}_tx" in model
        ]
    )


def difference(ours, theirs, coordinate):
    """The mean in degrees, over both sides."""
    names = {coordinate, f"{coordinate}_l", f"{coordinate}_r"} & ours.keys() & theirs.keys()
    rows = np.searchsorted(ours["time"], theirs["time"] - 1e-6)
    apart = [(ours[name][rows] - theirs[name] + 180) % 360 - 180 for name in names]
    return np.nanmean(np.abs(apart)) if names else np.nan


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--clamped", action="store_true", help="keep the model's ranges")
    args = parser.parse_args()
    opensim.Logger.removeFileSink()
    opensim.Logger.setLevelString("error")
    print(f"OpenSim {opensim.GetVersion()}. Errors in mm, then mean differences in degrees.")
    headings = ("TRC max", "marker RMS", "marker max", *COMPARED)
    print(f"{'':24}", *headings, sep="  ")
    for folder in sorted(args.folder.glob("*.opensim")):
        run_tools(folder, args.model, args.clamped)
        errors = marker_errors(folder)
        ours, theirs = columns_in(folder.with_suffix(".mot")), columns_in(folder / "ik.mot")
        cells = [trc_error(folder.with_suffix("")), np.nanmean(errors**2) ** 0.5, np.nanmax(errors)]
        cells += [difference(ours, theirs, coordinate) for coordinate in COMPARED]
        row = (f"{cell:{len(heading)}.2f}" for cell, heading in zip(cells, headings, strict=True))
        print(f"{folder.stem:24}", *row, sep="  ", flush=True)


if __name__ == "__main__":
    main()
