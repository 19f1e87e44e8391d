"""The folder for OpenSim's own tools. benchmarks/export_in_opensim.py runs them on it."""

from xml.etree import ElementTree

import numpy as np
import pytest

import limbwise as lw
import scenes
from export_readers import trc_by_pandas
from limbwise.body import mannequin
from limbwise.cli import main

FILES = {"ik.xml", "markers.trc", "markers.xml", "scale.xml"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "m.opensim"


def named(path, kind):
    return {element.get("name"): element for element in ElementTree.parse(path).iter(kind)}


def numbers(element, tag):
    return np.array(element.findtext(f".//{tag}").split(), float)


@pytest.mark.parametrize("absent", [[], [*range(6), *range(14, 18)], [8, 9, 10, 11, 12, 13]])
def test_the_files_name_only_markers_that_are_there(folder, absent):
    motion = scenes.walk()
    motion.positions[:, absent] = motion.positions[:3] = motion.positions[5:9, 4] = np.nan
    motion.positions[20:30, :14] = np.nan
    lw.write_motion(motion, folder)
    assert {path.name for path in folder.glob("[!.]*")} == FILES
    times, points = trc_by_pandas(folder / "markers.trc")
    markers = named(folder / "markers.xml", "Marker")
    assert markers.keys() == named(folder / "ik.xml", "IKMarkerTask").keys() <= points.keys()
    assert {joint for at, joint in enumerate(lw.JOINTS[:14]) if at not in absent} <= markers.keys()
    span = numbers(ElementTree.parse(folder / "ik.xml"), "time_range")
    np.testing.assert_array_equal(span, times[[0, -1]])
    np.testing.assert_allclose(times, np.delete(motion.times, np.r_[:3, 20:30]), atol=1e-7)

    frame = times.tolist().index(numbers(ElementTree.parse(folder / "scale.xml"), "time_range")[0])
    for measurement in named(folder / "scale.xml", "Measurement").values():
        ends = [end for pair in measurement.iter("markers") for end in pair.text.split()]
        assert ends and all(
            end in markers and np.isfinite(points[end][frame]).all() for end in ends
        )


def test_the_model_is_scaled_in_a_frame_with_usual_lengths(folder):
    motion = scenes.walk()
    motion.positions[:4] *= 1.2
    lw.write_motion(motion, folder)
    assert numbers(ElementTree.parse(folder / "scale.xml"), "time_range")[0] > motion.times[3]


def test_only_the_markers_for_opensim_are_turned_to_face_x(folder):
    motion = mannequin.pose(scenes.clock(0.2), {"heading": 140})
    lw.write_motion(motion, folder)
    points = trc_by_pandas(folder / "markers.trc")[1]
    np.testing.assert_allclose(points["right_hip"][0], [0, 0.91, 0.09], atol=1e-4)
    for marker, start in (("left_thigh", "left_hip"), ("right_upper_arm", "right_shoulder")):
        np.testing.assert_allclose(
            points[f"{marker}_front"] - points[start], [[0.156, 0, 0]] * len(motion), atol=0.002
        )
    back = lw.read_motion(folder / "markers.trc")
    np.testing.assert_allclose(lw.limb_angles(back), lw.limb_angles(motion), atol=0.02)
    lw.write_motion(motion, "m.trc")
    np.testing.assert_allclose(lw.read_motion("m.trc").positions, motion.positions, atol=1e-5)


def test_the_toe_marker_has_the_slope_of_the_persons_flat_foot(folder):
    times = scenes.clock(2)
    motion = lw.Motion(mannequin.pose(times, {}).positions, lw.JOINTS, times)
    motion.positions[:, 12:14] = motion.positions[:, 10:12] + np.array([0, -0.06, 0.1])
    lw.write_motion(motion, folder)
    x, y, _ = numbers(named(folder / "markers.xml", "Marker")["left_toe"], "location")
    assert (0.042 - y) / (x - 0.0488) == pytest.approx(0.6, abs=0.01)


def test_the_command_replaces_only_its_own_files(folder, capsys):
    lw.write_motion(scenes.walk(), "m.npz")
    assert main(["convert", "m.npz", "m.opensim"]) == 0
    (folder / "ik.mot").write_text("OpenSim's")
    assert main(["convert", "m.npz", "m.opensim"]) != 0
    assert main(["convert", "m.npz", "m.opensim", "--replace"]) == 0
    (folder / "scale.xml").write_text("edited")
    assert main(["convert", "m.npz", "m.opensim", "--replace"]) != 0
    assert "scale.xml" in capsys.readouterr().err
    assert [(folder / n).read_text() for n in ("ik.mot", "scale.xml")] == ["OpenSim's", "edited"]


def test_too_few_joints_leave_no_folder(folder):
    with pytest.raises(lw.InputError, match="too few joints"):
        lw.write_motion(lw.Motion(np.ones((3, 1, 3)), ["head"], range(3)), folder)
    assert not folder.exists()
