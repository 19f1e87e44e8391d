"""The videos that the manual's tutorials start from."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from limbwise.analysis.demo.figure import render_dressed
from limbwise.analysis.demo.workout import arm_raises, squats, workout
from limbwise.body.camera import Camera
from limbwise.body.mannequin import camera_at
from limbwise.body.motion import Motion
from limbwise.formats.video.writer import write_video
from limbwise.support.checks import Progress
from limbwise.support.outputs import Outputs

#: The knee's angle at the bottom of each squat.
_VISITS = {"week 0": (64, 68, 66, 62), "week 3": (84, 87, 85, 83), "week 6": (104, 107, 105, 103)}
_TAKES = {"P01/shallow": 70, "P01/deep": 105, "P02/shallow": 76, "P02/deep": 98}


def _phone(bearing: float) -> Camera:
    """3.2 m away, so many degrees to the left of the figure's front."""
    across, ahead = 3.2 * np.sin(np.radians(bearing)), 3.2 * np.cos(np.radians(bearing))
    return camera_at([across, 1.0, ahead], [0, 0.95, 0], 760, (540, 720))


def _films() -> Iterator[tuple[str, Motion, Camera]]:
    for (visit, knees), bearing in zip(_VISITS.items(), (50, 53, 48), strict=True):
        yield f"clinic/P01/{visit}/squat.mp4", workout(squats(*knees), heading=0), _phone(bearing)
    for take, knee in _TAKES.items():
        sets = arm_raises(1, "right_"), squats(knee, knee + 3, knee - 2)
        yield f"phones/{take}_left.mp4", workout(*sets, heading=0), _phone(40)
        yield f"phones/{take}_right.mp4", workout(*sets, heading=0, fps=25, start=0.6), _phone(-40)


def write_samples(folder: Path, progress: Progress | None = None) -> list[Path]:
    """Returns the videos' paths."""
    films = list(_films())
    paths = [folder / name for name, _, _ in films]
    with Outputs(folder, "demo --samples", lambda: paths).writing() as scratch:
        for done, (name, motion, camera) in enumerate(films, start=1):
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            write_video(scratch / name, render_dressed(motion, camera), crf=20)
            if progress:
                progress(done, len(films))
    return paths
