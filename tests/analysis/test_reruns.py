"""A study and a library notice when a file that an option names has changed."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import limbwise as lw
import scenes
from laboratory import marked
from limbwise.analysis import Job
from limbwise.analysis.journal import Analysis
from limbwise.capture.input_options import InputOptions
from limbwise.capture.settings import InputSettings
from limbwise.capture.view_inputs import ViewInput
from limbwise.cli import main
from recordings import saved, trc
from studies import touched

WALK = scenes.walk(scenes.clock(1.2))
CLUSTERS = " ".join(f"{part}{i}={{C}}.{part}.{i}c" for part in ("thigh", "shank") for i in "123")
WORN = f"asis={{C}}ASI psis={{C}}PSI toe={{C}}TOE acromion={{C}}SHO {CLUSTERS}"
TAKEN_OFF = " knee_out={C}KNE knee_in={C}KNM ankle_out={C}ANK ankle_in={C}MED"


def options(**tables):
    return InputOptions(settings=InputSettings().updated(tables))


def write_static(path, lower=0.0):
    labels, points = marked(WALK, WORN + TAKEN_OFF)
    points[:, -8:-4, 1] -= lower
    return saved(path, trc(labels, 1000 * points[:2], WALK.times[:2], "mm"))


@pytest.fixture
def trial(tmp_path):
    labels, points = marked(WALK, WORN)
    (tmp_path / "data").mkdir()
    return saved(tmp_path / "data/walk.trc", trc(labels, 1000 * points, WALK.times, "mm"))


def knee_error(motion):
    gaps = np.linalg.norm(motion.joint("left_knee") - WALK.joint("left_knee"), axis=1)
    return round(gaps.mean(), 3)


def test_a_study_follows_its_static_trial(tmp_path, trial):
    static = write_static(tmp_path / "static.trc")

    def run():
        job = Job(input=options(files={"static": static}))
        (one,) = lw.Study(trial.parent, tmp_path / "out").run(job)
        return one.status, knee_error(lw.read_motion(one.folder))

    assert [run(), run()] == [("analysed", 0), ("unchanged", 0)]
    write_static(static, 0.02)
    assert [run(), run()] == [("analysed", 0.02), ("unchanged", 0.02)]


def test_a_library_follows_its_static_trial(tmp_path, trial):
    static, library = write_static(tmp_path / "static.trc"), lw.Library(tmp_path / "library")

    def run(path=trial):
        (one,) = lw.index_files(library, path, options=options(files={"static": static}))
        return one.status, one.unapplied, knee_error(library.motion(one.name))

    assert [run(), run()] == [("added", (), 0), ("unchanged", (), 0)]
    write_static(static, 0.02)
    assert run(trial.parent) == ("unchanged", ("static_trial",), 0)
    assert [run(), run()] == [("replaced", (), 0.02), ("unchanged", (), 0.02)]


def test_each_participant_has_a_static_trial_of_their_own(tmp_path, trial, capsys):
    write_static(trial.with_name("ann.trc"))
    write_static(trial.with_name("ben.trc"), 0.02)
    text = "file,participant,static\nwalk.trc,Ann,ann.trc\nwalk.trc,Ben,ben.trc\n"
    manifest = saved(trial.with_name("list.csv"), text)
    found = lw.Study(manifest, tmp_path / "out").run()
    assert [knee_error(lw.read_motion(one.folder)) for one in found] == [0, 0.02]

    saved(manifest, text.replace("ann.trc", "yes").replace("ben.trc", "no"))
    shared = ["--static", str(trial.with_name("ann.trc"))]
    assert main(["study", str(manifest), "-o", str(tmp_path / "out"), *shared]) == 1
    assert "one participant at one visit" in capsys.readouterr().err


def test_a_study_follows_its_mapping_and_its_form_model(tmp_path, trial):
    write_static(trial)
    model = shutil.copy(Path(__file__).parents[1] / "data/form-1.npz", tmp_path)

    def run(job):
        return [one.status for one in lw.Study(trial.parent, tmp_path / "out").run(job)]

    assert run(Job(form=lw.FormModel.load(model))) == ["analysed"]
    assert run(job := Job(form=lw.FormModel.load(model))) == ["unchanged"]
    assert run(job := replace(job, form=lw.FormModel.train([WALK, WALK]))) == ["analysed"]
    assert run(replace(job, input=options(files={"joints": {"left_toe": []}}))) == ["analysed"]


def test_a_video_rests_on_the_models_that_were_named(tmp_path):
    touched(tmp_path, "a.mp4", "models/pose.tflite")
    job = Job(input=options(detect={"models": tmp_path / "models"}))
    sources = Analysis([ViewInput(tmp_path / "a.mp4")], tmp_path / "out", job)._sources()
    assert sources == [tmp_path / "a.mp4", tmp_path / "models/pose.tflite"]
