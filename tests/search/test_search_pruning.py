"""Pruning never changes the answer: the core against brute force, to the last bit."""

import numpy as np
import pytest

import limbwise as lw
import scenes
from dances import dance, library_of
from limbwise import reference
from limbwise.body import mannequin
from limbwise.reference.dtw import UNIT, weights_of
from scenes import clock

# The descriptor's parts that each choice compares.
CHOICES = {None: range(10), "legs": [4, 5, 6, 7], "left_arm": [0, 2], "upper_body": [0, 1, 2, 3, 8]}


def clip_of(rng, seconds):
    """Kinds that strain pruning: near misses, exact ties, stillness, and wide boxes."""
    times, kind = clock(seconds, 15), rng.integers(5)
    if kind == 0:
        return scenes.walk(times, period=16 / 15)
    if kind == 1:
        return mannequin.pose(times, {})
    motion = dance(rng.integers(3), rng.uniform(0, 3) + times * rng.uniform(0.5, 2))
    noise = rng.normal(0, [0.002, 0.02, 0.3][kind - 2], motion.positions.shape)
    return lw.Motion(motion.positions + noise, lw.JOINTS, times)


def rows_of(query, parts):
    rows = reference.search_steps(query)
    compared = np.isin(range(10), [part for part in parts if part < 9 or len(query) > 1])
    feet, elbows = compared[6:8] & compared[9], compared[0:2] & compared[2:4]
    return np.where(np.r_[compared.repeat(3), feet, elbows], rows, np.nan)


def mirror_image(rows):
    parts = rows[:, :30].reshape(-1, 10, 3)[:, [1, 0, 3, 2, 5, 4, 7, 6, 8, 9]] * [-1, 1, 1]
    return np.c_[parts.reshape(-1, 30), rows[:, [31, 30, 33, 32]]]


def degrees(cost, rows):
    directions = weights_of(rows)[0][:27:3].sum()
    return np.degrees(np.sqrt(cost / len(rows) / directions) / UNIT)


def assert_as_brute_force(clips, query, k, mirror=True, choice=None):
    sides = [rows_of(query, CHOICES[choice])]
    if mirror:
        sides.append(mirror_image(sides[0]))
    expected = reference.best_matches(sides, [reference.search_steps(clip) for clip in clips], k)
    library = library_of(*clips)
    for level in lw.vector_levels():
        lw.set_vector_level(level)
        found = library.search(query, k, mirror=mirror, parts=choice)
        places = [(int(m.name), round(15 * m.start), round(15 * m.end)) for m in found]
        assert places == [match[1:] for match in expected]
        distances = [degrees(cost, sides[0]) for cost, *_ in expected]
        assert [m.distance for m in found] == pytest.approx(distances, rel=1e-12)
        # A limit right at the last match prunes the hardest, from the very first step.
        limit = found[-1].distance
        assert library.search(query, k, mirror=mirror, parts=choice, max_distance=limit) == found


@pytest.mark.parametrize("seed", range(40))
def test_random_libraries(seed):
    rng = np.random.default_rng(seed)
    lw.set_threads(1 + seed % 3)
    clips = [clip_of(rng, seconds) for seconds in [*rng.uniform(0, 20, 6), 0, rng.uniform(0, 400)]]
    query = clip_of(rng, rng.choice([0, 0.07, 0.2, 0.27, 0.5, 1, 2, 4.4]))
    choice = list(CHOICES)[max(seed % 6 - 2, 0)]
    assert_as_brute_force(clips, query, int(rng.choice([1, 2, 5, 20, 500])), seed % 2, choice)


@pytest.mark.parametrize("seed", range(8))
def test_many_short_clips(seed):
    rng = np.random.default_rng(seed)
    clips = [clip_of(rng, seconds) for seconds in rng.uniform(0.3, 1.7, 90)]
    query = clip_of(rng, rng.choice([0.5, 1, 2]))
    assert_as_brute_force(clips, query, int(rng.choice([1, 3, 10, 40])))


def test_no_match_crosses_into_the_next_clip_while_the_query_stands():
    times = clock(3, 15)
    raised = 170 * (abs(times - 1.5) > 0.25)
    query = mannequin.pose(times, {"left_shoulder_flexion": raised, "right_hip_flexion": raised})
    first, last = query.between(0, 1.4), query.between(1.6, 3)
    assert_as_brute_force([first, lw.Motion(last.positions, lw.JOINTS, first.times)], query, 99)


@pytest.mark.parametrize("end", range(2044, 2116, 7))
def test_a_match_at_twice_the_pace_across_two_windows(end):
    clip = dance(1, clock(145, 15))
    query = lw.Motion(clip.positions[end - 60 : end + 1 : 2], lw.JOINTS, clock(2, 15))
    assert_as_brute_force([clip], query, 2)


@pytest.mark.parametrize("seed", range(5))
def test_a_query_so_jerky_that_its_boxes_rule_out_nothing(seed):
    frames = np.random.default_rng(seed).permutation(90)[: 9 + 5 * seed]
    query = lw.Motion(
        dance(1, clock(6, 15)).positions[frames], lw.JOINTS, np.arange(len(frames)) / 15
    )
    assert_as_brute_force([dance(other, clock(150, 15)) for other in range(3)], query, 1 + seed)


def test_a_long_query():
    assert_as_brute_force([dance(1, clock(1200, 15))], dance(1, 1080 + clock(40, 15)), 1, False)


@pytest.mark.parametrize("seed", range(4))
def test_nearest_poses(seed, vector_level):
    rng = np.random.default_rng(seed)
    clips = [clip_of(rng, seconds) for seconds in rng.uniform(0, 150, 5)]
    motion, k = clip_of(rng, 10), int(rng.integers(1, 12))
    motion.positions[::3, 4] = np.nan  # These frames lack a forearm.
    found = library_of(*clips).nearest_poses(motion, k)
    steps = [reference.search_steps(clip) for clip in clips]
    places = np.array([(clip, i) for clip, own in enumerate(steps) for i in range(len(own))])
    steps = np.concatenate(steps)
    for frame in range(0, len(motion), 7):
        pose = motion.between(*motion.times[[frame, frame]])
        rows = rows_of(pose, [part for part in range(9) if part != 2 or frame % 3])
        costs = np.nan_to_num(np.square(steps - rows)) @ weights_of(rows)[0]
        best = np.argsort(costs, kind="stable")[:k]
        assert np.array_equal(found.clips[frame], places[best, 0])
        assert found.times[frame] == pytest.approx(places[best, 1] / 15)
        assert found.distances[frame] == pytest.approx(degrees(costs[best], rows), rel=1e-12)


def test_bytes_keep_distances_to_a_fraction_of_a_degree():
    for angle in (1, 5, 20):
        lifted = mannequin.pose(clock(0), {"left_shoulder_flexion": 30 + angle})
        library = library_of(mannequin.pose(clock(0), {"left_shoulder_flexion": 30}))
        (match,) = library.search(lifted, parts="left_arm", mirror=False)
        # Each of the three coordinates of either direction is rounded by at most half a unit.
        assert match.distance == pytest.approx(angle, abs=np.degrees(3**0.5 / UNIT))
