"""The main job, run as a script to check an installed package.

It needs the base install alone. `smoke.py video` also runs it on video, with that extra.
"""

import json
import platform
import sys
import tempfile
from pathlib import Path

import numpy as np

import limbwise as lw
from helpers import scenes
from limbwise.body import mannequin
from limbwise.cli import main

assert not Path(lw.__file__).is_relative_to(Path(__file__).parents[1] / "python")
truth = mannequin.routine()
for level in lw.vector_levels():
    lw.set_vector_level(level)
    motion = lw.lift(scenes.film(truth, jitter=1))
    assert scenes.angle_error(motion, truth) < 5

with tempfile.TemporaryDirectory() as scratch:
    capture, out = Path(scratch, "routine.bvh"), Path(scratch, "out")
    lw.write_motion(motion, capture)
    assert main(["analyze", str(capture), "-o", str(out)]) == 0
    summary = json.loads((out / "summary.json").read_text("utf-8"))
    assert {"walking", "squatting"} <= {posture["name"] for posture in summary["postures"]}
    assert "squat" in (out / "report.html").read_text("utf-8")

    library = lw.Library(Path(scratch, "library"))
    library.add_many({"walk": scenes.walk(), "squat": scenes.squat()})
    assert library.search(motion.between(4.8, 7))[0].name == "squat"
    del library  # Windows cannot remove files that are open.


def check_video(scratch):
    """From files that a camera could have made to a report, with and without markers."""
    import av

    from limbwise.capture.markers.render import render
    from limbwise.formats.video.writer import write_video

    squat, camera = scenes.squat(heading=20), scenes.camera(size=(480, 640), focal=900)
    frames = list(render(squat, camera))
    write_video(scratch / "squat.mp4", frames)
    for name, codec in {"squat.mpg": "mpeg2video", "squat.flv": "flv"}.items():
        with av.open(str(scratch / name), "w") as container:
            stream = container.add_stream(codec, rate=30, width=480, height=640, bit_rate=4_000_000)
            for _, image in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
            container.mux(stream.encode(None))

    for arguments in ("squat.mp4 --markers", "squat.mp4", "squat.mpg", "squat.flv"):
        name, *options = arguments.split()
        out = scratch / f"result of {arguments}"
        assert main(["analyze", str(scratch / name), *options, "-o", str(out)]) == 0
        found = lw.read_motion(out / "motion.npz")
        assert len(found) == len(squat)
        error = scenes.angle_error(found, squat)
        print(f"{arguments}: angles are {error:.1f} degrees off, with PyAV {av.__version__}")
        assert error < (5 if options else 18)


if sys.argv[1:]:
    assert sys.argv[1:] == ["video"], __doc__
    with tempfile.TemporaryDirectory() as scratch:
        check_video(Path(scratch))

print("passed:", platform.python_version(), platform.machine(), np.__version__, lw.vector_levels())
