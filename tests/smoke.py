"""The main job with the base install alone. Run it as a script, to check an installed package."""

import json
import platform
import tempfile
from pathlib import Path

import numpy as np

import limbwise as lw
import scenes
from limbwise import mannequin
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

print("passed:", platform.python_version(), platform.machine(), np.__version__, lw.vector_levels())
