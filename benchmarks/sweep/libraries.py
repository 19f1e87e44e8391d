"""Keeping motions on disk."""

from itertools import count

import dances
import limbwise as lw

from .inputs import TAKE, dance, saved, takes_of
from .tasks import task


@task("add to a library on disk", "takes", 1, 30)
def index(timer, takes):
    motions, folders = takes_of(takes * TAKE), (timer.folder / f"library {n}" for n in count())
    assert len(timer.python(lambda: dances.library_of(*motions, path=next(folders)))) == takes
    for number, motion in enumerate(motions):
        saved(motion, timer.folder / "takes" / f"{number}.npz")
    timer.command("index", "lab", "takes", "--force", shows="lab/catalogue.sqlite")


def _stored(timer, takes):
    return dances.library_of(*takes_of(takes * TAKE), path=timer.folder / "lab")


@task("open it and list its `entries`", "takes", 1, 30)
def entries(timer, takes):
    path = _stored(timer, takes).path

    def listed():
        with lw.Library(path) as library:
            return library.entries()

    assert len(timer.python(listed)) == takes
    timer.command("library", "list", "lab", shows="0")


@task("its `check`", "takes", 1, 30)
def check(timer, takes):
    assert not timer.python(_stored(timer, takes).check)
    timer.command("library", "check", "lab", shows="lab")


@task("its `rebuild`", "takes", 1, 30)
def rebuild(timer, takes):
    library, query = _stored(timer, takes), dance(60, seed=1_000_000)
    before = library.search(query)
    timer.python(library.rebuild)
    assert library.search(query) == before
    timer.command("library", "rebuild", "lab", shows="lab")


@task("`search_shards`, opening three", "takes", 3, 60)
def shards(timer, takes):
    motions, query = takes_of(takes * TAKE), dance(60, seed=1_000_000)
    paths = [dances.library_of(*motions[n::3], path=timer.folder / str(n)).path for n in range(3)]
    (found,) = timer.python(lambda: lw.search_shards(paths, [query]))
    assert found[0].distance == dances.library_of(*motions).search(query)[0].distance
