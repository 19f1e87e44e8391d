"""Exporting a lifted motion. The peers are handed finished numbers, and only write them."""

from functools import cache

import numpy as np

import limbwise as lw
import recordings
import scenes
from limbwise.formats.video.reader import Video

from .inputs import clock, filmed, saved, there_and_back
from .tasks import Task


@cache
def _lifted(frames):
    clip = lw.lift(filmed(min(frames, 255)))
    positions, status, margins = (
        there_and_back(values, frames) for values in (clip.positions, clip.status, clip.margins)
    )
    return lw.Motion(positions, clip.names, clock(frames), status=status, margins=margins)


def _written(bench, frames, suffix):
    motion, path = _lifted(frames), bench.folder / f"take{suffix}"
    bench.python(lambda: lw.write_motion(motion, path))
    source, target = saved(motion, bench.folder / "in.npz"), f"out{suffix}"
    bench.command("convert", source, target, "--replace", shows=target)
    return motion, path


def _read_back(bench, frames, suffix):
    motion, path = _written(bench, frames, suffix)
    assert scenes.angle_error(lw.read_motion(path), motion) < 0.5
    return motion, path


@Task("write CSV", "frames", 30, 3000, "python command peer")
def test_csv(bench, frames):
    _, path = _read_back(bench, frames, ".csv")

    def peer():
        import pandas

        table = pandas.read_csv(path)
        return lambda: table.to_csv(path, index=False, float_format="%.4f") or path

    bench.peer("pandas", peer)


@Task("write BVH", "frames", 30, 3000, "python command peer")
def test_bvh(bench, frames):
    motion, path = _read_back(bench, frames, ".bvh")

    def peer():
        import pybvh

        lw.write_motion(motion, path, rigid=True)
        content = pybvh.read_bvh_file(path, world_up="+y")
        return lambda: pybvh.write_bvh_file(content, path) or path

    bench.peer("pybvh", peer)


@Task("write C3D", "frames", 30, 3000, "python command peer")
def test_c3d(bench, frames):
    motion, path = _read_back(bench, frames, ".c3d")
    bench.peer("ezc3d", lambda: lambda: recordings.c3d(path, motion.names, motion.positions))


@Task("write OpenSim's MOT", "frames", 30, 3000, "python command peer")
def test_mot(bench, frames):
    motion, path = _written(bench, frames, ".mot")
    lines = path.read_text().partition("endheader\n")[2].splitlines()
    table = np.loadtxt(lines[1:])
    knees = np.abs(table[:, lines[0].split().index("knee_angle_l")])
    assert np.abs(knees - lw.clinical_angles(motion)["left_knee_flexion"]).mean() < 3
    bench.peer("NumPy", lambda: lambda: np.savetxt(path, table, "%.5f", "\t") or path)


@Task("write glTF", "frames", 30, 3000, "python command")
def test_gltf(bench, frames):
    content = _written(bench, frames, ".glb")[1].read_bytes()
    assert content.startswith(b"glTF") and np.float32(clock(frames)).tobytes() in content


@Task("draw as MP4", "frames", 3, 30, "python command", all_cores=True)
def test_mp4(bench, frames):
    with Video.open(_written(bench, frames, ".mp4")[1]) as video:
        assert sum(1 for _ in video.pictures()) == frames
