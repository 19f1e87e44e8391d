"""Search on disk from 0.3 to 30 million frames, on one thread, beside dtaidistance and faiss.

    pytest benchmarks/search_scale.py --mocap=MOCAP --libraries=FOLDER [-k 0.3M]

The libraries vary the captured clips of the training split. The queries are two seconds of the
other splits, whose people are not in them. Libraries that are in FOLDER already are used again.
"""

import os

import numpy as np
import pytest

import limbwise as lw
from limbwise import reference
from sweep.test_search import degrees_of, flat_search
from variations import CHILDREN, PARENTS, RATE, captured, motion_of, varied

QUERIES = 40


@pytest.fixture(scope="module")
def mocap(pytestconfig):
    if not (pytestconfig.option.mocap and pytestconfig.option.libraries):
        pytest.exit("This needs --mocap=MOCAP and --libraries=FOLDER.")
    return pytestconfig.option.mocap


@pytest.fixture(scope="module")
def queries(mocap):
    clips, rng = captured(mocap, "test") + captured(mocap, "spare"), np.random.default_rng(0)
    chosen = [clips[index] for index in rng.permutation(len(clips))[:QUERIES]]
    return [motion_of(clip[rng.integers(len(clip) - 2 * RATE) :][: 2 * RATE]) for clip in chosen]


@pytest.fixture(scope="module", params=["0.3M", "3M", "30M"])
def folder(request, mocap):
    clips, wanted = captured(mocap, "train"), 1e6 * float(request.param[:-1])
    with lw.Library(request.config.option.libraries / request.param) as library:
        frames = sum(entry.frames for entry in library.entries())
        while frames < wanted:
            batch, first = {}, len(library)
            rng = np.random.default_rng(first)
            while frames < wanted and len(batch) < 200:
                motion = varied(clips[rng.integers(len(clips))], rng)
                batch[f"take {first + len(batch)}"] = motion
                frames += len(motion)
            library.add_many(batch)
        return library.path


@pytest.fixture
def library(folder, benchmark):
    lw.set_threads(1)
    benchmark.group = folder.name
    with lw.Library(folder) as opened:
        yield opened


@pytest.mark.parametrize("number", range(QUERIES))
def test_each_query(benchmark, library, queries, number):
    assert len(benchmark(library.search, queries[number], 10)) == 10


@pytest.mark.parametrize("threads", [1, None], ids=["one_thread", "all_threads"])
def test_all_queries_in_turn(benchmark, library, queries, threads):
    lw.set_threads(threads)
    found = benchmark(lambda: [library.search(query) for query in queries])
    assert found == library.search_many(queries)


def test_a_first_search_from_the_disk(benchmark, folder, queries):
    lw.set_threads(1)
    sizes = {file: file.stat().st_size for file in folder.rglob("*") if file.is_file()}
    searched = [file for file in sizes if file.suffix != ".npz"]
    benchmark.group = folder.name
    benchmark.extra_info["bytes searched"] = sum(map(sizes.get, searched))
    benchmark.extra_info["bytes in all"] = sum(sizes.values())

    def evict():
        for file in searched:
            with file.open("rb") as opened:
                os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def search():
        with lw.Library(folder) as library:
            return library.search(queries[0], 10)

    assert len(benchmark.pedantic(search, setup=evict, rounds=3)) == 10


def limb_directions(motion):
    """dtaidistance's input: eight directions a frame. Its speed does not depend on the values."""
    limbs = motion.positions[:, CHILDREN] - motion.positions[:, PARENTS]
    return (limbs / np.linalg.norm(limbs, axis=2, keepdims=True)).reshape(len(motion), -1)


@pytest.mark.benchmark(group="0.3M")
@pytest.mark.parametrize("frames", [300_000], ids=["0.3M"])
def test_dtaidistance(benchmark, mocap, queries, frames):
    """It keeps its whole table, and its time a frame does not depend on the size."""
    align = pytest.importorskip("dtaidistance.subsequence.dtw").subsequence_alignment
    series = np.concatenate([limb_directions(motion_of(clip)) for clip in captured(mocap, "train")])
    example, series = limb_directions(queries[0]), np.resize(series, (frames, series.shape[1]))
    assert np.isfinite(benchmark(lambda: align(example, series, use_c=True).best_match()).value)


@pytest.mark.parametrize("way", ["limbwise", "faiss"])
@pytest.mark.parametrize("count", [1, 256])
def test_poses(benchmark, library, queries, count, way):
    """faiss gets the very descriptors that the library holds, ready made."""
    frames = np.concatenate([query.positions[:: 2 * RATE // 7] for query in queries])[:count]
    if way == "limbwise":
        assert len(benchmark(library.nearest_poses, motion_of(frames), 10).distances) == count
        return
    steps = np.fromfile(next(library.path.glob("features-*/steps.bin")), np.int8).reshape(-1, 36)
    vectors = np.float32([reference.search_steps(motion_of(one[None]))[0, :27] for one in frames])
    squares = benchmark(flat_search(np.float32(steps[steps[:, 34] == 0, :27]), vectors))
    found = library.nearest_poses(motion_of(frames), 10)
    assert np.allclose(degrees_of(squares), found.distances, atol=0.01)
