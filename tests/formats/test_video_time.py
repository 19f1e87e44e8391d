"""Slow motion, and reading a stretch of a video."""

from types import SimpleNamespace

import av
import numpy as np
import pytest

import limbwise as lw
import scenes
from clips import decode, encode
from limbwise.capture.detection import find_people
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import shared_among
from limbwise.cli import main
from limbwise.formats.video import decoding
from limbwise.formats.video.overlay import write_overlay
from limbwise.formats.video.reader import Video
from limbwise.postures.picture import draw_best_poses
from tagged_clips import encode_tagged

TAG = "com.android.capture.fps"


def greys(count, size=(32, 48)):
    return [np.full((*size, 3), 20 + 2 * (row % 100), np.uint8) for row in range(count)]


def read(path, *args, **stretch):
    with Video.open(path, *args, **stretch) as video:
        return video, list(video.pictures())


def times_of(path, *args, **stretch):
    return np.array([picture.time for picture in read(path, *args, **stretch)[1]])


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "flv"])
def test_a_capture_rate_scales_times_and_keeps_dropped_frames_apart(tmp_path, suffix):
    slots = np.delete(np.arange(100), [5, 20, 21, 22, 60])
    path = encode(tmp_path / f"a.{suffix}", greys(len(slots)), slots / 30)
    np.testing.assert_allclose(times_of(path, 240), slots / 240, atol=3e-4)
    video = read(path, 240)[0]
    assert (video.capture_rate, video.rate_from_tag) == (240, False)


@pytest.mark.parametrize(
    ("tag", "played", "sound", "true"),
    [
        ("240.000000", 30, True, 240),
        ("120", 30, False, 120),
        ("100", 30, False, 100),
        ("2", 30, False, 2),  # a time lapse
        ("30", 7.5, False, 30),
        ("30", 7.5, True, 7.5),  # a dark room
        ("30", 15, False, 15),
        ("60", 24, False, 24),
        ("30", 29.97, False, 29.97),
        ("240", 239.76, False, 239.76),
        ("30", 120, False, 120),
        *((nonsense, 30, False, 30) for nonsense in ("0", "nan", "-120", "1e99", "fast")),
    ],
)
def test_androids_tag_counts_only_if_the_speed_was_changed(tmp_path, tag, played, sound, true):
    times = np.arange(20) / played
    path = encode_tagged(tmp_path / "a.mp4", greys(20), times, tags={TAG: tag}, sound=sound)
    video, pictures = read(path)
    np.testing.assert_allclose([p.time for p in pictures], np.arange(20) / true, atol=1e-4)
    assert video.rate_from_tag == (true != played) and not video.rate_error
    assert video.capture_rate == (true if true != played else None)


def test_the_tag_is_found_in_matroska_and_yields_to_a_given_rate(tmp_path):
    path = encode_tagged(tmp_path / "a.mkv", greys(31), tags={TAG: "120"})
    assert times_of(path)[-1] == pytest.approx(0.25, abs=1e-3)
    assert (
        times_of(path, 30)[-1] == pytest.approx(1, abs=1e-3) and not read(path, 30)[0].rate_from_tag
    )


@pytest.mark.parametrize("rate", [30, 240])
def test_an_iphones_times_are_its_own(tmp_path, rate):
    tags = {"com.apple.quicktime.full-frame-rate-playback-intent": "0"}
    path = encode_tagged(tmp_path / "a.mov", greys(9), np.arange(9) / rate, tags=tags)
    np.testing.assert_allclose(times_of(path), np.arange(9) / rate, atol=1e-4)


@pytest.mark.parametrize(
    ("rates", "cause"),
    [
        ([240] * 10 + [30] * 40 + [240] * 10, "slowed only in part"),
        ([240] * 25 + [30] * 10 + [240] * 25, "slowed only in part"),
        ([15] * 60, "dropped.*--fps"),
    ],
)
def test_a_tag_that_does_not_fit_the_times_is_refused(tmp_path, rates, cause):
    times = np.cumsum(np.divide(1, rates))
    path = encode_tagged(tmp_path / "a.mp4", greys(60), times - times[0], tags={TAG: "240"})
    with pytest.raises(lw.InputError, match=cause):
        lw.detect(path, lw.MarkerOptions())
    assert not read(path, 120)[0].rate_error


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("suffix", "codec"),
    [
        *((suffix, "libx264") for suffix in ("mp4", "mkv", "ts", "flv", "avi")),
        ("mpg", "mpeg2video"),
        ("wmv", "wmv2"),
    ],
)
def test_a_stretch_is_that_part_of_the_whole(tmp_path, monkeypatch, suffix, codec, threads):
    lw.set_threads(threads)
    reordered = {} if codec == "wmv2" else {"max_b_frames": 2}
    path = encode(tmp_path / f"a.{suffix}", greys(300), codec=codec, gop_size=12, **reordered)
    whole, decoded, turn_of = read(path, 120)[1], [], decoding.turn_of
    monkeypatch.setattr(decoding, "turn_of", lambda frame: decoded.append(1) or turn_of(frame))
    for first, last in [(0, 9), (1, 1), (7, 20), (192, 204), (203, 215), (290, 299)]:
        decoded.clear()
        part = read(path, 120, whole[first].time, whole[last].time)[1]
        assert [p.time for p in part] == pytest.approx([p.time for p in whole[first : last + 1]])
        np.testing.assert_array_equal(part[0].whole(), whole[first].whole())
        assert len(decoded) < 60


def test_progress_counts_the_stretch(tmp_path):
    path = encode(tmp_path / "a.mp4", greys(90))
    for fps, start, end, count in [(None, 1, 2, 31), (120, 0.5, None, 30), (60, None, 9, 90)]:
        calls = []
        with Video.open(path, fps, start, end) as video:
            list(video.pictures(lambda *call, calls=calls: calls.append(call)))
        assert calls == [(done + 1, count) for done in range(count)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"start": 5}, "from 5 s on: it lasts 2.97 s"),
        ({"fps": 120, "start": 1, "end": 2}, "from 1 s to 2 s: it lasts 0.74 s"),
        ({"start": 1.01, "end": 1.02}, "it lasts 3.00 s"),
        ({"start": 2, "end": 1}, "before the start"),
        ({"start": -1}, "start, in seconds, must be"),
        ({"end": float("nan")}, "end, in seconds, must be"),
        ({"fps": 0}, "fps must be"),
    ],
)
def test_an_empty_stretch_is_refused(tmp_path, arguments, cause):
    with pytest.raises(lw.InputError, match=cause):
        read(encode(tmp_path / "a.mp4", greys(90)), **arguments)


def test_markers_and_their_preview_start_late(tmp_path, marker_video):
    images = decode(marker_video[0])[:12]
    path = encode(tmp_path / "a.mp4", [images[0] * 0] * 8 + images, np.arange(20) * 2)
    (person,) = find_people(path, 1, lw.MarkerOptions(), None, True, fps=2, start=4, end=8)
    np.testing.assert_allclose(person.keypoints.times, np.arange(8, 17) / 2)
    assert person.capture_rate == 2 and person.preview.rows == list(range(9))
    (tmp_path / "b.mp4").write_bytes(person.preview.mp4)
    with av.open(str(tmp_path / "b.mp4")) as container:
        assert [frame.time for frame in container.decode()] == pytest.approx(np.arange(9) / 2)


def test_drawings_stay_in_step_with_a_slowed_stretch(tmp_path):
    path = encode(tmp_path / "a.mp4", greys(60, (320, 240)))
    times, camera = np.arange(40, 50) / 120, scenes.camera(size=(240, 320), focal=300)
    motion = lw.Motion(scenes.squat(times).positions, lw.JOINTS, times, camera=camera)
    found = SimpleNamespace(times=times, positions=motion.positions, names=times, errors=times)
    write_overlay(motion, tmp_path / "b.mp4", path, fps=120)
    shown = [np.median(image) for image in decode(tmp_path / "b.mp4")]
    np.testing.assert_allclose(shown, 20 + 2 * np.arange(40, 50), atol=2)
    figure = draw_best_poses(motion, found, path, count=2, fps=120)
    shown = [np.median(axes.images[0].get_array().data) for axes in figure.axes if axes.images]
    np.testing.assert_allclose(shown, [100, 118], atol=1)
    with pytest.raises(lw.InputError, match=r"120 frames a second .* only 30; .* --fps"):
        write_overlay(motion, tmp_path / "c.mp4", path)
    with pytest.raises(lw.InputError, match="--fps"):
        draw_best_poses(motion, found, path)
    with pytest.raises(lw.InputError, match="there is none"):
        write_overlay(motion, tmp_path / "c.mp4", fps=120)


@pytest.mark.parametrize(
    ("played", "tags", "is_alike"),
    [(29.97, {}, True), (30, {TAG: "30"}, True), (24, {}, False), (30, {TAG: "120"}, False)],
)
def test_videos_share_a_rate_only_if_they_were_filmed_alike(tmp_path, played, tags, is_alike):
    other = encode_tagged(tmp_path / "b.mp4", greys(9), np.arange(9) / played, tags=tags)
    paths = [tmp_path / "absent.mp4", encode(tmp_path / "a.mp4", greys(9)), other]
    options = InputOptions(settings=lw.Settings(files=lw.ReadOptions(fps=120)))
    assert shared_among(paths, InputOptions()).shared
    if is_alike:
        assert shared_among(paths, options).shared
    else:
        with pytest.raises(lw.InputError, match=r"not filmed alike .*a\.mp4 plays at 30.*b\.mp4"):
            shared_among(paths, options)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare slow.mp4 slow.mp4 --markers", "120 frames/s, as the file says"),
        ("convert slow.mp4 a.trc --markers --fps 60", "60 frames/s, by --fps"),
        ("index library slow.mp4 --markers", "120 frames/s, as the file says"),
        ("segment slow.mp4 -o out --no-overlay", "120 frames/s, as the file says"),
    ],
)
def test_a_command_says_that_it_retimes(tmp_path, monkeypatch, capsys, marker_video, line, cause):
    monkeypatch.chdir(tmp_path)
    encode_tagged(tmp_path / "slow.mp4", decode(marker_video[0])[:60], tags={TAG: "120"})
    assert main(line.split()) == 0
    assert f"slow.mp4 is timed as filmed at {cause}" in capsys.readouterr().err
