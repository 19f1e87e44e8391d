"""A recording is its content, and a path is only where it was last seen."""

import json
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

import limbwise as lw
import recordings
from dances import dance, same_motion
from limbwise.analysis.indexing import run as indexing
from limbwise.analysis.indexing.fingerprints import digest_of, stamp_of
from limbwise.capture.input_options import InputOptions
from limbwise.capture.inputs import load_motion
from limbwise.cli import main
from limbwise.formats.folders import inputs_in
from scenes import clock

FRAMES = {"fps": 30, "layout": "body25", "image_size": (1920, 1080)}


@pytest.fixture
def library(tmp_path):
    return lw.Library(tmp_path / "library")


@pytest.fixture
def card(tmp_path):
    (tmp_path / "card").mkdir()
    return tmp_path / "card"


@pytest.fixture(params=["here", "on an executor"])
def executor(request):
    with ThreadPoolExecutor(2) as pool:
        yield None if request.param == "here" else pool


def take(path, seed):
    lw.write_motion(dance(seed, clock(0.5)), path)
    return path


def holds(library, name, seed):
    return same_motion(library.motion(name), dance(seed, clock(0.5)))


def given(person=1, height=None, **files):
    settings = lw.Settings(files=lw.ReadOptions(**files), lift=lw.LiftOptions(height=height))
    return InputOptions(settings=settings, person=person)


def index(library, *paths, **options):
    results = lw.index_files(library, paths, **options)
    return sorted(f"{r.name or r.error} {r.status}" for r in results)


def sources(library):
    return {e.name: e.source and e.source.rpartition("/")[2] for e in library.entries()}


def stature(motion):
    return np.nanmax(motion.positions[0, :, 1]) - np.nanmin(motion.positions[0, :, 1])


def repack(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in reversed(members):
            archive.writestr(zipfile.ZipInfo(name, (2020, 1, 2, 3, 4, 6)), members[name])


def acclaim(folder, skeleton=lambda text: text):
    asf, amc, _ = recordings.acclaim()
    folder.mkdir(exist_ok=True)
    recordings.saved(folder / "a.asf", skeleton(asf))
    return recordings.saved(folder / "a.amc", amc)


def larger(asf):
    return asf.replace("length 0.45\n", "length 0.41\n")


def pair(folder):
    near = recordings.filmed("body25", 0.5)
    recordings.openpose(folder, np.stack([near, near[::-1] * [0.5, 0.5, 1]], axis=1))
    return folder


@pytest.mark.parametrize("asked", [{}, {"force": True}, {"replace": True}], ids=str)
def test_new_content_at_an_old_path_inherits_no_options(library, card, asked):
    clip = card / "clip"
    recordings.openpose(clip, recordings.filmed("body25", 0.2)[:, None])
    index(library, card, options=given(height=1.12, **FRAMES), tags="child")
    child = library.motion("clip")
    shutil.rmtree(clip)
    recordings.openpose(clip, recordings.filmed("body25", 0.3)[:, None])
    (result,) = lw.index_files(library, card, options=given(**FRAMES), **asked)
    assert stature(library.motion(result.name)) > 1.4 * stature(child)
    kept = [(e.name, e.tags, e.source) for e in library.entries()]
    if "replace" in asked:
        assert (result.status, kept) == ("replaced", [("clip", ("child",), str(clip))])
    else:
        assert kept == [("clip", ("child",), None), ("clip (2)", (), str(clip))]
        assert result.displaced == "clip" and same_motion(library.motion("clip"), child)


def test_an_old_recording_that_comes_back_is_known(library, card):
    for seed in (0, 1):
        index(library, take(card / "a.npz", seed))
    assert index(library, take(card / "a.npz", 0), replace=True) == ["a unchanged"]
    assert sources(library) == {"a": "a.npz", "a (2)": None}


@pytest.mark.parametrize("replace", [False, True])
def test_renumbered_files_keep_their_motions(library, card, executor, replace):
    index(library, *(take(card / f"{seed}.npz", seed) for seed in (1, 2, 3)))
    for number, seed in enumerate((9, 3, 2, 1), 1):
        take(card / f"{number}.npz", seed)
    found = index(library, card, executor=executor, replace=replace)
    assert [line.split()[-1] for line in found].count("unchanged") == 3
    assert [sources(library)[name] for name in "123"] == ["4.npz", "3.npz", "2.npz"]
    assert len(library) == 4 and all(holds(library, str(seed), seed) for seed in (1, 2, 3))


def test_copies_are_read_and_stored_once(library, card, executor, monkeypatch):
    reads, load = [], indexing.open_input
    monkeypatch.setattr(indexing, "open_input", lambda *a: reads.append(a) or load(*a))
    for name in "abc":
        take(card / f"{name}.npz", 0)
    assert index(library, card, executor=executor) == ["a added", *["a unchanged"] * 2]
    revision = library.revision
    copies = [result.copy_of for result in lw.index_files(library, card)]
    assert copies == [None, card / "a.npz", card / "a.npz"] and library.revision == revision
    assert index(library, card, executor=executor, force=True)[0] == "a replaced"
    assert len(reads) == 2 and sources(library) == {"a": "a.npz"}


def test_packaging_is_not_content(library, card):
    index(library, take(card / "a.npz", 0), pair(card / "pair"), options=given(**FRAMES))
    repack(card / "a.npz")
    (card / "pair" / ".DS_Store").write_text("a file manager's")
    assert index(library, card.rename(card.with_name("moved"))) == ["a unchanged", "pair unchanged"]


def test_another_person_is_another_motion(library, card):
    path = pair(card / "pair")
    index(library, path, options=given(height=1.12, **FRAMES), tags="child")
    assert index(library, path, options=given(person=2)) == ["pair (person 2) added"]
    assert stature(library.motion("pair (person 2)")) > 1.3 * stature(library.motion("pair"))
    assert [entry.tags for entry in library.entries()] == [("child",), ()]
    assert index(library, path, reset="person") == ["pair unchanged"]
    path.rename(card / "moved")
    assert index(library, card, force=True) == ["pair (person 2) replaced", "pair replaced"]
    assert set(sources(library).values()) == {"moved"}
    library.remove("pair")
    assert sources(library) == {"pair (person 2)": "moved"}
    assert index(library, card) == ["pair (person 2) unchanged"]


def test_another_stretch_is_another_motion(library, card):
    lw.write_motion(dance(0, clock(3)), path := card / "a.npz")
    index(library, path)
    for status in ("added", "unchanged"):
        assert index(library, path, options=given(start=1, end=2)) == [
            f"a (from 1 s to 2 s) {status}"
        ]
    assert index(library, path, options=given(end=99)) == ["a unchanged"]
    assert [round(entry.duration) for entry in library.entries()] == [3, 1]


@pytest.mark.parametrize("first_is_stored", [True, False])
def test_a_named_file_means_person_1(library, card, first_is_stored):
    path = pair(card / "pair")
    if first_is_stored:
        index(library, path, options=given(**FRAMES))
    index(library, path, options=given(person=2, height=1.12, **FRAMES))
    child = library.motion(name := library.names[-1])
    found = index(library, path, options=given(height=1.85), tags="coach")
    assert found == ["pair replaced" if first_is_stored else "pair (person 1) added"]
    assert {e.name: e.tags for e in library.entries()}[name] == ()
    assert same_motion(library.motion(name), child)

    results = lw.index_files(library, card, options=given(height=1.6), force=True)
    assert {r.name: r.unapplied for r in results if r.unapplied} == {name: ("lift.height",)}
    assert same_motion(library.motion(name), child)


def test_a_named_file_means_the_whole_recording(library, card):
    lw.write_motion(dance(0, clock(3)), path := card / "a.npz")
    index(library, path, options=given(start=1))
    assert index(library, card) == ["a unchanged"]
    assert index(library, path) == ["a (whole) added"]
    assert index(library, path, options=given(start=0)) == ["a (whole) unchanged"]


@pytest.mark.parametrize("whole", [{"start": 0}, {"end": 99}])
def test_the_same_frames_are_stored_once(library, card, whole):
    path = acclaim(card)
    index(library, path, options=given(fps=4, end=1))
    index(library, path, options=given(**whole))
    part, name = library.names
    assert index(library, path, options=given(fps=96)) == [f"{name} replaced"]
    (refusal,) = index(library, path, options=given(fps=96, end=1))
    assert f"the same frames as {name!r}" in refusal
    assert len(library) == 2 and len(library.motion(part)) < len(library.motion(name))


def test_another_skeleton_makes_another_recording(library, card):
    for folder, skeleton in [("one", str), ("same", str), ("two", larger)]:
        acclaim(card / folder, skeleton)
    found = index(library, card, options=given(fps=120))
    assert found == ["one/a added", "one/a unchanged", "two/a added"]
    shutil.rmtree(card / "same")
    before = library.motion("one/a")
    acclaim(card / "one", lambda asf: asf.replace("length 0.45\n", "length 0.43\n"))
    found = index(library, card, options=given(fps=120), force=True)
    assert found == ["one/a (2) added", "two/a replaced"]
    assert same_motion(library.motion("one/a"), before)


def test_a_skeleton_that_was_named_stays_the_files_own(library, card, tmp_path):
    acclaim(tmp_path / "rig", larger)
    index(library, acclaim(card), options=given(fps=120, skeleton=tmp_path / "rig" / "a.asf"))
    assert index(library, card, force=True) == ["a replaced"]
    (card / "a.asf").unlink()
    assert index(library, card.rename(tmp_path / "moved")) == ["a unchanged"]


def test_a_file_that_changes_while_it_is_read_is_not_stored(library, card, monkeypatch):
    load = indexing.open_input
    monkeypatch.setattr(indexing, "open_input", lambda path, o: load(take(path, 1), o))
    (line,) = index(library, take(card / "a.npz", 0))
    assert "changed while it was read" in line and not len(library)


def test_what_another_run_added_meanwhile_is_not_added_again(library, card, tmp_path, monkeypatch):
    load = indexing.open_input

    def overtaken(*arguments):
        monkeypatch.undo()
        index(lw.Library(library.path), take(tmp_path / "copy.npz", 0))
        return load(*arguments)

    monkeypatch.setattr(indexing, "open_input", overtaken)
    assert index(library, take(card / "a.npz", 0), tags="x") == ["copy unchanged"]
    assert [(entry.name, entry.tags) for entry in library.entries()] == [("copy", ("x",))]


def test_two_processes_add_each_recording_once(card, tmp_path):
    for seed in range(40):
        take(card / f"{seed}.npz", seed)
    folders = [card, shutil.copytree(card, tmp_path / "copy")]
    command = [sys.executable, "-m", "limbwise", "index", tmp_path / "library"]
    runs = [subprocess.Popen([*command, folder]) for folder in folders]
    assert [run.wait() for run in runs] == [0, 0]
    assert sorted(lw.Library(tmp_path / "library").names, key=int) == [*map(str, range(40))]


def as_first_released(library, name, path, motion, options):
    """That release knew a file by its bytes, and kept options whether or not they applied."""
    library.add(motion, name)
    with closing(sqlite3.connect(library.path / "catalogue.sqlite")) as database, database:
        database.execute(
            "UPDATE motions SET source = ?, stamp = ?, digest = ?, options = ? WHERE name = ?",
            [bytes(path), stamp_of(path), digest_of(path), json.dumps(options), name],
        )


def test_files_of_the_first_release_are_recognised(library, card):
    for name, seed in [("a", 0), ("copy", 0), ("b", 1)]:
        path = take(card / f"{name}.npz", seed)
        as_first_released(library, name, path, lw.read_motion(path), {})
    for name in ("one", "two"):
        path = acclaim(card / name)
        as_first_released(library, name, path, lw.read_motion(path, 120), {"files.fps": 120})
    repack(card / "b.npz")
    acclaim(card / "two", larger)
    found = index(library, card, options=given(fps=120))
    assert found == [*(f"{n} unchanged" for n in ("a", "b", "copy", "one")), "two/a added"]
    repack(card / "a.npz")
    moved = card.rename(card.with_name("moved"))
    assert index(library, moved, force=True) == [
        f"{name} replaced" for name in ("a", "b", "copy", "one", "two", "two/a")
    ]
    assert len(library) == 6


def test_a_rate_that_the_first_release_ignored_changes_no_times(library, marker_video):
    video = marker_video[0]
    motion = load_motion(video, InputOptions(markers=True))
    as_first_released(library, "a", video, motion, {"markers": True, "files.fps": 240})
    assert index(library, video, force=True) == ["a replaced"]
    assert np.array_equal(library.motion("a").times, motion.times)


def test_other_times_than_the_first_release_read_need_replace(library, card):
    path = take(card / "a.npz", 0)
    slow = lw.Motion(lw.read_motion(path).positions, lw.JOINTS, 4 * clock(0.5))
    as_first_released(library, "a", path, slow, {})
    (line,) = index(library, path, force=True)
    assert "give --replace" in line and same_motion(library.motion("a"), slow)
    assert index(library, path, force=True, replace=True) == ["a replaced"]
    assert holds(library, "a", 0)


def test_takes_beside_a_result_are_found(card):
    assert main(["analyze", str(take(card.parent / "source.npz", 0)), "-o", str(card)]) == 0
    takes = [card / "motion.npz", take(card / "a.npz", 1), take(card / "day 2" / "b.npz", 2)]
    take(card / ".hidden" / "c.npz", 3)
    overlays = [recordings.saved(card / "overlay.mp4", "drawn by `segment`")]
    ignored = []
    assert (list(inputs_in(card, ignore=ignored.append)), ignored) == (takes, overlays)
    assert lw.Library.from_folder(card).names == ["card", "a", "day 2/b"]
    assert index(lw.Library(), card) == ["a added", "card added", "day 2/b added"]


def test_a_drawn_video_in_a_result_is_no_take(card):
    pytest.importorskip("av")
    lw.write_motion(dance(0, clock(0.1)), card / "figure.mp4")
    found = [take(card / "motion.npz", 0), recordings.saved(card / "clip.mp4", "footage")]
    (card / "summary.json").write_text("{}")
    assert list(inputs_in(card)) == found


def test_takes_beside_openpose_frames_are_found(card):
    found, ignored = [pair(card / "pair"), take(card / "pair" / "a.npz", 0)], []
    assert (list(inputs_in(card, ignore=ignored.append)), ignored) == (found, [])


def test_the_command_says_what_the_counts_do_not(card, capsys):
    def run(*arguments):
        assert main(["index", str(card / "library"), str(card), *arguments]) == 0
        return capsys.readouterr().out

    take(card / "a.npz", 0)
    assert run() == "1 added, 0 replaced, 0 unchanged, 0 failed; 1 in the library\n"
    take(card / "a.npz", 1)
    assert "added as 'a (2)'; 'a', which came from that path, stays" in run()
    take(card / "a.npz", 2)
    assert run("--replace").startswith("0 added, 1 replaced")
    take(card / "b.npz", 2)
    for name in (*(f"{number}.md" for number in range(50)), "walk.blend"):
        recordings.saved(card / name, "text")
    (card / "link").symlink_to(card.parent)
    said = run()
    assert all(part in said for part in ("b.npz (as a (2))", "walk.blend", "link", "Nothing was"))


def test_equal_names_take_a_fixed_number_of_look_ups_each(card):
    def steps(count):
        """SQLite's own count of its work."""
        library, counted = lw.Library(), []
        paths = [take(card / str(seed) / "day" / "a.npz", seed) for seed in range(count)]
        with library._reader.transaction() as database:
            database.set_progress_handler(lambda: counted.append(1), 100)
        for _ in range(2):
            lw.index_files(library, paths, tags="x")
        assert library.names[-1] == f"a ({count - 1})"
        return len(counted)

    assert steps(160) < 4.4 * steps(40)
