"""Files that FFmpeg decodes though they are joined, damaged or odd, and files that are no video."""

import av
import numpy as np
import pytest
from av.bitstream import BitStreamFilterContext

import limbwise as lw
from clips import decode, encode, noise
from limbwise.capture.detection import find_people
from limbwise.capture.inputs import load_motion
from limbwise.formats.foreign import foreign_kind
from limbwise.formats.video.preview import PreviewMaker
from limbwise.formats.video.reader import Video
from tagged_clips import encode_tagged

TS_PACKET = 188
CORNER = np.zeros((48, 64, 3), np.uint8)
CORNER[:24, :32] = 220


def pictures(path, **stretch):
    with Video.open(path, **stretch) as video:
        return list(video.pictures())


def joined(folder, *clips):
    path = folder / f"joined{clips[0].suffix}"
    path.write_bytes(b"".join(clip.read_bytes() for clip in clips))
    return path


def lose_a_packet(path, frame):
    """From the middle of a frame of a transport stream."""
    with av.open(str(path)) as container:
        at = list(container.demux(video=0))[frame].pos + TS_PACKET
    content = path.read_bytes()
    path.write_bytes(content[:at] + content[at + TS_PACKET :])
    return path


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("count", [10, 50])
@pytest.mark.parametrize("muxing", [{}, {"mpegts_start_pid": "400"}, {"output_ts_offset": "5000"}])
def test_joined_clips_follow_each_other(tmp_path, muxing, count, threads):
    lw.set_threads(threads)
    first = encode(tmp_path / "a.ts", noise(count), gop_size=10)
    second = encode(tmp_path / "b.ts", noise(count), muxing=muxing, gop_size=10)
    path = joined(tmp_path, first, second, first)
    found = pictures(path)
    if "mpegts_start_pid" in muxing:  # Each join loses a frame.
        assert len(found) == 3 * count - 2 and np.diff([p.time for p in found]).min() > 0.03
    else:
        np.testing.assert_allclose([p.time for p in found], np.arange(3 * count) / 30, atol=1e-4)
    assert not any(picture.smeared for picture in found)
    late = pictures(path, start=found[-5].time)
    assert [p.time for p in late] == [p.time for p in found[-5:]]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
@pytest.mark.parametrize("frame", [20, 24, 29])
def test_a_lost_packet_marks_the_frames_that_it_smears(tmp_path, codec, frame, threads):
    lw.set_threads(threads)
    images = [np.roll(noise(1)[0], row, axis=1) + noise(60)[row] // 8 for row in range(60)]
    path = encode(tmp_path / "a.ts", images, codec=codec, gop_size=10, max_b_frames=2)
    clean = {round(p.time * 30): p.whole() for p in pictures(path)}
    found = pictures(lose_a_packet(path, frame))
    assert len(found) >= 59 and 0 < sum(picture.smeared for picture in found) < 20
    for picture in found:
        assert picture.smeared or np.array_equal(picture.whole(), clean[round(picture.time * 30)])


def test_joints_in_smeared_frames_are_not_seen(tmp_path, marker_video):
    path = encode(tmp_path / "a.ts", decode(marker_video[0])[:45], gop_size=15, max_b_frames=0)
    (person,) = find_people(lose_a_packet(path, 20), 1, lw.MarkerOptions(), None)
    seen = (lw.lift(person.keypoints).status == lw.Status.SEEN).any(axis=1)
    assert seen[:18].all() and not seen[20:30].any() and seen[31:].all()
    assert 10 <= person.smeared_frames <= 12


@pytest.mark.parametrize("pixels_a_thread", [1, 10**9])
def test_a_file_whose_end_was_never_written_is_refused(tmp_path, monkeypatch, pixels_a_thread):
    monkeypatch.setattr("limbwise.formats.video.reader._PIXELS_A_THREAD", pixels_a_thread)
    path = encode(tmp_path / "a.mp4", noise(120), muxing={"movflags": "faststart"})
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    with pytest.raises(lw.InputError, match="cut off or damaged"):
        pictures(path)


def test_a_change_of_size_keeps_the_first_sizes_pixels(tmp_path):
    clips = [
        encode(tmp_path / f"{index}.ts", [image] * 3)
        for index, image in enumerate([CORNER, CORNER.repeat(2, 0).repeat(2, 1), CORNER[::2, ::2]])
    ]
    maker, path = PreviewMaker(1), joined(tmp_path, *clips)
    for picture in pictures(path):
        maker.add(picture)
    (tmp_path / "preview.mp4").write_bytes(maker.finish().mp4)
    images = [p.whole() for p in pictures(path) + pictures(path, start=0.1)]
    images += decode(tmp_path / "preview.mp4")
    assert len(images) == 24
    for image in images:
        assert np.abs(image.astype(int) - CORNER).mean() < 8


def test_a_change_of_shape_is_refused_but_either_part_is_read(tmp_path):
    wide = encode(tmp_path / "a.ts", [CORNER] * 3)
    path = joined(tmp_path, wide, encode(tmp_path / "b.ts", [np.rot90(CORNER)] * 3))
    with pytest.raises(lw.InputError, match=r"shape of its picture at 0\.10 s"):
        pictures(path)
    assert [p.size for p in pictures(path, end=0.09)] == [(64, 48)] * 3
    assert [p.size for p in pictures(path, start=0.1)] == [(48, 64)] * 3


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_rotation_in_the_h264_stream_holds_between_key_frames(tmp_path, quarters):
    plain = encode(tmp_path / "a.ts", [np.rot90(CORNER, -quarters)] * 40, gop_size=10)
    with av.open(str(plain)) as source, av.open(str(tmp_path / "b.ts"), "w") as target:
        track = source.streams.video[0]
        copy = target.add_stream_from_template(track)
        recipe = f"h264_metadata=display_orientation=insert:rotate={90 * quarters}"
        stating = BitStreamFilterContext(recipe, track, copy)
        for packet in source.demux(track):
            for stated in stating.filter(packet if packet.size else None):
                stated.stream = copy
                target.mux(stated)
    path = joined(tmp_path, tmp_path / "b.ts", encode(tmp_path / "c.ts", [CORNER] * 5))
    found = pictures(path) + pictures(path, start=1.1)
    assert len(found) == 45 + 12
    for picture in found:
        assert np.abs(picture.whole().astype(int) - CORNER).mean() < 4


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "flv"])
def test_tags_need_not_be_utf8(tmp_path, suffix):
    path = encode_tagged(tmp_path / f"a.{suffix}", noise(3), tags={"title": "Ubung"})
    content = path.read_bytes()
    assert b"Ubung" in content
    path.write_bytes(content.replace(b"Ubung", b"\xdcbung").replace(b"oHandler", b"oH\xe4ndler"))
    assert len(pictures(path)) == len(pictures(path, fps=60)) == 3


@pytest.mark.parametrize(
    ("name", "start", "words"),
    [
        ("a.jpg", b"\xff\xd8\xff\xe0", "a JPEG picture; give a video"),
        ("a.mp4", b"\xff\xd8\xff\xe0", "a JPEG picture"),
        ("a.mjpeg", b"\xff\xd8\xff\xe0", "bare video stream.*MP4"),
        ("a.jpg", b"\x89PNG\r\n", "a PNG picture"),
        ("a.HEIC", b"\0\0\0\x18ftypheic", "a HEIC picture"),
        ("a.fbx", b"Kaydara FBX Binary", "an FBX file; export the motion as BVH"),
        ("a.h5", b"\x89HDF\r\n", "an HDF5 file; .*CSV"),
        ("a.mat", b"MATLAB 5.0", "a MATLAB file"),
        ("a.npy", b"\x93NUMPY", "a NumPy array"),
        ("a.pkl", b"\x80\x04", "pickle"),
        ("a.wav", b"RIFF\0\0\0\0WAVE", "a sound recording"),
        ("a", b"%PDF-1.7", "a PDF"),
        ("a.xlsx", b"PK\3\4", "an Excel workbook; save the sheet as CSV"),
        ("a.mp4", b"PK\3\4", "a ZIP archive; unpack"),
        ("a.mp4", b"<!DOCTYPE html>", "a web page"),
        ("a.mot", b"Coordinates", "OpenSim.*TRC"),
        ("a.h264", b"\0\0\0\1\x67", "bare video stream"),
        ("a.rm", b".RMF", "RealMedia.*convert it to MP4"),
        ("a.ts", b"Given: string[] = [];", "TypeScript"),
    ],
)
def test_other_files_are_named_for_what_they_are(tmp_path, name, start, words):
    (tmp_path / name).write_bytes(start.ljust(400))
    for reader in (load_motion, Video.open, lw.read_motion):
        with pytest.raises(lw.InputError, match=words):
            reader(tmp_path / name)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts", "m2ts"])
def test_a_video_is_one_whatever_its_name(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", noise(3)).rename(tmp_path / "b.ts")
    assert foreign_kind(path) is None and len(pictures(path)) == 3
    if suffix != "m2ts":
        assert len(pictures(path.rename(tmp_path / "b.jpg"))) == 3


@pytest.mark.parametrize("codecs", [("libx264", "mpeg2video"), ("mpeg2video", "libx264")])
@pytest.mark.parametrize("order", [(0, 1), (0, 1, 0)])
def test_a_change_of_codec_between_joined_clips_is_named(tmp_path, codecs, order):
    clips = [encode(tmp_path / f"{codec}.ts", noise(50), codec=codec) for codec in codecs]
    change = " to ".join(codecs).replace("libx264", "h264")
    with pytest.raises(lw.InputError, match=f"codec changes from {change}"):
        pictures(joined(tmp_path, *(clips[place] for place in order)))
