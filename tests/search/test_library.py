"""Keeping motions, in memory and on disk alike; and libraries that are old, damaged or foreign."""

import errno
import os
import pickle
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw
import scenes
from dances import dance, library_of, same_motion
from limbwise import reference
from limbwise._core.search import FEATURE_VERSION
from scenes import clock

VERSION_1 = Path(__file__).parents[1] / "data" / "library-1"
QUERY = dance(1, 1 + clock(1))


@pytest.fixture(params=["memory", "disk"])
def library(request, tmp_path):
    path = tmp_path / "library" if request.param == "disk" else None
    return library_of(*(dance(seed, clock(4)) for seed in range(3)), path=path)


@pytest.fixture
def folder(tmp_path):
    library_of(*(dance(seed, clock(4)) for seed in range(3)), path=tmp_path / "library").close()
    return tmp_path / "library"


def alter(folder, statement):
    with closing(sqlite3.connect(folder / "catalogue.sqlite")) as database, database:
        database.execute(statement)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_motion_comes_back_whole_and_is_the_librarys_own(library):
    lifted = lw.lift(scenes.film(scenes.walk(7 + clock(1))))
    library.add(lifted, "lifted")
    kept = library.motion("lifted")
    assert same_motion(kept, lifted) and np.array_equal(kept.margins, lifted.margins)
    assert kept.camera.focal == lifted.camera.focal
    lifted.positions[:] = kept.positions[:] = 0
    assert library.motion("lifted").positions.any()


def test_replace_remove_and_tag(library):
    library.tag("1", "b", "a", "c")
    library.untag("1", "c", "never there")
    library.add(dance(5, clock(2)), "1", replace=True)
    library.remove("0")
    assert library.names == ["2", "1"] and len(library) == 2
    assert "1" in library and "0" not in library and 7 not in library
    assert library.entries("a") == [lw.Entry("1", 61, 2.0, ("a", "b"), None)]
    assert library.search(QUERY, 1)[0].distance > 5
    assert library.search(dance(5, clock(1)), 1)[0].name == "1"
    assert library.nearest_poses(dance(5, clock(0))).clips.tolist() == [[1]]
    library.remove("1")
    library.add(QUERY, "1")
    assert library.entries("a") == []


def test_a_refused_change_changes_nothing(library):
    before = library.entries(), library.search(QUERY)
    nobody = lw.Motion(QUERY.positions * np.nan, lw.JOINTS, QUERY.times)
    for call, cause in [
        (lambda: library.add_many({"new": QUERY, "2": QUERY}), "already has a motion named '2'"),
        (lambda: library.add_many({"new": QUERY, "x": nobody}), "cannot add 'x': no frame"),
        (lambda: library.add_many([QUERY]), "a mapping"),
        (lambda: library.remove("1", "absent"), "no motion named 'absent'"),
        (lambda: library.tag("absent", "a"), "no motion named"),
        (lambda: library.tag("1", "a", ""), "a tag must be text"),
        (lambda: library.motion("absent"), "no motion named"),
        (lambda: library.add(QUERY, ["a"]), "name must be text"),
        (lambda: library.add(QUERY, "a\0b"), "null"),
        (lambda: library.add(QUERY, "\udcff"), "Unicode"),
    ]:
        with pytest.raises(lw.InputError, match=cause):
            call()
    assert (library.entries(), library.search(QUERY)) == before


@pytest.mark.parametrize("name", ["../../up", "x'); DROP TABLE motions; --", "踊り\n%_", "007"])
def test_any_text_is_only_a_name(library, name, tmp_path):
    library.add(dance(8, clock(1)), name, tags=name)
    assert [m.name for m in library.search(dance(8, clock(1)), 1, tags=name)] == [name]
    assert [path.name for path in tmp_path.iterdir()] in ([], ["library"])


def test_any_series_of_changes_searches_as_a_fresh_library(library):
    rng, held = np.random.default_rng(0), {name: library.motion(name) for name in library.names}
    for turn in range(40):
        name = str(rng.integers(6))
        if held.pop(name, None) and rng.random() < 0.4:
            library.remove(name)
        else:
            held[name] = dance(turn, clock(rng.uniform(0, 5)))
            held[name].positions[40:70] = np.nan
            library.add(held[name], name, replace=True)
        if turn % 7 == 6:
            (library.compact if turn % 2 else library.rebuild)()
        fresh = lw.Library()
        fresh.add_many(held)
        assert library.names == list(held)
        assert library.search(QUERY, 30) == fresh.search(QUERY, 30)
    assert library.check() == []


def test_a_library_reaches_another_process_whole(library):
    library.tag("2", "a")
    copy = pickle.loads(pickle.dumps(library))
    assert copy.entries() == library.entries() and copy.search(QUERY) == library.search(QUERY)


def test_an_open_library_sees_what_another_wrote(folder):
    reader, writer = lw.Library(folder), lw.Library(folder)
    assert reader.search(QUERY, 1)[0].name == "1"
    writer.add(writer.motion("1"), "moved")
    writer.remove("1")
    writer.compact()
    assert reader.search(QUERY, 1)[0].name == "moved"


def test_removal_gives_the_space_back(folder):
    library, size = lw.Library(folder), sum(map(len, contents(folder).values()))
    library.add(scenes.walk(clock(7000, 2)), "long")
    library.remove("long")
    assert sum(map(len, contents(folder).values())) == size
    assert library.search(QUERY, 1)[0].name == "1"


def test_a_library_of_format_version_1_opens(tmp_path):
    with lw.Library(shutil.copytree(VERSION_1, tmp_path / "old")) as library:
        assert library.entries() == [
            lw.Entry("walk", 16, 1.0, ("gait", "lab"), None),
            lw.Entry("dance é", 16, 1.0, (), None),
        ]
        walk = library.motion("walk")
        assert walk.names == lw.JOINTS and walk.times[0] == 5
        assert walk.positions[15, 4] == pytest.approx([1.274, 0.885, 0.414], abs=1e-9)
        best = library.search(walk.between(5.2, 5.8), 1)[0]
        assert (best.name, best.start) == ("walk", pytest.approx(5.2)) and best.distance < 1
        assert library.check() == []
        fresh = lw.Library()
        fresh.add_many({name: library.motion(name) for name in library.names})
        assert library.search(walk) == fresh.search(walk)
        library.add(QUERY, "new")
        assert library.search(QUERY, 1)[0].name == "new"


def test_features_are_those_of_their_version():
    """If this fails, descriptors have changed, and kFeatureVersion must rise."""
    steps = reference.search_steps(lw.read_motion(VERSION_1 / "motions/0/3.npz"))
    assert FEATURE_VERSION == 2
    assert steps[7, :12] == pytest.approx(
        [87, -81, 45, -85, -90, 31, 59, -10, 112, -74, -58, 86], abs=1
    )
    assert steps[7, 12:24] == pytest.approx(
        [0, -105, 72, 0, -101, 77, 0, -127, 2, 0, -126, -12], abs=1
    )
    assert steps[7, 24:] == pytest.approx([0, 127, 0, 0, 6, 30, 34, 95, 51, 32], abs=1)


@pytest.fixture
def read_only(monkeypatch):
    """Folders' permissions do not bind every user, but this does."""
    connect = sqlite3.connect

    def connect_read_only(path, **options):
        address = path if path == ":memory:" else f"{path.as_uri()}?mode=ro"
        return connect(address, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", connect_read_only)
    return monkeypatch


def answers_of(library):
    walk = library.motion("walk")
    poses = library.nearest_poses(walk, 3)
    filters = [{}, {"tags": "gait"}, {"exclude": "walk"}]
    found = [library.search(walk, **chosen) for chosen in filters]
    return library.entries(), found, poses.clips.tolist(), poses.distances.tolist(), library.check()


def test_an_old_library_that_cannot_be_written_answers_as_a_rebuilt_one(tmp_path, read_only):
    old = shutil.copytree(VERSION_1, tmp_path / "old")
    before = contents(old)
    answers = answers_of(lw.Library(old))
    assert contents(old) == before and all(answers[1])
    read_only.undo()
    assert answers_of(lw.Library(old)) == answers
    assert [path.name for path in old.glob("features-*")] == ["features-2"]


def test_a_full_disk_leaves_an_old_library_as_it_was_and_searchable(tmp_path, monkeypatch):
    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "no room")

    expected = answers_of(lw.Library(shutil.copytree(VERSION_1, tmp_path / "rebuilt")))
    old = shutil.copytree(VERSION_1, tmp_path / "old")
    before = contents(old)
    monkeypatch.setattr(os, "fsync", no_room)
    assert answers_of(lw.Library(old)) == expected and contents(old) == before


def test_an_old_library_names_its_damaged_motion_and_works_without_it(tmp_path):
    old = shutil.copytree(VERSION_1, tmp_path / "old")
    (old / "motions/0/3.npz").write_bytes(b"lost")
    before, library = contents(old), lw.Library(old)
    with pytest.raises(lw.InputError, match="remove or replace the motion 'dance é'"):
        library.search(QUERY)
    assert contents(old) == before
    library.remove("dance é")
    assert library.search(library.motion("walk"), 1)[0].distance == 0


def test_features_of_an_earlier_release_are_rebuilt_and_those_of_a_later_one_refused(folder):
    expected = lw.Library(folder).search(QUERY)
    alter(folder, "UPDATE state SET feature_version = 0")
    (folder / "features-1" / "steps.bin").write_bytes(b"another layout")
    assert lw.Library(folder).search(QUERY) == expected
    alter(folder, "UPDATE state SET feature_version = 99")
    assert same_motion(lw.Library(folder).motion("1"), dance(1, clock(4)))
    with pytest.raises(lw.InputError, match="another release"):
        lw.Library(folder).search(QUERY)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: alter(f, "PRAGMA user_version = 2"), "version 2 needs a newer"),
        (lambda f: alter(f, "PRAGMA application_id = 5"), "not a Limbwise library"),
        (lambda f: alter(f, "UPDATE state SET generation = '../x'"), "damaged"),
        (lambda f: alter(f, "UPDATE state SET last_id = 1"), "damaged"),
        (lambda f: alter(f, "DROP TABLE state"), "damaged"),
        (lambda f: (f / "catalogue.sqlite").write_bytes(b"text" * 999), "not a Limbwise library"),
        (lambda f: (f / "catalogue.sqlite").write_bytes(b""), "lost its catalogue"),
        (lambda f: (f / "catalogue.sqlite").unlink(), "lost its catalogue"),
    ],
)
def test_a_foreign_or_damaged_library_is_refused_and_left_alone(folder, damage, cause):
    damage(folder)
    before = contents(folder)
    with pytest.raises(lw.InputError, match=cause):
        lw.Library(folder).add(QUERY, "new")
    assert contents(folder) == before


def test_only_an_absent_or_empty_folder_becomes_a_library(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for call, cause in [
        (lambda: lw.Library(tmp_path), "needs an empty folder"),
        (lambda: lw.Library(tmp_path / "notes.txt"), "not a folder"),
        (lambda: lw.Library(tmp_path / "absent", create=False), "no library at"),
        (lambda: lw.Library(""), "must name a folder"),
    ]:
        with pytest.raises(lw.InputError, match=cause):
            call()
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
    assert lw.Library(tmp_path / "a" / "b?c#").search(QUERY) == []


@pytest.mark.parametrize("file", ["steps.bin", "boxes.bin", "placements.bin"])
def test_damaged_features_are_named_and_rebuilt(folder, file):
    library, path = lw.Library(folder), folder / "features-1" / file
    expected = library.search(QUERY)
    whole = path.read_bytes()
    path.write_bytes(whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:])
    (problem,) = library.check()
    assert "features of '2' are damaged" in problem
    path.write_bytes(whole[:-9])
    for call in (lambda: library.search(QUERY), lambda: library.add(QUERY, "new")):
        with pytest.raises(lw.InputError, match=f"{file} is missing or cut short"):
            call()
    library.rebuild()
    assert library.search(QUERY) == expected and library.check() == []


def test_a_damaged_motion_is_named_and_can_be_removed(folder):
    (folder / "motions" / "0" / "2.npz").write_bytes(b"lost")
    library = lw.Library(folder)
    (problem,) = library.check()
    assert "the motion '1'" in problem
    with pytest.raises(lw.InputError, match="remove or replace the motion '1'"):
        library.rebuild()
    library.remove("1")
    assert library.check() == []


@pytest.mark.parametrize("seed", range(24))
def test_random_damage_gives_an_answer_or_an_input_error(folder, seed):
    lw.Library(folder).remove("0")
    rng = np.random.default_rng(seed)
    files = [folder / "catalogue.sqlite"] * 3 + sorted(folder.glob("features-1/*"))
    file = files[seed % len(files)]
    content = np.fromfile(file, np.uint8)
    hit = rng.choice(np.flatnonzero(content), 6 if file.suffix == ".sqlite" else 200)
    content[hit] = rng.integers(0, 256, len(hit))
    content.tofile(file)
    with suppress(lw.InputError):
        library = lw.Library(folder)
        assert library.check() or file.suffix == ".sqlite"
        assert len(library.entries()) <= 2
        assert all(np.isfinite(match.distance) for match in library.search(QUERY))
        library.nearest_poses(QUERY, 3)
        library.add(QUERY, "new")
        library.compact()
