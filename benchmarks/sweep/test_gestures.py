"""Learning gestures, and finding them."""

import numpy as np

import gesturing
import limbwise as lw
from gesture_sets import for_peers

from .inputs import saved
from .tasks import Task

NAMES = list(gesturing.GESTURES)


def _minirocket(clips, labels):
    from aeon.classification.convolution_based import MiniRocketClassifier

    prepared = for_peers([clip.positions for clip in clips])
    return lambda: MiniRocketClassifier(random_state=0).fit(prepared, labels)


@Task("train gestures, with spotting", "clips", 4, 20, "python command peer")
def test_training(bench, count):
    clips, labels = gesturing.examples(count // len(NAMES), seed=0)
    model = bench.python(lambda: lw.GestureModel.train(clips, labels))
    others, truth = gesturing.examples(2, seed=1)
    assert (model.classify(others).labels == truth).mean() > 0.7
    for number, (clip, label) in enumerate(zip(clips, labels, strict=True)):
        saved(clip, bench.folder / "examples" / label / f"{number}.npz")
    bench.command("train", "gestures", "examples", "-o", "my.model", "--folds", 0, shows="my.model")

    def peer():
        _minirocket(clips[::4], labels[::4])()  # compiles it
        return _minirocket(clips, labels)

    bench.peer("MiniRocket, no spotting", peer)


@Task("classify gestures", "clips", 1, 40, "python peer")
def test_classifying(bench, count):
    model, (clips, labels) = gesturing.trained(), gesturing.examples(-(-count // 4), seed=1)
    clips, labels = clips[:count], labels[:count]
    assert (bench.python(lambda: model.classify(clips)).labels == labels).mean() > 0.9

    def peer():
        trained = _minirocket(*gesturing.examples(4, seed=0))()
        prepared = for_peers([clip.positions for clip in clips])
        return lambda: trained.predict(prepared)

    bench.peer("MiniRocket", peer)


@Task("spot gestures, one in 1.8 s", "gestures", 1, 50, "python cpp command")
def test_spotting(bench, count):
    rng, model = np.random.default_rng(2), gesturing.trained()
    motion, _ = gesturing.perform(rng.choice(NAMES, count), rng)
    events = bench.python(lambda: model.spot(motion))
    assert abs(len(events) - count) <= count / 10
    model.save(bench.folder / "my.model")
    np.load(bench.folder / "my.model")["core"].tofile(bench.folder / "model")
    bench.cpp("spot", len(events), times=motion.times, poses=motion.positions)
    path = saved(motion, bench.folder / "take.npz")
    bench.command("recognize", "my.model", path, shows=events[0].name)
