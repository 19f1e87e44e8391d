"""Video to 3D joints on a folder of ordinary clips, beside MediaPipe's Pose on the same cores."""

import argparse
import subprocess
import time
from pathlib import Path

import limbwise as lw

# MediaPipe pins NumPy 1, so it runs in an environment of its own. Opening its model is not timed.
MEDIAPIPE = """
import sys, time, cv2
from mediapipe.python.solutions.pose import Pose
for path in sys.argv[1:]:
    pose, video, start = Pose(model_complexity=1), cv2.VideoCapture(path), time.perf_counter()
    while (image := video.read()[1]) is not None:
        pose.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
    print(time.perf_counter() - start)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mediapipe", metavar="PYTHON", help="an environment with MediaPipe")
    parser.add_argument("--quality", default="fast")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    lw.set_threads(arguments.threads)
    clips = sorted(arguments.folder.glob("*.mp4"))
    options = lw.DetectOptions(quality=arguments.quality)
    lw.detect(clips[0], options)

    start = time.perf_counter()
    frames = sum(len(lw.lift(lw.detect(clip, options))) for clip in clips)
    seconds = time.perf_counter() - start
    print(f"{len(clips)} clips, {frames} frames: {1000 * seconds / frames:.2f} ms a frame")
    if arguments.mediapipe:
        command = [arguments.mediapipe, "-c", MEDIAPIPE, *clips]
        output = subprocess.run(command, capture_output=True, check=True).stdout
        peer = sum(map(float, output.split()))
        print(
            f"MediaPipe: {1000 * peer / frames:.2f} ms a frame, {peer / seconds:.1f} times as long"
        )


if __name__ == "__main__":
    main()
