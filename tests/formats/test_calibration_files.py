"""Calibration files as their producers write them."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import limbwise as lw
from limbwise.formats.calibration import cameras_of_views

MATRIX = np.array([[1500.0, 0, 950], [0, 1510, 545], [0, 0, 1]])
TERMS = np.array([[-0.1, 0.05, 1e-5, -2e-5, 0.01]])
SIZE = {"image_width": 1920, "image_height": 1080}
LENS = {"camera_matrix": MATRIX, "distortion_coefficients": TERMS.T}
PAIR = {"M1": MATRIX, "D1": TERMS, "M2": MATRIX * [[2], [2], [1]], "D2": np.zeros((1, 14))}
TURN = np.array([0.3, -2.1, 1.2])


def toml(path, *cameras):
    """Each camera is its name and further lines."""
    lens = f"size = [1920, 1080]\nmatrix = {MATRIX.tolist()}"
    tables = [f"[cam_{i}]\nname = '{n}'\n{lens}\n{more}\n" for i, (n, more) in enumerate(cameras)]
    path.write_text("".join(tables) + "[metadata]\nadjusted = false\nerror = 0.2\n")
    return path


def posed(rotation=(0, 0, 0), translation=(0, 0, 0)):
    return f"rotation = {np.array(rotation).tolist()}\ntranslation = {list(translation)}"


def stored(path, **entries):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for key, value in entries.items():
        storage.write(key, value)
    storage.release()
    return path


def test_a_camera_is_chosen_by_its_name_or_its_tables(tmp_path):
    path = toml(
        tmp_path / "a.toml", ("front", "distortions = [0.1, 0.2]"), ("side", "fisheye = true")
    )
    for name in (None, "back"):
        with pytest.raises(lw.InputError, match="front, side"):
            lw.read_calibration(path, name)
    with pytest.raises(lw.InputError, match="camera side describes a fisheye"):
        lw.read_calibrations(path)
    for name in ("front", "cam_0"):
        calibration = lw.read_calibration(path, name)
        assert calibration.distortion.tolist() == [0.1, 0.2, 0, 0, 0]
    assert calibration.lens((960, 540)).focal.tolist() == [750, 755]
    with pytest.raises(lw.InputError, match="1920x1080 pixels, the footage 1080x1920"):
        calibration.lens((1080, 1920))


def test_poses_are_opencvs_rodrigues_vectors(tmp_path):
    path = toml(tmp_path / "a.toml", ("A", posed()), ("B", posed(TURN, (1500, -20, 300))))
    first, second = lw.read_calibrations(path).values()
    np.testing.assert_array_equal(first.pose[0], np.eye(3))
    np.testing.assert_allclose(second.pose[0], cv2.Rodrigues(TURN)[0], atol=1e-12)
    assert second.pose[1].tolist() == [1500, -20, 300]


def test_zeros_for_every_camera_are_no_poses(tmp_path):
    path = toml(tmp_path / "a.toml", ("A", posed()), ("A", posed()))
    found = lw.read_calibrations(path)
    assert {name: one.pose for name, one in found.items()} == {"cam_0": None, "cam_1": None}


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("rotation = [0, 0, 1]", "both a rotation and a translation"),
        (posed((0, 90, 0), (0, 0, 1)), "in radians"),
        (posed((0, 1), (0, 0, 1)), r"rotation has shape \(2,\)"),
        ("rotation = [0, 0, 1]\ntranslation = [nan, 0, 0]", "three finite numbers"),
    ],
)
def test_a_bad_pose_names_its_camera(tmp_path, lines, cause):
    with pytest.raises(lw.InputError, match=f"a.toml, camera B: .*{cause}"):
        lw.read_calibrations(toml(tmp_path / "a.toml", ("A", ""), ("B", lines)))


def test_a_real_files_cameras_stand_around_its_origin(shared):
    found = lw.read_calibrations(shared / "formats/calibration.toml")
    assert list(found) == ["cam01", "cam02", "cam03", "cam04"]
    assert found["cam01"].lens((1080, 1920)).focal == pytest.approx([1681.2, 1681.1], abs=0.1)
    for one in found.values():
        assert 1.2 < (-one.pose[0].T @ one.pose[1])[2] < 3  # metres above the floor


@pytest.mark.parametrize("suffix", ["yml", "yaml", "xml"])
def test_opencvs_calibration_sample(tmp_path, suffix):
    poses = np.ones((4, 6))  # of the board, which say nothing of other cameras
    path = stored(tmp_path / f"a.{suffix}", **SIZE, **LENS, extrinsic_parameters=poses)
    found = lw.read_calibration(path)
    assert (found.image_size, found.pose) == ((1920, 1080), None)
    np.testing.assert_array_equal(found.matrix, MATRIX)
    np.testing.assert_array_equal(found.distortion, TERMS[0])


def test_the_yaml_of_opencv_3_and_4_saved_on_windows(tmp_path):
    lines = ["%YAML:1.0", "---", "image_width: 640", "image_height: 480"]
    lines += ["camera_matrix: !!opencv-matrix", "   rows: 3", "   cols: 3", "   dt: d"]
    lines += ["   data: [ 5.35e+02, 0., 3.42e+02, 0.,", "       5.36e+02, 2.35e+02, 0., 0., 1. ]"]
    lines += ["distortion_coefficients: [ -2.5e-01, 0., 0., 0. ]"]
    (tmp_path / "é.yml").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    found = lw.read_calibration(tmp_path / "é.yml")
    assert found.matrix[1].tolist() == [0, 536, 235] and found.distortion[0] == -0.25


def test_opencvs_stereo_sample(tmp_path):
    rotation, translation = cv2.Rodrigues(TURN)[0], np.array([[-1.5], [0.1], [0.4]])
    found = lw.read_calibrations(stored(tmp_path / "a.yml", **SIZE, **PAIR))
    assert [(name, one.pose) for name, one in found.items()] == [("1", None), ("2", None)]
    path = stored(tmp_path / "a.yml", **SIZE, **PAIR, R=rotation, T=translation)
    first, second = lw.read_calibrations(path).values()
    point = np.array([[0.2, -0.1, -3]])
    pixel = cv2.projectPoints(point, TURN, translation, PAIR["M2"], PAIR["D2"])[0][0]
    np.testing.assert_allclose(lw.Camera(*second.pose, second).project(point), pixel, rtol=1e-6)
    assert not first.pose[1].any()


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (PAIR, "add image_width and image_height"),
        (SIZE, "lacks camera_matrix"),
        (SIZE | {"camera_matrix": MATRIX}, "lacks distortion_coefficients"),
        (SIZE | LENS | {"fisheye_model": 1}, "fisheye"),
        (SIZE | LENS | {"distortion_model": "equidistant"}, "fisheye"),
        (SIZE | LENS | {"distortion_coefficients": np.ones((1, 8))}, "at most five"),
        (SIZE | LENS | {"image_width": "wide"}, "image_size"),
        (SIZE | PAIR | {"R": np.eye(3)}, "both a rotation and a translation"),
    ],
)
def test_what_opencvs_file_lacks_is_named(tmp_path, entries, cause):
    with pytest.raises(lw.InputError, match=f"a.yml.*{cause}"):
        lw.read_calibrations(stored(tmp_path / "a.yml", **entries))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("camera_matrix: [1, 2\n", "not YAML or XML as OpenCV writes it"),
        ("camera_matrix: { rows: 99999, cols: 99999, dt: d, data: [1] }\n", "has 1 values for"),
        ("camera_matrix: { fx: 900 }\n", "not a matrix"),
        ("a: " + "[" * 500_000, "too many"),
    ],
    ids=["cut off", "huge", "no matrix", "deep"],
)
def test_damaged_yaml_is_refused(tmp_path, text, cause):
    (tmp_path / "a.yml").write_text(f"%YAML:1.0\n---\n{text}")
    with pytest.raises(lw.InputError, match=cause):
        lw.read_calibration(tmp_path / "a.yml")


def matched(folder, cameras, views, names=()):
    tables = [(name, posed(TURN, (i, 0, 3))) for i, name in enumerate(cameras.split())]
    return cameras_of_views(toml(folder / "a.toml", *tables), [*map(Path, views.split())], names)


@pytest.mark.parametrize(
    ("cameras", "views", "expected"),
    [
        ("cam1 cam2 cam10", "cam10.mp4 Cam1_json", "cam10 cam1"),
        ("A B C", "trial-camC.mp4 trial-camA.mp4", "C A"),
        ("left right", "a.mp4 b.mp4", "left right"),
    ],
)
def test_cameras_go_with_views_by_name_or_else_in_order(tmp_path, cameras, views, expected):
    found = matched(tmp_path, cameras, views)
    assert [name for name, one in found if one.pose] == expected.split()


@pytest.mark.parametrize(
    ("cameras", "views", "cause"),
    [
        ("left right", "b.mp4 a.mp4", "give --camera"),
        ("left right top", "a.mp4 b.mp4", "give --camera"),
        ("left right", "right.mp4 side.mp4", "give --camera"),
        ("1 2", "take_1_a.mp4 take_1_b.mp4", "give --camera"),
        ("left right", "a.mp4 b.mp4 c.mp4", r"2 cameras \(left, right\) for 3 views"),
    ],
)
def test_a_doubtful_match_is_not_guessed(tmp_path, cameras, views, cause):
    with pytest.raises(lw.InputError, match=cause):
        matched(tmp_path, cameras, views)


def test_a_camera_that_serves_two_views_gives_its_lens_alone(tmp_path):
    for cameras, names in (("phone", ()), ("phone other", ["phone", "cam_0"])):
        assert [one.pose for _, one in matched(tmp_path, cameras, "a b", names)] == [None, None]
