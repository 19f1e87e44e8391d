"""Searching motions."""

from functools import cache

import numpy as np

import dances
import limbwise as lw
import scenes
from limbwise import reference

from .inputs import clock, dance, saved, takes_of
from .tasks import task


@cache
def _library(frames):
    return dances.library_of(*takes_of(frames))


def _steps(motions):
    return [reference.search_steps(motion) for motion in motions]


def _search(timer, takes, library, query):
    """Returns the number of cells in the whole table of time warping."""
    best = timer.python(lambda: library.search(query))[0]
    positions = np.array([take.positions for take in takes])
    timer.cpp("search", best.distance, times=takes[0].times, poses=positions, query=query.positions)
    sides, series = _steps([query, scenes.mirrored(query)]), _steps(takes)
    timer.reference(
        lambda: reference.best_matches(sides, series, 10), lambda own: str(own[0][1]) == best.name
    )

    def dtaidistance():
        from dtaidistance.subsequence.dtw import subsequence_alignment

        whole = np.concatenate(series)
        return lambda: [subsequence_alignment(s, whole, use_c=True).best_match() for s in sides]

    timer.peer("dtaidistance", dtaidistance)
    return 2 * len(sides[0]) * sum(map(len, series))


@task("`search`, top 10 for 2 s", "frames", 300, 60_000)
def motions(timer, frames):
    takes, query = takes_of(frames), dance(60, seed=1_000_000)
    _search(timer, takes, _library(frames), query)
    best = dances.library_of(*takes, path=timer.folder / "lab").search(query)[0]
    path = saved(query, timer.folder / "query.npz")
    timer.command("search", "lab", path, shows=f"{best.distance:.2f}")


@task("the same in noise, which defeats pruning", "frames", 300, 20_000)
def noise(timer, frames):
    rng = np.random.default_rng(0)
    take, query = (lw.Motion(rng.random((n, 18, 3)), lw.JOINTS, clock(n)) for n in (frames, 60))
    cells = _search(timer, [take], dances.library_of(take), query)
    timer.work("cpp", "float", 2 * 30 * cells)


def _poses(timer, frames, poses):
    library, query = _library(frames), dance(poses, seed=1_000_000)
    found = timer.python(lambda: library.nearest_poses(query, 10))
    stored = np.float32(np.concatenate(_steps(takes_of(frames)))[:, :27])
    vectors = np.float32(
        [steps[0, :27] for steps in _steps(query.between(t, t) for t in query.times)]
    )

    def is_right(squares):
        degrees = np.degrees(np.sqrt(squares / 9) / reference.dtw.UNIT)
        return np.allclose(degrees, found.distances[: len(squares)], atol=0.01)

    assert is_right(np.sort(np.square(stored - vectors[0]).sum(axis=1))[None, :10])

    def peer():
        import faiss

        # Its matrix product is faster for many vectors, and its scan for one.
        faiss.cvar.distance_compute_blas_threshold = 1 if poses > 1 else 1 << 30
        flat = faiss.IndexFlatL2(27)
        flat.add(stored)
        return lambda: flat.search(vectors, 10)[0]

    timer.peer("faiss", peer, is_right)


@task("`nearest_poses`, one pose", "frames", 300, 60_000)
def pose(timer, frames):
    _poses(timer, frames, 1)
    timer.work("python", "memory", frames / 2 * 8)


@task("`nearest_poses`, 256 poses", "frames", 300, 60_000)
def poses(timer, frames):
    _poses(timer, frames, 256)


@task("`best_poses` among 60k frames", "frames", 1, 300)
def retrieval(timer, frames):
    library, query = _library(60_000), dance(frames, seed=1_000_000)
    assert timer.python(lambda: lw.best_poses(query, library)).errors.mean() < 15
    dances.library_of(*takes_of(60_000), path=timer.folder / "lab")
    timer.command(
        "retrieve", "lab", saved(query, timer.folder / "query.npz"), "--json", shows="time"
    )
