"""Open export_samples.py's TRC and MOT files in OpenSim, and pose a model with the coordinates.

It needs only `opensim`, NumPy and a model of the Rajagopal family, such as Pose2Sim's
Model_Pose2Sim_simple.osim. With Matplotlib, --plot draws a frame of each recording.
"""

import argparse
from pathlib import Path

import numpy as np
import opensim

#: The model's body that starts at each of Limbwise's first 14 joints.
STARTS = ("humerus", "ulna", "hand", "femur", "tibia", "talus", "toes")
BODIES = [f"{body}_{side}" for body in STARTS for side in "lr"]
SEGMENTS = {
    "upper arm": (0, 2),
    "forearm": (2, 4),
    "thigh": (6, 8),
    "shank": (8, 10),
    "foot": (10, 12),
}
#: Pose2Sim's simple model has the same back joint under other names.
BACK = {
    "L5_S1_Flex_Ext": "lumbar_extension",
    "L5_S1_Lat_Bending": "lumbar_bending",
    "L5_S1_axial_rotation": "lumbar_rotation",
}


def trc_errors(path, times, truth):
    table = opensim.TimeSeriesTableVec3(str(path))
    flat = table.flatten()  # It must outlive its matrix.
    found = flat.getMatrix().to_numpy().reshape(truth.shape)
    assert np.array_equal(np.isnan(found), np.isnan(truth))
    assert opensim.MarkerData(str(path)).getNumFrames() == len(times)  # the Scale tool's reader
    late = np.abs(np.array(table.getIndependentColumn()) - times).max()
    return 1000 * np.nanmax(np.linalg.norm(found - truth, axis=2)), 1000 * late


def posed(model, state, values):
    for coordinate in model.getCoordinateSet():
        name = BACK.get(coordinate.getName(), coordinate.getName())
        if name in values and not coordinate.getLocked(state):
            coordinate.setClamped(state, False)
            is_angle = coordinate.getMotionType() != opensim.Coordinate.Translational
            coordinate.setValue(
                state, np.radians(values[name]) if is_angle else values[name], False
            )
    model.realizePosition(state)
    bodies = model.getBodySet()
    down = opensim.Vec3(0, -1, 0)
    return [
        (
            body.getPositionInGround(state).to_numpy(),
            body.expressVectorInGround(state, down).to_numpy(),
        )
        for body in map(bodies.get, BODIES)
    ]


def degrees_apart(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


def mot_poses(path, model, state, truth):
    """Some frames that have every joint, and in them the model's joints and its bodies' axes."""
    assert opensim.Storage(str(path)).getSize() == len(truth)  # the GUI's reader
    table = opensim.TimeSeriesTable(str(path))
    names, values = table.getColumnLabels(), table.getMatrix().to_numpy()
    rows = np.flatnonzero(~np.isnan(truth[:, :14]).any(axis=(1, 2)))
    rows = rows[:: 1 + len(rows) // 100]
    poses = [posed(model, state, dict(zip(names, values[row], strict=True))) for row in rows]
    return truth[rows, :14], *np.array(poses).reshape(-1, 14, 2, 3).transpose(2, 0, 1, 3)


def plot(pairs, path):
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(2, len(pairs), figsize=(1.6 * len(pairs), 5), squeeze=False)
    chain = [4, 2, 0, 1, 3, 5, 3, 1, 7, 9, 11, 13, 11, 9, 7, 6, 8, 10, 12, 10, 8, 6, 0]
    for column, (name, pair) in zip(panels.T, pairs.items(), strict=True):
        column[0].set_title(name, size=7)
        for panel, axis in zip(column, (0, 2), strict=True):
            for pose, label in zip(pair, ("Limbwise", "OpenSim"), strict=True):
                panel.plot(pose[chain, axis], pose[chain, 1], label=label, linewidth=1)
            panel.set_aspect("equal", "datalim")
            panel.axis("off")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="lower center", ncols=2)
    figure.savefig(path, bbox_inches="tight")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--plot", type=Path, metavar="PNG")
    args = parser.parse_args()
    opensim.Logger.removeFileSink()
    opensim.Logger.setLevelString("error")
    model = opensim.Model(str(args.model))
    state, pairs = model.initSystem(), {}
    print(f"OpenSim {opensim.GetVersion()}. TRC: largest errors. MOT: the unscaled model, off")
    print("in mm at the middle of the hips; then in degrees, at most in the long axes of femur and")
    print("humerus, and from joint to joint (mean/largest), which the model's own shape affects.")
    print(f"{'':24}", *(f"{name:>10}" for name in ("TRC mm", "TRC ms", "hips", "axes", *SEGMENTS)))
    for file in sorted(args.folder.glob("*.npz")):
        with np.load(file) as motion:
            times, truth = motion["times"], motion["positions"]
        cells = [f"{error:.4f}" for error in trc_errors(file.with_suffix(".trc"), times, truth)]
        ours, found, axes = mot_poses(file.with_suffix(".mot"), model, state, truth)
        if len(ours):
            hips = np.linalg.norm((found - ours)[:, 6:8].mean(axis=1), axis=1)
            cells.append(f"{1000 * hips.max():.2f}")
            limbs = ours[:, [2, 3, 8, 9]] - ours[:, [0, 1, 6, 7]]
            cells.append(f"{degrees_apart(limbs, axes[:, [0, 1, 6, 7]]).max():.4f}")
            for a, b in SEGMENTS.values():
                apart = degrees_apart(*(p[:, b : b + 2] - p[:, a : a + 2] for p in (ours, found)))
                cells.append(f"{apart.mean():.1f}/{apart.max():.1f}")
            pairs[file.stem] = ours[len(ours) // 2], found[len(ours) // 2]
        print(f"{file.stem:24}", *(f"{cell:>10}" for cell in cells), flush=True)
    if args.plot:
        plot(pairs, args.plot)


if __name__ == "__main__":
    main()
