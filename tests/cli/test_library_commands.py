"""`limbwise index`, `search`, `library` and `watch`, and `analyze --library`."""

import json
import os
import shutil

import pytest

import limbwise as lw
import scenes
from dances import dance
from limbwise.capture.input_options import InputOptions
from limbwise.cli import main
from scenes import clock


@pytest.fixture
def run(capsys):
    def command(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        output = capsys.readouterr()
        return output.err or output.out if status else output.out

    return command


@pytest.fixture
def takes(tmp_path):
    for seed, name in enumerate(["a", "b", "day 2/a"]):
        lw.write_motion(dance(seed, clock(6)), tmp_path / "takes" / f"{name}.npz")
    return tmp_path / "takes"


@pytest.fixture
def library(tmp_path, takes):
    lw.index_files(lw.Library(tmp_path / "library"), takes)
    return tmp_path / "library"


def statuses(library, *paths, **options):
    return {r.name: r.status for r in lw.index_files(lw.Library(library), paths, **options)}


def test_a_bad_file_is_reported_and_the_rest_go_in(run, tmp_path, takes):
    (takes / "bad.npz").write_text("no archive")
    (takes / ".hidden.npz").write_text("passed over")
    (takes / "notes.md").write_text("passed over")
    (tmp_path / "empty").mkdir()
    errors = run("index", takes / "library", takes, tmp_path / "gone", tmp_path / "empty", status=1)
    causes = ["bad.npz is damaged", "gone does not exist", "empty holds no"]
    assert all(cause in line for cause, line in zip(causes, errors.splitlines(), strict=True))
    assert lw.Library(takes / "library").names == ["a", "b", "day 2/a"]
    (takes / "bad.npz").unlink()
    assert run("index", takes / "library", takes).startswith("0 added, 0 replaced, 3 unchanged")


def test_only_changed_files_are_read_again(library, takes):
    revision = lw.Library(library).revision
    assert set(statuses(library, takes).values()) == {"unchanged"}
    assert lw.Library(library).revision == revision
    os.utime(takes / "a.npz")
    before = (takes / "b.npz").stat()
    lw.write_motion(dance(9, clock(6)), takes / "b.npz")  # the same size, and the same time
    os.utime(takes / "b.npz", ns=(before.st_atime_ns, before.st_mtime_ns))
    found = statuses(library, takes, tags="new")
    assert found == {"a": "unchanged", "b (2)": "added", "day 2/a": "unchanged"}
    assert lw.Library(library).search(dance(9, clock(1)), 1)[0].name == "b (2)"
    assert len(lw.Library(library).entries("new")) == 3
    assert statuses(library, takes / "a.npz", force=True) == {"a": "replaced"}
    lw.write_motion(lw.lift(scenes.film(scenes.squat())), takes / "c.npz")
    assert statuses(library, takes / "c.npz") == {"c": "added"}
    taller = InputOptions(settings=lw.Settings(lift=lw.LiftOptions(height=1.9)))
    assert statuses(library, takes / "c.npz", options=taller) == {"c": "replaced"}


def test_a_moved_folder_is_recognised(library, takes, tmp_path):
    moved = takes.rename(tmp_path / "moved")
    assert set(statuses(library, moved).values()) == {"unchanged"}
    assert lw.Library(library).entries()[0].source == str(moved / "a.npz")


def test_a_file_never_takes_the_place_of_another_with_its_name(library, takes, tmp_path):
    for seed, folder in enumerate(["monday", "other/monday"], 7):
        lw.write_motion(dance(seed, clock(1)), tmp_path / folder / "a.npz")
    lw.write_motion(scenes.walk(), os.fsdecode(os.fsencode(tmp_path) + b"/\xff.npz"))
    found = statuses(library, *sorted(tmp_path.rglob("monday/a.npz")), *tmp_path.glob("*.npz"))
    assert found == {"monday/a": "added", "a (2)": "added", "\\xff": "added"}
    assert len(lw.Library(library).motion("a")) == 181


def test_search_prints_a_table_or_json(run, library, takes):
    query = [library, takes / "b.npz", "--from", 2, "--to", 4, "-k", 3]
    expected = lw.Library(library).search(dance(1, clock(6)).between(2, 4), 3)
    rows = json.loads(run("search", *query, "--json"))
    about = {"query": str(takes / "b.npz"), "library": str(library)}
    assert rows == [vars(match) | about for match in expected]
    lines = run("search", *query).splitlines()
    assert len(lines) == 4 and lines[1].split()[:3] == ["b", "2.00", "4.00"]
    assert run("search", *query, "--tag", "unused") == "No matches.\n"


def test_search_by_stored_names_a_pose_and_a_part(run, library):
    choices = ["--at", 3.01, "--part", "arms", "--no-mirror", "--exclude", "b", "--json"]
    rows = json.loads(run("search", library, "a", "b", "-k", 1, *choices))
    assert [rows[0][key] for key in ("query", "name", "start", "end")] == ["a", "a", 3, 3]
    assert rows[1]["query"] == "b" != rows[1]["name"] and not rows[1]["mirrored"]


def test_a_video_is_indexed_and_is_a_query(run, library, marker_video, tmp_path):
    video, truth, _ = marker_video
    lw.Library(library).add(truth, "truth")
    run("index", library, video, "--markers")
    rows = json.loads(run("search", library, video, "--markers", "-k", 2, "--json"))
    assert [row["name"] for row in rows] == ["squat", "truth"]


def test_names_stay_text_in_the_terminal_and_the_picture(run, library, tmp_path):
    name = "$\\x{$ <b>\x1b[2J"
    lw.Library(library).add(scenes.walk(), name, tags=name)
    shown = run("search", library, name, "-k", 1, "--picture", tmp_path / "found.svg")
    shown += run("library", "list", library)
    assert "\x1b" not in shown and shown.count("\\x1b[2J") == 3
    picture = (tmp_path / "found.svg").read_text(encoding="utf-8")
    assert "<b>" not in picture and picture.count('<g id="axes_') == 2 * 8


def test_bad_searches_name_the_cause_and_make_nothing(run, library, tmp_path):
    for arguments, cause in [
        ([tmp_path / "absent", "a"], "is not a folder"),
        ([library, "absent"], "no motion of that name"),
        ([library, "a", "--from", 50], "no frame from 50"),
        ([library, "a", "--at", 50], "--at, in seconds, must be"),
        ([library, "a", "--at", 1, "--to", 2], "either --at"),
        ([library, "a", "-k", 0], "k must be"),
        ([library, "a", "--picture", tmp_path / "found.txt"], "must end in .png"),
    ]:
        assert cause in run("search", *arguments, status=1)
    assert "no library at" in run("library", "list", tmp_path / "absent", status=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["library", "takes"]


def test_the_picture_never_replaces_a_query(run, library, tmp_path):
    photo = tmp_path / "photo.png"
    photo.write_bytes(b"a photo")
    assert "is an input" in run("search", library, photo, "--picture", photo, status=1)


def test_looking_after_a_library(run, library):
    run("library", "tag", library, "b", "x", "y")
    run("library", "untag", library, "b", "x")
    run("library", "remove", library, "a")
    run("library", "compact", library)
    (row,) = json.loads(run("library", "list", library, "--tag", "y", "--json"))
    assert (row["name"], row["frames"], row["tags"]) == ("b", 181, ["y"])
    shutil.rmtree(library / "features-2")
    assert "missing or cut short" in run("library", "check", library, status=1)
    run("library", "rebuild", library)
    assert run("library", "check", library) == "The library is whole.\n"
    assert lw.Library(library).names == ["b", "day 2/a"]


def test_analyze_matches_in_a_library_and_its_results_can_be_indexed(run, library, takes, tmp_path):
    run("analyze", takes / "b.npz", "--library", library, "-o", tmp_path / "out" / "monday")
    summary = json.loads((tmp_path / "out" / "monday" / "summary.json").read_text())
    assert [match["name"] for match in summary["matches"]] == ["b"]
    assert statuses(library, tmp_path / "out") == {"b": "unchanged"}
    assert statuses(tmp_path / "other", tmp_path / "out") == {"monday": "added"}
    (library / "features-1" / "steps.bin").write_bytes(b"")
    failed = run("analyze", takes / "b.npz", "--library", library, "-o", tmp_path / "x", status=1)
    assert "damaged" in failed


def test_watch_prints_a_line_for_each_movement(run, monkeypatch):
    filmed = scenes.film(scenes.squat(clock(5.5)))
    lifter = lw.LiveLifter(filmed.names, filmed.image_size, scenes.FOCAL)
    poses = filter(None, map(lifter.push, filmed.xy, filmed.times))
    monkeypatch.setattr("limbwise.capture.markerless.live.live_poses", lambda *_: poses)
    assert [json.loads(line)["name"] for line in run("watch").splitlines()] == ["squat"] * 2


def test_watch_refuses_the_options_of_counting(capsys):
    with pytest.raises(SystemExit):
        main(["watch", "--exercise", "squat"])
    assert "unrecognized arguments: --exercise" in capsys.readouterr().err


def test_a_result_folder_is_an_input(run, library, takes, tmp_path):
    run("analyze", takes / "a.npz", takes / "b.npz", "-o", tmp_path / "out")
    a, b = tmp_path / "out" / "a", (tmp_path / "out" / "b").rename(tmp_path / "b.2")
    assert json.loads(run("search", library, b, "-k", 1, "--json"))[0]["name"] == "b"
    assert "degrees from b" in run("retrieve", library, b)
    for out, inputs in [("folders", [a, b]), ("files", [a / "motion.npz", b / "motion.npz"])]:
        run("analyze", *inputs, "-o", tmp_path / out)
        assert sorted(path.name for path in (tmp_path / out).iterdir()) == ["a", "b.2"]
    assert "neither a result of `limbwise analyze`" in run("search", library, takes, status=1)
