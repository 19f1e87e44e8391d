from dataclasses import astuple
from itertools import pairwise

import numpy as np
import pytest

import gesturing
import limbwise as lw

SCRIPT = ["squat", "left arm", "left arm", "bow", "right arm", "squat"]


def recording(script=SCRIPT, seed=0, rest=1.5, **manner):
    return gesturing.perform(script, np.random.default_rng(seed), rest=rest, **manner)


def names(events):
    return [event.name for event in events]


@pytest.fixture(scope="module")
def with_networks():
    return lw.GestureModel.train(*gesturing.examples(16, seed=0))


@pytest.fixture(scope="module", params=["kernels", "networks"])
def model(request, with_networks):
    return with_networks if request.param == "networks" else gesturing.trained()


@pytest.mark.parametrize("manner", [{}, {"rest": 0}, {"fps": 12}, {"fps": 120}])
def test_each_gesture_is_found_once_and_soon(model, manner, vector_level):
    motion, truth = recording(**manner)
    events = model.spot(motion)
    assert names(events) == SCRIPT
    assert all(a.end <= b.start for a, b in pairwise(events))
    for event, (_, start, end) in zip(events, truth, strict=True):
        assert (event.start, event.end) == pytest.approx((start, end), abs=0.4)
        assert event.end <= event.reported < end + 1 and 0.5 <= event.confidence <= 1


@pytest.mark.parametrize("seed", range(3))
def test_events_do_not_depend_on_pushes_or_threads(model, seed):
    motion, _ = recording(seed=seed, fps=60)
    motion.positions[300:390] = np.nan
    lw.set_threads(3)
    expected = model.spot(motion)
    lw.set_threads(1)
    spotter, events = model.spotter(), []
    cuts = np.sort(np.random.default_rng(seed).choice(len(motion) - 1, 200, replace=False)) + 1
    for times in np.split(motion.times, cuts):
        events += spotter.extend(motion.between(times[0], times[-1]))
    assert events + spotter.finish() == expected != []


def test_the_spotting_network_is_saved_and_changes_no_classification(with_networks, tmp_path):
    motion, _ = recording()
    with_networks.save(tmp_path / "model")
    assert lw.GestureModel.load(tmp_path / "model").spot(motion) == with_networks.spot(motion)
    options = lw.GestureOptions(spotting=False)
    plain = lw.GestureModel.train(*gesturing.examples(16, seed=0), options)
    plain.save(tmp_path / "plain")
    assert (tmp_path / "model").stat().st_size > (tmp_path / "plain").stat().st_size + 50_000
    clips, _ = gesturing.examples(1, seed=1)
    assert (plain.classify(clips).familiarity == with_networks.classify(clips).familiarity).all()
    assert plain.min_familiarity > gesturing.trained().min_familiarity


def test_a_stream_reports_when_it_says_and_can_start_again():
    motion, _ = recording()
    spotter = gesturing.trained().spotter()
    for _ in range(2):
        waits = [
            time - event.reported
            for pose, time in zip(motion.positions, motion.times, strict=True)
            for event in spotter.push(pose, time)
        ]
        assert len(waits) == len(SCRIPT) and 0 <= min(waits) <= max(waits) < 0.034
        with pytest.raises(lw.InputError, match="must rise"):
            spotter.push(motion.positions[0], 0)
        assert spotter.finish() == []


def test_a_trimmed_clip_gives_its_gesture():
    motions, labels = gesturing.examples(1, seed=1, rest=0)
    assert [names(gesturing.trained().spot(m)) for m in motions] == [[label] for label in labels]


def test_stillness_and_untaught_movements_give_nothing():
    motion, _ = recording(["kick", "bow", "kick"], rest=6)
    assert names(gesturing.trained().spot(motion)) == ["bow"]
    assert gesturing.trained().spot(motion, min_familiarity=1) == []
    assert gesturing.trained().spot(motion.between(0, 0)) == []
    assert (
        gesturing.trained().spot(lw.Motion(motion.positions * np.nan, lw.JOINTS, motion.times))
        == []
    )


def test_a_long_absence_and_a_late_clock_only_shift_the_events():
    motion, truth = recording()
    later = motion.times + 1.7e9 + 1e8 * (motion.times > truth[2][2] + 0.8)
    events = gesturing.trained().spot(lw.Motion(motion.positions, lw.JOINTS, later))
    assert names(events) == SCRIPT
    assert events[-1].start == pytest.approx(1.8e9 + truth[-1][1], abs=0.4)


def test_arrays_count_frames_unless_their_rate_is_given():
    motions, labels = gesturing.examples(2, seed=0, names=["bow", "squat"])
    motion, truth = recording(["squat", "bow"])
    for fps, unit in ((None, 30), (30, 1)):
        options = lw.GestureOptions(effort=0.3, fps=fps)
        model = lw.GestureModel.train([m.positions for m in motions], labels, options)
        events, spotter = model.spot(motion.positions), model.spotter()
        assert names(events) == ["squat", "bow"]
        assert astuple(events[1])[1:3] == pytest.approx(
            np.multiply(truth[1][1:], unit), abs=unit / 2
        )
        pushed = [event for pose in motion.positions for event in spotter.push(pose)]
        assert pushed + spotter.finish() == events


def test_bad_streams_are_refused():
    model = gesturing.trained()
    with pytest.raises(lw.InputError, match="15 joints"):
        model.spotter().push(np.ones((15, 3)), 0)
    with pytest.raises(lw.InputError, match="time"):
        model.spotter().push(np.ones((18, 3)))
    with pytest.raises(lw.InputError, match="time"):
        model.spotter().push(np.ones((18, 3)), np.nan)
    with pytest.raises(lw.InputError, match="min_confidence"):
        model.spotter(min_confidence=50)
