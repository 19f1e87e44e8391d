import csv
import json
import math
from itertools import islice

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import limbwise as lw
from limbwise.cli import main
from limbwise.formats.video.reader import Video
from limbwise.formats.video.writer import write_video
from stages import crossing, walk


def save(folder, images, first=0):
    folder.mkdir()
    for number, image in enumerate(images, start=first):
        cv2.imwrite(str(folder / f"cam2_{number}.png"), image)
    return folder


@pytest.fixture
def clip(tmp_path):
    frames, truths = walk(crossing(24))
    write_video(tmp_path / "walk.mp4", zip(np.arange(24) / 12, frames, strict=True))
    return tmp_path / "walk.mp4", frames, truths


def run(*arguments):
    return main(["segment", *map(str, arguments)])


def test_a_video_gives_masks_boxes_an_overlay_and_scores(clip, tmp_path, capsys):
    path, _, truths = clip
    out = tmp_path / "out"
    assert run(path, "-o", out, "--truth", save(tmp_path / "truth", truths * np.uint8(255))) == 0
    masks = [cv2.imread(str(p), cv2.IMREAD_GRAYSCALE) for p in sorted(out.glob("masks/*"))]
    assert_array_equal(masks, np.array(list(lw.segment(path))) * 255)
    summary, scores = json.loads((out / "summary.json").read_text()), lw.score_masks(masks, truths)
    assert summary["scores"]["f_measure"] == scores.f_measure > 0.95
    assert f"recall: {scores.recall:.4f}" in capsys.readouterr().out
    assert (summary["frames"], summary["tracks"], summary["camera_moves"]) == (24, 1, [])
    last = list(csv.DictReader((out / "people.csv").read_text().splitlines()))[-1]
    assert (last["frame"], last["person"]) == ("23", "1")
    assert float(last["time"]) == pytest.approx(23 / 12, abs=1e-3)
    with Video.open(out / "overlay.mp4") as video:
        pictures = list(video.pictures())
    assert pictures[-1].time == pytest.approx(23 / 12, abs=1e-3)
    assert np.median(pictures[-1].whole()[truths[-1], 0]) > 100  # the blue shirt is tinted


def test_pictures_keep_their_numbers_and_replace_an_earlier_run(clip, tmp_path):
    path, frames, _ = clip
    odd, out = frames[:12, :-1, :-1], tmp_path / "out"
    folder = save(tmp_path / "in", odd[..., ::-1], first=5)
    assert_array_equal(list(lw.segment(folder)), list(lw.segment(odd)))
    assert run(path, "-o", out, "--no-overlay") == 0 and not (out / "overlay.mp4").exists()
    (tmp_path / "c.toml").write_text("[segment]\nthreshold = 4")
    assert run(folder, "-o", out, "--causal", "--config", tmp_path / "c.toml") == 0
    assert sorted(int(p.stem) for p in out.glob("masks/*")) == list(range(5, 17))
    assert json.loads((out / "summary.json").read_text())["settings"]["threshold"] == 4


def test_a_moving_camera_is_named(clip, tmp_path, capsys):
    frames = clip[1]
    frames[10:] = np.roll(frames[10:], 3, axis=2)
    assert run(save(tmp_path / "in", frames), "-o", tmp_path / "out", "--no-overlay") == 0
    assert "camera moves in frames 10 to 10" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("truth", "first", "cause"),
    [
        (np.zeros((2, 120, 160), np.uint8), 1, "say with --first"),
        (np.zeros((25, 120, 160), np.uint8), 0, "frame that the input does not have"),
        (np.zeros((2, 60, 80), np.uint8), 0, "but its truth (60, 80)"),
        ([], 0, "holds no pictures"),
    ],
)
def test_unfit_truth_leaves_nothing_written(clip, tmp_path, capsys, truth, first, cause):
    folder = save(tmp_path / "truth", truth, first)
    assert run(clip[0], "-o", tmp_path / "out", "--truth", folder) == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_the_truth_is_never_overwritten(clip, tmp_path, capsys):
    folder = save(tmp_path / "masks", clip[2] * np.uint8(255))
    assert run(clip[0], "-o", tmp_path, "--truth", folder) == 1
    assert "overwrite" in capsys.readouterr().err


@pytest.mark.parametrize("content", [b"", b"not a picture"])
def test_a_damaged_picture_is_named(clip, tmp_path, content):
    folder = save(tmp_path / "in", clip[1][:3])
    (folder / "cam2_1.png").write_bytes(content)
    with pytest.raises(lw.InputError, match=r"cam2_1\.png is (not a picture|empty)"):
        list(lw.segment(folder))


def test_scores_follow_cdnet_labels():
    truth = np.array([255, 255, 255, 0, 50, 0, 0, 85, 170])
    scores = lw.score_masks([[1, 1, 0, 0, 1, 0, 0, 1, 1], [1]], [truth, None])
    assert (scores.recall, scores.precision, scores.false_positive_rate) == (2 / 3, 2 / 3, 1 / 4)
    assert scores.f_measure == 2 / 3
    assert math.isnan(lw.score_masks([[0]], [[0]]).f_measure)
    with pytest.raises(lw.InputError, match="for each mask"):
        lw.score_masks([[0]], [])
    with pytest.raises(lw.InputError, match="with 255"):
        lw.score_masks([[0, 0]], [[1, 2]])


@pytest.mark.usefixtures("models")
def test_someone_too_small_for_the_finder_is_detected_by_moving(shared, tmp_path):
    with Video.open(shared / "video" / "entering_leaving.mp4") as video:
        images = [p.whole() for p in islice(video.pictures(), 30, 82)]
    far = (cv2.resize(image, (192, 108), interpolation=cv2.INTER_AREA) for image in images)
    frames = (np.pad(i, ((300, 312), (500, 588), (0, 0)), constant_values=120) for i in far)
    write_video(tmp_path / "far.mp4", zip(np.arange(52) / 10, frames, strict=True))
    xy = lw.detect(tmp_path / "far.mp4").xy[-1]
    assert np.ptp(xy[:, 1]) > 60 and (np.abs(xy - (605, 355)) < (30, 60)).all()
