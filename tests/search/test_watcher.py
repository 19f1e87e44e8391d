import numpy as np
import pytest

import limbwise as lw
import scenes
from dances import dance, library_of
from limbwise.body import mannequin
from limbwise.search.queries import query_of
from scenes import clock


def watch(motion, library=None, options=None, **settings):
    """Each match, with the time of the frame that brought it."""
    watcher = lw.MovementWatcher(library, options, names=motion.names, **settings)
    reports = [
        (match, time)
        for positions, time in zip(motion.positions, motion.times, strict=True)
        for match in watcher.push(positions, time)
    ]
    return reports + [(match, motion.times[-1]) for match in watcher.finish()]


@pytest.mark.parametrize("fps", [10, 30, 120])
def test_built_in_movements_are_reported_soon_after_they_end(fps):
    reports = watch(mannequin.routine(fps))
    names = [match.name for match, _ in reports]
    assert set(names[:-2]) == {"walk"} and names[-2:] == ["squat", "squat"]
    assert all(0 <= time - match.end < 0.6 for match, time in reports)


@pytest.mark.parametrize("seed", range(4))
def test_a_stream_gives_the_very_match_that_search_does(seed):
    times = 1000 + np.cumsum(np.random.default_rng(seed).uniform(0.005, 0.09, 500))
    stream = dance(seed, times)
    stream.positions[[0, 100, 101, 330]] = stream.positions[150:200] = np.nan
    movement = dance(seed, 1015 + 1.3 * clock(2))
    movement = lw.Motion(movement.positions, lw.JOINTS, clock(2))
    movement = scenes.mirrored(movement) if seed % 2 else movement
    (expected,) = library_of(stream)._find([query_of(movement, even=True)], 1, True)
    reports = watch(stream, library_of(movement), lw.MatchOptions(max_distance=5))
    assert [match for match, _ in reports] == expected and expected[0].mirrored == seed % 2


def test_stillness_and_other_movement_are_not_reported():
    assert watch(mannequin.pose(clock(5), {})) == watch(dance(4, clock(8))) == []


def test_no_match_spans_an_absence():
    squat = scenes.squat()
    assert [match.name for match, _ in watch(squat, library_of(squat))] == ["0"]
    later = squat.times + 5 * (squat.times > 1.25)
    halves = watch(lw.Motion(squat.positions, lw.JOINTS, later), library_of(squat))
    assert all(match.end < 2 or match.start > 6 for match, _ in halves)


def test_bad_use_names_the_cause_and_spoils_nothing():
    watcher, pose = lw.MovementWatcher(), scenes.walk().positions[0]
    watcher.push(pose, 1)
    for call, cause in [
        (lambda: watcher.push(pose, 1), "after the last"),
        (lambda: watcher.push(pose, np.nan), "not a number"),
        (lambda: watcher.push(pose[:5], 2), "shape"),
        (lambda: lw.MovementWatcher(lw.Library()), "empty"),
        (lambda: lw.MovementWatcher(patience=-1), "patience"),
        (lambda: lw.MovementWatcher(parts="arms"), "cannot watch for 'jump'"),
    ]:
        with pytest.raises(lw.InputError, match=cause):
            call()
    assert watcher.push(pose, 2) == watcher.finish() == watcher.finish() == []
