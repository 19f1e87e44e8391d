"""Animated glTF: our own exports, characters, and keys as other programs set them."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

import characters
import limbwise as lw
import scenes
from limbwise.formats.kinds import is_input

WALK = scenes.walk(scenes.clock(1))
LIMBS = lw.JOINTS[:12]


@pytest.mark.parametrize("suffix", ["glb", "gltf"])
def test_an_export_comes_back_as_it_was(tmp_path, suffix):
    status = np.full((len(WALK), 19), 2)
    status[3:6, 4], status[8:10, 9], status[:, 14] = 1, 0, 0
    points = np.hstack([WALK.positions, WALK.positions[:, 5:6] + 0.2])
    points[status == 0] = np.nan
    contacts = np.arange(4 * len(WALK)).reshape(-1, 4) % 3 == 0
    names = [*lw.JOINTS, "racket"]
    motion = lw.Motion(points, names, WALK.times + 5000, status=status, contacts=contacts)
    lw.write_motion(motion, path := tmp_path / f"a.{suffix}")
    back = lw.read_motion(path)
    assert (back.names, back.margins, is_input(path)) == (motion.names, None, True)
    assert_allclose(back.positions, points, atol=1e-5)
    assert_allclose(back.times, motion.times, atol=1e-6, rtol=0)
    assert_array_equal(back.status, status)
    assert_array_equal(back.contacts, contacts)


def test_a_lifted_motion_stays_one(tmp_path):
    lw.write_motion(lw.lift(scenes.film(WALK), height=1.8), path := tmp_path / "a.glb")
    back = lw.read_motion(path)
    assert back.margins is not None and back.lifted_height == 1.8


@pytest.mark.parametrize("style", ["mixamo", "unreal", "rigify"])
def test_a_character_is_read_as_it_plays(tmp_path, style):
    rig = characters.saved(tmp_path / "rig.glb", characters.rig(style, unit=0.01, seed=1))
    assert not is_input(rig)
    with pytest.raises(lw.InputError, match="no animation"):
        lw.read_motion(rig)
    lw.write_motion(WALK, path := tmp_path / "a.glb", onto=rig)
    motion, played = lw.read_motion(path), characters.Played(path)
    for joint in LIMBS:
        assert_allclose(motion.joint(joint), played.joint(joint), atol=1e-5)


def keyed(folder, *tracks, uri="keys%20a.bin"):
    """A .gltf and its .bin, with an animation of the outermost node for each track."""
    scene, binary = characters.rig(), b""
    scene |= {"accessors": [], "bufferViews": [], "animations": []}
    for name, what, how, times, values in tracks:
        for array in (np.float32(times)[:, None], values):
            kind = (
                {"componentType": 5126}
                if array.dtype == np.float32
                else {"componentType": 5122, "normalized": True}
            )
            shape = {
                "count": len(array),
                "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4"}[array.shape[1]],
            }
            scene["accessors"].append({"bufferView": len(scene["bufferViews"])} | kind | shape)
            view = {"buffer": 0, "byteOffset": len(binary), "byteLength": array.nbytes}
            scene["bufferViews"].append(view)
            binary += array.tobytes()
        count, target = len(scene["accessors"]), {"node": len(scene["nodes"]) - 1, "path": what}
        samplers = [{"input": count - 2, "output": count - 1, "interpolation": how}]
        channels = [{"sampler": 0, "target": target}]
        scene["animations"].append({"name": name, "samplers": samplers, "channels": channels})
    scene["buffers"] = [{"uri": uri, "byteLength": len(binary)}]
    (folder / "keys a.bin").write_bytes(binary)
    (path := folder / "a.gltf").write_text(json.dumps(scene))
    return path


TIMES, SHIFTS = [0, 1, 3], np.float32([[0, 0, 0], [1, 0, 0], [1, 0, 2]])
SLIDE = ("slide", "translation", "LINEAR", TIMES, SHIFTS)


@pytest.mark.parametrize("how", ["STEP", "LINEAR", "CUBICSPLINE"])
def test_sparse_keys_are_sampled(tmp_path, how):
    slopes, times = SHIFTS[::-1] * 0.3, np.arange(91) / 30
    values = np.stack([slopes, SHIFTS, slopes], 1).reshape(-1, 3) if how[0] == "C" else SHIFTS
    motion = lw.read_motion(keyed(tmp_path, ("slide", "translation", how, TIMES, values)))
    expected = {
        "STEP": SHIFTS[np.searchsorted(TIMES, times, "right") - 1],
        "LINEAR": np.column_stack([np.interp(times, TIMES, column) for column in SHIFTS.T]),
        "CUBICSPLINE": CubicHermiteSpline(TIMES, SHIFTS, slopes)(times),
    }[how]
    assert_allclose(motion.times, times)
    assert_allclose(motion.joint("left_hip") - motion.joint("left_hip")[0], expected, atol=1e-6)


def test_one_of_several_animations_with_whole_numbers_for_its_turns(tmp_path):
    rest = Rotation.from_quat(characters.rig()["nodes"][-1]["rotation"])
    turns = (Rotation.from_rotvec([[0, 0, 0], [0, 2, 0]]) * rest).as_quat() * [[32767], [-32767]]
    path = keyed(tmp_path, SLIDE, ("turn", "rotation", "LINEAR", [0, 1], turns.astype(np.int16)))
    with pytest.raises(lw.InputError, match=r"several animations \(slide, turn\)"):
        lw.read_motion(path)
    for choice in ("turn", "2"):
        hips = lw.read_motion(path, options=lw.ReadOptions(animation=choice)).joint("left_hip")
        assert_allclose(
            hips,
            Rotation.from_rotvec(np.outer(np.arange(31) / 15, [0, 1, 0])).apply(hips[0]),
            atol=1e-4,
        )


@pytest.mark.parametrize("uri", ["../keys a.bin", "/keys.bin", "file:keys.bin", "a.gltf"])
def test_only_a_bin_file_beside_it_is_opened(tmp_path, uri):
    with pytest.raises(lw.InputError, match=r"no \.bin file beside it"):
        lw.read_motion(keyed(tmp_path, SLIDE, uri=uri))


@pytest.mark.parametrize(
    ("times", "values", "cause"),
    [
        (TIMES[::-1], SHIFTS, "must increase"),
        (TIMES, SHIFTS[:2], "differ in number"),
        (TIMES, SHIFTS * np.float32("nan"), "no finite number"),
        ([0, 1, 1e9], SHIFTS, "minutes apart"),
    ],
)
def test_bad_keys_name_the_cause(tmp_path, times, values, cause):
    with pytest.raises(lw.InputError, match=cause):
        lw.read_motion(keyed(tmp_path, (*SLIDE[:3], times, values)))
