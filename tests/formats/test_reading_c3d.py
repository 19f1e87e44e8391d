"""C3D in each of its encodings, beside two other readers."""

import struct
import warnings

import c3d
import ezc3d
import numpy as np
import pytest

import limbwise as lw
import recordings
from fuzz import seeds
from limbwise.formats.c3d.reader import read_c3d
from recordings import saved

PROCESSORS = {"intel": 84, "dec": 85, "mips": 86}
PLACES = np.random.default_rng(0).integers(-9000, 9000, (7, 3, 3)) / 4
GAP = (2, 1)


def points_of(path):
    capture = read_c3d(path, lw.ReadOptions())
    return capture.locate(list(range(len(capture.labels))))


def encoded(processor="intel", scale=-1.0, channels=2, **changes):
    """`PLACES` at 100 frames a second, each frame with five samples of each analog channel."""
    order = ">" if processor == "mips" else "<"

    def numbers(values, is_float):
        if is_float and processor == "dec":
            halves = (np.ravel(values) * 4).astype("<f4").view("<u2").reshape(-1, 2)
            return halves[:, ::-1].tobytes()
        return np.ravel(values).astype(order + ("f4" if is_float else "i2")).tobytes()

    def record(group, name, value=None):
        body = b""
        if isinstance(value, bytes):
            body = value
        elif value is not None:
            is_float = np.asarray(value).dtype.kind == "f"
            body = bytes([2 + 2 * is_float, np.ndim(value), *np.shape(value)])
            body += numbers(value, is_float)
        link = struct.pack(f"{order}H", len(body) + 3)
        return struct.pack("bb", len(name), group) + name.encode() + link + body + b"\0"

    point = {"USED": 3, "FRAMES": 7, "DATA_START": 3, "SCALE": scale, "RATE": 100.0}
    point |= {"LABELS": b"\xff\x02\x02\x03a b cc", "UNITS": b"\xff\x01\x02mm"} | changes
    analog = {"USED": channels, "RATE": 500.0, "GEN_SCALE": 1.0}
    analog |= {"SCALE": np.ones(channels), "OFFSET": np.zeros(channels, int)}
    section = bytes([1, 80, 1, PROCESSORS[processor]])
    for number, (group, values) in enumerate({"POINT": point, "ANALOG": analog}.items(), start=1):
        section += record(-number, group) + b"".join(record(number, *v) for v in values.items())
    header = bytes([2, 80]) + numbers([3, 5 * channels, 1, 7, 0], False) + numbers(scale, True)
    header += numbers([3, 5], False) + numbers(100, True)
    markers = np.dstack([PLACES / scale if scale > 0 else PLACES, np.ones((7, 3))])
    markers[*GAP, 3] = -1
    frames = numbers(np.c_[markers.reshape(7, -1), np.full((7, 5 * channels), 9)], scale < 0)
    return b"".join(part + bytes(-len(part) % 512) for part in (header, section, frames))


@pytest.mark.parametrize("processor", PROCESSORS)
@pytest.mark.parametrize("scale", [-0.1, 0.25])
@pytest.mark.parametrize("channels", [0, 2])
def test_every_encoding(tmp_path, processor, scale, channels):
    path, expected = saved(tmp_path / "a.c3d", encoded(processor, scale, channels)), PLACES.copy()
    expected[GAP] = np.nan
    capture = read_c3d(path, lw.ReadOptions())
    assert (capture.labels, capture.unit, capture.times[1]) == (["a", "b", "cc"], 0.001, 0.01)
    np.testing.assert_array_equal(points_of(path), expected)
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        others = np.array([points for _, points, _ in c3d.Reader(file).read_frames()])
    np.testing.assert_array_equal(np.where(others[..., 3:4] < 0, np.nan, others[..., :3]), expected)


def assert_as_in_ezc3d(path):
    content = ezc3d.c3d(str(path))
    np.testing.assert_array_equal(points_of(path), content["data"]["points"][:3].T)
    labels = read_c3d(path, lw.ReadOptions()).labels
    assert labels == content["parameters"]["POINT"]["LABELS"]["value"]


def test_files_that_ezc3d_writes(tmp_path):
    for content in seeds.c3d(tmp_path):
        assert_as_in_ezc3d(saved(tmp_path / "a.c3d", content))


@pytest.mark.parametrize("name", ["Qualisys.c3d", "Optotrak.c3d"])
def test_real_files(shared, name):
    assert_as_in_ezc3d(shared / "formats" / name)


@pytest.mark.parametrize(("first", "start"), [(0, 0), (1, 0), (705, 7.04), (70_001, 700)])
def test_the_first_frames_number_gives_the_start(tmp_path, first, start):
    path = tmp_path / "a.c3d"
    lw.write_motion(lw.Motion(np.ones((7, 1, 3)), ["a"], np.arange(7) / 100), path)
    content = bytearray(path.read_bytes().replace(b"LIMBWISE", b"ANYTHING"))
    struct.pack_into("<2H", content, 6, first % 2**16, (first + 6) % 2**16)
    for name, number in ((b"START_FIELD", first), (b"END_FIELD", first + 6)):
        struct.pack_into("<I", content, content.index(name) + len(name) + 5, number)
    times = read_c3d(saved(path, content), lw.ReadOptions()).times
    np.testing.assert_allclose(times, start + np.arange(7) / 100)


def test_a_real_files_heel_strikes_fall_where_the_foot_is_furthest_ahead(shared):
    path = shared / "labs/vicon_pig_child_walk.c3d"
    motion, events = lw.read_motion(path), ezc3d.c3d(str(path))["parameters"]["EVENT"]
    sides, labels = events["CONTEXTS"]["value"], events["LABELS"]["value"]
    strikes = [at for at, label in enumerate(labels) if label == "Foot Strike"]
    assert len(strikes) > 1
    for at in strikes:
        time, side = events["TIMES"]["value"][1, at], sides[at].lower()
        near = motion.between(time - 0.2, time + 0.2)
        way = near.joint(f"{side}_hip")[-1] - near.joint(f"{side}_hip")[0]
        ahead = (near.joint(f"{side}_ankle") - near.joint(f"{side}_hip")) @ way
        assert near.times[ahead.argmax()] == pytest.approx(time, abs=0.06)


def test_a_parameter_may_be_one_letter(tmp_path):
    path = saved(tmp_path / "a.c3d", encoded(UNITS=b"\xff\x00m"))
    assert read_c3d(path, lw.ReadOptions()).unit == 1


def test_whole_frames_overrule_their_stated_number(tmp_path):
    content, frame = encoded(FRAMES=500), 4 * (12 + 10)
    assert len(points_of(saved(tmp_path / "a.c3d", content))) == 7
    assert len(points_of(saved(tmp_path / "a.c3d", content[: 1024 + 5 * frame]))) == 5
    for size in (5 * frame + 20, 512):
        with pytest.raises(lw.InputError, match="cut off in frame 6"):
            points_of(saved(tmp_path / "a.c3d", content[: 1024 + size]))


@pytest.mark.parametrize(
    "unstated", [[b"LONG_FRAMES"], [b"ACTUAL_END_FIELD"], [b"LONG_FRAMES", b"ACTUAL_END_FIELD"]]
)
def test_a_long_file_is_never_read_in_part(tmp_path, unstated):
    path, count = tmp_path / "a.c3d", 70_000
    lw.write_motion(lw.Motion(np.ones((count, 1, 3)), ["a"], np.arange(count) / 100), path)
    whole = path.read_bytes()
    for name in unstated:
        whole = whole.replace(name, name[::-1])
    assert len(points_of(saved(path, whole))) == count
    with pytest.raises(lw.InputError, match="cut off in frame 69994"):
        points_of(saved(path, whole[:-100]))


@pytest.mark.parametrize("count", [65_536, 70_001])
def test_a_long_file_from_ezc3d(tmp_path, count):
    path = recordings.c3d(tmp_path / "a.c3d", ["a"], np.ones((count, 1, 3)))
    assert len(points_of(path)) == count


@pytest.mark.parametrize(
    ("analog_rate", "values", "subframes"),
    [(0, 10, 5), (560, 10, 1), (499.99, 10, 4), (500, 0, 0), (499.99, 12, 6)],
)
def test_a_header_and_rates_that_disagree(tmp_path, analog_rate, values, subframes):
    content = bytearray(encoded().replace(struct.pack("<f", 500), struct.pack("<f", analog_rate)))
    content[4], content[18] = values, subframes
    np.testing.assert_array_equal(points_of(saved(tmp_path / "a.c3d", content))[-1], PLACES[-1])
