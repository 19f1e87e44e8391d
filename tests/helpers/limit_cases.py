"""An input just past each limit of the manual, tried under caps on memory and processor time.

Each case is given a folder, and returns a function and its arguments. Sparse files, lying headers
and arrays with no strides keep the cases cheap. Run as a script, it prints what each call raised.
"""

import json
import multiprocessing
import os
import struct
import sys
import zipfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np

import limbwise as lw
import recordings
import scenes
from limbwise.formats.gltf.container import Buffer
from recordings import saved

MEMORY, SECONDS = 450 << 20, 5
CASES = {}
WALK = scenes.walk(scenes.clock(0.2))
read_people = partial(lw.read_people, layout="coco17", fps=30, image_size=(1920, 1080))
read_depth = partial(lw.read_scan, intrinsics=(500, 500, 0, 0))


def case(message, **variants):
    """Each of `variants` holds further arguments for the function."""

    def register(make):
        for name, more in (variants or {make.__name__: ()}).items():
            CASES[name] = message, lambda folder, more=more: make(folder, *more)

    return register


def spread(*shape, value=1.0):
    return np.broadcast_to(value, shape)


def sparse(path, size, start=b"1"):
    os.truncate(saved(path, start), size)
    return path


def png(path, side, depth):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + zlib.crc32(content).to_bytes(4)

    header = chunk(b"IHDR" + struct.pack(">IIB4x", side, side, depth))
    return saved(path, b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDATx") + chunk(b"IEND"))


def _files(function, *suffixes):
    return {f"{suffix}_size": (function, suffix) for suffix in suffixes}


def _past(size):
    return lambda folder, read, suffix: (read, sparse(folder / f"a.{suffix}", size + 1))


_MOTIONS = _files(lw.read_motion, "bvh", "amc", "c3d", "trc", "csv")
case("over 2 GB", **_MOTIONS, **_files(lw.read_scan, "xyz"))(_past(2 << 30))
_MESHES = _files(lw.read_scan, "obj", "ply", "stl", "off") | _files(read_depth, "png", "npy")
case("over 1 GB", **_MESHES, **_files(read_people, "json"))(_past(1 << 30))
case("over 1 MB", settings=(lw.Settings.read, "toml"), lens=(lw.read_calibration, "toml"))(
    _past(1 << 30)
)


@case("over 4 MB")
def skeleton_size(folder):
    sparse(folder / "a.asf", 1 << 30, b":root\n" * 50)
    return lw.read_motion, saved(folder / "a.amc", "1\n")


@case("over 100 parts", dotted_key=("{} = 1",), dotted_table=("[{}]",))
def _(folder, line):
    return lw.Settings.read, saved(folder / "a.toml", line.format("a." * 400_000 + "a"))


@case("not TOML")
def toml_nesting(folder):
    return lw.Settings.read, saved(folder / "a.toml", "a = " + "[" * 500_000)


@case("over 2,000 entries")
def yaml_nesting(folder):
    return lw.read_calibration, saved(folder / "a.yml", "a: " + "[" * 500_000)


@case("not valid JSON")
def json_nesting(folder):
    return read_people, saved(folder / "a.json", "[" * 1_000_000)


@case("over 10,000 joints")
def bvh_nesting(folder):
    return lw.read_motion, saved(folder / "a.bvh", "HIERARCHY\n" + "JOINT a {\n" * 500_000)


@case("over 10,000 bones")
def skeleton_bones(folder):
    saved(folder / "a.asf", ":root\n:hierarchy\n:bonedata\n" + "begin\nend\n" * 10_001)
    return lw.read_motion, saved(folder / "a.amc", "1\n")


_ONE_CHANNEL = "HIERARCHY\nROOT a {\nCHANNELS 1 Xposition\n}\nMOTION\nFrames: 1\nFrame Time: 1\n"


@case("line is over 16 MB")
def bvh_line(folder):
    return lw.read_motion, saved(folder / "a.bvh", _ONE_CHANNEL + "1 " * (9 << 20))


@case("over 10 million frames")
def bvh_frames(folder):
    return lw.read_motion, saved(folder / "a.bvh", _ONE_CHANNEL + "1\n" * 10_000_001)


@case("leave out nearly every bone")
def amc_expansion(folder):
    saved(folder / "a.asf", recordings.acclaim(frames=1)[0].replace("TZ", "TZ" + " RX" * 900))
    return lw.read_motion, saved(folder / "a.amc", "1\n" * 20_000)


@case("far shorter than the header")
def table_expansion(folder):
    header = ",".join(f"p{i}_x,p{i}_y" for i in range(2000))
    return lw.read_motion, saved(folder / "a.csv", f"time,{header}\n" + "1\n" * 20_000)


@case("no header names", header_lines=("a\n" * 100,), header_bytes=("x," * (1 << 17),))
def _(folder, before):
    text = recordings.wide(lw.JOINTS, WALK.positions, WALK.times)
    return lw.read_motion, saved(folder / "a.csv", before + text)


@case("not a TRC file")
def trc_blanks(folder):
    return lw.read_motion, saved(folder / "a.trc", "Frame#" + " " * 200_000 + "\n")


def _poses(folder, frames):
    pose = recordings.filmed("coco17", 0)[0].ravel().tolist()
    content = [{"image_id": frame, "keypoints": pose} for frame in frames]
    return read_people, saved(folder / "a.json", json.dumps(content))


case("over 200 people", crowd=([0] * 201,))(_poses)


@case("over 20 million poses")
def passers_by(folder):
    """Each is there for two frames, and gone for too long to be the next."""
    pose, nobody = recordings.filmed("coco17", 0), np.empty((0, 17, 3))
    frames = ([pose] * 2 + [nobody] * 100) * 450
    times = np.arange(len(frames)) / 2
    return lw.track_people, frames, lw.LAYOUTS["coco17"], times, (1920, 1080)


@case("over 2 MB")
def c3d_parameters(folder):
    records = (b"\x01\xffA\xff\x7f" + bytes(0x7FFD)) * 70
    return lw.read_motion, saved(folder / "a.c3d", b"\2P".ljust(512, b"\0") + b"\1P\1T" + records)


@case("over 1,000 people")
def tracked_crowd(folder):
    return lw.track_people, spread(2, 1001, 18, 3, value=50.0), lw.JOINTS, [0, 1], (1920, 1080)


@case("from 1 to 1,000,000")
def picture_side(folder):
    return lw.Calibration, np.eye(3), (1e6 + 1, 1)


def _archive(folder, **entries):
    lw.write_motion(WALK, folder / "whole.npz")
    with (
        zipfile.ZipFile(folder / "whole.npz") as old,
        zipfile.ZipFile(folder / "a.npz", "w") as new,
    ):
        for name in old.namelist():
            change = entries.get(name.removesuffix(".npy"))
            change(new, name) if change else new.writestr(name, old.read(name))
    return lw.read_motion, folder / "a.npz"


def _claim(kind, shape, size=None, method=zipfile.ZIP_STORED):
    def write(archive, name):
        header = repr({"descr": kind, "fortran_order": False, "shape": shape}).encode()
        archive.writestr(name, b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header, method)
        archive.getinfo(name).file_size = size or archive.getinfo(name).file_size

    return write


@case("over 8 GB")
def archive_expansion(folder):
    return _archive(folder, positions=_claim("<f8", (1 << 30,), (8 << 30) + 1))


@case("damaged", no_columns=("<U1", (10**12, 0)), no_letters=("<U0", (10**12,)))
def _(folder, kind, shape):
    return _archive(folder, names=_claim(kind, shape))


@case("compressed in a way")
def archive_method(folder):
    return _archive(folder, times=_claim("<f8", (0,), method=zipfile.ZIP_BZIP2))


@case("is repeated")
def many_names(folder):
    return lw.Motion, WALK.positions, [*range(200_000), 199_999], WALK.times


@case("20 million vertices")
def vertices(folder):
    return lw.analyze_face, spread(20_000_001, 3)


@case("40 million triangles")
def triangles(folder):
    return lw.analyze_face, np.eye(3), spread(40_000_001, 3, value=np.intc(0))


@case("20 million pixels")
def depth_picture(folder):
    return read_depth, png(folder / "a.png", 9000, 16)


@case("20 million pixels")
def depth_array(folder):
    np.lib.format.open_memmap(folder / "a.npy", "w+", np.float16, (8000, 8000))
    return (lambda: read_depth(folder / "a.npy"),)


_FRAME = spread(8193, 8192, 3, value=np.uint8(0))
case("8192x8192", image=(lw.segment_image,), frame=(lw.LiveSegmenter().push,))(
    lambda folder, function: (function, _FRAME)
)


@case("8192x8192")
def picture_file(folder):
    import cv2  # noqa: F401  (Mapping it takes much of the cap.)

    png(folder / "1.png", 30_000, 8)
    return (lambda: list(lw.segment(folder)),)


@case("8192x8192")
def video(folder):
    from limbwise.formats.video.reader import Video

    return Video.open, saved(folder / "a.y4m", "YUV4MPEG2 W8194 H8192 F30:1 C420\nFRAME\n")


def _lasting(seconds):
    return lw.Motion(WALK.positions[[0] * 1500], lw.JOINTS, np.linspace(0, seconds, 1500))


@case("10 minutes")
def query(folder):
    return lw.Library().search, _lasting(601)


@case("10 minutes")
def watched_movement(folder):
    library = lw.Library()
    library.add(_lasting(601), "a")
    return lw.MovementWatcher, library


@case("can have up to", exported_points=("a.c3d", 1001), exported_bones=("a.bvh", 2001))
def _(folder, name, count):
    return lw.write_motion, lw.Motion(spread(1, count, 3), range(count), [0]), folder / name


@case("up to 4 GB")
def gltf_size(folder):
    """A motion this large would not fit under the cap itself, so its writer is given an array."""
    return Buffer().add, spread(1 << 28, 4, value=np.float32(1))


@case("origin")
def exported_reach(folder):
    return (
        lw.write_motion,
        lw.Motion(WALK.positions + 5000, lw.JOINTS, WALK.times),
        folder / "a.c3d",
    )


@case("too long to resample")
def resampling(folder):
    return partial(lw.write_motion, rate=1000), _lasting(6000), folder / "a.trc"


@case("k must be", matches=("search", 10**9 + 1), poses=("nearest_poses", 10**8 // len(WALK) + 1))
def _(folder, method, count):
    return getattr(lw.Library(), method), WALK, count


@case("4,?096")
def name(folder):
    return lw.Library().add, WALK, "a" * 4097


@case("at most 4 GB")
def stored_motion(folder):
    motion = WALK.between(0, 1)
    motion.positions = spread(10_000_000, 18, 3)
    return lw.Library().add, motion, "a"


@case("1000", inputs=(1001, 1, {}), outputs=(1, 1001, {}), rules=(1, 1, {"max_rules": 1001}))
def _fuzzy(folder, inputs, outputs, options):
    return lw.DRFNNRegressor(**options).fit, np.eye(20, inputs), np.eye(20, outputs) + 1


@case("1,?000,?000|1e\\+06")
def remembered_samples(folder):
    return lw.DRFNNRegressor(memory=2_000_000_000).fit, np.eye(20), np.arange(20.0)


@case("1024", gesture_joints=(1025, 2))
def _gestures(folder, joints, classes):
    clip = np.random.default_rng(0).random((5, joints, 3))
    return lw.GestureModel.train, [clip] * classes, range(classes)


@case("4096")
def gestures(folder):
    return lw.GestureModel.train, [WALK.positions] * 4097, range(4097)


@case("1024")
def threads(folder):
    return lw.set_threads, 1025


def _attempt(name, folder):
    import resource

    folder.mkdir()
    function, *arguments = CASES[name][1](folder)
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    caps = {resource.RLIMIT_AS: pages * resource.getpagesize() + MEMORY, resource.RLIMIT_CORE: 0}
    caps[resource.RLIMIT_CPU] = int(sum(os.times()[:2])) + SECONDS
    for kind, cap in caps.items():
        resource.setrlimit(kind, (cap, cap))
    try:
        function(*arguments)
        outcome = "it was accepted"
    except Exception as error:
        outcome = f"{type(error).__name__}: {error}"
    print(json.dumps([name, outcome[:500]]), flush=True)


if __name__ == "__main__":
    lw.set_threads(1)
    lw.DRFNNRegressor  # noqa: B018  (Importing it once saves each case a second.)
    for name in sys.argv[2:] or CASES:
        arguments = name, Path(sys.argv[1]) / name
        process = multiprocessing.get_context("fork").Process(target=_attempt, args=arguments)
        process.start()
        process.join()
