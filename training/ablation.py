"""What each of the solver's residuals adds to the network, under simulated cameras."""

import numpy as np

import limbwise as lw
from captures import Floats
from filming import place_camera
from limbwise import _core
from limbwise.capture.lifting import core_options, network
from validate import SIZE, clips_asked_for, joint_errors, keypoints_of

#: Each adds its bit of the core's `Residual` to those before it.
RESIDUALS = ("reprojection", "smoothness", "joint limits", "contact", "anchors and floor")
COLUMNS = ("joints, mm", "angles, °", "feet slide, mm/s", "under floor, %")
STILL = 0.002  # Metres a frame, below which a true foot is planted.
SUNK = 0.02  # Metres.


def measure(
    keypoints: lw.Keypoints, focal: float, truth: Floats, residuals: int | None
) -> list[Floats]:
    """Each of `COLUMNS`, against `truth` in the camera's axes. None leaves out the solver."""
    settings = lw.LiftOptions(focal=focal).given(iterations=0 if residuals is None else None)
    options = core_options(settings, SIZE, None, keypoints.from_detector)
    options.residuals = residuals or 0
    arrays = (keypoints.times, keypoints.xy, keypoints.confidence)
    found = _core.capture.lift(
        network(), _core.capture.KeypointMap(keypoints.names), *arrays, options
    )
    world = found["positions"]
    seen = world @ found["rotation"].T + found["translation"]
    true_steps, steps = (
        np.linalg.norm(np.diff(x[:, 10:14], axis=0), axis=-1) for x in (truth, world)
    )
    return [
        1000 * joint_errors(seen, truth),
        np.abs(_core.body.limb_angles(seen) - _core.body.limb_angles(truth)),
        (1000 * steps / np.diff(keypoints.times)[:, None])[true_steps < STILL],
        100.0 * (np.nanmin(world[..., 1], axis=1) < -SUNK),
    ]


def main() -> None:
    clips = clips_asked_for(__doc__)
    stages: dict[str, int | None] = {"network alone": None}
    stages |= {f"+ {name}": (2 << bit) - 1 for bit, name in enumerate(RESIDUALS)}

    for from_detector in (False, True):
        print(f"{'detector' if from_detector else 'joint centres':<22}", *COLUMNS, sep=" | ")
        rng, shots = np.random.default_rng(0), []
        for clip in clips:
            truth, focal = place_camera(rng, clip).see(clip), rng.uniform(1100, 1700)
            shots.append((keypoints_of(rng, truth, focal, from_detector), focal, truth))
        for name, residuals in stages.items():
            columns = zip(*(measure(*shot, residuals) for shot in shots), strict=True)
            means = (np.nanmean(np.concatenate(column)) for column in columns)
            print(f"{name:<22}", *(f"{mean:.2f}" for mean in means), sep=" | ")


if __name__ == "__main__":
    main()
