"""What is worked out from a motion."""

from functools import cache

import numpy as np

import limbwise as lw
import scenes
from limbwise.body import mannequin

from .inputs import clock, exercise, saved
from .tasks import Task


@Task("`clinical_angles`", "frames", 1, 3000, "python cpp")
def test_angles(bench, frames):
    motion = scenes.squat(clock(frames))
    knees = bench.python(lambda: lw.clinical_angles(motion))["left_knee_flexion"]
    assert np.allclose(knees, mannequin.squatting(motion.times)["knee_flexion"], atol=0.1)
    bench.cpp("angles", knees.mean(), poses=motion.positions)


@Task("`find_postures`", "frames", 30, 3000, "python cpp")
def test_postures(bench, frames):
    motion = exercise(frames)
    assert bench.python(lambda: lw.find_postures(motion))[0].name == "walking"
    walking = lw.posture_scores(motion)[:, 1].mean()
    bench.cpp("postures", walking, times=motion.times, poses=motion.positions)


@Task("`find_movements`", "frames", 90, 3000)
def test_movements(bench, frames):
    motion = scenes.squat(clock(frames))
    found = bench.python(lambda: lw.find_movements(motion))
    assert {movement.nearest.name for movement in found if movement.matched} == {"squat"}


@Task("`MovementWatcher`", "frames", 90, 3000)
def test_watcher(bench, frames):
    motion = scenes.squat(clock(frames))

    def stream():
        watching = lw.MovementWatcher()
        frames = zip(motion.positions, motion.times, strict=True)
        return [match for frame in frames for match in watching.push(*frame)] + watching.finish()

    assert sum(match.name == "squat" for match in bench.python(stream)) >= frames // 76


@Task("`measure`, squats and walks", "frames", 255, 3000)
def test_measures(bench, frames):
    motion = exercise(frames)
    found = bench.python(lambda: lw.measure(motion))
    assert found.sets and {one.angle for one in found.sets} == {"knee_flexion"}


@Task("`compare`, two sets of squats", "frames", 150, 1500, "python command")
def test_compare(bench, frames):
    before, after = scenes.squat(clock(frames)), scenes.squat(clock(frames), period=2.2, knee=80)
    assert "left_knee_flexion" in bench.python(lambda: lw.compare(before, after)).changed
    paths = saved(before, bench.folder / "before.npz"), saved(after, bench.folder / "after.npz")
    bench.command("compare", *paths, "-o", "out", shows="out/comparison.json")


def _squats(count):
    return [scenes.squat(knee=knee) for knee in np.random.default_rng(0).normal(105, 3, count)]


@cache
def _form_model():
    return lw.FormModel.train(_squats(5))


@Task("`FormModel.train`", "takes", 1, 5, "python command")
def test_form_training(bench, takes):
    good = _squats(takes)
    model = bench.python(lambda: lw.FormModel.train(good))
    assert model.score(scenes.squat()).score > model.score(scenes.squat(knee=50)).score + 0.1
    for number, take in enumerate(good):
        saved(take, bench.folder / "good" / f"{number}.npz")
    bench.command("train", "form", "good", "-o", "form.npz", shows="form.npz")


@Task("`FormModel.score`", "frames", 75, 3000, "python cpp")
def test_form(bench, frames):
    model, motion = _form_model(), scenes.squat(clock(frames))
    score = bench.python(lambda: model.score(motion)).score
    assert score > 0.7
    model.save(bench.folder / "form.npz")
    bench.cpp("form", score, poses=motion.positions)


@Task("`analyze` a motion, with its report", "frames", 30, 3000, "python command")
def test_analyze(bench, frames):
    path = saved(exercise(frames), bench.folder / "take.npz")
    (result,) = bench.python(lambda: lw.analyze(path, bench.folder / "results"))
    assert result.summary["postures"][0]["name"] == "walking"
    bench.command("analyze", path, "-o", "out", shows="out/report.html")
