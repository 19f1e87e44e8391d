"""What is worked out from a motion."""

from functools import cache

import numpy as np

import limbwise as lw
import scenes
from limbwise.analysis.pipeline import analyze as analyze_file

from .inputs import clock, exercise, saved
from .tasks import task


@task("`clinical_angles`", "frames", 1, 3000)
def angles(timer, frames):
    motion = scenes.squat(clock(frames))
    knees = timer.python(lambda: lw.clinical_angles(motion))["left_knee_flexion"]
    assert np.allclose(knees, lw.mannequin.squatting(motion.times)["knee_flexion"], atol=0.1)
    timer.cpp("angles", knees.mean(), poses=motion.positions)


@task("`find_postures`", "frames", 30, 3000)
def postures(timer, frames):
    motion = exercise(frames)
    assert timer.python(lambda: lw.find_postures(motion))[0].name == "walking"
    walking = lw.posture_scores(motion)[:, 1].mean()
    timer.cpp("postures", walking, times=motion.times, poses=motion.positions)


@task("`find_movements`", "frames", 90, 3000)
def movements(timer, frames):
    motion = scenes.squat(clock(frames))
    found = timer.python(lambda: lw.find_movements(motion))
    assert {movement.nearest.name for movement in found if movement.matched} == {"squat"}


@task("`MovementWatcher`", "frames", 90, 3000)
def watcher(timer, frames):
    motion = scenes.squat(clock(frames))

    def stream():
        watching = lw.MovementWatcher()
        frames = zip(motion.positions, motion.times, strict=True)
        return [match for frame in frames for match in watching.push(*frame)] + watching.finish()

    assert sum(match.name == "squat" for match in timer.python(stream)) >= frames // 76


@task("`measure`, squats and walks", "frames", 255, 3000)
def measures(timer, frames):
    motion = exercise(frames)
    found = timer.python(lambda: lw.measure(motion))
    assert found.sets and {one.angle for one in found.sets} == {"knee_flexion"}


@task("`compare`, two sets of squats", "frames", 150, 1500)
def compare(timer, frames):
    before, after = scenes.squat(clock(frames)), scenes.squat(clock(frames), period=2.2, knee=80)
    assert "left_knee_flexion" in timer.python(lambda: lw.compare(before, after)).changed
    paths = saved(before, timer.folder / "before.npz"), saved(after, timer.folder / "after.npz")
    timer.command("compare", *paths, "-o", "out", shows="out/comparison.json")


def _squats(count):
    return [scenes.squat(knee=knee) for knee in np.random.default_rng(0).normal(105, 3, count)]


@cache
def _form_model():
    return lw.FormModel.train(_squats(5))


@task("`FormModel.train`", "takes", 1, 5)
def form_training(timer, takes):
    good = _squats(takes)
    model = timer.python(lambda: lw.FormModel.train(good))
    assert model.score(scenes.squat()).score > model.score(scenes.squat(knee=50)).score + 0.1
    for number, take in enumerate(good):
        saved(take, timer.folder / "good" / f"{number}.npz")
    timer.command("train", "form", "good", "-o", "form.npz", shows="form.npz")


@task("`FormModel.score`", "frames", 75, 3000)
def form(timer, frames):
    model, motion = _form_model(), scenes.squat(clock(frames))
    score = timer.python(lambda: model.score(motion)).score
    assert score > 0.7
    model.save(timer.folder / "form.npz")
    timer.cpp("form", score, poses=motion.positions)


@task("`analyze` a motion, with its report", "frames", 30, 3000)
def analyze(timer, frames):
    path = saved(exercise(frames), timer.folder / "take.npz")
    (result,) = timer.python(lambda: analyze_file(path, timer.folder / "results"))
    assert result.summary["postures"][0]["name"] == "walking"
    timer.command("analyze", path, "-o", "out", shows="out/report.html")
