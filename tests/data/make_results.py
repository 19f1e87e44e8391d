"""Writes the small result folders that the tests keep, into a new folder.

Run it with the release whose results are to be kept. The pages are cut before their scripts, which
take 5 MB.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import limbwise as lw
from limbwise.cli import main
from limbwise.formats.video.writer import write_video

sys.path.append(str(Path(__file__).parents[1] / "helpers"))
import scenes
from stages import crossing, walk

if __name__ == "__main__":
    folder = Path(sys.argv[1]).absolute()
    folder.mkdir()
    with TemporaryDirectory() as inputs:
        os.chdir(inputs)
        squat = lw.lift(scenes.film(scenes.squat(scenes.clock(4, fps=8))), height=1.8)
        lw.write_motion(squat, "squat.npz")
        write_video(Path("walk.mp4"), zip((0, 0.1, 0.2), walk(crossing(3))[0], strict=True))
        for command in ("analyze squat.npz", "compare squat.npz squat.npz", "segment walk.mp4"):
            words = command.split()
            assert main([*words, "-o", str(folder / words[0])]) == 0
    for page in folder.glob("*/*.html"):
        page.write_bytes(page.read_bytes().partition(b"\n<script")[0])
