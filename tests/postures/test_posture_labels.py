import sys
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw

sys.path.append(str(Path(__file__).parents[2] / "training"))

from captures import RATE
from generator.performer import exercise_script, perform
from posture_labels import label_exercise

GAITS = {"walking", "running", "jumping"}
POSTURE_OF = {
    "squat": "squatting",
    "knee extension": "sitting",
    "heel slide": "lying",
    "plank": "other",
    "pull-up": "other",
    "cycling": "other",
}


@pytest.mark.parametrize(("exercise", "posture"), POSTURE_OF.items())
def test_labels_and_the_shipped_network_agree_with_the_exercise(exercise, posture):
    rng = np.random.default_rng(19)
    labels, found = [], []
    for take in perform(rng, [exercise_script(rng, exercise) for _ in range(4)]):
        positions = take.positions.astype(float)
        motion = lw.Motion(positions, lw.JOINTS, np.arange(len(positions)) / RATE)
        labels += label_exercise(exercise, positions).tolist()
        found += [lw.POSTURES[k] for k in lw.posture_scores(motion).argmax(axis=1)]
    own = np.array(labels) == posture
    assert own.mean() > 0.25 and np.mean(np.array(found)[own] == posture) > 0.8
    assert GAITS.isdisjoint(labels) and GAITS.isdisjoint(found)
