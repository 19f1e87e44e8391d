import struct
import threading
from fractions import Fraction

import cv2
import numpy as np
import pytest

import limbwise as lw
from clips import encode, noise
from limbwise.capture.filming import CameraWatcher
from limbwise.formats.video.reader import Video

QUARTERS = np.kron(
    [[[220, 30, 30], [30, 200, 30]], [[30, 30, 220], [200, 200, 200]]], np.ones((24, 32, 1))
)
QUARTERS = QUARTERS.astype(np.uint8)


def pictures(path):
    with Video.open(path) as video:
        return list(video.pictures())


def shown(path):
    picture = pictures(path)[0]
    return picture.rgb(*picture.overview(1000)).astype(int)


@pytest.mark.parametrize("quarters", [0, 1, 2, 3])
def test_rotation_tags_are_obeyed(tmp_path, quarters):
    path = encode(tmp_path / "a.mp4", [np.rot90(QUARTERS, -quarters)], rotation=90 * quarters)
    assert np.median(np.abs(shown(path) - QUARTERS)) <= 3


def test_mirror_tags_wide_pixels_and_deep_colour_are_obeyed(tmp_path):
    for index, (image, settings) in enumerate(
        [
            (QUARTERS[:, ::-1], {"flip": True}),
            (QUARTERS[:, ::2], {"sample_aspect_ratio": Fraction(2)}),
            (QUARTERS, {"pix_fmt": "yuv420p10le"}),
            (QUARTERS, {"pix_fmt": "yuvj422p", "codec": "mjpeg"}),
        ]
    ):
        path = encode(tmp_path / f"{index}.mov", [image], **settings)
        assert np.percentile(np.abs(shown(path) - QUARTERS), 75) <= 4, settings


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_uneven_times_are_kept(tmp_path, suffix, threads):
    lw.set_threads(threads)
    times = np.cumsum(np.random.default_rng(0).uniform(0.01, 0.08, 40))
    found = [p.time for p in pictures(encode(tmp_path / f"a.{suffix}", noise(40), times))]
    np.testing.assert_allclose(found, times - times[0], atol=1.1e-3)


@pytest.mark.parametrize("codec", ["mpeg4", "libx264"])
def test_decoded_frames_rule_over_a_header_that_lies(tmp_path, codec):
    path = encode(tmp_path / "a.avi", noise(20), codec=codec)
    content = bytearray(path.read_bytes())
    struct.pack_into("<2I", content, content.index(b"avih") + 8, 100_000, 0)  # 10 frames a second
    struct.pack_into("<I", content, content.index(b"avih") + 24, 500)
    struct.pack_into("<I", content, content.index(b"strh") + 40, 500)
    path.write_bytes(content)
    np.testing.assert_allclose([p.time for p in pictures(path)], np.arange(20) / 30, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mp4", {}),
        ("a.mp4", {"muxing": {"movflags": "faststart"}}),
        ("a.mkv", {}),
        ("a.avi", {"codec": "mpeg4"}),
        ("a.flv", {}),
    ],
)
def test_a_cut_off_file_is_refused(tmp_path, name, settings):
    path = encode(tmp_path / name, noise(60), **settings)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(lw.InputError, match="cut off"):
        pictures(path)


def test_a_playlist_cannot_make_other_files_open(tmp_path):
    encode(tmp_path / "other.mp4", noise(3))
    (tmp_path / "a.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(lw.InputError, match="not a video"):
        pictures(tmp_path / "a.mp4")


def test_odd_file_names_are_only_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "a.mp4", noise(3)).rename("take 12:30 %d é.MP4")
    assert len(pictures("take 12:30 %d é.MP4")) == 3


def test_stopping_early_leaves_no_thread(tmp_path):
    path, before = encode(tmp_path / "a.mp4", noise(60)), threading.active_count()
    with Video.open(path) as video:
        next(video.pictures())
    assert threading.active_count() == before


@pytest.mark.parametrize(("pan", "moves"), [(0, False), (0.6, True)])
def test_a_panning_camera_is_noticed_and_a_passer_by_is_not(tmp_path, pan, moves):
    wall = cv2.resize(noise(1, (24, 40))[0], (400, 240), interpolation=cv2.INTER_CUBIC)
    images = [wall[:, round(pan * t) :][:, :320].copy() for t in range(60)]
    for t, image in enumerate(images):
        image[40:220, 3 * t : 3 * t + 70] = wall[:180, :70]
    watch = CameraWatcher()
    for picture in pictures(encode(tmp_path / "a.mp4", images)):
        watch.watch(picture, [])
    assert watch.moves == moves


@pytest.mark.parametrize("quarters", [0, 1])
def test_black_bars_are_outside_the_picture(tmp_path, quarters):
    image = np.zeros((160, 240, 3), np.uint8)
    image[20:120, 30:200] = 90
    image[135:145, 150:190] = 255  # a logo
    path = encode(tmp_path / "a.mp4", [np.rot90(image, -quarters)], rotation=90 * quarters)
    np.testing.assert_allclose(pictures(path)[0].content, [[30, 20], [200, 120]], atol=1)


def test_a_black_backdrop_is_no_bar(tmp_path):
    image = np.zeros((160, 240, 3), np.uint8)
    image[10:150, 110:130] = image[40:48, 50:190] = 200  # someone with arms spread
    for frame in (image, 0 * image):
        content = pictures(encode(tmp_path / "a.mp4", [frame]))[0].content
        assert content[0, 0] == 0 and content[1, 0] == 240
