"""Several views from their files to the results, through the solver itself."""

import numpy as np
import pytest

import limbwise as lw
import scenes
import takes
from limbwise.analysis import Job
from limbwise.capture.input_options import InputOptions
from limbwise.cli import main

SIZE = (1920, 1080)
CAMERAS = {"front": takes.camera(-30, SIZE, 1500), "side": takes.camera(40, SIZE, 1500)}
TAKE = scenes.squat(scenes.clock(5), heading=0, period=5)
JOB = Job(input=InputOptions(settings=lw.Settings(files=lw.ReadOptions(image_size=SIZE))))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The side camera starts a second late, at half the rate."""
    folder, motion = tmp_path_factory.mktemp("take"), TAKE
    later = lw.Motion(motion.positions[30::2], motion.names, motion.times[30::2])
    takes.keypoint_file(folder / "front.csv", motion, CAMERAS["front"])
    takes.keypoint_file(folder / "side.csv", later, CAMERAS["side"], later.times[0])
    takes.calibration_file(folder / "rig.toml", CAMERAS)
    return folder


def test_the_clock_and_the_cameras_are_found_and_kept(folder, tmp_path):
    (result,) = lw.analyze(folder / "front.csv", tmp_path, JOB, views=[folder / "side.csv"])
    _, side = result.summary["views"]
    assert (side["input"], side["standing"]) == ("side.csv", "joined")
    assert side["offset"] == pytest.approx(TAKE.times[30], abs=0.03)
    assert side["angle"] == pytest.approx(70, abs=10) and abs(side["drift"]) < 0.002
    saved = lw.read_motion(tmp_path / "motion.npz").views[1]
    np.testing.assert_allclose(saved.camera.position, side["camera"]["position"], atol=1e-3)
    assert "from 2 cameras" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("height", ["", "--height 1.9"])
def test_poses_measure_the_person_unless_a_height_is_given(folder, monkeypatch, capsys, height):
    monkeypatch.chdir(folder)
    assert not main(f"analyze front.csv --view side.csv --calibration rig.toml {height}".split())
    said, motion = capsys.readouterr().out, lw.read_motion("out/motion.npz")
    measured = "Lengths are measured by the calibration"
    assert (measured in said) == (not height) and "assume" not in said
    assert motion.lifted_height == pytest.approx(1.9 if height else 1.7, abs=0.1)


def test_a_view_that_does_not_fit_is_refused_by_name_and_nothing_is_written(folder, tmp_path):
    views = [lw.ViewInput(folder / "side.csv", offset=100)]
    with pytest.raises(lw.InputError, match=r"side\.csv is not of the same take"):
        lw.analyze(folder / "front.csv", tmp_path / "out", JOB, views=views)
    assert not list(tmp_path.iterdir())
