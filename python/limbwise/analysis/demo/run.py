"""Films the workout, analyses the film, and compares the result with the truth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from limbwise.analysis.demo.figure import render_dressed
from limbwise.analysis.demo.workout import arm_raises, knee_lifts, squats, workout
from limbwise.analysis.pipeline import Job, Result, analyze, claim_results
from limbwise.analysis.result_folder import SUMMARY
from limbwise.analysis.settings import Settings
from limbwise.body import mannequin
from limbwise.body.angles import limb_angles
from limbwise.capture.input_options import InputOptions
from limbwise.capture.markers.render import render
from limbwise.capture.options import LiftOptions
from limbwise.formats.video.writer import write_video
from limbwise.support.checks import Progress
from limbwise.support.outputs import output_file, start_of

VIDEO = "mannequin.mp4"


@dataclass(frozen=True)
class Demo:
    result: Result
    #: Mean error of the twelve limb joints, relative to the pelvis, in metres.
    joint_error: float
    #: Mean error of the eight limb angles, in degrees.
    angle_error: float


def _is_demo_video(path: Path) -> bool:
    was_analysed = f'"input": "{VIDEO}"'.encode() in start_of(path.with_name(SUMMARY))
    return was_analysed and b" crf=17.0 " in start_of(path)  # x264 notes its settings.


def run_demo(folder: Path, progress: Progress | None = None, markers: bool = False) -> Demo:
    """With `markers`, the figure wears coloured ones, and the pose models are not needed."""
    truth = workout(squats(110, 106, 99, 90), arm_raises(3), knee_lifts(4))
    camera = mannequin.camera_at([0, 1.1, 3.4], [0, 1.0, 0], 830, (1120, 630))
    settings = Settings(lift=LiftOptions(height=mannequin.HEIGHT))
    job = Job(input=InputOptions(markers=markers, settings=settings))
    claim_results(folder, job, folder / VIDEO).check()
    with output_file(folder / VIDEO, "demo", recognises=_is_demo_video) as video:
        write_video(video, (render if markers else render_dressed)(truth, camera))
        (result,) = analyze(video, folder, job, progress)

    found = result.motion
    assert found.camera is not None
    misses = (found.camera.view(found.positions) - camera.view(truth.positions))[:, :12]
    misses -= misses[:, 6:8].mean(axis=1, keepdims=True)
    joint_error = np.nanmean(np.linalg.norm(misses, axis=-1))
    angle_error = np.nanmean(np.abs(limb_angles(found) - limb_angles(truth)))
    return Demo(result, float(joint_error), float(angle_error))
