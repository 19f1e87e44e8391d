"""Searching motions."""

from functools import cache

import numpy as np

import dances
import limbwise as lw
import scenes
from limbwise import reference

from .inputs import clock, dance, saved, takes_of
from .tasks import Task


@cache
def _library(frames):
    return dances.library_of(*takes_of(frames))


def _steps(motions):
    return [reference.search_steps(motion) for motion in motions]


def _search(bench, takes, library, query):
    """Returns the number of cells in the whole table of time warping."""
    best = bench.python(lambda: library.search(query))[0]
    positions = np.array([take.positions for take in takes])
    bench.cpp("search", best.distance, times=takes[0].times, poses=positions, query=query.positions)
    sides, series = _steps([query, scenes.mirrored(query)]), _steps(takes)
    bench.reference(
        lambda: reference.best_matches(sides, series, 10), lambda own: str(own[0][1]) == best.name
    )

    def dtaidistance():
        from dtaidistance.subsequence.dtw import subsequence_alignment

        whole = np.concatenate(series)
        return lambda: [subsequence_alignment(s, whole, use_c=True).best_match() for s in sides]

    bench.peer("dtaidistance", dtaidistance)
    return 2 * len(sides[0]) * sum(map(len, series))


@Task("`search`, top 10 for 2 s", "frames", 300, 60_000, "python cpp command reference peer")
def test_motions(bench, frames):
    takes, query = takes_of(frames), dance(60, seed=1_000_000)
    _search(bench, takes, _library(frames), query)
    best = dances.library_of(*takes, path=bench.folder / "lab").search(query)[0]
    path = saved(query, bench.folder / "query.npz")
    bench.command("search", "lab", path, shows=f"{best.distance:.2f}")


@Task(
    "the same in noise, which defeats pruning", "frames", 300, 20_000, "python cpp reference peer"
)
def test_noise(bench, frames):
    rng = np.random.default_rng(0)
    take, query = (lw.Motion(rng.random((n, 18, 3)), lw.JOINTS, clock(n)) for n in (frames, 60))
    cells = _search(bench, [take], dances.library_of(take), query)
    bench.work("cpp", "float", 2 * 34 * cells)


def flat_search(stored, vectors):
    """A call that gives faiss's ten least squared distances for each vector."""
    import faiss

    # Its matrix product is faster for many vectors, and its scan for one.
    faiss.cvar.distance_compute_blas_threshold = 1 if len(vectors) > 1 else 1 << 30
    flat = faiss.IndexFlatL2(27)
    flat.add(stored)
    return lambda: flat.search(vectors, 10)[0]


def degrees_of(squares):
    return np.degrees(np.sqrt(squares / 9) / reference.dtw.UNIT)


def _poses(bench, frames, poses):
    library, query = _library(frames), dance(poses, seed=1_000_000)
    found = bench.python(lambda: library.nearest_poses(query, 10))
    stored = np.float32(np.concatenate(_steps(takes_of(frames)))[:, :27])
    vectors = np.float32(
        [steps[0, :27] for steps in _steps(query.between(t, t) for t in query.times)]
    )

    def is_right(squares):
        return np.allclose(degrees_of(squares), found.distances[: len(squares)], atol=0.01)

    assert is_right(np.sort(np.square(stored - vectors[0]).sum(axis=1))[None, :10])

    bench.peer("faiss", lambda: flat_search(stored, vectors), is_right)


@Task("`nearest_poses`, one pose", "frames", 300, 60_000, "python peer")
def test_pose(bench, frames):
    _poses(bench, frames, 1)
    bench.work("python", "memory", frames / 2 * 8)


@Task("`nearest_poses`, 256 poses", "frames", 300, 60_000, "python peer")
def test_poses(bench, frames):
    _poses(bench, frames, 256)


@Task("`best_poses` among 60k frames", "frames", 1, 300, "python command")
def test_retrieval(bench, frames):
    library, query = _library(60_000), dance(frames, seed=1_000_000)
    assert bench.python(lambda: lw.best_poses(query, library)).errors.mean() < 15
    dances.library_of(*takes_of(60_000), path=bench.folder / "lab")
    bench.command(
        "retrieve", "lab", saved(query, bench.folder / "query.npz"), "--json", shows="time"
    )
