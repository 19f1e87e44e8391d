from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise

import numpy as np
import pytest

import limbwise as lw
import scenes
from dances import dance, library_of
from limbwise.body import mannequin
from scenes import clock


@pytest.mark.parametrize(("pace", "fps"), [(1, 30), (0.5, 24), (1.7, 120)])
def test_place_heading_size_and_rate_do_not_matter_and_pace_little(pace, fps):
    library = library_of(*(dance(seed, clock(20)) for seed in range(5)))
    times = clock(3 / pace, fps)
    turn = np.array([[0.6, 0, 0.8], [0, 1, 0], [-0.8, 0, 0.6]])
    moved = 0.7 * dance(3, 8 + pace * times).positions @ turn + [4, 0, -9]
    best, second = library.search(lw.Motion(moved, lw.JOINTS, 100 + times), k=2)
    assert (best.name, best.mirrored) == ("3", False)
    assert (best.start, best.end) == pytest.approx((8, 11), abs=0.15)
    assert best.distance < (1 if pace == 1 else 7) and second.distance > 2 * best.distance


def test_a_movement_never_shrinks_to_a_pose():
    query = scenes.squat(clock(12))
    library = library_of(query.between(0.5, 0.5), query.between(0, 2), scenes.squat(clock(5)))
    matches = library.search(query, 99)
    assert {match.name for match in matches} == {"2"}
    assert all(match.end - match.start >= 12 / 4 - 1e-9 for match in matches)


def test_the_other_side_matches_unless_refused():
    motion = dance(1, clock(10))
    query, library = scenes.mirrored(motion.between(4, 6)), library_of(motion)
    best = library.search(query, 1)[0]
    assert best.mirrored and best.distance < 1 and best.start == pytest.approx(4)
    assert library.search(query, 1, mirror=False)[0].distance > 8


def test_matches_are_ordered_and_never_overlap():
    matches = library_of(scenes.walk(clock(20))).search(scenes.walk(clock(1.1)), k=1000)
    assert [m.distance for m in matches] == sorted(m.distance for m in matches)
    assert sum(m.distance < 3 for m in matches) >= 9
    assert all(a.end < b.start or b.end < a.start for a, b in combinations(matches, 2))


def test_limbs_that_the_query_lacks_are_not_compared():
    motion = dance(2, clock(10))
    legs = [name for name in lw.JOINTS if "elbow" not in name and "wrist" not in name]
    part = motion.between(3, 5)
    query = lw.Motion(np.stack([part.joint(name) for name in legs], 1), legs, part.times)
    best = library_of(dance(1, clock(10)), motion).search(query, 1)[0]
    assert best.name == "1" and best.distance < 1


def test_empty_and_motionless_stretches_are_no_false_best_match():
    holed, still = dance(1, clock(20)), mannequin.pose(clock(5), {})
    holed.positions[150:450] = np.nan
    collapsed = lw.Motion(np.r_[np.zeros((60, 18, 3)), still.positions[:1]], lw.JOINTS, clock(2))
    matches = library_of(holed, still, collapsed, dance(2, clock(8))).search(
        dance(2, 3 + clock(2)), 99
    )
    assert matches[0].name == "3"
    assert all(np.isfinite(m.distance) for m in matches)
    assert all(m.end < 5 or m.start >= 15 for m in matches if m.name == "0")
    assert library_of(holed, still).search(still.between(0, 1), 1)[0].distance < 0.1


def test_results_do_not_depend_on_threads_or_on_adding_meanwhile():
    library, query = library_of(dance(0, clock(1500, 15))), dance(0, 900 + clock(2))
    lw.set_threads(1)
    expected = library.search(query)
    lw.set_threads(3)
    assert library.search(query) == expected
    with ThreadPoolExecutor(3) as pool:
        adding = [pool.submit(library.add, scenes.walk(), f"walk {i}") for i in range(20)]
        assert all(
            found == expected[:1] for found in pool.map(library.search, [query] * 9, [1] * 9)
        )
    assert [job.result() for job in adding] and len(library.names) == 21


def test_bad_use_names_the_cause():
    library, motion = library_of(scenes.walk()), scenes.walk()
    nobody = lw.Motion(motion.positions * np.nan, lw.JOINTS, motion.times)
    for call, cause in [
        (lambda: library.add(motion, "0"), "already has"),
        (lambda: library.add(nobody, "x"), "both shoulders and both hips"),
        (lambda: library.search(nobody), "both shoulders and both hips"),
        (lambda: library.search(motion, k=0), "k must be"),
        (lambda: library.search(motion.positions), "expected a Motion"),
        (lambda: library.search(motion, parts="tail"), "no body part 'tail'; there are left_arm"),
        (lambda: library.search(motion, parts=["travel"]), "a limb or the trunk"),
        (lambda: library.search(lw.prototypes()[0][1], parts="arms"), "none of the parts"),
        (lambda: library.search(motion, max_distance=np.nan), "max_distance must be"),
        (lambda: library.search(motion, tags=[3]), "a tag must be text"),
        (lambda: library.search_many(motion), "a list of queries"),
        (lambda: library.search_many([motion, nobody]), "query 2: no frame"),
        (lambda: library.nearest_poses(motion, 10**8), "k must be"),
        (lambda: library.search(scenes.walk(clock(601, 5))), "10 minutes"),
    ]:
        with pytest.raises(lw.InputError, match=cause):
            call()
    assert library.names == ["0"]
    assert lw.Library().search(motion) == []


def test_built_in_movements_are_found_in_order():
    movements = lw.find_movements(mannequin.routine())
    assert [m.nearest.name for m in movements if m.matched] == ["walk", "squat", "squat"]
    assert all(a.end <= b.start for a, b in pairwise(movements))


def test_each_prototype_is_recognised_as_itself():
    names = {name for name, _ in lw.prototypes()}
    assert {"walk", "run", "sit down", "stand up", "squat", "lunge", "jump"} <= names
    for name, motion in lw.prototypes():
        assert [m.nearest.name for m in lw.find_movements(motion) if m.matched] == [name]


@pytest.mark.parametrize(
    "motion", [dance(4, clock(8)), mannequin.pose(clock(5), {}), scenes.walk(clock(0))]
)
def test_other_movement_is_unmatched(motion):
    assert [m.matched for m in lw.find_movements(motion)] == [False]


def test_a_users_library_is_searched_a_window_at_a_time():
    first, second = dance(1, 5 + clock(4)), scenes.squat(clock(4))
    motion = lw.Motion(np.r_[first.positions, second.positions[1:]], lw.JOINTS, clock(8))
    movements = lw.find_movements(motion, library_of(dance(1, clock(20)), scenes.walk()))
    assert [m.matched for m in movements] == [True, False]
    assert movements[0].nearest.name == "0" and movements[0].end == pytest.approx(4, abs=1)


def test_a_joined_match_describes_its_whole_stretch():
    motion, library = dance(1, 5 + clock(8)), library_of(dance(1, clock(20)))
    (whole,) = lw.find_movements(motion, library)
    assert (whole.nearest.start, whole.nearest.end) == pytest.approx((5, 13), abs=0.1)
    motion.positions[120:, 4] += [0, 0.1, 0]
    (whole,) = lw.find_movements(motion, library)
    (worse,) = lw.find_movements(motion.between(9, 13), library)
    assert whole.nearest.distance == pytest.approx(worse.nearest.distance / 2**0.5, rel=0.15)


def test_windows_join_only_where_the_library_carries_on():
    late, early = dance(1, 12 + clock(4)), dance(1, 2 + clock(4))
    motion = lw.Motion(np.r_[late.positions, early.positions[1:]], lw.JOINTS, clock(8))
    options = lw.MatchOptions(max_distance=90)
    first, *_, last = lw.find_movements(motion, library_of(dance(1, clock(20))), options)
    assert (first.nearest.start, last.nearest.end) == pytest.approx((12, 6), abs=0.1)


def test_each_frame_gets_its_nearest_poses():
    library = library_of(dance(1, clock(10)), dance(2, 50 + clock(10)))
    query = dance(2, 53 + clock(1, 15))
    query.positions[4] = np.nan
    found = library.nearest_poses(query, k=3)
    seen = np.arange(len(query)) != 4
    assert (found.clips[seen, 0] == 1).all() and (found.clips[4] == -1).all()
    assert found.times[seen, 0] == pytest.approx(query.times[seen])
    assert (np.diff(found.distances[seen]) >= 0).all() and np.isnan(found.distances[4]).all()
    assert np.array_equal(library.motion("1").positions, dance(2, 50 + clock(10)).positions)


def test_a_body_part_is_found_whatever_the_rest_does():
    arms, legs = dance(1, clock(10)), dance(2, clock(10))
    mixed = lw.Motion(
        np.c_["1", arms.positions[:, :6], legs.positions[:, 6:]], lw.JOINTS, clock(10)
    )
    library, query = library_of(arms, legs, dance(3, clock(10))), mixed.between(4, 6)
    for parts, name in [("arms", "0"), (["left_arm"], "0"), ("legs", "1"), ("right_leg", "1")]:
        best = library.search(query, 1, parts=parts)[0]
        assert (best.name, round(best.start)) == (name, 4) and best.distance < 1
    assert library.search(query, 1)[0].distance > 5
    other_side = library.search(scenes.mirrored(query), 1, parts="right_arm")[0]
    assert other_side.name == "0" and other_side.mirrored and other_side.distance < 1


def swinging(times, **peaks):
    """Each angle goes from its first value to its second and back."""
    rise = np.sin(np.pi * times / times[-1]) ** 2
    return mannequin.pose(times, {name: a + (b - a) * rise for name, (a, b) in peaks.items()})


def test_a_movement_of_the_legs_is_found_however_the_arms_are_held():
    def lift(knee, elbows):
        arms = {f"{side}_elbow_flexion": (elbows, elbows) for side in ("left", "right")}
        return swinging(clock(2), left_hip_flexion=(0, 70), left_knee_flexion=(0, knee), **arms)

    matches = library_of(lift(30, 0), lift(90, 50)).search(lift(90, 0))
    assert [match.name for match in matches] == ["1", "0"]


def test_a_gesture_is_found_however_the_person_stands():
    def wave(elbow, stance):
        legs = {f"{side}_hip_abduction": (stance, stance) for side in ("left", "right")}
        arm = {"right_shoulder_flexion": (0, 80), "right_elbow_flexion": (0, elbow)}
        return swinging(clock(2), **arm, **legs)

    matches = library_of(wave(50, 0), wave(90, 18)).search(wave(90, 0))
    assert [match.name for match in matches] == ["1", "0"]


def test_a_single_pose_finds_separate_moments():
    motion = dance(1, clock(30))
    matches = library_of(dance(2, clock(30)), motion).search(motion.between(7, 7), k=20)
    assert (matches[0].name, matches[0].start, matches[0].end) == ("1", 7, 7)
    assert all(a.name != b.name or abs(a.end - b.end) > 0.5 for a, b in combinations(matches, 2))


def test_tags_and_exclusions_search_as_a_library_without_the_rest():
    motions = [dance(seed, clock(6)) for seed in range(6)]
    library, query = library_of(*motions), dance(0, clock(1))
    for name in "1235":
        library.tag(name, "lab")
    for name in "0234":
        library.tag(name, "left")
    library.remove("5")
    for filters, names in [
        ({"tags": "lab"}, "123"),
        ({"tags": ["lab", "left"]}, "23"),
        ({"tags": "left", "exclude": ["0", "3", "absent"]}, "24"),
        ({"tags": "unused"}, ""),
    ]:
        part = lw.Library()
        part.add_many({name: motions[int(name)] for name in names})
        assert library.search(query, 99, **filters) == part.search(query, 99)
        poses = library.nearest_poses(query, 2, **filters)
        np.testing.assert_array_equal(poses.distances, part.nearest_poses(query, 2).distances)


def test_many_queries_give_what_each_gives_alone():
    library = library_of(*(dance(seed, clock(200, 15)) for seed in range(2)))
    source = dance(7, clock(160, 15))
    queries = [source.between(start, start + start % 5) for start in range(150)]
    assert library.search_many(queries, 3) == [library.search(query, 3) for query in queries]
    assert library.search_many([]) == []


def test_a_greatest_distance_only_cuts_the_list_short():
    library, query = library_of(dance(1, clock(60))), dance(2, clock(1))
    matches = library.search(query, 20)
    assert library.search(query, 20, max_distance=matches[6].distance) == matches[:7]


def test_a_file_can_be_the_query(tmp_path):
    library, query = library_of(dance(1, clock(9))), dance(1, 3 + clock(2))
    lw.write_motion(query, tmp_path / "query.npz")
    assert library.search(tmp_path / "query.npz") == library.search(query)


def test_a_library_in_memory_answers_anew_after_each_change():
    first, second = (dance(seed, scenes.clock(4)) for seed in range(2))
    library = library_of(first)

    def nearest():
        clip = library.nearest_poses(second.between(2, 2)).clips.item()
        return library.search(second, 1)[0].name, library.names[clip]

    assert nearest() == nearest() == ("0", "0")
    library.add(second, "1")
    assert nearest() == nearest() == ("1", "1")
    library.remove("1")
    assert nearest() == nearest() == ("0", "0")
