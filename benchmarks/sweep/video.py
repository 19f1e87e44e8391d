"""From video to 3D joints."""

import subprocess
from itertools import islice

import numpy as np

import limbwise as lw
import scenes
from limbwise.body import mannequin
from limbwise.capture.markers.render import render
from limbwise.formats.video.reader import Video
from limbwise.formats.video.writer import write_video

from .inputs import clock, there_and_back
from .tasks import task

# MediaPipe pins NumPy 1, so it runs in an environment of its own.
MEDIAPIPE = """
import sys, time, cv2
from mediapipe.python.solutions.pose import Pose
pose, video = Pose(model_complexity=1), cv2.VideoCapture(sys.argv[1])
pose.process(video.read()[1])
clock = time.process_time if sys.argv[2] == "True" else time.perf_counter
start, video = clock(), cv2.VideoCapture(sys.argv[1])
while (image := video.read()[1]) is not None:
    found = pose.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
assert found.pose_landmarks
print(clock() - start)
"""


def _clip(timer, frames):
    with Video.open(timer.options.clip) as video:
        pictures = [(picture.time, picture.whole()) for picture in islice(video.pictures(), 60)]
    path, order = timer.folder / "clip.mp4", there_and_back(np.arange(len(pictures)), frames)
    write_video(path, ((n * pictures[1][0], pictures[i][1]) for n, i in enumerate(order)))
    return path


@task("`detect` and `lift`, the given clip", "frames", 10, 60, all_cores=True)
def markerless(timer, frames):
    if not timer.options.clip:
        return
    path = _clip(timer, frames)
    motion = timer.python(lambda: lw.lift(lw.detect(path)))
    assert len(motion) == frames and np.isfinite(motion.joint("left_hip")).mean() > 0.9
    timer.command("analyze", path, "-o", "out", shows="out/report.html")

    def mediapipe():
        if not timer.options.mediapipe:
            raise ModuleNotFoundError
        line = [timer.options.mediapipe, "-c", MEDIAPIPE, path, str(timer.options.cpu)]
        return min(float(subprocess.check_output(line, stderr=subprocess.DEVNULL)) for _ in "12")

    timer.peer("MediaPipe", mediapipe)


@task("`live`, processor time while it plays", "frames", 30, 60, all_cores=True)
def live(timer, frames):
    if timer.options.clip:
        timer.command("live", _clip(timer, frames), shows="left_knee_flexion", waits=True)


@task("`watch`, the same", "frames", 30, 60, all_cores=True)
def watch(timer, frames):
    if timer.options.clip:
        timer.command("watch", _clip(timer, frames), shows="", waits=True)


@task("`detect` and `lift` with markers, 720p", "frames", 10, 60, all_cores=True)
def markers(timer, frames):
    truth = lw.Motion(
        there_and_back(mannequin.routine().positions, frames), lw.JOINTS, clock(frames)
    )
    path = timer.folder / "clip.mp4"
    write_video(
        path, render(truth, scenes.camera((0.9, 1.3, 6.8), (1.3, 0.85, 2.4), 1150, (1280, 720)))
    )
    motion = timer.python(lambda: lw.lift(lw.detect(path, lw.MarkerOptions())))
    assert scenes.angle_error(motion, truth) < 8
    timer.command("analyze", path, "--markers", "-o", "out", shows="out/report.html")
