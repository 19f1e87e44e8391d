"""Running a study: its tables, its reruns, and what it does with bad recordings."""

import json
import shutil
import subprocess
import sys
import time
import weakref
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import exercises
import limbwise as lw
import scenes
import takes
from limbwise.analysis import Job, journal
from limbwise.analysis.studies.tables import TABLES
from limbwise.capture.input_options import InputOptions
from limbwise.cli import main
from studies import rows_of, saved, squats, touched, two_visits


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    lw.Study(two_visits(folder / "data"), folder / "out").run()
    return folder


@pytest.fixture
def copied(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def redone(folder, job=None, source="data"):
    found = lw.Study(folder / source, folder / "out").run(job)
    return {one.recording: one.status for one in found if one.status != "unchanged"}


def with_manifest(folder, text):
    (folder / "list.csv").write_text(text, "utf-8")
    return lw.Study(folder / "list.csv", folder / "out")


def test_the_tables_hold_what_was_measured(finished):
    out = finished / "out"
    peaks = [(row["visit"], round(float(row["peak"]))) for row in rows_of(out / "repetitions.csv")]
    assert peaks == [("pre", 90)] * 2 + [("post", 110)] * 2
    (walk,) = lw.measure(exercises.walk(4)).walks
    steps = [row for row in rows_of(out / "steps.csv") if row["visit"] == "pre"]
    assert [float(row["length"] or 0) for row in steps] == pytest.approx(
        [step.length or 0 for step in walk.steps], abs=1e-3
    )
    cycles = rows_of(out / "cycles.csv")
    curves = [
        float(row["right_knee_flexion"])
        for row in cycles
        if (row["recording"], row["side"]) == ("P01/pre/walk", "right")
    ]
    expected = walk.cycles["right_knee_flexion"].mean
    assert np.reshape(curves, (-1, 51)).mean(axis=0) == pytest.approx(expected, abs=0.1)
    assert {row["left_knee_flexion_status"] for row in cycles} == {"seen"}
    described = json.loads((out / "study.json").read_text())
    assert described["version"] == 1
    assert list(cycles[0]) == described["columns"] + described["tables"]["cycles"]


def test_every_kind_of_event_has_its_rows_with_the_users_text_as_text(tmp_path):
    pd = pytest.importorskip("pandas")
    hidden = exercises.without(exercises.quick_stands(scenes.clock(14, 20)), ["left_wrist"])
    saved(tmp_path, {"a.npz": hidden, "b.npz": exercises.jump(scenes.clock(3))})
    text = "file,participant,date,=note,change\na.npz,007,2024-01-05,=1+1,-2\nb.npz,NA,,@x,+3"
    (study := with_manifest(tmp_path, text)).run()
    assert [(row["'=note"], row["change"]) for row in rows_of(tmp_path / "out/recordings.csv")] == [
        ("'=1+1", "-2"),
        ("'@x", "+3"),
    ]
    tests = study.table("tests")
    assert tests[["participant", "=note", "test"]].values.tolist() == [
        ["007", "=1+1", "five-times sit-to-stand"],
        ["NA", "@x", "countermovement jump"],
    ]
    assert tests["date"][0].year == 2024 and tests["score"][1] == pytest.approx(30, abs=2)
    plain = {name: pd.read_csv(tmp_path / f"out/{name}.csv") for name in TABLES}
    assert [len(plain[name]) for name in ("rises", "jumps", "steps")] == [5, 1, 0]
    assert "flight_time" in set(plain["test_details"]["detail"])
    assert all(table.columns.is_unique for table in plain.values())
    arm = plain["cycles"].query("recording == 'a'")
    assert arm["left_elbow_flexion"].isna().all() and arm["left_knee_flexion"].dtype == float
    assert set(arm["left_elbow_flexion_status"]) == {"missing"}


def test_a_rerun_does_only_what_changed(copied):
    tables = {path: path.read_bytes() for path in (copied / "out").glob("*.csv")}
    assert redone(copied) == {}  # though every file is a copy
    assert tables == {path: path.read_bytes() for path in tables}
    saved(copied / "data", {"P01/post/squat.npz": squats(120)})
    (copied / "out/recordings/P01/pre/walk/angles.csv").unlink()
    assert redone(copied) == {"P01/post/squat": "analysed", "P01/pre/walk": "analysed"}
    assert "120°" in (copied / "out/participants/P01.html").read_text("utf-8")


def test_new_labels_need_no_analysis_and_new_options_do(copied):
    text = "file,participant,exercise\nP01/pre/squat.npz,Ann,\nP01/post/squat.npz,Ann,Squats\n"
    (copied / "data/manifest.csv").write_text(text)
    study = lw.Study(copied / "data", copied / "out")
    assert [one.status for one in study.run()] == ["unchanged", "analysed"]
    assert [path.name for path in (copied / "out/participants").iterdir()] == ["Ann.html"]
    assert len(list((copied / "out/.study").iterdir())) == 1
    assert study.notes[-1].endswith("in no table: P01/post/walk, P01/pre/walk.")
    assert redone(copied, Job(exercise="lunge")) == {"P01/pre/squat": "analysed"}


def test_an_edited_table_is_not_replaced(copied):
    (copied / "out/steps.csv").write_text("mine")
    saved(copied / "data", {"P02/new.npz": squats()})
    with pytest.raises(lw.InputError, match=r"steps\.csv was not written"):
        redone(copied)
    assert not (copied / "out/recordings/P02").exists()


def test_bad_rows_are_told_first_and_stop_no_other(tmp_path):
    touched(
        saved(tmp_path, {"a.npz": squats(), "still.npz": exercises.figure(scenes.clock(1))}),
        "b.c3d",
    )
    rows = {
        "a.npz,,,": "",
        "a.npz,1.8,,": "It is the same recording as a.",
        "still.npz,,,": "Nothing was measured",
        "b.c3d,,,": "line 5: b.c3d",
        "a.npz,,,90": "line 6: --rotate does not apply",
        "gone.mp4,,,": "line 7: gone.mp4 does not exist",
        "a.npz,70,,": "line 8: height: '70'",
        "a.npz,,golf,": "line 9: there is no exercise 'golf'",
        "a.npz,1,8,squat,90": "line 10: it has more cells",
    }
    study, heard = with_manifest(tmp_path, "\n".join(["file,height,exercise,rotate", *rows])), []
    found = study.run(report=heard.append)
    assert heard == found[5:] + found[:5]
    table = rows_of(tmp_path / "out/recordings.csv")
    assert [row["status"] for row in table] == ["ok"] + ["doubtful"] * 2 + ["failed"] * 6
    for row, start in zip(table, rows.values(), strict=True):
        assert row["problem"].startswith(start) and str(tmp_path) not in row["problem"]
    assert {row["recording"] for row in rows_of(tmp_path / "out/repetitions.csv")} == {"a", "a-2"}


def test_a_row_gives_views_and_options(tmp_path):
    motion = scenes.squat(scenes.clock(3, 10), heading=30, period=3)
    cameras = {"front": takes.camera(0), "side": takes.camera(70)}
    for name, camera in cameras.items():
        takes.keypoint_file(tmp_path / f"{name}.csv", motion, camera)
    takes.calibration_file(tmp_path / "rig.toml", cameras)
    text = """file,view,offset,calibration,height,start,image size
        front.csv,side.csv,0,rig.toml,180 cm,,
        front.csv,,,,160,1,480x640"""
    both, alone = (one.folder for one in with_manifest(tmp_path, text).run())
    summary = json.loads((both / "summary.json").read_text())
    assert [view["camera"]["focal"] for view in summary["views"]] == [900, 900]
    assert summary["settings"]["lift"]["height"] == 1.8
    motion = lw.read_motion(alone / "motion.npz")
    assert (motion.times[0], motion.lifted_height, motion.views) == (1, 1.6, ())


def test_what_cannot_be_done_is_refused_before_any_work(copied):
    data = copied / "data"
    for output, job, cause in (
        (data, None, "among the recordings"),
        (copied / "new", Job(input=InputOptions(person=None)), "one person"),
        (copied / "new", Job(input=InputOptions(markers=True)), "--markers does not apply"),
    ):
        with pytest.raises(lw.InputError, match=cause):
            lw.Study(data, output).run(job)
    assert not (copied / "new").exists()


def test_results_in_the_folder_are_not_taken_for_recordings(copied):
    shutil.move(copied / "out", copied / "data/out")
    lw.analyze(copied / "data/P01/pre/walk.npz", copied / "data/P01/pre/walk")
    assert len(lw.Study(copied / "data").recordings) == 4


def test_a_study_for_sharing_keeps_no_footage_of_one_that_failed(tmp_path, marker_video):
    video = shutil.copy(marker_video[0], touched(tmp_path / "data", "a.txt") / "a.mp4")
    options = InputOptions(markers=True, settings=lw.Settings().updated({"files": {"end": 0.2}}))
    assert redone(tmp_path, Job(input=options)) == {"a": "analysed"}
    video.write_text("damaged")
    with pytest.raises(lw.InputError, match="holds footage"):
        redone(tmp_path, Job(input=options, video=False))


def test_no_motion_outlasts_its_turn(tmp_path, monkeypatch):
    motions, alive = [], []

    def analyze(*arguments, **more):
        results = lw.analyze(*arguments, **more)
        motions.append(weakref.ref(results[0]))
        return results

    monkeypatch.setattr(journal, "analyze", analyze)
    study = lw.Study(saved(tmp_path / "data", {f"{n}.npz": squats() for n in "ab"}), tmp_path / "o")
    study.run(report=lambda _: alive.append(sum(one() is not None for one in motions)))
    assert len(motions) == 2 and alive == [0, 0]


def test_other_processes_give_the_same(finished, tmp_path):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        lw.Study(finished / "data", tmp_path).run(executor=pool)
    for name in ("study.html", "participants/P01.html", *(f"{table}.csv" for table in TABLES)):
        assert (tmp_path / name).read_bytes() == (finished / "out" / name).read_bytes()


def test_a_killed_study_resumes(tmp_path, capsys):
    data = saved(tmp_path / "data", {"P/a.npz": squats(), "P/b.npz": exercises.walk(600)})
    arguments = ["study", str(data), "-o", str(out := tmp_path / "out")]
    with subprocess.Popen([sys.executable, "-m", "limbwise", *arguments]) as process:
        while not list(out.glob("recordings/P/b/.*")):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    saved(data, {"P/b.npz": exercises.walk(3)})
    assert main(arguments) == 0
    assert "1 analysed, 1 unchanged, 0 failed" in capsys.readouterr().out
    assert not list(out.rglob(".limbwise-*"))


def test_the_command(copied, capsys, monkeypatch):
    monkeypatch.chdir(touched(copied, "data/P02/pre/broken.c3d"))
    assert main(["study", "data"]) == 1
    printed = capsys.readouterr()
    assert "is read as participant P01, visit pre" in printed.out
    assert "0 analysed, 4 unchanged, 1 failed" in printed.out and "P02/pre/broken" in printed.err
    assert main(["study", "data", "--write-manifest", "m.csv", "--height", "1.8"]) == 1
    assert main(["study", "data", "--write-manifest", "m.csv"]) == 0
    assert len(lw.Study("m.csv").recordings) == 5


def test_analyze_keeps_like_names_apart_and_points_to_the_study_command(
    copied, capsys, monkeypatch
):
    monkeypatch.chdir(copied)
    assert main(["analyze", "data/P01/pre/squat.npz", "data/P01/post/squat.npz", "-o", "o"]) == 0
    found = sorted(path.parent.as_posix() for path in copied.glob("o/**/report.html"))
    assert found == [f"{copied.as_posix()}/o/{visit}/squat" for visit in ("post", "pre")]
    for inputs, root in ((["data"], "data"), (["data/P01/pre", "data/P01/post"], "data/P01")):
        assert main(["analyze", *inputs, "-o", "my results"]) == 1
        assert f"limbwise study {root} -o 'my results'" in capsys.readouterr().err
