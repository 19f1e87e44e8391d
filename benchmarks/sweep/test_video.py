"""From video to 3D joints."""

from itertools import islice
from subprocess import PIPE, Popen

import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise.body import mannequin
from limbwise.capture.markers.render import render
from limbwise.formats.video.reader import Video

from . import processor_time
from .inputs import clock, there_and_back
from .tasks import Task

# MediaPipe pins NumPy 1, so it runs in an environment of its own: the clip once for each line.
MEDIAPIPE = """
import sys, cv2
from mediapipe.python.solutions.pose import Pose
pose = Pose(model_complexity=1)
for _ in sys.stdin:
    video = cv2.VideoCapture(sys.argv[1])
    while (image := video.read()[1]) is not None:
        found = pose.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
    print(bool(found.pose_landmarks), flush=True)
"""
#: These commands wait for each frame's time.
waits = pytest.mark.benchmark(timer=processor_time)


def _looped(bench, clip, frames):
    with Video.open(clip) as video:
        pictures = [(picture.time, picture.whole()) for picture in islice(video.pictures(), 60)]
    order = there_and_back(np.arange(len(pictures)), frames)
    looped = ((n * pictures[1][0], pictures[i][1]) for n, i in enumerate(order))
    return bench.video(f"clip {frames}", looped)


@Task(
    "`detect` and `lift`, the given clip", "frames", 10, 60, "python command peer", all_cores=True
)
def test_markerless(bench, frames, clip, request):
    path = _looped(bench, clip, frames)
    motion = bench.python(lambda: lw.lift(lw.detect(path)))
    assert len(motion) == frames and np.isfinite(motion.joint("left_hip")).mean() > 0.9
    bench.command("analyze", path, "-o", "out", shows="out/report.html")

    def mediapipe():
        if not (python := request.config.option.mediapipe):
            pytest.skip("needs --mediapipe=PYTHON")
        peer = Popen([python, "-c", MEDIAPIPE, path], stdin=PIPE, stdout=PIPE, text=True)
        request.addfinalizer(peer.communicate)
        return lambda: print(file=peer.stdin, flush=True) or peer.stdout.readline()

    bench.peer("MediaPipe", mediapipe, lambda found: found == "True\n")


@waits
@Task("`live`, processor time while it plays", "frames", 30, 60, "command", all_cores=True)
def test_live(bench, frames, clip):
    bench.rounds = 1
    bench.command("live", _looped(bench, clip, frames), shows="left_knee_flexion")


@waits
@Task("`watch`, the same", "frames", 30, 60, "command", all_cores=True)
def test_watch(bench, frames, clip):
    bench.rounds = 1
    bench.command("watch", _looped(bench, clip, frames), shows="")


@Task("`detect` and `lift` with markers, 720p", "frames", 10, 60, "python command", all_cores=True)
def test_markers(bench, frames):
    truth = lw.Motion(
        there_and_back(mannequin.routine().positions, frames), lw.JOINTS, clock(frames)
    )
    camera = scenes.camera((0.9, 1.3, 6.8), (1.3, 0.85, 2.4), 1150, (1280, 720))
    path = bench.video(f"markers {frames}", render(truth, camera))
    motion = bench.python(lambda: lw.lift(lw.detect(path, lw.MarkerOptions())))
    assert scenes.angle_error(motion, truth) < 8
    bench.command("analyze", path, "--markers", "-o", "out", shows="out/report.html")
