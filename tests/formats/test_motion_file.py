import numpy as np
import pytest

import limbwise as lw
import scenes


def test_everything_survives_a_round_trip(tmp_path):
    keypoints = scenes.film(scenes.squat(scenes.clock(2, 29.97)))
    keypoints.xy[10:14, 4] = keypoints.xy[:, 12] = np.nan
    motion = lw.lift(keypoints)
    lw.write_motion(motion, tmp_path / "Motion.NPZ")
    back = lw.read_motion(tmp_path / "Motion.NPZ")
    for name in ("positions", "names", "times", "status", "margins", "link_spreads"):
        np.testing.assert_array_equal(getattr(back, name), getattr(motion, name))
    for name in ("rotation", "translation", "focal", "focal_spread", "moves"):
        np.testing.assert_array_equal(getattr(back.camera, name), getattr(motion.camera, name))
    assert [path.name for path in tmp_path.iterdir()] == ["Motion.NPZ"]


def version_one(**changes):
    """The arrays of format version 1, as docs/reference/results.md promises them."""
    return {
        "format": "limbwise-motion",
        "version": 1,
        "positions": [[[0.0, 1, 2]], [[np.nan] * 3]],
        "names": ["tail"],
        "times": [0.5, 0.75],
        "status": np.array([[1], [0]], np.uint8),
    } | changes


def test_version_one_opens(tmp_path):
    np.savez(tmp_path / "old.npz", **version_one())
    motion = lw.read_motion(tmp_path / "old.npz")
    assert motion.joint("tail")[0].tolist() == [0, 1, 2]
    assert (motion.status.tolist(), motion.duration, motion.camera) == ([[1], [0]], 0.25, None)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "newer Limbwise"),
        ({"format": "other"}, "not a Limbwise motion"),
        ({"times": [0.5]}, "shape"),
        ({"status": [[7], [0]]}, "status"),
        ({"names": np.array(["tail"], object)}, "pickle"),
        ({"camera_rotation": np.eye(3)}, "damaged"),
    ],
)
def test_foreign_content_is_refused(tmp_path, changes, cause):
    np.savez(tmp_path / "bad.npz", **version_one(**changes))
    with pytest.raises(lw.InputError, match=cause):
        lw.read_motion(tmp_path / "bad.npz")


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_file_is_refused_or_unharmed(tmp_path, seed):
    rng, motion, path = (
        np.random.default_rng(seed),
        scenes.squat(scenes.clock(0.1)),
        tmp_path / "m.npz",
    )
    lw.write_motion(motion, path)
    content = bytearray(path.read_bytes())
    content[rng.integers(len(content))] ^= 0xFF
    path.write_bytes(content[: rng.integers(len(content))] if seed % 3 == 0 else content)
    try:
        back = lw.read_motion(path)
    except lw.InputError:
        return
    np.testing.assert_array_equal(back.positions, motion.positions)


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "motion.npz"
    lw.write_motion(scenes.squat(), path)
    before = path.read_bytes()

    def full_disk(file, **arrays):
        file.write(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "savez", full_disk)
    with pytest.raises(OSError):
        lw.write_motion(scenes.walk(), path)
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
