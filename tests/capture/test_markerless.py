import subprocess
import sys

import numpy as np
import pytest

import limbwise as lw
from clips import decode, encode
from limbwise.capture.markerless import model_files


def test_a_named_folder_replaces_the_download(marker_video, tmp_path, monkeypatch):
    monkeypatch.setattr(model_files, "_fetch", lambda _: pytest.fail("it was fetched"))
    options = lw.DetectOptions(models=tmp_path)
    with pytest.raises(lw.InputError, match="must hold pose_detection"):
        lw.detect(marker_video[0], options)
    for name in ("pose_detection", "pose_landmark_lite"):
        (tmp_path / f"{name}.tflite").write_text("not a model")
    with pytest.raises(lw.InputError, match="damaged"):
        lw.detect(marker_video[0], options)


def test_only_the_command_line_touches_standard_error(models, tmp_path):
    blank = encode(tmp_path / "a.mp4", np.zeros((3, 64, 64, 3), np.uint8), np.arange(3) / 30)

    def errors(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True).stderr.splitlines()

    embedded = "import os, sys, limbwise; del os.dup2; limbwise.detect(sys.argv[1])"
    assert "InputError" in errors("-c", embedded, blank)[-1]
    for jobs in (1, 2):
        command = ["index", tmp_path / "library", blank, "--jobs", jobs]
        (line,) = errors("-m", "limbwise", *command)
        assert line.startswith("limbwise: ") and "a.mp4" in line


def test_the_mannequin_is_found_without_its_markers(models, marker_video):
    path, motion, camera = marker_video
    keypoints = lw.detect(path)
    assert len(keypoints) == len(motion)
    for name in ("left_knee", "right_shoulder", "right_ankle"):
        found = keypoints.xy[:, keypoints.names.index(name)]
        assert np.nanmedian(np.linalg.norm(found - camera.project(motion.joint(name)), axis=1)) < 30


def test_real_footage_agrees_with_mediapipes_own_output_whatever_its_rotation(
    models, shared, tmp_path
):
    recorded = np.load(shared / "video/views_1.npz")["detected"][:30, 11:29, :2]
    images = [np.rot90(image[::2, ::2]) for image in decode(shared / "video/views_1.mp4")[:30]]
    keypoints = lw.detect(encode(tmp_path / "a.mp4", images, np.arange(30) / 60, rotation=-90))
    assert keypoints.image_size == (540, 960)
    assert np.median(np.linalg.norm(2 * keypoints.xy[:, 11:29] - recorded, axis=-1)) < 12


def test_sides_that_the_detector_exchanges_are_repaired(models, shared):
    motion = lw.lift(lw.detect(shared / "video/views_2.mp4"))
    seen = motion.camera.view(motion.positions)
    assert (seen[:, 0, 0] > seen[:, 1, 0]).all()


def test_two_people_keep_their_own_tracks(models, shared):
    path = shared / "video/two_people.mp4"
    near, far = lw.detect_people(path)[:2]
    hips = [np.nanmean(person.xy[:, 23:25, 1], axis=1) for person in (near, far)]
    assert (hips[0] > hips[1] + 200).all()
    with pytest.raises(lw.InputError, match="no person 9"):
        lw.detect(path, person=9)
