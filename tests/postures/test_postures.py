import json

import numpy as np
import pytest

import limbwise as lw
import scenes
from limbwise import _core, reference
from limbwise.body import mannequin
from limbwise.cli import main
from limbwise.search.movements import prototypes


def held(seconds=2, **angles):
    return mannequin.pose(scenes.clock(seconds), angles)


def sitting():
    return held(
        hip_flexion=88, knee_flexion=88, hip_abduction=6, shoulder_flexion=15, elbow_flexion=70
    )


def lying(axes):
    upright = held(shoulder_abduction=12, knee_flexion=5)
    return lw.Motion(upright.positions @ axes, lw.JOINTS, upright.times)


def shares(motion):
    best = lw.posture_scores(motion).argmax(axis=1)
    return {name: np.mean(best == k) for k, name in enumerate(lw.POSTURES)}


def at(postures, time):
    return next(posture.name for posture in postures if posture.start <= time <= posture.end)


@pytest.mark.parametrize("fps", [12, 30, 120])
@pytest.mark.parametrize("lifted", [False, True])
def test_a_routine_is_cut_into_its_postures(fps, lifted):
    motion = mannequin.routine(fps)
    postures = lw.find_postures(lw.lift(scenes.film(motion, jitter=2)) if lifted else motion)
    names = [at(postures, time) for time in (0.1, 2.2, 4.4, 5.85, 8.35, 10.3)]
    assert names == ["standing", "walking", "standing", "squatting", "squatting", "standing"]
    assert [p.end for p in postures[:-1]] == [p.start for p in postures[1:]]
    assert (postures[0].start, postures[-1].end) == (0, motion.times[-1])
    assert all(0.3 < posture.score <= 1 for posture in postures)


@pytest.mark.parametrize(
    ("motion", "name"),
    [
        (sitting(), "sitting"),
        (lying([[1, 0, 0], [0, 0, -1], [0, 1, 0]]), "lying"),
        (lying([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]), "lying"),
        (held(left_hip_flexion=80), "other"),
        (held(0), "standing"),
    ],
)
def test_held_postures(motion, name):
    assert [posture.name for posture in lw.find_postures(motion)] == [name]


@pytest.mark.parametrize("period", [1.1, 2.5])
def test_a_walk_on_a_treadmill_is_walking_from_behind(period):
    walk = scenes.walk(scenes.clock(6), heading=180, period=period)
    on_the_spot = walk.positions - scenes.pelvis(walk)[:, None] * [1, 0, 1]
    motion = lw.lift(scenes.film(lw.Motion(on_the_spot, lw.JOINTS, walk.times), jitter=2))
    assert shares(motion)["walking"] > 0.8


def test_a_jog_with_short_steps_is_running():
    stride = dict(prototypes())["run"]
    positions = stride.body() - scenes.pelvis(stride)[:, None] * [1, 0, 1]
    # The prototype runs along a line, and its feet are drawn in along it.
    way = np.linalg.svd(positions[:, 10, ::2] - positions[:, 10, ::2].mean(axis=0))[2][0]
    positions[..., ::2] -= 0.6 * (positions[..., ::2] @ way)[..., None] * way
    assert shares(lw.Motion(positions, lw.JOINTS, stride.times))["running"] > 0.8


def test_place_heading_size_side_and_travel_do_not_matter():
    walk = scenes.walk(scenes.clock(4))
    scores = lw.posture_scores(walk)
    np.testing.assert_allclose(scores.sum(axis=1), 1)
    treadmill = walk.positions - scenes.pelvis(walk)[:, None] * [1, 0, 1]
    for other in (
        scenes.mirrored(walk),
        scenes.walk(walk.times, heading=200),
        lw.Motion(0.6 * treadmill + [5, 2, 1], lw.JOINTS, walk.times + 100),
    ):
        np.testing.assert_allclose(lw.posture_scores(other), scores, atol=1e-6)


@pytest.mark.parametrize("frames", [1, 2, 7, 40, 400])
def test_features_equal_the_reference(frames):
    rng = np.random.default_rng(frames)
    steps = np.where(rng.random(frames) < 0.01, 0.8, rng.uniform(0.005, 0.08, frames))
    motion = scenes.walk(np.cumsum(steps))
    motion.positions += rng.normal(0, 0.01, motion.positions.shape)
    motion.positions[rng.random((frames, 18)) < 0.02] = np.nan
    motion.positions[frames // 2 :, 4:6] = np.nan
    found = _core.postures.features(motion.times, motion.positions)
    assert np.isfinite(found).any()
    np.testing.assert_allclose(found, reference.posture_features(motion), atol=1e-6)


def test_no_posture_without_legs_but_one_without_arms():
    walk = scenes.walk(scenes.clock(6))
    walk.positions[:, 2:6] = np.nan
    walk.positions[60:120, 10] = np.nan
    postures = lw.find_postures(walk)
    assert [(p.name, round(p.start), round(p.end)) for p in postures] == [
        ("walking", 0, 2),
        ("walking", 4, 6),
    ]
    assert np.isnan(lw.posture_scores(walk)[60:120]).all()
    assert lw.find_postures(lw.Motion(walk.positions[:, :8], lw.JOINTS[:8], walk.times)) == []


def test_a_pause_in_the_recording_belongs_to_no_posture():
    still = held(2)
    times = still.times + 60 * (still.times > 1)
    postures = lw.find_postures(lw.Motion(still.positions, lw.JOINTS, times))
    assert [(round(p.start), round(p.end)) for p in postures] == [(0, 1), (61, 62)]


def test_the_shipped_rules_are_readable():
    assert any("knee is" in rule and "THEN sitting" in rule for rule in lw.posture_rules())


@pytest.fixture(scope="module")
def library():
    library = lw.Library()
    library.add_many({"walk": scenes.walk(), "squat": scenes.squat(), "$sit$": sitting()})
    return library


def test_each_frame_gets_the_library_pose_that_is_like_it(library):
    query = scenes.squat(scenes.clock(3, 25), heading=170, period=3)
    query.positions[5] = np.nan
    found = lw.best_poses(query, library)
    assert found.names[5] is None and np.isnan(found.errors[5])
    assert set(found.names[15:60]) == {"squat"} and np.nanmax(found.errors) < 4
    assert found.times[37] == pytest.approx(1.25, abs=0.1) and found.scores[37] > 0.9
    angles = lw.limb_angles(lw.Motion(found.positions, lw.JOINTS, query.times))
    np.testing.assert_allclose(np.abs(angles - lw.limb_angles(query)).mean(axis=1), found.errors)
    assert lw.best_poses(query, lw.Library()).names == [None] * len(query)


def test_the_best_stretches_of_a_posture(library):
    ((name, stretch),) = lw.best_stretches(library, "squatting")
    assert name == "squat" and stretch.start < 1.25 < stretch.end
    assert lw.best_stretches(library, "lying") == []
    with pytest.raises(lw.InputError, match="no posture 'flying'"):
        lw.best_stretches(library, "flying")


def test_retrieve(library, marker_video, tmp_path, capsys):
    stored = lw.Library(tmp_path / "library")
    stored.add_many({name: library.motion(name) for name in library.names})
    start, picture = ["retrieve", str(stored.path)], tmp_path / "poses.png"
    assert main([*start, "Sitting", "--json"]) == 0
    assert [entry["name"] for entry in json.loads(capsys.readouterr().out)] == ["$sit$"]
    video = [str(marker_video[0]), "--markers", "--json"]
    assert main([*start, *video, "--picture", str(picture)]) == 0
    frames = json.loads(capsys.readouterr().out)
    assert len(frames) == len(marker_video[1]) and frames[37]["name"] == "squat"
    assert picture.stat().st_size > 50_000
    assert main([*start, "sitting", "--picture", str(picture)]) == 1
