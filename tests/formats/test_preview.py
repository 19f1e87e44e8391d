import io

import av
import numpy as np
import pytest

import limbwise as lw
from clips import encode
from limbwise.capture.detection import find_people
from limbwise.formats.video import encoder, preview
from limbwise.formats.video.preview import PreviewMaker
from limbwise.formats.video.reader import Video
from limbwise.formats.video.writer import write_video


def quarters(height=96, width=128):
    image = np.full((height, width, 3), 30, np.uint8)
    image[: height // 2, : width // 2] = 220, 40, 40
    image[: height // 2, width // 2 :] = 40, 200, 60
    image[height // 2 :, : width // 2] = 50, 60, 230
    return image


def copy_of(path, seconds=None):
    """The preview, its frames, and the original's pictures."""
    with Video.open(path) as video:
        maker = PreviewMaker(seconds or video.expected_seconds)
        video.on_picture = maker.add
        pictures = list(video.pictures())
    made = maker.finish()
    with av.open(io.BytesIO(made.mp4)) as container:
        return made, list(container.decode(video=0)), pictures


def corners(image):
    rows, columns = (np.array([1, 3]) * side // 4 for side in image.shape[:2])
    return image[np.ix_(rows, columns)].astype(int)


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_it_is_upright(tmp_path, rotation, flip):
    path = encode(tmp_path / "a.mp4", [quarters()] * 2, rotation=rotation, flip=flip)
    _, frames, pictures = copy_of(path)
    assert (frames[0].width, frames[0].height) == pictures[0].size and not frames[0].rotation
    found = frames[0].to_ndarray(format="rgb24")
    np.testing.assert_allclose(corners(found), corners(pictures[0].whole()), atol=12)


@pytest.mark.parametrize(
    ("name", "codec", "settings"),
    [
        ("a.mp4", "libx264", {"pix_fmt": "yuv420p10le"}),
        ("a.mp4", "libx264", {"pix_fmt": "yuv444p", "sample_aspect_ratio": 2}),
        ("a.avi", "mjpeg", {"pix_fmt": "yuvj420p"}),
        ("a.mov", "png", {"pix_fmt": "rgb24"}),
        ("a.gif", "gif", {"pix_fmt": "rgb8"}),
    ],
)
def test_other_kinds_of_picture_keep_their_shape_and_colours(tmp_path, name, codec, settings):
    image = quarters() if settings["pix_fmt"].startswith(("yuv420", "yuvj")) else quarters(97, 131)
    path = encode(tmp_path / name, [image] * 2, codec=codec, **settings)
    _, frames, pictures = copy_of(path)
    np.testing.assert_allclose((frames[0].width, frames[0].height), pictures[0].size, atol=1)
    found = frames[0].to_ndarray(format="rgb24")
    np.testing.assert_allclose(corners(found), corners(image), atol=12)


def test_each_frame_keeps_its_own_uneven_time_at_a_bounded_rate(tmp_path):
    times = np.r_[0, np.cumsum(np.random.default_rng(0).choice([0.004, 0.01, 0.2], 59))]
    greys = [np.full((32, 32, 3), 4 * row, np.uint8) for row in range(60)]
    made, frames, _ = copy_of(encode(tmp_path / "a.mp4", greys, times))
    assert made.whole and 20 < len(frames) < 45
    np.testing.assert_allclose([frame.time for frame in frames], times[made.rows], atol=1e-4)
    shown = [frame.to_ndarray(format="rgb24").mean() / 4 for frame in frames]
    np.testing.assert_allclose(shown, made.rows, atol=0.9)


def test_a_long_video_gets_fewer_and_smaller_frames_and_has_a_limit(tmp_path, monkeypatch):
    path = encode(tmp_path / "a.mp4", [quarters(450, 800)] * 12)
    sizes = [(len(f), f[0].width) for s in (10, 600, 3600) for f in [copy_of(path, s)[1]]]
    assert sizes == [(12, 720), (6, 640), (4, 480)]
    monkeypatch.setattr(preview, "MAX_BYTES", 1)
    made, frames, _ = copy_of(path)
    assert not made.whole and 0 < len(frames) == len(made.rows) < 12


def test_it_has_no_sound_and_no_metadata(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        container.metadata.update(title="A Secret", location="+48.8577+002.2950/")
        video, sound = container.add_stream("libx264", rate=30), container.add_stream("aac")
        video.codec_context.width, video.codec_context.height = 128, 96
        video.metadata["handler_name"] = "A Secret"
        silence = av.AudioFrame.from_ndarray(np.zeros((2, 4096), np.float32), "fltp", "stereo")
        silence.sample_rate = 48000
        container.mux(video.encode(av.VideoFrame.from_ndarray(quarters())) + video.encode(None))
        container.mux(sound.encode(silence) + sound.encode(None))
    assert b"Secret" in (tmp_path / "a.mp4").read_bytes()
    made, _, _ = copy_of(tmp_path / "a.mp4")
    with av.open(io.BytesIO(made.mp4)) as container:
        assert [stream.type for stream in container.streams] == ["video"]
        assert not {"title", "location", "creation_time"} & set(container.metadata)
    assert b"Secret" not in made.mp4


def only_encoders(monkeypatch, *names):
    """As with an FFmpeg that was built without the others."""
    absent = {name: f"no {name}" for name in encoder.ENCODERS if name not in names}
    monkeypatch.setattr(encoder, "ENCODERS", [absent.get(name, name) for name in encoder.ENCODERS])


@pytest.mark.parametrize("name", ["libopenh264", "libvpx-vp9"])
def test_another_encoder_stands_in_for_x264(tmp_path, monkeypatch, name):
    if name not in av.codecs_available:
        pytest.skip(f"needs {name}")
    only_encoders(monkeypatch, name)
    times = np.array([0, 0.04, 0.1, 0.3, 0.34])
    write_video(tmp_path / "a.mp4", [(time, quarters()) for time in times])
    _, frames, _ = copy_of(tmp_path / "a.mp4")
    np.testing.assert_allclose([frame.time for frame in frames], times, atol=1e-4)
    found = frames[-1].to_ndarray(format="rgb24")
    np.testing.assert_allclose(corners(found), corners(quarters()), atol=12)


def test_with_no_encoder_people_are_still_found(tmp_path, monkeypatch, marker_video):
    only_encoders(monkeypatch)
    (person,) = find_people(marker_video[0], 1, lw.MarkerOptions(), None, True, end=0.2)
    assert len(person.keypoints.times) == 7
    assert person.preview is None and "no encoder" in person.why_no_preview
    with pytest.raises(lw.InputError, match="no encoder"):
        write_video(tmp_path / "a.mp4", [(0, quarters())])
    assert not list(tmp_path.iterdir())
