"""Keeping motions on disk."""

from itertools import count

import dances
import limbwise as lw

from .inputs import TAKE, dance, saved, takes_of
from .tasks import Task


@Task("add to a library on disk", "takes", 1, 30, "python command")
def test_index(bench, takes):
    motions, folders = takes_of(takes * TAKE), (bench.folder / f"library {n}" for n in count())
    assert len(bench.python(lambda: dances.library_of(*motions, path=next(folders)))) == takes
    for number, motion in enumerate(motions):
        saved(motion, bench.folder / "takes" / f"{number}.npz")
    bench.command("index", "lab", "takes", "--force", shows="lab/catalogue.sqlite")


def _stored(bench, takes):
    return dances.library_of(*takes_of(takes * TAKE), path=bench.folder / "lab")


@Task("open it and list its `entries`", "takes", 1, 30, "python command")
def test_entries(bench, takes):
    path = _stored(bench, takes).path

    def listed():
        with lw.Library(path) as library:
            return library.entries()

    assert len(bench.python(listed)) == takes
    bench.command("library", "list", "lab", shows="0")


@Task("its `check`", "takes", 1, 30, "python command")
def test_check(bench, takes):
    assert not bench.python(_stored(bench, takes).check)
    bench.command("library", "check", "lab", shows="lab")


@Task("its `rebuild`", "takes", 1, 30, "python command")
def test_rebuild(bench, takes):
    library, query = _stored(bench, takes), dance(60, seed=1_000_000)
    before = library.search(query)
    bench.python(library.rebuild)
    assert library.search(query) == before
    bench.command("library", "rebuild", "lab", shows="lab")


@Task("`search_shards`, opening three", "takes", 3, 60)
def test_shards(bench, takes):
    motions, query = takes_of(takes * TAKE), dance(60, seed=1_000_000)
    paths = [dances.library_of(*motions[n::3], path=bench.folder / str(n)).path for n in range(3)]
    (found,) = bench.python(lambda: lw.search_shards(paths, [query]))
    assert found[0].distance == dances.library_of(*motions).search(query)[0].distance
