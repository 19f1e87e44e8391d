"""Writes the small models and the library that the tests keep, into a new folder.

The kept files stand for what users stored with a release, so they are never replaced. Run this
when a format gets a new version, and keep the new file beside the old.
"""

import sys
from pathlib import Path

import limbwise as lw

sys.path += [str(Path(__file__).parents[1] / name) for name in ("helpers", "postures")]
from test_form import squats

import gesturing
import scenes
from dances import dance
from fuzzy_tasks import rings

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    classifier = lw.DRFNNClassifier(6, memory=150).fit(*rings(400))
    classifier.save(folder / "fuzzy-1.npz", with_memory=True)
    lw.FormModel.train([squats(seed) for seed in range(1, 5)]).save(folder / "form-1.npz")
    options = lw.GestureOptions(without=["ensemble"])
    gestures = lw.GestureModel.train(*gesturing.examples(4, seed=0), options)
    gestures.save(folder / "gestures-version-2.model")
    with lw.Library(folder / "library-1") as library:
        library.add(dance(0, scenes.clock(1, fps=15)), "removed")
        library.add(scenes.walk(5 + scenes.clock(1, fps=15)), "walk", tags=["gait", "lab"])
        library.add(dance(1, scenes.clock(1, fps=15)), "dance é")
        library.remove("removed")
