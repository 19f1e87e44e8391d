"""Exporting a lifted motion. The peers are handed finished numbers, and only write them."""

from functools import cache

import numpy as np

import limbwise as lw
import recordings
import scenes
from limbwise.formats.video.reader import Video

from .inputs import clock, filmed, saved, there_and_back
from .tasks import task


@cache
def _lifted(frames):
    clip = lw.lift(filmed(min(frames, 255)))
    positions, status, margins = (
        there_and_back(values, frames) for values in (clip.positions, clip.status, clip.margins)
    )
    return lw.Motion(positions, clip.names, clock(frames), status=status, margins=margins)


def _written(timer, frames, suffix):
    motion, path = _lifted(frames), timer.folder / f"take{suffix}"
    timer.python(lambda: lw.write_motion(motion, path))
    source, target = saved(motion, timer.folder / "in.npz"), f"out{suffix}"
    timer.command("convert", source, target, "--replace", shows=target)
    return motion, path


def _read_back(timer, frames, suffix):
    motion, path = _written(timer, frames, suffix)
    assert scenes.angle_error(lw.read_motion(path), motion) < 0.5
    return motion, path


@task("write CSV", "frames", 30, 3000)
def csv(timer, frames):
    _, path = _read_back(timer, frames, ".csv")

    def peer():
        import pandas

        table = pandas.read_csv(path)
        return lambda: table.to_csv(path, index=False, float_format="%.4f") or path

    timer.peer("pandas", peer)


@task("write BVH", "frames", 30, 3000)
def bvh(timer, frames):
    motion, path = _read_back(timer, frames, ".bvh")

    def peer():
        import pybvh

        lw.write_motion(motion, path, rigid=True)
        content = pybvh.read_bvh_file(path, world_up="+y")
        return lambda: pybvh.write_bvh_file(content, path) or path

    timer.peer("pybvh", peer)


@task("write C3D", "frames", 30, 3000)
def c3d(timer, frames):
    motion, path = _read_back(timer, frames, ".c3d")
    timer.peer("ezc3d", lambda: lambda: recordings.c3d(path, motion.names, motion.positions))


@task("write OpenSim's MOT", "frames", 30, 3000)
def mot(timer, frames):
    motion, path = _written(timer, frames, ".mot")
    lines = path.read_text().partition("endheader\n")[2].splitlines()
    table = np.loadtxt(lines[1:])
    knees = np.abs(table[:, lines[0].split().index("knee_angle_l")])
    assert np.abs(knees - lw.clinical_angles(motion)["left_knee_flexion"]).mean() < 3
    timer.peer("NumPy", lambda: lambda: np.savetxt(path, table, "%.5f", "\t") or path)


@task("write glTF", "frames", 30, 3000)
def gltf(timer, frames):
    content = _written(timer, frames, ".glb")[1].read_bytes()
    assert content.startswith(b"glTF") and np.float32(clock(frames)).tobytes() in content


@task("draw as MP4", "frames", 3, 30, all_cores=True)
def mp4(timer, frames):
    with Video.open(_written(timer, frames, ".mp4")[1]) as video:
        assert sum(1 for _ in video.pictures()) == frames
