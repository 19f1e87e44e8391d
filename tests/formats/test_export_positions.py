"""Every format that holds positions, read back by other libraries and by Limbwise."""

from functools import cache

import numpy as np
import pytest

import limbwise as lw
import scenes
from export_readers import READERS, by_ezc3d, c3d_frames
from limbwise.body.interpolation import values_at

OWN = [".bvh", ".c3d", ".csv", ".trc"]
ODD_NAMES = ["", " ", "a b", "a\tb", "a\nb", "=1+1", "}", "End", "Hips", "Head_End", "x" * 300]
ODD_NAMES += ["Time", "LEFT KNEE", "genou_é", "膝", '"a", b', "\ud800", "LimbwiseStatus", "A_B"]


def with_points(motion, points):
    positions = np.concatenate([motion.positions, np.stack([*points.values()], axis=1)], axis=1)
    return lw.Motion(positions, [*motion.names, *points], motion.times)


def only(motion, names):
    return lw.Motion(np.stack([*map(motion.joint, names)], axis=1), names, motion.times)


def shaken(motion, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.01, motion.positions.shape)
    return lw.Motion(motion.positions + noise, motion.names, motion.times)


@cache
def cases():
    walk = scenes.walk(scenes.clock(1))
    keypoints = scenes.film(scenes.squat(scenes.clock(1.5)), jitter=2)
    keypoints.xy[10:14, 4] = keypoints.xy[:, 12] = np.nan
    gaps = shaken(walk).positions
    gaps[:3] = gaps[20:23] = gaps[5:12, 2] = gaps[8:15, 6] = gaps[-4:, 11] = np.nan
    gaps[4, 0, 1] = np.nan
    extras = {"racket": 2 * walk.joint("right_wrist") - walk.joint("right_elbow")}
    extras |= {"ball": walk.times[:, None] * [-9, 1, 4], "lost": np.full((len(walk), 3), np.nan)}
    leg = ["right_ankle", "right_hip", "right_knee"]
    return {
        "rigid": walk,
        "lifted": lw.lift(keypoints),
        "stretching": shaken(walk),
        "gaps": lw.Motion(gaps, lw.JOINTS, walk.times),
        "one frame": walk.between(0, 0),
        "29.97": scenes.walk(scenes.clock(1, 30000 / 1001)),
        "240": scenes.walk(scenes.clock(0.2, 240)),
        "late": scenes.walk(scenes.clock(1) + 12.5),
        "extras": with_points(walk, extras),
        "no body": only(with_points(walk, extras), ["racket", "ball"]),
        "one leg": only(walk, leg),
        "no legs": only(walk, lw.JOINTS[:6]),
        "ends": only(walk, ["head", "left_wrist", "right_toe"]),
        "in the air": lw.Motion(
            walk.positions[..., [1, 0, 2]] + [300, 20, 0], lw.JOINTS, walk.times
        ),
        "at the origin": lw.Motion(
            walk.positions - walk.positions[:, 14:15], lw.JOINTS, walk.times
        ),
        "one place": lw.Motion(0 * walk.positions + [0, 0, 1], lw.JOINTS, walk.times),
    }


def assert_positions(points, motion, shows_gaps=True):
    for name in motion.names:
        truth = motion.joint(name)
        known = ~np.isnan(truth).any(axis=1)
        found = points.get(name, truth * np.nan)
        assert np.linalg.norm(found - truth, axis=1)[known].max(initial=0) < 0.001, name
        assert not shows_gaps or np.isnan(found[~known]).all(), name


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("case", cases())
def test_other_libraries_read_the_positions_and_times(tmp_path, case, reader):
    motion, (suffix, read) = cases()[case], READERS[reader]
    lw.write_motion(motion, tmp_path / f"m{suffix}")
    times, points = read(tmp_path / f"m{suffix}")
    start = motion.times[0] if suffix == ".bvh" else 0
    np.testing.assert_allclose(times + start, motion.times, atol=2e-6)
    assert_positions(points, motion, shows_gaps=suffix != ".bvh")
    assert [path.name for path in tmp_path.iterdir()] == [f"m{suffix}"]


@pytest.mark.parametrize("suffix", OWN)
@pytest.mark.parametrize("case", cases())
def test_limbwise_reads_the_same_motion(tmp_path, case, suffix):
    motion = cases()[case]
    lw.write_motion(motion, tmp_path / f"m{suffix}")
    back = lw.read_motion(tmp_path / f"m{suffix}")
    assert sorted(back.names) == sorted(motion.names)
    start = motion.times[0] if suffix == ".bvh" else 0
    np.testing.assert_allclose(back.times + start, motion.times, atol=1e-6)
    assert_positions({name: back.joint(name) for name in back.names}, motion)
    status = np.where(motion.status > 0, 2, 0) if suffix == ".trc" else motion.status
    np.testing.assert_array_equal(back.status[:, [*map(back.names.index, motion.names)]], status)


@pytest.mark.parametrize("seed", range(12))
def test_any_joints_with_any_gaps(tmp_path, seed):
    rng = np.random.default_rng(seed)
    motion = shaken(cases()["extras"], seed)
    motion = only(motion, rng.permutation(motion.names)[: rng.integers(2, 21)].tolist())
    motion.positions[rng.random(motion.positions.shape[:2]) < rng.uniform(0, 0.6)] = np.nan
    for reader in ("bvh", "glb"):
        suffix, read = READERS[reader]
        lw.write_motion(motion, tmp_path / f"m{suffix}")
        assert_positions(read(tmp_path / f"m{suffix}")[1], motion, shows_gaps=reader == "glb")
    back = lw.read_motion(tmp_path / "m.bvh")
    assert_positions({name: back.joint(name) for name in back.names}, motion)


def uneven_walk():
    times = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.05, 40))
    motion = scenes.walk(times - times[0] + 2 * (np.arange(40) >= 30))
    motion.positions[10:14, 4] = np.nan
    return motion


@pytest.mark.parametrize("suffix", [".bvh", ".c3d"])
def test_uneven_steps_are_resampled_closely_and_gaps_stay(tmp_path, suffix):
    motion = uneven_walk()
    lw.write_motion(motion, tmp_path / f"m{suffix}")
    back = lw.read_motion(tmp_path / f"m{suffix}")
    assert np.ptp(np.diff(back.times)) < 1e-9 and abs(back.duration - motion.duration) < 1e-6
    expected = lw.Motion(
        values_at(motion.times, motion.positions, back.times), lw.JOINTS, back.times
    )
    assert_positions({name: back.joint(name) for name in back.names}, expected)
    assert np.isnan(back.between(motion.times[29] + 0.01, motion.times[30] - 0.01).positions).all()
    errors = np.linalg.norm(
        values_at(back.times, back.positions, motion.times) - motion.positions, axis=2
    )
    assert np.nanmax(errors) < 0.002 and np.nanquantile(errors, 0.99) < 0.001


@pytest.mark.parametrize("reader", ["trc", "csv", "glb"])
def test_uneven_steps_keep_their_times_where_they_can(tmp_path, reader):
    motion, (suffix, read) = uneven_walk(), READERS[reader]
    lw.write_motion(motion, tmp_path / f"m{suffix}")
    times, points = read(tmp_path / f"m{suffix}")
    in_pause = (times > motion.times[29] + 1e-5) & (times < motion.times[30] - 1e-5)
    assert in_pause.sum() == (2 if reader == "glb" else 0)
    assert np.isnan(points["left_knee"][in_pause]).all()
    np.testing.assert_allclose(times[~in_pause], motion.times, atol=1e-6)
    assert_positions({name: found[~in_pause] for name, found in points.items()}, motion)


@pytest.mark.parametrize("suffix", OWN)
def test_a_dropped_frame_moves_no_other(tmp_path, suffix):
    motion = scenes.walk(np.delete(scenes.clock(1, 100), 40))
    lw.write_motion(motion, tmp_path / f"m{suffix}")
    back = lw.read_motion(tmp_path / f"m{suffix}")
    filled = np.abs(back.times - 0.4) < 1e-6
    np.testing.assert_allclose(back.times[~filled], motion.times, atol=1e-9)
    np.testing.assert_allclose(back.positions[~filled], motion.positions, atol=0.001)
    assert (back.status[filled] == lw.Status.INFERRED).all()
    assert filled.any() == (suffix in (".bvh", ".c3d"))


def test_times_rounded_to_milliseconds_keep_their_rate(tmp_path):
    motion = shaken(scenes.walk(scenes.clock(10, 29.97).round(3)))
    motion.positions[100] += 0.1
    lw.write_motion(motion, tmp_path / "m.c3d")
    np.testing.assert_allclose(lw.read_motion(tmp_path / "m.c3d").times, motion.times, atol=0.001)


def test_a_lone_sighting_survives_resampling(tmp_path):
    motion = uneven_walk()
    motion.positions[np.arange(40) != 20, 5] = np.nan
    lw.write_motion(motion, tmp_path / "m.c3d")
    wrist = lw.read_motion(tmp_path / "m.c3d").joint("right_wrist")
    np.testing.assert_allclose(wrist[~np.isnan(wrist[:, 0])], motion.positions[20:21, 5], atol=1e-5)


@pytest.mark.parametrize("suffix", [*OWN, ".npz"])
def test_a_chosen_rate_and_seen_positions_only(tmp_path, suffix):
    motion = cases()["lifted"]
    lw.write_motion(motion, tmp_path / f"m{suffix}", rate=15, seen_only=True)
    back = lw.read_motion(tmp_path / f"m{suffix}")
    assert (motion.status == lw.Status.INFERRED).any()
    seen = np.where(motion.status[..., None] == lw.Status.SEEN, motion.positions, np.nan)
    np.testing.assert_allclose(back.times, motion.times[::2], atol=1e-6)
    np.testing.assert_allclose(back.positions, seen[::2], atol=0.001)


@pytest.mark.parametrize("reader", READERS)
def test_odd_names_break_nothing(tmp_path, reader):
    walk, (suffix, read) = scenes.walk(scenes.clock(0.1)), READERS[reader]
    motion = with_points(walk, {n: walk.joint("head") + i / 9 + 1 for i, n in enumerate(ODD_NAMES)})
    lw.write_motion(motion, tmp_path / f"m{suffix}")
    results = [read(tmp_path / f"m{suffix}")[1]]
    if suffix in OWN:
        back = lw.read_motion(tmp_path / f"m{suffix}")
        assert len(back.names) == len(motion.names)
        results.append({name: back.joint(name) for name in back.names})
    for points in results:
        assert_positions(points, walk)
        assert {"genou_é", "膝", "a_b", "A_B_4"} <= set(points)
        for name in ODD_NAMES:
            assert min(np.abs(p - motion.joint(name)).max() for p in points.values()) < 0.001


def test_c3d_marks_inferred_points_as_computed(tmp_path):
    motion = cases()["lifted"]
    lw.write_motion(motion, tmp_path / "m.c3d")
    assert set(motion.status.flat) == {0, 1, 2}
    np.testing.assert_array_equal(
        np.sign(c3d_frames(tmp_path / "m.c3d")[2][..., 3]) + 1, motion.status
    )


def test_c3d_past_65535_frames(tmp_path):
    times = np.arange(66_001) / 240 + 1000
    motion = lw.Motion(np.sin(times[:, None, None] * [1, 2, 3]), ["ball"], times)
    lw.write_motion(motion, tmp_path / "m.c3d")
    back = lw.read_motion(tmp_path / "m.c3d")
    np.testing.assert_allclose(back.times, times, atol=1e-9, rtol=0)
    assert_positions({"ball": back.joint("ball")}, motion)
    assert_positions(by_ezc3d(tmp_path / "m.c3d")[1], motion)
    assert_positions(READERS["c3d"][1](tmp_path / "m.c3d")[1], motion)


def test_c3d_past_255_points(tmp_path):
    positions = np.random.default_rng(0).random((2, 300, 3))
    motion = lw.Motion(positions, [f"m{i}" for i in range(300)], [0, 0.01])
    lw.write_motion(motion, tmp_path / "m.c3d")
    assert lw.read_motion(tmp_path / "m.c3d").names == motion.names
    assert_positions(by_ezc3d(tmp_path / "m.c3d")[1], motion)


@pytest.mark.parametrize("suffix", [".bvh", ".c3d", ".trc"])
def test_an_export_also_reads_as_any_other_file(tmp_path, suffix):
    motion = cases()["rigid"]
    lw.write_motion(motion, tmp_path / f"m{suffix}")
    back = lw.read_motion(tmp_path / f"m{suffix}", up="y")
    np.testing.assert_allclose(back.positions[:, :14], motion.positions[:, :14], atol=0.001)


@pytest.mark.parametrize("suffix", [".bvh", ".c3d", ".trc"])
def test_a_damaged_export_is_refused_or_read(tmp_path, suffix):
    path, rng, refused = tmp_path / f"m{suffix}", np.random.default_rng(0), 0
    lw.write_motion(cases()["extras"].between(0, 0.1), path)
    whole = path.read_bytes()
    for trial in range(60):
        content = bytearray(whole)
        content[rng.integers(len(content))] = rng.choice([*b"\0\xff\n\t 9-}"])
        path.write_bytes(content[: rng.integers(len(content))] if trial % 3 == 0 else content)
        try:
            assert 1 <= len(lw.read_motion(path)) <= 4
        except lw.InputError:
            refused += 1
    assert refused >= 15


@pytest.mark.parametrize(
    "name",
    [
        *("02_01.amc", "Qualisys.c3d", "cmu1_jumping_jacks.bvh", "cmu_daz_09_01.bvh"),
        *("fair1_dab.bvh", "opencap_markers.trc", "pose2sim_balancing.trc"),
    ],
)
def test_recorded_files_convert(tmp_path, shared, name):
    motion = lw.read_motion(shared / "formats" / name, fps=120)
    motion = motion.between(0, motion.times[:60][-1])
    for reader in ("bvh", "glb", "ezc3d", "trc"):
        suffix, read = READERS[reader]
        lw.write_motion(motion, tmp_path / f"m{suffix}")
        assert_positions(read(tmp_path / f"m{suffix}")[1], motion, shows_gaps=suffix != ".bvh")
