"""Untaught look-alikes, and a depth camera's faults."""

import csv

import numpy as np
import pytest

import gesturing
import limbwise as lw

TAUGHT = ["squat", "right arm", "hurdle step"]


@pytest.fixture(scope="module", params=[5, 22], ids=["kernels", "networks"])
def therapist(request):
    return lw.GestureModel.train(*gesturing.examples(request.param, seed=0, names=TAUGHT))


def test_look_alikes_of_the_taught_exercises_are_unknown(therapist):
    motions, labels = gesturing.examples(6, seed=1, names=TAUGHT)
    found = therapist.classify(motions)
    assert list(found.labels) == list(labels) and found.known.all()
    others, _ = gesturing.examples(6, seed=2, names=["leg raise", "forward arm", "bow"])
    assert not therapist.classify(others).known.any()


def test_no_hurdle_step_is_spotted_in_leg_raises(therapist):
    script = ["leg raise"] * 4 + ["hurdle step"] * 2 + ["leg raise"] * 4
    motion, truth = gesturing.perform(script, np.random.default_rng(0), rest=0.1)
    events = therapist.spot(motion)
    assert [event.name for event in events] == ["hurdle step"] * 2
    assert events[0].start == pytest.approx(truth[4][1], abs=0.4)


def test_captured_leg_raises_are_no_hurdle_steps(shared):
    with open(shared / "mocap" / "index.tsv", newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["split"] == "train"]

    def takes(label):
        whole = [row for row in rows if row["label"] == label and row["repetitions"] == "10"]
        return [np.load(shared / "mocap" / row["file"]) for row in whole]

    names = ["deep_squat", "shoulder_abduction", "hurdle_step"]
    clips = [clip for name in names for clip in np.array_split(takes(name)[1], 10)[:5]]
    model = lw.GestureModel.train(clips, np.repeat(names, 5))
    assert sum(len(model.spot(take)) for take in takes("active_straight_leg_raise")) <= 1
    steps = [event.name for take in takes("hurdle_step")[2:] for event in model.spot(take)]
    assert steps.count("hurdle_step") >= 8 * len(takes("hurdle_step")[2:])


def with_dropouts(motion, rng, filler):
    positions = motion.positions + np.array([0, 0, 3])
    positions[rng.random(positions.shape[:2]) < 0.05] = filler
    positions[rng.random(len(positions)) < 0.15] = positions[:3] = filler
    return lw.Motion(positions, motion.names, motion.times)


def test_zeros_for_lost_joints_and_frames_are_gaps():
    motions, labels = gesturing.examples(2, seed=3)
    recording, _ = gesturing.perform(labels[::2], np.random.default_rng(0))
    found = []
    for filler in (0, np.nan):
        rng = np.random.default_rng(0)
        model = lw.GestureModel.train([with_dropouts(m, rng, filler) for m in motions], labels)
        familiarity = model.classify([with_dropouts(m, rng, filler) for m in motions]).familiarity
        found.append((familiarity.tolist(), model.spot(with_dropouts(recording, rng, filler))))
    assert found[0] == found[1] and [event.name for event in found[0][1]] == list(labels[::2])


def test_the_joint_that_clips_are_centred_on_is_no_gap():
    motions, labels = gesturing.examples(2, seed=3)
    centred = [motion.positions - motion.positions[:, 14:15] for motion in motions]
    assert 14 in lw.GestureModel.train(centred, labels)._core.sources


def test_look_alikes_are_told_apart_through_jitter_and_jumping_limbs():
    rng, names = np.random.default_rng(0), [*TAUGHT, "leg raise", "forward arm", "kick"]

    def filmed(each, seed):
        motions, labels = gesturing.examples(each, seed, names, fps=15)
        clips = [m.positions + rng.normal(0, 0.025, m.positions.shape) for m in motions]
        for clip in clips:
            for first in rng.integers(len(clip), size=4):
                clip[first : first + 3, rng.choice([2, 3, 4, 5, 8, 9, 10, 11])] += rng.normal(
                    0, 0.2, 3
                )
        return [clip[rng.random(len(clip)) > 0.15] for clip in clips], labels

    assert lw.GestureClassifier(0).fit(*filmed(3, seed=0)).score(*filmed(10, seed=1)) >= 0.95


def test_networks_are_trained_only_where_they_add_something():
    def steps(**options):
        reports, options = [], lw.GestureOptions(**options)
        lw.GestureModel.train(*known, options, progress=lambda *report: reports.append(report))
        return reports[-1][1]

    known = gesturing.examples(5, seed=0)
    assert steps() == steps(effort=4, without="networks") == 2
    assert steps(effort=0.05, without="kernels") > 2 and steps(effort=0.05, without="prelu") > 2
    known = gesturing.examples(16, seed=0)
    assert steps() > 100
